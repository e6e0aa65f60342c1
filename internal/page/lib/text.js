// Visible text: reading it, and finding the element that shows it.

/**
 * The text that the element shows, with line breaks, shadow roots included.
 * A field gives its value, and an element that is never drawn (a title, a script) its source text.
 * @param {Element} el
 * @returns {string}
 */
function visibleText(el) {
  if (fits(el, "title, script, style, option")) return (el.textContent ?? "").trim();
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return isRendered(el) ? shownValue(el) : "";
  if (!el.checkVisibility() && !isRendered(el)) return "";
  const plain = el instanceof HTMLElement ? el.innerText : "";
  const composed = beyondInnerText(el, inkIn(plain) < inkIn(el.textContent ?? ""));
  if (!composed.size && el instanceof HTMLElement) return plain.trim();
  return composedText(el, composed).replace(/[ \t]*\0[\0 ]*/g, "\n").trim();
}

/**
 * How many of the text's characters are not spaces or line breaks.
 * @param {string} text
 */
function inkIn(text) {
  let count = 0;
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 32) count++;
  return count;
}

/**
 * The elements in top whose innerText leaves something out: it knows nothing of
 * shadow roots, nor of what content-visibility has put off drawing until it is scrolled to.
 * @param {Element} top
 * @param {boolean} short whether top's innerText has less than its markup
 */
function beyondInnerText(top, short) {
  /** @type {Set<Element>} */
  const found = new Set();
  if (top.getRootNode() === document && !hasShadows(top) && !(short && mayPutOffDrawing(top))) return found;
  /** @param {Element | null} el */
  const add = (el) => {
    for (; el && !found.has(el); el = el === top ? null : parentOrHost(el)) found.add(el);
  };
  /** @param {Element} el */
  const search = (el) => {
    check(el);
    eachElement(el, check, true);
  };
  /** @param {Element} el */
  const check = (el) => {
    if (el instanceof HTMLSlotElement) el.assignedElements().filter((given) => !top.contains(given)).forEach(search);
    if (shadowOf(el) || el instanceof HTMLSlotElement) add(el);
    else if (short && getComputedStyle(el).contentVisibility === "auto") [el, ...el.querySelectorAll("*")].forEach(add);
  };
  if (short && !top.checkVisibility({ contentVisibilityAuto: true })) [top, ...top.querySelectorAll("*")].forEach(add);
  search(top);
  return found;
}

/**
 * Whether content-visibility may apply in or around an element without shadow roots.
 * @param {Element} top
 */
function mayPutOffDrawing(top) {
  const styled = '[style*="content-visibility" i]';
  let used = !top.checkVisibility({ contentVisibilityAuto: true }) || fits(top, `${styled}, :has(${styled})`);
  return !eachStyleRule(top, (rule) => void (used ||= rule.style.contentVisibility !== "")) || used;
}

/**
 * The text of el's flat tree, with NUL at the edges of blocks.
 * @param {Element} el
 * @param {Set<Element>} composed the elements whose innerText would be incomplete
 * @returns {string}
 */
function composedText(el, composed) {
  const style = getComputedStyle(el);
  if (style.display !== "contents" && !el.checkVisibility()) return "";
  if (el.localName === "br") return "\0";
  let text = "";
  if (el instanceof HTMLElement && (!composed.has(el) || fits(el, "select, textarea"))) text = el.innerText;
  else {
    const shown = style.visibility === "visible" && !fits(el, "details:not([open])");
    eachFlatChild(el, (child) => {
      let part = "";
      if (child instanceof Element) part = composedText(child, composed);
      else if (child instanceof Text && shown) part = style.whiteSpaceCollapse === "collapse" ? child.data.replace(/[ \t\r\n]+/g, " ") : child.data;
      text += part[0] === " " && /[ \t]$/.test(text.slice(-1)) ? part.slice(1) : part;
    });
  }
  if (style.display === "table-cell") return text.trim() + "\t";
  return /^(inline|contents|ruby)/.test(style.display) ? text : `\0${text}\0`;
}

