// The snapshot's walk over one document.

/**
 * One line of a snapshot. The keys are short because there are many lines.
 * @typedef {object} Line
 * @property {number} d depth
 * @property {string} r role
 * @property {number} [i] the element's number
 * @property {string} [n] name
 * @property {string} [s] states, with spaces between
 * @property {string} [v] value
 * @property {string} [t] text
 * @property {string} [c] text close by, for a control that its name does not tell from others
 * @property {string} [u] URL
 * @property {string} [f] the id of the frame that it holds
 * @property {string} [w] why its content is missing
 * @property {number[]} [b] box: x, y, width, height
 */

/**
 * @typedef {object} WalkOptions
 * @property {boolean} interactive whether to leave out text and structure
 * @property {boolean} urls
 * @property {"" | "all" | "viewport"} boxes which elements get a box: "viewport" means those in view and uncovered
 */

/**
 * What an element passes down to its children.
 * @typedef {object} Around
 * @property {number} depth
 * @property {boolean} pointer the cursor is a hand
 * @property {boolean} control inside a control
 * @property {boolean} quiet its text is already on a line
 * @property {boolean} disabled
 * @property {boolean} shadow styled by sheets that styleHints has not read
 */

/** What an interactive snapshot must look at, besides elements with a cursor, a listener or a shadow root. */
var markedTags = wordSet("a area button input select textarea option summary label h1 h2 h3 h4 h5 h6 head body dialog iframe frame object embed video audio");
var markedAttributes = ["role", "aria-hidden", "aria-disabled", "inert", "onclick", "tabindex", "draggable", "contenteditable"];

/**
 * Lists what is in root, or in the whole document.
 * @param {Element | null} root
 * @param {WalkOptions} options
 * @returns {Line[]}
 */
