// Roles, as Chrome's accessibility tree names them.

/** @param {string} list names with spaces between */
function wordSet(list) {
  return new Set(list.split(" "));
}

/** The roles of elements that a user operates. */
var controlRoles = wordSet(
  "button link textbox searchbox checkbox radio switch combobox listbox option slider spinbutton menuitem " +
    "menuitemcheckbox menuitemradio tab treeitem DisclosureTriangle DisclosureTriangleGrouped Date DateTime InputTime ColorWell " +
    "doc-backlink doc-biblioref doc-glossref doc-noteref",
);

/** The other roles that a role attribute may give. */
var structureRoles = wordSet(
  "alert alertdialog application article banner blockquote caption cell code columnheader comment complementary " +
    "contentinfo definition deletion dialog document emphasis feed figure form generic grid gridcell group heading " +
    "image insertion list listitem log main mark marquee math menu menubar meter navigation none note paragraph " +
    "progressbar radiogroup region row rowgroup rowheader scrollbar search separator status strong subscript " +
    "suggestion superscript table tablist tabpanel term time timer toolbar tooltip tree treegrid",
);

/** @type {Record<string, string | undefined>} */
var roleSynonyms = { __proto__: /** @type {never} */ (null), img: "image", presentation: "none", directory: "list" };

/** The roles that a tag has whatever its attributes and place. */
var tagRoles = new Map(
  Object.entries({
    article: "article", aside: "complementary", blockquote: "blockquote", button: "button", caption: "caption",
    dd: "definition", details: "group", dialog: "dialog", dt: "term", fieldset: "group", figure: "figure", form: "form",
    frame: "Iframe", h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
    hr: "separator", iframe: "Iframe", li: "listitem", main: "main", menu: "list", meter: "meter", nav: "navigation",
    ol: "list", optgroup: "group", option: "option", output: "status", p: "paragraph", progress: "progressbar",
    search: "search", table: "table", textarea: "textbox", tr: "row", ul: "list", video: "Video", audio: "Audio",
    canvas: "Canvas",
  }),
);

var inputRoles = new Map(
  Object.entries({
    button: "button", checkbox: "checkbox", color: "ColorWell", date: "Date", "datetime-local": "DateTime",
    file: "button", hidden: "", image: "button", month: "DateTime", number: "spinbutton", radio: "radio",
    range: "slider", reset: "button", search: "searchbox", submit: "button", time: "InputTime", week: "DateTime",
  }),
);

/** @param {string} role */
function isControlRole(role) {
  return controlRoles.has(role);
}

/**
 * The element's role, or "" if it has none that matters.
 * @param {Element} el
 * @returns {string}
 */
function roleOf(el) {
  const given = el.getAttribute("role");
  const role = given && givenRole(el, given);
  if (!role) return nativeRole(el);
  if (role === "generic") return "";
  if (role !== "none") return role;
  // What can take the focus, or has a label, cannot be presentational.
  return fits(el, "a[href], :is(button, input, select, textarea):enabled, summary, iframe, [tabindex], [aria-label], [aria-labelledby]") ? nativeRole(el) : "";
}

/**
 * The first role in a role attribute that exists and is allowed where el is.
 * @param {Element} el
 * @param {string} attribute
 */
function givenRole(el, attribute) {
  for (const word of attribute.toLowerCase().split(/\s+/)) {
    const role = roleSynonyms[word] ?? word;
    if (role === "region" && !hasOwnLabel(el)) continue;
    if (controlRoles.has(role) || structureRoles.has(role)) return role;
  }
  return "";
}

/** @param {Element} el */
function hasOwnLabel(el) {
  return fits(el, "[aria-label], [aria-labelledby], [title]");
}

/**
 * The role that the element's tag gives it.
 * @param {Element} el
 * @returns {string}
 */
function nativeRole(el) {
  const tag = el.localName;
  switch (tag) {
    case "a":
    case "area":
      return el.hasAttribute("href") || el.hasAttribute("xlink:href") || el.hasAttribute("onclick") ? "link" : "";
    case "input":
      return inputRole(/** @type {HTMLInputElement} */ (el));
    case "select": {
      const select = /** @type {HTMLSelectElement} */ (el);
      return select.size > 1 || (select.multiple && select.size !== 1) ? "listbox" : "combobox";
    }
    case "summary":
      if (el.parentElement?.localName !== "details") return "";
      return el.parentElement.getAttribute("name") ? "DisclosureTriangleGrouped" : "DisclosureTriangle";
    case "img":
      return el.getAttribute("alt") === "" && !hasOwnLabel(el) ? "" : "image";
    case "svg":
      return hasOwnLabel(el) || el.querySelector(":scope > title") ? "image" : "";
    case "header":
    case "footer":
      if (closestFlat(el, "article, aside, main, nav, section")) return "";
      return tag === "header" ? "banner" : "contentinfo";
    case "section":
      return hasOwnLabel(el) ? "region" : "";
    case "td":
    case "th":
    case "tr":
      return tablePartRole(el);
    default:
      return tagRoles.get(tag) ?? (isEditingHost(el) ? "textbox" : "");
  }
}

/** @param {HTMLInputElement} input */
function inputRole(input) {
  const role = inputRoles.get(input.type) ?? "textbox";
  return /^(textbox|searchbox|spinbutton)$/.test(role) && input.list ? "combobox" : role;
}

/** @param {Element} el a row or a cell */
function tablePartRole(el) {
  const table = el.closest("table")?.getAttribute("role") ?? "";
  if (table === "none" || table === "presentation") return "";
  if (el.localName === "tr") return "row";
  if (el.localName === "td") return table.endsWith("grid") ? "gridcell" : "cell";
  const scope = el.getAttribute("scope") ?? "";
  if (scope) return scope.startsWith("row") ? "rowheader" : "columnheader";
  const beside = el.nextElementSibling ?? el.previousElementSibling;
  return beside?.localName === "td" && beside.hasChildNodes() ? "rowheader" : "columnheader";
}

/**
 * Whether el is the outermost element of an editable region.
 * @param {Element} el
 */
function isEditingHost(el) {
  if (!(el instanceof HTMLElement)) return false;
  if (el.localName === "body" && document.designMode === "on") return true;
  return el.hasAttribute("contenteditable") && el.isContentEditable && !el.parentElement?.isContentEditable;
}

/**
 * Whether el is left out of the accessibility tree although it may be drawn.
 * @param {Element} el
 */
function isWithheld(el) {
  const modal = topModal();
  return (modal && !containsFlat(modal, el)) || closestFlat(el, '[aria-hidden="true" i]:not(html, body), [inert]') !== null;
}

/** The modal dialog that makes the rest of the document inert, if there is one. */
function topModal() {
  // The focus is in the topmost one, which may be in a shadow root; its backdrop covers the viewport.
  let focused = document.activeElement;
  while (focused && shadowOf(focused)?.activeElement) focused = shadowOf(focused)?.activeElement ?? null;
  return closestFlat(focused, "dialog:modal") ?? [...document.getElementsByTagName("dialog")].findLast((el) => fits(el, ":modal")) ?? null;
}
