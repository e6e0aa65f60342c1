// Keeps the timeline current, shows the session's screen, and passes on what a person does to it.

/** @typedef {{tab: string, url: string, dialog: {type: string, message: string} | null, frame: {jpeg: string, width: number, height: number}}} LiveScreen */

const liveImage = /** @type {HTMLImageElement} */ (byId("screen"));
const takeOver = /** @type {HTMLInputElement} */ (byId("control"));
const dialogAnswer = /** @type {HTMLInputElement} */ (byId("answer"));
/** @type {LiveScreen | undefined} */
let liveScreen;
/** Gestures go one at a time, so that they arrive in order. @type {{kind: string}[]} */
const gestures = [];

/** @param {LiveScreen} next */
function showScreen(next) {
  liveScreen = next;
  byId("address").textContent = next.tab ? next.url : "No page is open in this session.";
  liveImage.hidden = !next.tab;
  if (next.frame.jpeg) liveImage.src = `data:image/jpeg;base64,${next.frame.jpeg}`;
  byId("dialog").hidden = !next.dialog;
  byId("question").textContent = next.dialog?.message ?? "";
  dialogAnswer.hidden = next.dialog?.type !== "prompt";
}

/** @param {string} kind @param {object} details */
async function sendGesture(kind, details) {
  if (kind === "move" && gestures.length > 1 && gestures.at(-1)?.kind === "move") gestures.pop();
  const gesture = { kind, tab: liveScreen?.tab, ...details };
  if (gestures.push(gesture) > 1) return;
  for (; gestures.length; gestures.shift()) {
    try {
      byId("problem").textContent = await (await fetch("input", { method: "POST", body: JSON.stringify(gestures[0]) })).text();
    } catch (error) {
      byId("problem").textContent = String(error);
    }
  }
}

/** Returns where in the page an event on its picture falls. @param {MouseEvent} event */
function pagePoint(event) {
  const box = liveImage.getBoundingClientRect(), scale = (liveScreen?.frame.width ?? box.width) / box.width;
  return { x: (event.clientX - box.left) * scale, y: (event.clientY - box.top) * scale };
}

/** Listens only while the person has taken over. @param {string} type @param {(event: any) => void} listener */
function whileControlled(type, listener) {
  document.addEventListener(type, (event) => {
    if (takeOver.checked && (event.target === liveImage || (type === "paste" && document.activeElement === liveImage))) listener(event);
  }, { passive: false });
}

for (const kind of ["move", "down", "up"]) {
  whileControlled(`mouse${kind}`, (/** @type {MouseEvent} */ event) => event.button === 0 && sendGesture(kind, pagePoint(event)));
}
whileControlled("wheel", (/** @type {WheelEvent} */ event) => {
  event.preventDefault();
  sendGesture("wheel", { ...pagePoint(event), dx: event.deltaX, dy: event.deltaY });
});
whileControlled("paste", (/** @type {ClipboardEvent} */ event) => sendGesture("text", { text: event.clipboardData?.getData("text") }));
whileControlled("keydown", (/** @type {KeyboardEvent} */ event) => {
  const shortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "Dead"].includes(event.key) || (shortcut && event.key === "v")) return;
  event.preventDefault();
  // A character already shows what Shift and Alt did to it.
  const plain = [...event.key].length === 1 && !shortcut;
  const modifiers = plain ? 0 : +event.altKey + 2 * +event.ctrlKey + 4 * +event.metaKey + 8 * +event.shiftKey;
  sendGesture("key", { text: event.key, modifiers });
});
for (const kind of ["accept", "dismiss"]) byId(kind).addEventListener("click", () => sendGesture(kind, { text: dialogAnswer.value }));
takeOver.disabled = !timeline.mayControl;
takeOver.addEventListener("change", () => {
  liveImage.classList.toggle("controlled", takeOver.checked);
  liveImage.focus();
});

document.body.className = "live";
byId("live").hidden = false;
const liveStream = new EventSource(`stream?seen=${timeline.omitted + timeline.items.length}`);
liveStream.addEventListener("screen", (event) => showScreen(JSON.parse(event.data)));
liveStream.addEventListener("logs", (event) => showLogs(JSON.parse(event.data)));
liveStream.addEventListener("item", (event) => {
  showItem(JSON.parse(event.data));
  showTotals();
});
liveStream.addEventListener("error", () => {
  liveStream.close();
  byId("problem").textContent = "The view has stopped. Run bexec view again.";
});