function walk(root, options) {
  const top = root ?? topModal() ?? document.documentElement;
  const { interactive } = options;
  const hints = styleHints();
  const naming = newNaming();
  if (root && root.getRootNode() !== document) shadowsSeen = true;
  naming.inDocument = () => !shadowsSeen;
  if (hints) naming.mayBeDecorated = (el) => shadowsSeen || hints.decorated.has(el);
  // Most elements are plain wrappers. A search for the others is far quicker than questions to each.
  const marked = hints && interactive ? new Set([top, ...markedAttributes.flatMap((name) => [...document.querySelectorAll(`[${name}]`)])]) : null;
  /** @type {Line[]} */
  const lines = [];
  /** @type {Map<Line, Element>} */
  const controls = new Map();
  let text = "";

  /** @param {number} depth */
  function flushText(depth) {
    const run = text && squeeze(text);
    if (run) lines.push({ d: depth, r: "text", t: run });
    text = "";
  }

  /**
   * @param {Element} el
   * @param {Around} around
   * @returns {void}
   */
  function visit(el, around) {
    const tag = el.localName;
    const plain = marked && !around.shadow && !markedTags.has(tag) && !marked.has(el) && !hints?.cursors.has(el) && !listening.has(el);
    if (plain && !shadowOf(el)) return visitChildElements(el, around);
    if (tag === "script" || tag === "style" || tag === "head" || tag === "noscript") return;
    const attributed = el.hasAttributes();
    if (attributed && el !== top && tag !== "body" && (el.getAttribute("aria-hidden") === "true" || el.hasAttribute("inert"))) return;
    let role = frameIds.has(el) ? "Iframe" : roleOf(el);
    const control = isControlRole(role);
    const styled = !interactive || (!around.control && !control && (!hints || around.shadow || hints.cursors.has(el)));
    const style = styled ? getComputedStyle(el) : null;
    const display = style?.display;
    if (display === "none" && tag !== "area") return;
    const block = !interactive && (tag === "br" || (display !== "inline" && display !== "contents"));
    if (block) flushText(around.depth);

    const pointer = control || (style && !around.control ? style.cursor === "pointer" : around.pointer);
    const disabled = around.disabled || (attributed && el.getAttribute("aria-disabled") === "true");
    const clickable = !control && !around.control && isClickable(el, role, pointer && !around.pointer);
    if (clickable && (!role || role === "paragraph")) role = "clickable";
    const listed = control || clickable || (interactive ? givesContext(el, role) : role !== "" && role !== "paragraph");
    const line = listed && (role === "Iframe" ? isVisible(el) : isRendered(el)) ? lineOf(el, role, around.depth, clickable, disabled) : null;
    if (line) {
      flushText(around.depth);
      lines.push(line);
      if (control) controls.set(line, el);
    }
    if (tag === "textarea" || tag === "input" || role === "Iframe") return;

    const first = lines.length;
    const depth = around.depth + (line ? 1 : 0);
    const quiet = around.quiet || (!interactive && saysItsText(el, line));
    const shadow = around.shadow || shadowOf(el) !== null;
    visitChildren(el, { depth, pointer, disabled, quiet, shadow, control: around.control || (control && role !== "listbox" && role !== "treeitem") });
    if (line || block) flushText(depth);
    if (line && !control) tidy(line, first, clickable);
  }

  /**
   * @param {Element} el
   * @param {Around} around
   */
  function visitChildElements(el, around) {
    for (let child = el.firstElementChild; child; child = child.nextElementSibling) visit(child, around);
  }

  /**
   * @param {Element} el
   * @param {Around} around
   */
  function visitChildren(el, around) {
    if (interactive && !around.shadow) return visitChildElements(el, around);
    /** @type {boolean | undefined} */
    let shown;
    eachFlatChild(el, (child) => {
      if (child instanceof Element) visit(child, around);
      else if (interactive || around.quiet || !(child instanceof Text)) return;
      else if (!child.data.trim()) text += " ";
      else if ((shown ??= showsOwnText(el))) text += child.data;
    });
  }

  /**
   * @param {Element} el
   * @param {string} role
   * @param {number} depth
   * @param {boolean} clickable
   * @param {boolean} disabled by an element around it
   * @returns {Line}
   */
  function lineOf(el, role, depth, clickable, disabled) {
    const control = isControlRole(role);
    let name = nameOf(el, role, naming);
    if (name.length > 100 && role.endsWith("cell")) name = ""; // its content is listed instead
    name = clip(name, role === "clickable" ? 80 : 1000);
    /** @type {Line} */
    const line = { d: depth, r: role, i: numberOf(el, role, name), n: name || undefined };
    const states = statesOf(el, role, (control || clickable) && (disabled || (!(el instanceof HTMLAnchorElement) && fits(el, ":disabled"))));
    if (clickable && role !== "clickable") states.push("clickable");
    if (el instanceof HTMLLabelElement && el.control && checkedState(el.control)) states.push("checked");
    if (states.length) line.s = states.join(" ");
    if (role !== "link" && role !== "heading" && !(el instanceof HTMLButtonElement && role === "button")) line.v = clip(fieldValue(el, role, name), 1000) || undefined;
    if (interactive && !name && (role === "alert" || (clickable && role !== "clickable"))) line.t = clip(squeeze(visibleText(el)), role === "alert" ? 200 : 80);
    if (role === "Iframe") line.f = frameIds.get(el);
    if (el instanceof HTMLIFrameElement && el.loading === "lazy" && el.src && el.contentDocument?.URL === "about:blank") line.w = "loads when it is scrolled to";
    if (options.urls) line.u = urlOf(el);
    if (options.boxes) line.b = boxFor(el, options.boxes === "viewport");
    return line;
  }

  /**
   * Shortens what has been listed for an element that is not a control, once its content is known.
   * @param {Line} line
   * @param {number} first where the lines of its content start
   * @param {boolean} clickable
   */
  function tidy(line, first, clickable) {
    const count = lines.length - first;
    const only = count === 1 ? lines[first] : null;
    if (only?.r === "text") {
      lines.pop();
      if (only.t !== line.n) line.t = only.t;
    } else if (only && isControlRole(only.r) && only.n === (line.n ?? line.t) && (clickable || (interactive && line.r === "heading"))) {
      only.d--; // a mere wrapper of one control
      lines.splice(first - 1, 1);
    } else if (!count && !line.n && !line.t && !line.v && !clickable && /^(alert|status|heading|list|listitem|group|form)$/.test(line.r)) {
      lines.pop();
    }
  }

  if (!top) return lines;
  const parent = flatParent(top);
  const disabled = closestFlat(parent, '[aria-disabled="true"]') !== null;
  visit(top, { depth: 0, pointer: false, control: false, quiet: false, disabled, shadow: top.getRootNode() !== document });
  flushText(0);
  if (interactive) addContext(controls);
  return lines;
}

/**
 * Whether an interactive snapshot lists an element that is not a control.
 * @param {Element} el
 * @param {string} role
 */
function givesContext(el, role) {
  if (role === "heading") {
    // A heading that is all link would only say the same again.
    const child = el.firstChild;
    return !(child instanceof HTMLAnchorElement && !child.nextSibling && child.hasAttribute("href"));
  }
  if (role === "Iframe" || role === "dialog" || role === "alertdialog" || role === "alert") return true;
  return (role === "Video" || role === "Audio") && el.hasAttribute("controls");
}

