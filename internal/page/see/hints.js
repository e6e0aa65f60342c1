/**
 * The elements that the document's style sheets may give a cursor, and those
 * that they may give generated or transformed text. Asking for every element's
 * style is most of a walk's time, and this spares it. Returns null if the
 * sheets cannot be read, or would take longer to read than that.
 * @returns {{cursors: Set<Element>, decorated: Set<Element>} | null}
 */
function styleHints() {
  let budget = document.getElementsByTagName("*").length / 5;
  const cursors = ['[style*="cursor" i]', "[cursor]"];
  const generated = ["q"];
  const transformed = ['[style*="text-transform" i]'];
  /**
   * @param {CSSRuleList} rules
   * @returns {boolean} whether they were all understood
   */
  const read = (rules) =>
    (budget -= rules.length) >= 0 &&
    [...rules].every((rule) => {
      if (rule instanceof CSSImportRule) return !rule.styleSheet || read(rule.styleSheet.cssRules);
      if (rule instanceof CSSScopeRule) return false;
      if (!(rule instanceof CSSStyleRule)) return !(rule instanceof CSSGroupingRule) || read(rule.cssRules);
      const selector = rule.selectorText.replace(/::(before|after)/g, ":where(*)");
      if (rule.style.cursor) cursors.push(selector);
      if (rule.style.content) generated.push(selector);
      if (rule.style.textTransform) transformed.push(selector);
      return rule.cssRules.length === 0;
    });
  // The browser has fast paths for a selector by itself, but a pass for each of many would cost more.
  /** @param {string[]} selectors */
  const select = (selectors) => (selectors.length > 8 ? [selectors.join()] : selectors).flatMap((one) => [...document.querySelectorAll(one)]);
  try {
    if (![...document.styleSheets, ...document.adoptedStyleSheets].every((sheet) => read(sheet.cssRules))) return null;
    const decorated = new Set(select(generated));
    for (const el of select(transformed)) {
      decorated.add(el);
      for (const inner of el.querySelectorAll("*")) decorated.add(inner);
    }
    return { cursors: new Set(select(cursors)), decorated };
  } catch {
    return null; // a sheet from another origin
  }
}
