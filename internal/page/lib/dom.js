// The flat tree, and the facts about an element that every helper needs.
//
// The files of this folder are installed together, once per document, as
// globals of the isolated world. They use `var` so that installing again is
// harmless, and do no work until they are called.

/** Closed shadow roots that Go has found, by host. @type {WeakMap<Element, ShadowRoot>} */
var closedRoots = new WeakMap();

/** Whether shadowOf has ever found a root in this document. Until it has, walks can take short cuts. */
var shadowsSeen = false;

/** Set while the document is known to have no shadow root: until the page's scripts can run again. */
var knownFlat = false;

/** Frame ids that Go has told us, by the element that holds the frame. @type {WeakMap<Element, string>} */
var frameIds = new WeakMap();

/**
 * The element's shadow root: an open one, or a closed one that a snapshot found.
 * @param {Element} el
 * @returns {ShadowRoot | null}
 */
function shadowOf(el) {
  const root = el.shadowRoot ?? closedRoots.get(el) ?? null;
  if (root) shadowsSeen = true;
  return root;
}

/**
 * The node's parent element, or the host if it is at the top of a shadow root.
 * @param {Node} node
 * @returns {Element | null}
 */
function parentOrHost(node) {
  // On a form, a field of that name would hide the parent, and make the way up a circle.
  const parent = node instanceof HTMLFormElement ? Reflect.get(Node.prototype, "parentNode", node) : node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/**
 * The element that the node is rendered in: its slot, its parent or its host.
 * @param {Element | Text} node
 * @returns {Element | null}
 */
function flatParent(node) {
  const closed = node.parentElement && closedRoots.get(node.parentElement);
  const slot = closed ? [...closed.querySelectorAll("slot")].find((s) => s.assignedNodes().includes(node)) : node.assignedSlot;
  return slot ?? parentOrHost(node);
}

/**
 * Calls visit with each node that is rendered directly in el.
 * @param {Element} el
 * @param {(child: Node) => void} visit
 */
function eachFlatChild(el, visit) {
  const assigned = el.localName === "slot" ? /** @type {HTMLSlotElement} */ (el).assignedNodes?.() : undefined;
  if (assigned?.length) return assigned.forEach((child) => visit(child));
  for (let child = (shadowOf(el) ?? el).firstChild; child; child = child.nextSibling) visit(child);
}

/**
 * el.matches, which on a form a field named "matches" would hide.
 * @param {Element} el
 * @param {string} selector
 */
function fits(el, selector) {
  return Element.prototype.matches.call(el, selector);
}

/**
 * The nearest of el and its flat-tree ancestors that matches selector.
 * @param {Element | null} el
 * @param {string} selector
 * @returns {Element | null}
 */
function closestFlat(el, selector) {
  while (el && !fits(el, selector)) el = flatParent(el);
  return el;
}

/**
 * Whether inner is outer, or is rendered inside it.
 * @param {Element} outer
 * @param {Element | null} inner
 */
function containsFlat(outer, inner) {
  while (inner && inner !== outer) inner = flatParent(inner);
  return inner !== null;
}

/**
 * Calls visit with each element below scope, in document order, entering shadow roots.
 * @param {Element | Document | ShadowRoot} scope
 * @param {(el: Element) => void} visit
 * @param {boolean} [closed] whether to enter the known closed roots too
 */
function eachElement(scope, visit, closed = false) {
  /** @param {Element} host */
  const enter = (host) => {
    const root = closed ? shadowOf(host) : host.shadowRoot;
    if (root) eachElement(root, visit, closed);
  };
  if (scope instanceof Element) enter(scope);
  const all = scope.querySelectorAll("*");
  for (let i = 0, n = all.length; i < n; i++) {
    const el = all[i];
    visit(el);
    enter(el);
  }
}

/**
 * Whether scope or an element below it has a shadow root.
 * @param {Element | Document} scope
 */
function hasShadows(scope) {
  if (knownFlat) return false;
  const all = scope.querySelectorAll("*");
  for (let i = 0, n = all.length; i < n; i++) if (shadowOf(all[i])) return true;
  if (scope instanceof Element) return shadowOf(scope) !== null;
  knownFlat = true;
  queueMicrotask(() => (knownFlat = false));
  return false;
}

/**
 * The topmost element at a point of this frame's viewport, inside shadow roots too.
 * @param {number} x
 * @param {number} y
 * @returns {Element | null}
 */
function deepElementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  for (;;) {
    const root = el && shadowOf(el);
    // Over slotted text the topmost element is the host again, so look below it.
    const inner = root?.elementsFromPoint(x, y).find((other) => other.getRootNode() === root);
    if (!inner) return el;
    el = inner;
  }
}