/**
 * Whether an element that is not a control looks made to be clicked or dragged.
 * @param {Element} el
 * @param {string} role
 * @param {boolean} hand whether the cursor turns into a hand here
 */
function isClickable(el, role, hand) {
  const tag = el.localName;
  if (tag === "html" || tag === "body" || tag === "slot" || role === "Iframe" || role === "dialog") return false;
  if (tag === "label") {
    // The label stands in for a control that is not drawn.
    const control = /** @type {HTMLLabelElement} */ (el).control;
    if (control) return /^(checkbox|radio|file)$/.test(control.getAttribute("type") ?? "") && !isRendered(control);
  }
  if (hand || listening.has(el)) return true;
  if (!el.hasAttributes()) return false;
  return el.hasAttribute("onclick") || el.getAttribute("draggable") === "true" || (!role && parseInt(el.getAttribute("tabindex") ?? "") >= 0);
}

/**
 * Whether the text inside el is already shown as a name or a value.
 * @param {Element} el
 * @param {Line | null} line
 */
function saysItsText(el, line) {
  if (!line) return el instanceof HTMLLabelElement && el.control !== null && isRendered(el.control);
  if (line.r === "textbox" || line.r === "combobox") return true;
  return namedByContent.has(line.r) && line.n !== undefined && !line.n.endsWith("…") && (isControlRole(line.r) || !hasOwnLabel(el));
}

/**
 * Whether text directly inside el is drawn.
 * @param {Element} el
 */
function showsOwnText(el) {
  return isRendered(el) && !fits(el, 'details:not([open]), [hidden="until-found"], video, audio, canvas, object, progress, meter');
}

/**
 * Adds nearby text to controls that have no name, or that repeat down a table.
 * @param {Map<Line, Element>} controls
 */
function addContext(controls) {
  /** @type {Map<string | undefined, number>} */
  const uses = new Map();
  for (const line of controls.keys()) uses.set(line.n, (uses.get(line.n) ?? 0) + 1);
  const tables = document.querySelector("tr") !== null;
  for (const [line, el] of controls) {
    if (line.r === "option") continue;
    let near = "";
    if (!line.n) near = squeeze(el.getAttribute("placeholder") ?? "") || nearbyText(el);
    else if (tables && (uses.get(line.n) ?? 0) > 1) near = nearbyText(el.closest("td"));
    if (near && near !== line.n) line.c = clip(near, 40);
  }
}

/**
 * The text of the closest small group of elements that el is in, leaving out el's own.
 * @param {Element | null} el
 */
function nearbyText(el) {
  for (let up = 0; el?.parentElement && up < 3 && el.parentElement.localName !== "body"; up++, el = el.parentElement) {
    let text = "";
    let budget = 12;
    for (let node = el.parentElement.firstChild; node && text.length < 40; node = node.nextSibling) {
      if (!budget--) return "";
      if (node instanceof Text) text += " " + node.data.trim();
      else if (node !== el && node instanceof HTMLElement && node.localName !== "select" && node.checkVisibility()) {
        if (node.getElementsByTagName("*").item(20)) return squeeze(text);
        text += " " + node.innerText;
      }
    }
    if (text.trim()) return squeeze(text);
  }
  return "";
}

/** @param {Element} el */
function labelOver(el) {
  return /** @type {HTMLLabelElement | null} */ (closestFlat(el, "label"));
}

/**
 * Where a link or a frame leads, or where an image comes from.
 * @param {Element} el
 */
function urlOf(el) {
  const url = el instanceof HTMLImageElement ? el.currentSrc || el.src : absoluteAttribute(el, el.hasAttribute("href") ? "href" : "src");
  if (url?.startsWith("data:")) return url.slice(0, 40).split(",")[0] + ",…";
  return url ? clip(url, 8000) : undefined;
}

/**
 * @param {Element} el
 * @param {boolean} inView whether to give no box for what is out of view or covered
 */
function boxFor(el, inView) {
  const { x, y, width, height } = el.getBoundingClientRect();
  if (!width || !height) return undefined;
  if (inView) {
    const part = el.getClientRects()[0];
    const [left, right] = [Math.max(part.left, 0), Math.min(part.right, innerWidth)];
    const [top, bottom] = [Math.max(part.top, 0), Math.min(part.bottom, innerHeight)];
    const hit = left < right && top < bottom ? deepElementAt((left + right) / 2, (top + bottom) / 2) : null;
    if (!hit || !(containsFlat(el, hit) || labelOver(hit)?.control === el || flatParent(hit) === flatParent(el) && fits(el, "input"))) return undefined;
  }
  return [x, y, width, height];
}
