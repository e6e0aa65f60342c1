// Facts about one element.

/**
 * The element that holds the state for el: a label's control, or the only field inside a component.
 * @param {Element} el
 * @param {string} selector what such a field looks like
 */
function fieldFor(el, selector) {
  if (fits(el, selector)) return el;
  const labelled = el.closest("label")?.control;
  if (labelled) return labelled;
  const inside = shadowOf(el)?.querySelectorAll(selector) ?? [];
  return inside.length === 1 ? inside[0] : el;
}

/**
 * The field's value: a list for a select that takes several, a mask if it is secret. Null if el is not a field.
 * @param {Element} target
 */
function readValue(target) {
  const el = fieldFor(target, "input, textarea, select, output, option, button, [contenteditable], [role]");
  if (el instanceof HTMLSelectElement && el.multiple) return [...el.selectedOptions].map((option) => option.value);
  if ((el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) && el.value && isSecretField(el)) return "********";
  if (fits(el, "input, textarea, select, output, option, progress, meter, button[value]")) return String(/** @type {HTMLInputElement} */ (el).value);
  if (el instanceof HTMLElement && el.isContentEditable) return visibleText(el);
  const role = roleOf(el);
  return /^(textbox|searchbox|combobox|slider|spinbutton|progressbar|meter)$/.test(role) ? fieldValue(el, role) : null;
}

/**
 * Whether a checkbox, radio button or switch is on. Null if el is none of these.
 * @param {Element} el
 */
function readChecked(el) {
  const state = checkedState(el) ?? checkedState(fieldFor(el, '[type="checkbox"], [type="radio"], [aria-checked]'));
  return state === null ? null : state === true;
}

/**
 * The element's markup, with the values of secret fields masked.
 * @param {Element} el
 * @param {boolean} outer
 */
function readHTML(el, outer) {
  let html = outer ? el.outerHTML : el.innerHTML;
  for (const input of [el, ...el.querySelectorAll("input[value]")]) {
    if (!(input instanceof HTMLInputElement) || !input.getAttribute("value") || !isSecretField(input)) continue;
    const masked = /** @type {Element} */ (input.cloneNode());
    masked.setAttribute("value", "********");
    html = html.replaceAll(input.outerHTML, () => masked.outerHTML);
  }
  return html;
}

/**
 * The element's box in its frame's viewport, as x, y, width and height. Null if it is not drawn.
 * @param {Element} el
 */
function readBox(el) {
  const { x, y, width, height } = el.getBoundingClientRect();
  return el.getClientRects().length ? [x, y, width, height] : null;
}

/**
 * The matches that a user could mean (those that are drawn, and file inputs, which seldom are), and the frames to search next.
 * @param {Step[]} steps
 * @param {boolean} hasFrames
 */
function findInDocument(steps, hasFrames) {
  const naming = newNaming();
  const found = queryAll(steps).filter((el) => isRendered(el) || fits(el, 'input[type="file"]'));
  const owners = hasFrames ? elementsBelow(document).filter((el) => frameIds.has(el) && isVisible(el) && !isWithheld(el)) : [];
  return { mentions: found.map((el) => mention(el, naming)), frames: owners.map((el) => frameIds.get(el)) };
}

/**
 * Outlines the element for a while, on top of everything. The outline takes no clicks and is in no snapshot.
 * @param {Element} el
 * @param {number} ms
 */
function highlight(el, ms) {
  if (!isVisible(el)) return notYet("is not visible");
  el.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  // An animation changes neither the DOM nor the style attribute.
  const style = { outline: "3px solid #d60054", outlineOffset: "-1px", boxShadow: "0 0 0 6px #d6005440" };
  el.animate([style, style], ms);
  return null;
}
