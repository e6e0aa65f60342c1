// Accessible names, computed as Chrome does.

/**
 * What one pass over the page remembers, so that naming every element takes linear time.
 * @typedef {object} Naming
 * @property {Map<Node, Map<Element, Element[]>>} labels each root's labels, by control
 * @property {(el: Element) => boolean} mayBeDecorated false if el surely has no ::before, ::after or text-transform
 * @property {() => boolean} inDocument true if surely no shadow root is involved
 * @property {Set<Element>} visiting the elements that the name in hand has used
 * @property {boolean} hidden whether hidden content counts: it does under a hidden aria-labelledby target
 * @property {boolean} referenced whether aria-labelledby has been followed
 */

/** @returns {Naming} */
function newNaming() {
  return { labels: new Map(), mayBeDecorated: () => true, inDocument: () => false, visiting: new Set(), hidden: false, referenced: false };
}

/** @type {Naming | null} */
var namingOfThisTurn = null;

/** A Naming that lasts until the running script ends, and so until the page can next change. */
function passingNaming() {
  if (!namingOfThisTurn) queueMicrotask(() => (namingOfThisTurn = null));
  return (namingOfThisTurn ??= newNaming());
}

/** The roles that take their name from their content. */
var namedByContent = wordSet(
  "button link checkbox radio switch option menuitem menuitemcheckbox menuitemradio tab treeitem heading cell gridcell " +
    "columnheader rowheader tooltip term DisclosureTriangle DisclosureTriangleGrouped doc-backlink doc-biblioref doc-glossref doc-noteref clickable",
);

/** The roles whose content is no part of the name of what is around them. */
var opaqueToNames = wordSet(
  "alert alertdialog application article banner blockquote combobox complementary contentinfo dialog document feed figure " +
    "form grid group image listbox log main marquee menu menubar navigation note radiogroup search separator status " +
    "tablist tabpanel timer toolbar tree treegrid Iframe Video Audio",
);

/**
 * The element's accessible name.
 * @param {Element} el
 * @param {string} [role]
 * @param {Naming} [naming]
 */
function nameOf(el, role = roleOf(el), naming = newNaming()) {
  naming.visiting = new Set([el]);
  const name = squeeze(authoredName(el, naming)) || (namedByContent.has(role) && el.localName !== "input" ? squeeze(contentName(el, naming)) : "");
  if (name || (el.hasAttribute("placeholder") && labelsOf(el, naming).length)) return name;
  return squeeze(el.getAttribute("title") || el.getAttribute("placeholder") || el.getAttribute("aria-placeholder") || "");
}

/**
 * The name that ARIA attributes, labels or the element's own markup give it.
 * @param {Element} el
 * @param {Naming} naming
 */
function authoredName(el, naming) {
  return referencedName(el, naming).trim() || el.getAttribute("aria-label")?.trim() || labelText(el, naming).trim() || nativeName(el, naming);
}

/**
 * The text of the elements that aria-labelledby names.
 * @param {Element} el
 * @param {Naming} naming
 * @returns {string}
 */
function referencedName(el, naming) {
  if (naming.referenced || !el.hasAttribute("aria-labelledby")) return "";
  const names = (el.ariaLabelledByElements ?? []).map((label) => {
    const inner = { ...naming, referenced: true, hidden: !isRendered(label) || isWithheld(label), visiting: new Set(label === el ? [] : [el]) };
    return label === el && fits(el, "input, select, textarea") ? authoredName(el, inner) : partName(label, inner, true);
  });
  return names.join(" ");
}

/**
 * The label elements of a control.
 * @param {Element} el
 * @param {Naming} naming
 */
function labelsOf(el, naming) {
  if (!/^(input|button|select|textarea|meter|output|progress)$|-/.test(el.localName)) return [];
  // el.labels searches the whole document for each control.
  const root = naming.inDocument() ? document : /** @type {Document | ShadowRoot} */ (el.getRootNode());
  let byControl = naming.labels.get(root);
  if (!byControl) {
    naming.labels.set(root, (byControl = new Map()));
    for (const label of root.querySelectorAll("label")) {
      const control = label.control;
      if (control) byControl.set(control, [...(byControl.get(control) ?? []), label]);
    }
  }
  return byControl.get(el) ?? [];
}

/**
 * @param {Element} el
 * @param {Naming} naming
 * @returns {string}
 */
function labelText(el, naming) {
  let text = "";
  for (const label of labelsOf(el, naming)) {
    if (naming.visiting.has(label) || label.getAttribute("aria-hidden") === "true") continue;
    naming.visiting.add(label);
    if (naming.hidden || isRendered(label)) text += " " + (authoredName(label, naming) || contentName(label, naming));
  }
  return text;
}

/**
 * The name that the element's own markup gives it: an alt, a value, a legend.
 * @param {Element} el
 * @param {Naming} naming
 * @returns {string}
 */
