/**
 * The elements that the document's style sheets may give a cursor, and those
 * that they may give generated or transformed text. Asking for every element's
 * style is most of a walk's time, and this spares it. Returns null if the
 * sheets cannot be read, or would take longer to read than that.
 * @returns {{cursors: Set<Element>, decorated: Set<Element>} | null}
 */
function styleHints() {
  const cursors = ['[style*="cursor" i]', "[cursor]"];
  const generated = ["q"];
  const transformed = ['[style*="text-transform" i]'];
  const understood = eachStyleRule(document, (rule) => {
    const selector = rule.selectorText.replace(/::(before|after)/g, ":where(*)");
    if (rule.style.cursor) cursors.push(selector);
    if (rule.style.content) generated.push(selector);
    if (rule.style.textTransform) transformed.push(selector);
  });
  if (!understood) return null;
  // The browser has fast paths for a selector by itself, but a pass for each of many would cost more.
  /** @param {string[]} selectors */
  const select = (selectors) => (selectors.length > 8 ? [selectors.join()] : selectors).flatMap((one) => [...document.querySelectorAll(one)]);
  try {
    const decorated = new Set(select(generated));
    for (const el of select(transformed)) {
      decorated.add(el);
      for (const inner of el.querySelectorAll("*")) decorated.add(inner);
    }
    return { cursors: new Set(select(cursors)), decorated };
  } catch {
    return null; // a selector that only a sheet may hold
  }
}
