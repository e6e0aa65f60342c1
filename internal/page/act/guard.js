// Watching a press arrive. The page may change between the aim and the press:
// a press that would land on something else is stopped before the page sees it.

/** Ends the guard of the press under way, and gives its verdict. @type {(() => string) | undefined} */
var pressGuard;

function disarmGuard() {
  pressGuard?.();
  pressGuard = undefined;
}

/**
 * Starts to watch. The verdict is "" if the mouse reached el, "unseen" if no event came,
 * "unreleased" if only the press did, or else what went wrong.
 * @param {Element | null} el null in a frame that no press should come to
 * @param {number} presses 0 for a move alone
 */
function armGuard(el, presses) {
  disarmGuard();
  const listening = new AbortController();
  /** @type {string | undefined} undefined until the first event */
  let fault;
  let held = presses > 0;
  const end = () => {
    listening.abort();
    clearTimeout(timer);
    return fault === "" && held ? "unreleased" : (fault ?? "unseen");
  };
  /** @param {MouseEvent} event */
  const watch = (event) => {
    if (!event.isTrusted) return;
    const down = event.type.endsWith("down");
    held &&= down;
    if (fault === undefined) {
      fault = !el ? "is in another frame" : presses && !down ? "is still moving" : pressFault(el, event);
      // Go hears of it ahead of any navigation that the press starts.
      if (!fault) reportLanding("");
    } else if (el && !fault && event.type === "pointerup" && presses === 1 && slidAway(el, event)) {
      fault = "moved away during the click";
    }
    if (!fault && (!presses || event.type === "pointerup")) end();
    if (fault && presses) {
      event.stopImmediatePropagation();
      event.preventDefault();
    }
  };
  const types = presses ? ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"] : ["pointermove"];
  for (const type of types) addEventListener(type, /** @type {EventListener} */ (watch), { capture: true, signal: listening.signal });
  const timer = setTimeout(end, 20000); // in case the caller has gone
  pressGuard = end;
}

/**
 * @param {Element} el
 * @param {MouseEvent} event
 */
function pressFault(el, event) {
  const first = event.composedPath()[0];
  // An event does not show the way into a closed shadow root.
  const hit = first instanceof Element && !closedRoots.has(first) ? first : deepElementAt(event.clientX, event.clientY);
  if (!el.isConnected) return "was replaced as the mouse came to it";
  if (event.type !== "pointermove" && !isEnabled(el)) return "is disabled";
  if (countsAsHit(el, hit) || countsAsHit(el, deepElementAt(event.clientX, event.clientY))) return "";
  return hit && !containsFlat(hit, el) ? "is covered by " + describeCover(hit, el) : "is still moving";
}

/**
 * Whether the press itself moved the element from under the mouse, as a message
 * that appears when a field loses the focus does. No click would reach it.
 * @param {Element} el
 * @param {MouseEvent} event
 */
function slidAway(el, { clientX: x, clientY: y }) {
  const boxes = surfacesOf(el).flatMap(boxesOf);
  return boxes.length > 0 && !boxes.some((box) => x >= box.left - 1 && x <= box.right + 1 && y >= box.top - 1 && y <= box.bottom + 1);
}

/** Stops watching, and gives the verdict after the timers that the press has set off. */
async function endGuard() {
  const verdict = pressGuard?.();
  await nextTask();
  return verdict;
}
