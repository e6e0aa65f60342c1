// Text fields: getting one ready for keys, and reading it back.

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextControl */

/** Inputs whose value is picked rather than typed, with an example of it. @type {Record<string, string>} */
var PICKED = {
  date: "2031-04-09", time: "14:30", "datetime-local": "2031-04-09T14:30", month: "2031-04", week: "2031-W15", color: "#ff8800", range: "5",
};

/**
 * The control that el stands for: itself, its label's, or the only one inside it.
 * @param {Element} el
 * @param {string} selector
 * @returns {Element}
 */
function controlFor(el, selector) {
  if (fits(el, selector)) return el;
  const label = closestFlat(el, "label");
  if (label instanceof HTMLLabelElement && label.control?.matches(selector)) return label.control;
  /** @type {Element[]} */
  const inside = [];
  if (!fits(el, "html, body, form")) eachElement(el, (inner) => void (fits(inner, selector) && inside.push(inner)), true);
  return inside.length === 1 ? inside[0] : el;
}

/**
 * @param {Element} el
 * @returns {el is TextControl}
 */
function isTextControl(el) {
  return el instanceof HTMLTextAreaElement || (el instanceof HTMLInputElement && !/^(button|submit|reset|image|checkbox|radio|file)$/.test(el.type));
}

/** @param {Element} el */
function textOfField(el) {
  return isTextControl(el) ? el.value : /** @type {HTMLElement} */ (el).innerText.replace(/\n$/, "").replaceAll("\u00a0", " ");
}

/**
 * What Go needs to know of a field before it types.
 * @param {Element} el
 */
function fieldFacts(el) {
  const control = isTextControl(el);
  return {
    number: numberByElement.get(el) ?? numberOf(el, "", ""),
    type: control ? el.type : "editable",
    example: control ? (PICKED[el.type] ?? "") : "",
    maxLength: control && el.type !== "number" ? el.maxLength : -1,
    secret: control && isSecretField(el),
    value: textOfField(el),
  };
}

/**
 * The element function of the typing helpers: checks the field, focuses it and places the selection.
 * @param {Element} target
 * @param {boolean} append whether to keep what it holds
 * @param {boolean} anyFocusable whether an element that is no field may have the keys
 */
async function readyField(target, append, anyFocusable) {
  const editable = target instanceof HTMLElement && target.isContentEditable;
  const el = /** @type {HTMLElement} */ (editable ? target : controlFor(target, "input:not([type=hidden]), textarea, select, [contenteditable]"));
  const isField = isTextControl(el) || el.isContentEditable;
  if (!isField && !anyFocusable) return el.hasAttribute("contenteditable") ? notYet("is read-only") : notAField(el);
  const reached = await reach(el, true);
  if (!("at" in reached)) return reached;
  let host = el;
  while (host.isContentEditable && host.parentElement?.isContentEditable) host = host.parentElement;
  host.focus({ preventScroll: true });
  // Some fields are read-only until they have the focus.
  if ((isTextControl(el) && el.readOnly) || el.ariaReadOnly === "true") return notYet("is read-only");
  if (focusedElement() !== host) return notYet("does not keep the focus");
  if (!isField) return { number: numberOf(el, "", ""), type: "other" };
  selectField(el, append);
  if (!isTextControl(el)) await nextTask(); // editors learn of the selection from an event
  return fieldFacts(el);
}

/** @param {Element} el */
function notAField(el) {
  const helper = fits(el, "select, [role=combobox], [role=listbox]") ? "select" : checkedState(el) !== null ? "check" : fits(el, "[type=file]") ? "upload_file" : "";
  return refusal(el, "is not a text field", helper ? `use ${helper}(…) for it` : "snapshot() lists the page's fields");
}

/**
 * Selects all that the field holds, or puts the caret after it. No key is involved, so the page cannot cancel it.
 * @param {Element} el
 * @param {boolean} atEnd
 */
function selectField(el, atEnd) {
  if (isTextControl(el)) el.select();
  else getSelection()?.selectAllChildren(el);
  if (atEnd) getSelection()?.modify("move", "forward", "character");
}

/**
 * Sets a date, time, colour or slider, if it can hold the text. The setter of
 * this world passes by those that frameworks put on the element, as a user does.
 * @param {HTMLInputElement} el
 * @param {string} text
 */
function pickValue(el, text) {
  const trial = /** @type {HTMLInputElement} */ (el.cloneNode());
  trial.value = text;
  const exact = el.type === "range" ? text !== "" && Number(trial.value) === Number(text) : el.type !== "color" || trial.value === text.toLowerCase();
  if (!exact || (text !== "" && trial.value === "")) return null;
  el.value = text;
  announceChange(el);
  return trial.value;
}

/** @param {Element} el */
function announceChange(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Types a secret in one step with the check that this document has the focus,
 * so that it cannot end up in another.
 * @param {Element} el
 * @param {string} text
 */
function insertInto(el, text) {
  const focused = focusedElement();
  return !!focused && containsFlat(focused, el) && document.execCommand("insertText", false, text);
}

/**
 * What the field holds once the page has reacted.
 * @param {Element} el
 */
async function readBack(el) {
  await nextTask();
  const focused = focusedElement();
  // A browser-style completion is selected, and is not yet part of the value.
  const completed = el instanceof HTMLInputElement && el.selectionStart && el.selectionEnd === el.value.length;
  return {
    value: completed ? el.value.slice(0, el.selectionStart ?? 0) : textOfField(el),
    secret: isTextControl(el) && isSecretField(el),
    focused: !!focused && containsFlat(focused, el),
  };
}

/** The facts of whatever has the focus, if text can be inserted there. */
function focusedField() {
  const el = focusedElement();
  if (!el || (el === document.body && !document.body.isContentEditable)) return null;
  if (isTextControl(el) && el.readOnly) return refusal(el, "has the focus, and is read-only");
  if (isTextControl(el) || /** @type {HTMLElement} */ (el).isContentEditable) return fieldFacts(el);
  // A closed shadow root or an EditContext may hide a field.
  const mayHide = el.localName.includes("-") || !fits(el, "a, button, input, select, summary, [tabindex]") || /** @type {any} */ (el).editContext;
  return mayHide ? { number: numberOf(el, "", ""), type: "other" } : refusal(el, "has the focus, and takes no text", "press_key sends a key to any element");
}
