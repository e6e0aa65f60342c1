/**
 * The few elements that a query with no match may have meant: its hidden
 * matches, or else those whose name or attributes are most like its words.
 * @param {Step[]} steps
 * @returns {Mention[]}
 */
function nearestElements(steps) {
  const hidden = queryAll(steps, true);
  if (hidden.length) return hidden.slice(0, 3).map((el) => ({ ...mention(el), hidden: true }));
  const role = steps.findLast((step) => step.by === "role")?.match.text;
  const last = steps.findLast((step) => step.match && step.by !== "role");
  const wanted = letterPairs(last?.match.text ?? "");
  const naming = newNaming();
  const scored = elementsBelow(document).slice(0, 20000).flatMap((el) => {
    const own = roleOf(el);
    const texts = attributeTexts(el, "id", "name", "placeholder", "data-testid");
    if (isControlRole(own) || own === "heading") texts.push(nameOf(el, own, naming));
    else if (last?.by === "text" && !el.firstElementChild) texts.push(el.textContent ?? "");
    if (last?.by === "css") texts.push(describe(el), ...el.classList);
    const likeness = Math.max(0, ...texts.map((text) => overlap(wanted, letterPairs(text))));
    const score = likeness + (own.toLowerCase() === role ? 0.3 : 0) + (isControlRole(own) ? 0.05 : 0);
    return (score >= 0.3 || isControlRole(own)) && isRendered(el) ? [{ el, score }] : [];
  });
  scored.sort((a, b) => b.score - a.score);
  return scored.filter(({ score }) => score >= scored[0].score * 0.6).slice(0, 3).map(({ el }) => mention(el, naming));
}

/**
 * The pairs of neighbouring letters and digits in the start of a text.
 * @param {string} text
 */
function letterPairs(text) {
  const letters = ` ${text.slice(0, 100).toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
  return new Set(Array.from({ length: letters.length - 1 }, (_, i) => letters.slice(i, i + 2)));
}

/**
 * How alike two sets are, from 0 to 1.
 * @param {Set<string>} a
 * @param {Set<string>} b
 */
function overlap(a, b) {
  return (2 * [...a].filter((pair) => b.has(pair)).length) / (a.size + b.size);
}
