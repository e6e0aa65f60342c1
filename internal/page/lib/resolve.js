// Running a function on the one element that a target names, and waiting until that can be done.

/**
 * What came of it: the function's value, or why it did not run. Go words the error.
 * @typedef {object} Outcome
 * @property {unknown} [value]
 * @property {number} [id] the number of the element that it ran on
 * @property {"none" | "several" | "stale" | "notYet" | "invalid"} [miss]
 * @property {string} [reason]
 * @property {string} [hint]
 * @property {number} [count]
 * @property {Mention[]} [mentions]
 */

/** The key under which notYet keeps its reason. */
var NOT_YET = Symbol("notYet");

/**
 * What an element function returns to be run again when the page changes.
 * @param {string} reason completes "the element ...", such as "is disabled"
 * @param {string} [hint] what to do if it stays so
 */
function notYet(reason, hint = "") {
  return { [NOT_YET]: { reason, hint } };
}

/**
 * Runs fn on the element that steps select. While there is none, or fn returns
 * notYet, it tries again on each change to the page, for up to ms milliseconds.
 * @param {Step[]} steps
 * @param {number} ms
 * @param {(el: Element, ...args: any[]) => unknown} fn
 * @param {unknown[]} args
 * @returns {Promise<Outcome>}
 */
async function onElement(steps, ms, fn, args) {
  const deadline = performance.now() + ms;
  for (;;) {
    const began = performance.now();
    const el = resolveOne(steps);
    const cost = performance.now() - began;
    const outcome = el instanceof Element ? outcomeOf(el, await fn(el, ...args)) : el;
    const left = deadline - performance.now();
    if (left <= 0 || (outcome.miss !== "none" && outcome.miss !== "notYet")) return outcome;
    await pageChange(left, cost);
  }
}

/**
 * @param {Element} el
 * @param {any} value what the element function returned
 * @returns {Outcome}
 */
function outcomeOf(el, value) {
  if (value?.[NOT_YET]) return { miss: "notYet", ...value[NOT_YET], mentions: [mention(el)] };
  return { value, id: numberByElement.get(el) ?? numberOf(el, "", "") };
}

/**
 * Runs fn on the list of all the elements that steps select, at once. Only a dead ref is a miss.
 * @param {Step[]} steps
 * @param {(all: Element[], ...args: any[]) => unknown} fn
 * @param {unknown[]} args
 * @returns {Promise<Outcome>}
 */
async function onElements(steps, fn, args) {
  const all = checkedQuery(steps);
  return Array.isArray(all) ? { value: await fn(all, ...args) } : all;
}

/**
 * queryAll, with bad syntax and a dead ref as outcomes.
 * @param {Step[]} steps
 * @returns {Element[] | Outcome}
 */
function checkedQuery(steps) {
  if (steps[0].by === "ref" && !numberedElement(steps[0].n ?? 0)) return staleOutcome(steps[0].n ?? 0);
  try {
    return queryAll(steps);
  } catch (error) {
    if (!(error instanceof DOMException || error instanceof SyntaxError)) throw error;
    return { miss: "invalid", reason: error.message.replace(/^Failed to execute .*?': /, "") };
  }
}

/** @param {Step[]} steps */
function resolveOne(steps) {
  const all = checkedQuery(steps);
  return Array.isArray(all) ? onlyOne(all) : all;
}

/**
 * The only match, or the only visible one.
 * @param {Element[]} all
 * @returns {Element | Outcome}
 */
function onlyOne(all) {
  if (all.length === 1) return all[0];
  const visible = all.filter(isVisible);
  if (visible.length === 1) return visible[0];
  if (!visible.length) return { miss: "none", count: all.length, mentions: all.slice(0, 5).map((el) => mention(el)) };
  return { miss: "several", count: visible.length, mentions: visible.slice(0, 8).map((el) => mention(el)) };
}

/**
 * What a dead ref was, and the elements that now look like it.
 * @param {number} id
 * @returns {Outcome}
 */
function staleOutcome(id) {
  const { role, name } = numbered[id - 1] ?? { role: "", name: "" };
  const naming = newNaming();
  const twins = role && name ? elementsBelow(document).filter((el) => roleOf(el) === role && isExposed(el) && nameOf(el, role, naming) === name) : [];
  const was = { id, role, name, tag: "", hidden: false };
  return { miss: "stale", mentions: [was, ...twins.slice(0, 3).map((el) => mention(el))] };
}

/**
 * Resolves when the document next changes, or after at most ms. Style sheets,
 * animations and shadow roots change the page unobserved, so it never waits over 50 ms.
 * @param {number} ms
 * @param {number} [cost] how long the caller's check takes: the page gets at least twice that to itself
 * @returns {Promise<void>}
 */
function pageChange(ms, cost = 0) {
  const rest = Math.min(ms, 2 * cost);
  const began = performance.now();
  return new Promise((resolve) => {
    const finish = () => {
      observer.disconnect();
      clearTimeout(timer);
      // A timer, so that a check which changes the page cannot starve it.
      setTimeout(resolve, rest - (performance.now() - began));
    };
    const observer = new MutationObserver(finish);
    const timer = setTimeout(finish, Math.min(ms, 50));
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  });
}
