/**
 * Calls visit with each style rule of the document. Reading those can spare asking for every element's style.
 * @param {Element | Document} scope the elements that would otherwise be asked
 * @param {(rule: CSSStyleRule) => void} visit
 * @returns {boolean} false if the sheets cannot all be read, or would take longer to read than that
 */
function eachStyleRule(scope, visit) {
  let budget = scope.querySelectorAll("*").length / 5;
  /** @type {(rules: CSSRuleList) => boolean} */
  const read = (rules) =>
    (budget -= rules.length) >= 0 &&
    [...rules].every((rule) => {
      if (rule instanceof CSSImportRule) return !rule.styleSheet || read(rule.styleSheet.cssRules);
      if (rule instanceof CSSScopeRule) return false;
      if (!(rule instanceof CSSStyleRule)) return !(rule instanceof CSSGroupingRule) || read(rule.cssRules);
      visit(rule);
      return rule.cssRules.length === 0;
    });
  try {
    return [...document.styleSheets, ...document.adoptedStyleSheets].every((sheet) => read(sheet.cssRules));
  } catch {
    return false; // a sheet from another origin
  }
}
