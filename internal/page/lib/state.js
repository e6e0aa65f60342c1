// States and values of controls.

/** Fields that were once seen to hold a password: "show password" does not unmask them. @type {WeakSet<Element>} */
var secretFields = new WeakSet();

/**
 * Whether the field holds a password, a one-time code or card details.
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} field
 * @param {string} [label] its accessible name, if that is known
 */
function isSecretField(field, label) {
  if (field.type === "password") secretFields.add(field);
  if (secretFields.has(field)) return true;
  if (/password|one-time-code|cc-(number|csc|exp)/i.test(field.getAttribute("autocomplete") ?? "")) return true;
  if (!/^(text|tel|number|textarea)$/.test(field.type) || /^\d\d?$/.test(field.value)) return false;
  const hints = ["name", "id", "aria-label", "placeholder"].map((name) => field.getAttribute(name)).join(" ");
  label ??= labelsOf(field, passingNaming()).map((el) => el.textContent).join(" ");
  if (soundsSecret(hints + " " + label) || isCardNumber(field.value)) return true;
  return getComputedStyle(field).getPropertyValue("-webkit-text-security") !== "none";
}

/** @param {string} text a field's name or label */
function soundsSecret(text) {
  return /pass(word|wd|phrase|code)|(card|cc)[\W_]?(num|no\b)|security[\W_]?code|(?<![a-z])(pwd|cv[vc]|csc)(?![a-z])/i.test(text);
}

/**
 * Whether the text has a payment card's form and check digit.
 * @param {string} text
 */
function isCardNumber(text) {
  const digits = text.replace(/[ -]/g, "");
  if (!/^[2-6]\d{13,18}$/.test(digits)) return false;
  const doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
  return [...digits].reverse().reduce((sum, digit, i) => sum + (i % 2 ? doubled[+digit] : +digit), 0) % 10 === 0;
}

/**
 * The field's value as it may be shown: a mask of fixed length if it is secret.
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} field
 * @param {string} [label]
 */
function shownValue(field, label) {
  if (field.type === "password") secretFields.add(field);
  if (!field.value && !(field instanceof HTMLSelectElement)) return "";
  if (isSecretField(field, label)) return field.value && "********";
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map((option) => option.label).join(", ");
  return field instanceof HTMLInputElement && field.files ? [...field.files].map((file) => file.name).join(", ") : field.value;
}

/**
 * An attribute, or null. The value attribute of a secret field is masked, since frameworks copy what is typed there.
 * @param {Element} el
 * @param {string} name
 */
function shownAttribute(el, name) {
  const value = el.getAttribute(name);
  return value && name.toLowerCase() === "value" && el instanceof HTMLInputElement && isSecretField(el) ? "********" : value;
}

/**
 * The value that a snapshot shows for the element, or "".
 * @param {Element} el
 * @param {string} role
 * @param {string} [label]
 * @returns {string}
 */
function fieldValue(el, role, label) {
  if (el instanceof HTMLInputElement) return /^(button|submit|reset|image|checkbox|radio)$/.test(el.type) ? "" : shownValue(el, label);
  if (el instanceof HTMLTextAreaElement || el instanceof HTMLSelectElement) return shownValue(el, label);
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) return el.hasAttribute("value") ? String(el.value) : "";
  if (/^(slider|spinbutton|progressbar|meter)$/.test(role)) return el.getAttribute("aria-valuetext") ?? el.getAttribute("aria-valuenow") ?? "";
  if (role === "textbox" || role === "searchbox") return visibleText(el);
  return role === "combobox" && !el.querySelector("input, [role=listbox]") ? visibleText(el) : "";
}

/**
 * Whether a checkbox, radio button or switch is on; null if el is none of these.
 * @param {Element} el
 * @returns {boolean | "mixed" | null}
 */
function checkedState(el) {
  if (el instanceof HTMLInputElement && (el.type === "checkbox" || el.type === "radio")) {
    return el.indeterminate && el.type === "checkbox" ? "mixed" : el.checked;
  }
  if (!/checkbox|radio$|switch/.test(roleOf(el)) && !el.hasAttribute("aria-checked")) return null;
  const state = el.getAttribute("aria-checked")?.toLowerCase();
  return state === "mixed" ? state : state === "true";
}

/**
 * The element's states as a snapshot words them: `checked`, `expanded=false`, `level=2`.
 * @param {Element} el
 * @param {string} role
 * @param {boolean} disabled
 * @returns {string[]}
 */
function statesOf(el, role, disabled) {
  if (role === "heading") return ["level=" + (parseInt(el.getAttribute("aria-level") ?? "") || parseInt(el.localName.slice(1)) || 2)];
  const states = [];
  /** @param {string} name */
  const aria = (name) => el.getAttribute("aria-" + name)?.toLowerCase();
  if (/checkbox|radio$|switch|option|treeitem/.test(role)) {
    const checked = checkedState(el);
    if (checked) states.push(checked === true ? "checked" : "checked=mixed");
  }
  if (role.startsWith("Disclosure")) states.push(el.parentElement?.hasAttribute("open") ? "expanded" : "expanded=false");
  if (role === "option" && el instanceof HTMLOptionElement && el.selected) states.push("selected");
  // Most elements have no other state, and one question about their attributes settles that.
  const attributes = el.getAttributeNames().join();
  if (/pressed|selected|expanded|required|readonly|invalid/.test(attributes)) {
    if (role === "button" && /true|mixed/.test(aria("pressed") ?? "")) states.push(aria("pressed") === "true" ? "pressed" : "pressed=mixed");
    if (aria("selected") === "true" && !(el instanceof HTMLOptionElement)) states.push("selected");
    if (/true|false/.test(aria("expanded") ?? "") && !role.startsWith("Disclosure")) states.push(aria("expanded") === "true" ? "expanded" : "expanded=false");
    if (fits(el, ":required") || aria("required") === "true") states.push("required");
    if (fits(el, ":is(input, textarea)[readonly]") || aria("readonly") === "true") states.push("readonly");
    if (aria("invalid") && aria("invalid") !== "false") states.push("invalid");
  }
  if (disabled) states.push("disabled");
  return states;
}