function nativeName(el, naming) {
  /** @param {string} tag */
  const childName = (tag) => {
    const child = el.querySelector(":scope > " + tag);
    return child ? partName(child, naming, true) : "";
  };
  switch (el.localName) {
    case "input":
      return inputName(/** @type {HTMLInputElement} */ (el));
    case "img":
    case "area":
      return el.getAttribute("alt") ?? "";
    case "option":
      return /** @type {HTMLOptionElement} */ (el).label;
    case "optgroup":
      return el.getAttribute("label") ?? "";
    case "fieldset":
      return childName("legend");
    case "table":
      return childName("caption");
    default:
      return el instanceof SVGElement ? (el.querySelector(":scope > title")?.textContent ?? el.getAttribute("xlink:title") ?? "") : "";
  }
}

/** @param {HTMLInputElement} input */
function inputName(input) {
  switch (input.type) {
    case "button":
      return input.value;
    case "submit":
      return input.getAttribute("value") ?? "Submit";
    case "reset":
      return input.getAttribute("value") ?? "Reset";
    case "image":
      return input.alt || input.value || input.title || "Submit";
    case "file":
      return input.title || (input.multiple ? "Choose Files" : "Choose File");
    default:
      return "";
  }
}

/**
 * What el adds to the name of another element, with a space on each side if it stands apart.
 * @param {Element} el
 * @param {Naming} naming
 * @param {boolean} [direct] whether el is itself a label, rather than part of one
 * @returns {string}
 */
function partName(el, naming, direct = false) {
  if (naming.visiting.has(el)) return " ";
  naming.visiting.add(el);
  const tag = el.localName;
  if (tag === "br" || tag === "wbr") return " ";
  if (/^(script|style|noscript|template|title|desc)$/.test(tag)) return "";
  const style = getComputedStyle(el);
  const display = style.display;
  const gap = display === "inline" ? "" : " ";
  if (!naming.hidden) {
    if (display === "none") return "";
    if (el.getAttribute("aria-hidden") === "true" && !direct) return display.startsWith("inline") ? "" : gap;
    if (style.visibility !== "visible") return "";
  }
  const role = roleOf(el);
  if (tag === "img" && !role) return "";
  const own = embeddedValue(el, role) || authoredName(el, naming);
  if (own) return ` ${own} `;
  const opaque = !direct && !naming.referenced && (opaqueToNames.has(role) || tag === "header") && tag !== "details";
  const content = opaque || tag === "textarea" ? "" : contentName(el, naming);
  if (content.trim()) return isControlRole(role) && role !== "link" ? ` ${content} ` : gap + content + gap;
  const title = role || direct || naming.referenced ? el.getAttribute("title") || el.getAttribute("placeholder") : "";
  return title ? ` ${title} ` : gap + content;
}

/**
 * The value of a control that sits inside another's label.
 * @param {Element} el
 * @param {string} role
 */
function embeddedValue(el, role) {
  return /^(textbox|searchbox|combobox|listbox|slider|spinbutton|progressbar|meter)$/.test(role) ? fieldValue(el, role) : "";
}

/**
 * The text of el's children and generated content.
 * @param {Element} el
 * @param {Naming} naming
 * @returns {string}
 */
function contentName(el, naming) {
  let text = "";
  const tag = el.localName;
  if (tag !== "slot" && !el.childElementCount && !shadowOf(el)) text = transformedText(el.textContent ?? "", el, naming);
  else {
    const folded = tag === "details" && !el.hasAttribute("open");
    eachFlatChild(el, (child) => {
      if (folded && child.nodeName !== "SUMMARY") return;
      if (child instanceof Text) text += transformedText(child.data, el, naming);
      else if (child instanceof Element) text += partName(child, naming);
    });
  }
  return naming.mayBeDecorated(el) ? generatedText(el, "::before") + text + generatedText(el, "::after") : text;
}

/**
 * The text as text-transform draws it.
 * @param {string} text
 * @param {Element} parent
 * @param {Naming} naming
 */
function transformedText(text, parent, naming) {
  if (!naming.mayBeDecorated(parent) || !text.trim()) return text;
  switch (getComputedStyle(parent).textTransform) {
    case "uppercase":
      return text.toUpperCase();
    case "lowercase":
      return text.toLowerCase();
    case "capitalize":
      return text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, (letter) => letter.toUpperCase());
    default:
      return text;
  }
}

/**
 * The text of a ::before or ::after box, or its alternative text if it has one.
 * @param {Element} el
 * @param {string} pseudo
 */
function generatedText(el, pseudo) {
  const style = getComputedStyle(el, pseudo);
  const content = style.content;
  if (el.localName === "q" && content.endsWith("-quote")) return content === "open-quote" ? "“" : "”";
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  let text = "";
  let gap = style.display === "inline" ? "" : " ";
  for (const [token, string] of content.matchAll(/[\w-]+\((?:"(?:\\.|[^"\\])*"|[^)"])*\)|"((?:\\.|[^"\\])*)"|\//g)) {
    if (token === "/") [text, gap] = ["", " "];
    else if (string) text += string.replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, hex, plain) => plain ?? String.fromCodePoint(parseInt(hex, 16)));
  }
  return text && gap + text + gap;
}
