// CSS selectors that reach into open shadow roots.

/**
 * The elements below scope that match selector, in document order. A shadow
 * root's content counts as its host's children, so `my-form input` works.
 * @param {Element | Document} scope
 * @param {string} selector
 * @returns {Element[]}
 */
function selectDeep(scope, selector) {
  const light = [...scope.querySelectorAll(selector)]; // also checks the syntax
  if (!hasShadows(scope)) return light;
  /** @type {Element[]} */
  const all = [];
  eachElement(scope, (el) => all.push(el));
  const found = new Set(light);
  const chains = splitSelector(selector);
  return all.filter((el) => found.has(el) || chains.some((chain) => matchesChain(el, chain, chain.length - 1, scope)));
}

/**
 * A selector list as chains: compound selectors at even places, combinators between them.
 * @param {string} selector
 * @returns {string[][]}
 */
function splitSelector(selector) {
  const chains = [[""]];
  let depth = 0;
  const tokens = /\\[\da-f]{1,6}\s?|\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\s*([,>+~])\s*|(\s+)|./gis;
  for (const [token, sign, space] of selector.trim().matchAll(tokens)) {
    const chain = chains[chains.length - 1];
    if (token === "(" || token === "[") depth++;
    if (token === ")" || token === "]") depth--;
    if (depth || !(sign || space)) chain[chain.length - 1] += token;
    else if (sign === ",") chains.push([""]);
    else chain.push(sign ?? " ", "");
  }
  return chains;
}

/**
 * Whether el matches chain up to and including the compound at index.
 * @param {Element} el
 * @param {string[]} chain
 * @param {number} index
 * @param {Element | Document} scope what :scope means
 * @returns {boolean}
 */
function matchesChain(el, chain, index, scope) {
  if (chain[index] === ":scope" ? el !== scope : !fits(el, chain[index])) return false;
  if (index === 0) return true;
  const combinator = chain[index - 1];
  /** @type {(from: Element) => Element | null} */
  const step = combinator === " " || combinator === ">" ? parentOrHost : (from) => from.previousElementSibling;
  for (let other = step(el); other; other = step(other)) {
    if (matchesChain(other, chain, index - 2, scope)) return true;
    if (combinator === ">" || combinator === "+") break;
  }
  return false;
}
