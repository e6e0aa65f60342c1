// Checkboxes, lists of options and file inputs.

/** @typedef {{text?: string, label?: string, value?: string, index?: number}} Wanted */
/** @typedef {{el: Element, label: string, value: string}} Choice */

/** Whether the box that was last aimed at was neither on nor off. */
var boxWasMixed = false;

/** @param {Element} target */
function checkableFor(target) {
  if (checkedState(target) !== null) return target;
  const around = closestFlat(target, "[role=checkbox], [role=radio], [role=switch]");
  return around ?? controlFor(target, "input[type=checkbox], input[type=radio], [role=checkbox], [role=radio], [role=switch]");
}

/**
 * The element function of check and uncheck. It aims at the box unless that is as wanted.
 * @param {Element} target
 * @param {boolean} on
 */
async function aimAtBox(target, on) {
  const el = checkableFor(target);
  const state = checkedState(el);
  if (state === null) return refusal(target, "is not a checkbox, radio button or switch", "click(…) presses any element");
  if (!on && /radio/.test(roleOf(el))) return refusal(el, "is a radio button, which cannot be unchecked", "check another of its group");
  if (state === on) return { done: true };
  if (el.ariaReadOnly === "true") return notYet("is read-only");
  boxWasMixed = state === "mixed";
  return aimAt(el, "click", 1);
}

/**
 * Waits a moment for the box to be as wanted, and says what it is.
 * @param {Element} target
 * @param {boolean} on
 * @param {number} ms
 */
async function boxBecomes(target, on, ms) {
  const el = checkableFor(target);
  await waitUntil(ms, () => checkedState(el) === on || !el.isConnected || (boxWasMixed && checkedState(el) !== "mixed"));
  return { reached: checkedState(el) === on, replaced: !el.isConnected, mixed: boxWasMixed };
}

/**
 * The one choice that is wanted; or why there is none, and whether waiting could help.
 * @param {Choice[]} choices
 * @param {Wanted} wanted
 * @returns {Choice | {reason: string, final: boolean}}
 */
function pickChoice(choices, wanted) {
  const name = JSON.stringify(wanted.text ?? wanted.label ?? wanted.value ?? wanted.index);
  /** @type {(list: Choice[]) => string} */
  const list = (some) => some.slice(0, 20).map(showChoice).join(", ") + (some.length > 20 ? ` and ${some.length - 20} more` : "");
  for (const fold of [squeeze, (/** @type {string} */ text) => foldCase(squeeze(text))]) {
    /** @type {(have: string, want: string | undefined) => boolean} */
    const same = (have, want) => want !== undefined && fold(have) === fold(want);
    const found = choices.filter((c, i) => i === wanted.index || same(c.label, wanted.text ?? wanted.label) || same(c.value, wanted.text ?? wanted.value));
    if (new Set(found.map((c) => c.value)).size > 1) return { reason: `has several options for ${name}, which is ambiguous: ${list(found)}`, final: true };
    const enabled = found.find((c) => isEnabled(c.el));
    if (found.length) return enabled ?? { reason: `has the option ${name} disabled`, final: false };
  }
  return { reason: `has no option ${name}; ${choices.length ? "its options are " + list(choices) : "it shows none"}`, final: false };
}

/** @param {Choice} choice */
function showChoice({ label, value }) {
  return JSON.stringify(clip(label, 60)) + (value === label ? "" : ` (value ${JSON.stringify(clip(value, 60))})`);
}

/**
 * @param {Element} el
 * @param {{reason: string, final: boolean}} miss
 */
function noChoice(el, miss) {
  return miss.final ? refusal(el, miss.reason, "say which with label=, value= or index=") : notYet(miss.reason);
}

/**
 * The element function of select. For a native list it finds the options; for any other it tells the kind.
 * @param {Element} target
 * @param {Wanted[]} wanted
 */
async function readyList(target, wanted) {
  const opener = controlFor(target, "select, [role=combobox], [aria-haspopup=listbox]");
  const el = opener.matches("select, [role], [aria-haspopup], [aria-expanded]") ? opener : controlFor(target, "[role=listbox]");
  const number = numberByElement.get(el) ?? numberOf(el, "", "");
  if (!(el instanceof HTMLSelectElement)) {
    if (!fits(el, "[role=combobox], [role=listbox], [aria-haspopup], [aria-expanded]")) {
      return refusal(el, "is not a list of options", fits(el, "input") ? "use fill(…) for it" : "click(…) presses any element");
    }
    return isEnabled(el) ? { number, typable: isTextControl(el) && !el.readOnly } : notYet("is disabled");
  }
  if (wanted.length !== 1 && !el.multiple) return refusal(el, `takes one option, not ${wanted.length}`);
  const reached = await reach(el, true);
  if (!("at" in reached)) return reached;
  const choices = [...el.options].map((option) => ({ el: option, label: option.label, value: option.value }));
  const indexes = [];
  for (const one of wanted) {
    const choice = pickChoice(choices, one);
    if ("reason" in choice) return noChoice(el, choice);
    indexes.push(/** @type {HTMLOptionElement} */ (choice.el).index);
  }
  return { number, native: true, indexes, values: indexes.map((i) => choices[i].value) };
}

/**
 * Chooses options of a native list, and gives the values that it holds once the page has reacted.
 * @param {HTMLSelectElement} el
 * @param {number[]} indexes
 */
