// Conditions that are waited for inside the page.

/**
 * Resolves to true as soon as holds does, or to false after ms.
 * @param {number} ms
 * @param {() => boolean} holds
 */
async function waitUntil(ms, holds) {
  for (const deadline = performance.now() + ms; ; ) {
    const began = performance.now();
    if (holds()) return true;
    const now = performance.now();
    if (now >= deadline) return false;
    await pageChange(deadline - now, now - began);
  }
}

/**
 * Waits until the page shows text, or no longer does.
 * @param {number} ms
 * @param {string} text
 * @param {boolean} gone
 */
function waitForText(ms, text, gone) {
  const wanted = foldCase(squeeze(text));
  return waitUntil(ms, () => {
    const root = document.body ?? document.documentElement;
    /** @param {string} shown */
    const has = (shown) => foldCase(squeeze(shown)).includes(wanted);
    // innerText is quick, and what it has is there; but it may lack some.
    return (!!root && ((root.checkVisibility() && has(root.innerText ?? "")) || has(visibleText(root)))) !== gone;
  });
}

/**
 * Waits until steps select an element, or no longer do.
 * @param {Step[]} steps
 * @param {number} ms
 * @param {boolean} visible whether only a visible one counts; a hidden one always counts as gone
 * @param {boolean} gone
 * @returns {Promise<Outcome>}
 */
async function waitForElement(steps, ms, visible, gone) {
  /** @type {Outcome} */
  let outcome = {};
  await waitUntil(ms, () => {
    const all = checkedQuery(steps);
    if (!Array.isArray(all)) {
      outcome = gone && all.miss === "stale" ? {} : all;
      return true;
    }
    const found = visible || gone ? all.find(isVisible) : all[0];
    if (!found === gone) outcome = {};
    else if (!all.length) outcome = { miss: "none" };
    else outcome = { miss: "notYet", reason: gone ? "is still visible" : "is not visible", mentions: [mention(found ?? all[0])] };
    return !outcome.miss;
  });
  return outcome;
}