/**
 * Whether CSS lets the element be seen, whatever its size.
 * @param {Element} el
 * @returns {boolean}
 */
function isRendered(el) {
  if (el.checkVisibility({ visibilityProperty: true })) return true;
  const style = getComputedStyle(el);
  if (style.visibility !== "visible") return false;
  if (el instanceof HTMLAreaElement) return imageOfArea(el)?.checkVisibility() ?? false;
  // These have no box of their own, and show wherever their parent does.
  const boxless = style.display === "contents" || (style.display !== "none" && fits(el, "select :is(option, optgroup)"));
  const parent = boxless && flatParent(el);
  if (!parent || (fits(parent, "details:not([open])") && el.localName !== "summary")) return false;
  return parent.checkVisibility() || isRendered(parent);
}

/**
 * The image that an image map's area lies on.
 * @param {Element} area
 */
function imageOfArea(area) {
  const name = area.closest("map")?.name;
  return name ? document.querySelector(`img[usemap="#${CSS.escape(name)}"]`) : null;
}

/**
 * Whether the element is rendered and takes up room, or has content that does.
 * A transparent element, or one that is scrolled out of view, counts as visible.
 * @param {Element} el
 * @returns {boolean}
 */
function isVisible(el) {
  if (!isRendered(el)) return false;
  const box = el.getBoundingClientRect();
  if ((box.width > 0 && box.height > 0) || fits(el, "option, optgroup, area")) return true;
  if (el.checkVisibility() && getComputedStyle(el).overflow !== "visible") return false;
  let found = false;
  eachFlatChild(el, (child) => {
    found ||= child instanceof Element ? isVisible(child) : child instanceof Text && hasTextBox(child);
  });
  return found;
}

/** @param {Text} text */
function hasTextBox(text) {
  const range = new Range();
  range.selectNode(text);
  const box = range.getBoundingClientRect();
  return box.width > 0 && box.height > 0;
}

/**
 * Whether neither the element nor a control around it is disabled, natively or by ARIA.
 * @param {Element} el
 */
function isEnabled(el) {
  return !closestFlat(el, ':disabled:not(fieldset), [aria-disabled="true" i]') && !fits(el, ":disabled");
}

/**
 * The element as a short tag for messages: `<div#consent>`, `<a.nav.active>`.
 * @param {Element} el
 */
function describe(el) {
  const id = el.getAttribute("id");
  const classes = [...el.classList].slice(0, 2).map((name) => "." + name);
  return `<${el.localName}${clip(id ? "#" + id : classes.join(""), 80)}>`;
}

/**
 * The text with each run of white space as one space, and none at the ends.
 * @param {string} text
 */
function squeeze(text) {
  return evenlySpaced(text).trim();
}

/**
 * The text with each run of white space as one space, and without invisible breaks.
 * @param {string} text
 */
function evenlySpaced(text) {
  if (!/[^\S ]|[\u200b\u00ad]| {2}/.test(text)) return text;
  return text.replace(/[\u200b\u00ad]/g, "").replace(/\s{2,}|[^\S ]/g, " ");
}

/**
 * The text cut to at most max characters, with an ellipsis if it was longer. A word
 * is never cut in two: half a secret would escape the masking that follows.
 * @param {string} text
 * @param {number} max
 */
function clip(text, max) {
  if (text.length <= max) return text;
  while (max > 0 && /^([!-~]{2}|[\ud800-\udbff][^])$/.test(text.slice(max - 1, max + 1))) max--;
  return text.slice(0, max).trimEnd() + "…";
}

/**
 * An attribute's value, or null. One that holds a URL is made absolute.
 * @param {Element} el
 * @param {string} name
 */
function absoluteAttribute(el, name) {
  const value = shownAttribute(el, name);
  return value !== null && /^(href|src)$/i.test(name) ? (URL.parse(value, el.baseURI)?.href ?? value) : value;
}
