// The page as the read ladder wants it: one piece of HTML with shadow trees and
// same-origin frames in place, without what is hidden, and without field values.

var unreadTags = new Set(["style", "template", "noscript", "svg", "textarea", "select", "base"]);
var emptyTags = new Set(["img", "br", "hr", "input", "wbr", "col"]);
var framingTags = new Set(["iframe", "frame", "object"]);

/**
 * Describes the document, and those of the given elements that are shown.
 * @param {Element[]} selected
 * @param {boolean} selecting Whether the elements are wanted.
 * @param {number} maxLength The most characters of HTML to build.
 */
function viewOfPage(selected, selecting, maxLength) {
  const budget = { left: maxLength };
  const load = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);
  const isMarkup = document.contentType.includes("html");
  const plain = document.querySelector("#webkit-xml-viewer-source-xml")?.innerHTML ?? document.querySelector("body > pre")?.textContent;
  const all = new Set(selecting ? selected : []);
  /** @type {(el: Element | null) => boolean} */
  const isCovered = (el) => el !== null && (all.has(el) || isCovered(el.parentElement));
  return {
    url: location.href,
    status: load?.responseStatus ?? 0,
    type: document.contentType,
    html: isMarkup ? shownMarkup(document.documentElement, 0, budget) : (plain ?? ""),
    selected: [...all].filter((el) => !isCovered(el.parentElement) && isRendered(el)).map((el) => shownMarkup(el, 0, budget)),
  };
}

/**
 * @param {string} text
 * @returns {string}
 */
function escapeMarkup(text) {
  return /[&<>"]/.test(text) ? text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`) : text;
}

/**
 * Writes a node and what is shown inside it.
 * @param {Node} node
 * @param {number} depth
 * @param {{left: number}} budget
 * @returns {string}
 */
function shownMarkup(node, depth, budget) {
  const text = node.nodeValue;
  budget.left -= text?.length ?? 40;
  if (budget.left < 0) throw new RangeError("the page is too large to read whole; pass selector=");
  const type = node.nodeType;
  if (type !== Node.ELEMENT_NODE) return type === Node.TEXT_NODE ? escapeMarkup(text ?? "") : "";
  const el = /** @type {HTMLElement} */ (node);
  const tag = el.localName;
  if (unreadTags.has(tag)) return "";
  if (tag === "script") return `<script${keptAttributes(el)}>${(el.textContent ?? "").slice(0, 8000).replaceAll("<", " ")}</script>`;
  const { display, visibility } = getComputedStyle(el);
  const visible = visibility === "visible";
  if (display === "none" && tag !== "head" && tag !== "title" && el.getAttribute("role") !== "tabpanel") return "";

  const frameBody = framingTags.has(tag) ? /** @type {HTMLIFrameElement} */ (el).contentDocument?.body : undefined;
  let inner = "";
  eachFlatChild(frameBody ?? el, (child) => {
    if (visible || child.nodeType !== Node.TEXT_NODE) inner += shownMarkup(child, depth + 1, budget);
  });
  // The parser on the other side refuses deep nesting.
  if (tag === "slot" || depth > 400 || (!visible && !inner)) return inner;
  if (emptyTags.has(tag)) return `<${tag}${keptAttributes(el)}>`;
  const name = frameBody ? "div" : tag === "frameset" ? "body" : tag;
  const gap = display.startsWith("inline") || display === "contents" || Element.prototype.closest.call(el, "pre") ? "" : " ";
  return `${gap}<${name}${keptAttributes(el)}>${inner}</${name}>${gap}`;
}

/**
 * The attributes that the reader goes by, with addresses made absolute.
 * @param {Element} el
 * @returns {string}
 */
function keptAttributes(el) {
  let written = /** @type {HTMLInputElement} */ (el).checked === true ? " checked" : "";
  for (const name of el.getAttributeNames()) {
    const value = el.getAttribute(name) ?? "";
    if (name === "href" || name === "src" || name === "data-src") {
      const address = value.startsWith("data:") ? "data:" : value.startsWith("#") ? value : (URL.parse(value, el.baseURI)?.href ?? value);
      written += ` ${name}="${escapeMarkup(address)}"`;
    } else if (/^(id|class|role|alt|type|open|start|colspan|rowspan|width|height|aria-hidden|data-(lang|language|testid))$/.test(name)) {
      written += ` ${name}="${escapeMarkup(value)}"`;
    }
  }
  return written;
}

/**
 * Resolves a moment after the document next changes, or after ms.
 * @param {number} ms
 * @returns {Promise<void>}
 */
function nextMutation(ms) {
  return new Promise((resolve) => {
    const finish = (/** @type {number} */ delay) => {
      observer.disconnect();
      setTimeout(resolve, delay);
    };
    const observer = new MutationObserver(() => finish(50));
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    setTimeout(finish, ms, 0);
  });
}