async function chooseOptions(el, indexes) {
  el.focus({ preventScroll: true });
  for (const option of el.options) option.selected = indexes.includes(option.index);
  announceChange(el);
  await nextTask();
  return [...el.selectedOptions].map((option) => option.value);
}

/**
 * The options that an ARIA list shows: its own, those of the list that it names, or else any that has popped up.
 * @param {Element} el
 * @returns {Choice[]}
 */
function ariaChoices(el) {
  const root = /** @type {Document | ShadowRoot} */ (el.getRootNode());
  const ids = `${el.getAttribute("aria-controls")} ${el.getAttribute("aria-owns")}`.split(/\s+/);
  const named = ids.flatMap((id) => root.getElementById(id) ?? []);
  /** @type {Element[]} */
  const all = [];
  eachElement(document, (option) => void (/^(option|menuitemradio|treeitem)$/.test(option.role ?? "") && isVisible(option) && all.push(option)), true);
  const own = all.filter((option) => [el, ...named].some((list) => containsFlat(list, option)));
  const options = own.length || named.length || el.role === "listbox" ? own : all.filter((option) => !optionsBefore.has(option));
  return options.map((option) => {
    const label = nameOf(option) || squeeze(visibleText(option));
    return { el: option, label, value: option.getAttribute("data-value") ?? option.getAttribute("value") ?? label };
  });
}

/** Options that showed before a list was opened, and so are another's. @type {WeakSet<Element>} */
var optionsBefore = new WeakSet();

/**
 * Whether the list's options are showing.
 * @param {Element} el
 */
function isListOpen(el) {
  optionsBefore = new WeakSet();
  if (el.role === "listbox" || el.ariaExpanded === "true") return true;
  eachElement(document, (option) => void (option.role === "option" && isVisible(option) && optionsBefore.add(option)), true);
  return el.ariaExpanded !== "false" && ariaChoices(el).length > 0;
}

/**
 * The element function that finds an option of an ARIA list.
 * @param {Element} el
 * @param {Wanted} wanted
 */
function findOption(el, wanted) {
  const choice = pickChoice(ariaChoices(el), wanted);
  if ("reason" in choice) return noChoice(el, choice);
  // In a combobox aria-selected may only mark the highlight.
  const toggles = el.role === "listbox" || closestFlat(choice.el, "[aria-multiselectable=true]");
  return { number: numberOf(choice.el, "option", choice.label), label: choice.label, value: choice.value, done: !!toggles && isChosen(choice.el) };
}

/** @param {Element} option */
function isChosen(option) {
  return option.ariaSelected === "true" || option.ariaChecked === "true";
}

/**
 * Whether an ARIA list comes to show that it has taken an option.
 * @param {Element} el
 * @param {number} number the option's
 * @param {string} label
 * @param {number} ms
 */
function listTakes(el, number, label, ms) {
  const wanted = foldCase(squeeze(label));
  /** @param {string} text */
  const shows = (text) => foldCase(squeeze(text)).includes(wanted);
  return waitUntil(ms, () => {
    const option = numberedElement(number);
    if ((option && isChosen(option)) || ariaChoices(el).some((choice) => choice.label === label && isChosen(choice.el))) return true;
    if (option && isVisible(option)) return isTextControl(el) && el.ariaExpanded !== "true" && shows(el.value);
    // A text box may show its choice beside it, as a chip.
    const around = isTextControl(el) ? flatParent(flatParent(el) ?? el) : el;
    return (isTextControl(el) && shows(el.value)) || (!!around && shows(visibleText(around)));
  });
}

/**
 * The element function of upload_file. It has a number if there is a file input to be had without a click.
 * @param {Element} target
 * @param {number} count
 * @param {boolean} folder whether one of them is a folder
 */
function readyFileInput(target, count, folder) {
  const el = controlFor(target, "input[type=file]");
  if (!(el instanceof HTMLInputElement && el.type === "file")) return {};
  if (fits(el, ":disabled")) return notYet("is disabled");
  if (count && folder !== el.webkitdirectory) return refusal(el, folder ? "takes files, not a folder" : "takes a folder, not files");
  return count > 1 && !el.multiple ? refusal(el, `takes one file, not ${count}`) : { number: numberOf(el, "", "") };
}

/**
 * Fills a file input from bytes, for a browser that may not see our disk.
 * @param {HTMLInputElement} el
 * @param {{name: string, type: string, data: string}[]} files
 */
function giveFiles(el, files) {
  const transfer = new DataTransfer();
  for (const { name, type, data } of files) {
    const text = atob(data);
    const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
    transfer.items.add(new File([bytes], name, { type }));
  }
  el.files = transfer.files;
  announceChange(el);
}

/**
 * Downloads an address that only this document can read.
 * @param {string} url
 */
function saveAddress(url) {
  Object.assign(document.createElement("a"), { href: url, download: "" }).click();
}

/**
 * The element function of a click that opens a new tab.
 * @param {Element} el
 */
async function linkAddress(el) {
  const link = closestFlat(el, "a[href], area[href]") ?? controlFor(el, "a[href]");
  const url = absoluteAttribute(link, "href");
  if (!url || url.startsWith("javascript:")) return refusal(el, "is not a link, so it has no address for a new tab", "click it without new_tab; a tab that it opens is reported");
  const reached = await reach(el, true);
  return "at" in reached ? { url } : reached;
}