/**
 * The visible text below scope as one string, and the span of it that each element holds.
 * Spans are in post-order, so an element comes after all that it contains.
 * @param {Element} scope
 * @param {(text: string) => string} fold applied to each piece of text
 * @param {boolean} hidden whether to take in hidden text too
 * @param {number} shortest the least text that earns an element a span
 */
function indexText(scope, fold, hidden, shortest) {
  /** @type {string[]} */
  const parts = [];
  /** @type {{el: Element, start: number, end: number}[]} */
  const spans = [];
  let length = 0;
  let spaced = true;
  /** @param {string} raw */
  const add = (raw) => {
    let text = fold(evenlySpaced(raw));
    if (spaced && text[0] === " ") text = text.slice(1);
    if (!text) return;
    parts.push(text);
    length += text.length;
    spaced = text.endsWith(" ");
  };
  /** @param {Element} el */
  const visit = (el) => {
    const tag = el.localName;
    if (/^(head|script|style|noscript|template|textarea|title)$/.test(tag)) return;
    const display = getComputedStyle(el).display;
    if (display === "none" && !hidden) return;
    const block = tag === "br" || (display !== "inline" && display !== "contents");
    if (block && !spaced) add(" ");
    const start = length;
    /** @type {boolean | undefined} */
    let shown;
    const isShown = () => (shown ??= hidden || (isRendered(el) && (tag !== "details" || el.hasAttribute("open"))));
    if (tag === "input" && el instanceof HTMLInputElement && /^(button|submit|reset)$/.test(el.type) && isShown()) add(nativeName(el, newNaming()));
    eachFlatChild(el, (child) => {
      if (child instanceof Element) return visit(child);
      const data = child instanceof Text && child.data;
      if (data && (!data.trim() || isShown())) add(data);
    });
    if (length - start >= shortest) spans.push({ el, start, end: length });
    if (block && !spaced) add(" ");
  };
  visit(scope);
  return { text: parts.join(""), spans };
}

/**
 * The innermost elements below scope that show the text. Whole matches beat partial ones.
 * @param {Element} scope
 * @param {TextMatch} match
 * @param {boolean} hidden whether to search hidden text too
 * @returns {Element[]}
 */
function elementsWithText(scope, match, hidden) {
  const fold = match.exact || match.regex ? (/** @type {string} */ s) => s : foldCase;
  const wanted = fold(squeeze(match.text));
  const pattern = match.regex ? new RegExp(match.text, match.flags) : null;
  const { text, spans } = indexText(scope, fold, hidden, (!pattern && wanted.length) || 1);
  if (!pattern && !text.includes(wanted)) return [];
  /** @type {Element[]} */
  const whole = [];
  /** @type {Element[]} */
  const partial = [];
  let lastStart = -1;
  for (const { el, start, end } of spans) {
    if (lastStart >= start) continue; // something inside it has matched
    const own = text.slice(start, end).trim();
    if (!(pattern ? pattern.test(own) : own.includes(wanted))) continue;
    lastStart = start;
    (pattern || own === wanted ? whole : partial).push(el);
  }
  const best = whole.length || match.exact ? whole : partial;
  const textOf = new Map(spans.map((span) => [span.el, span]));
  return best.map((el) => controlAround(el, (other) => text.slice(textOf.get(other)?.start ?? 0, textOf.get(other)?.end ?? 0).trim()));
}

/**
 * The control whose only text is el's, as the button is to the span inside it; or else el,
 * or what is around it if el is a slot.
 * @param {Element} el
 * @param {(el: Element) => string} textOf
 */
function controlAround(el, textOf) {
  const own = textOf(el);
  while (el instanceof HTMLSlotElement) el = flatParent(el) ?? document.documentElement;
  for (let up = /** @type {Element | null} */ (el); up && (up === el || textOf(up) === own); up = flatParent(up)) {
    if (isControlRole(roleOf(up))) return up;
  }
  return el;
}

/**
 * The text in the form in which letter case and composed accents make no difference.
 * @param {string} text
 */
function foldCase(text) {
  if (!/[\u0080-\uffff]/.test(text)) return text.toLowerCase();
  return text.normalize().toUpperCase().toLowerCase().replaceAll("ς", "σ");
}
