// Rows of data from repeated elements.

/**
 * Where a value comes from: the text, or an attribute, of the first match in the row, or of the row itself.
 * @typedef {{css: string, attr: string}} Field
 */

/**
 * The fields' values for each row: null where the element or the attribute is missing.
 * @param {Element[]} rows
 * @param {Field[]} fields
 * @returns {(string | null)[][]}
 */
function extract(rows, fields) {
  return rows.map((row) =>
    fields.map(({ css, attr }) => {
      let el = css ? row.querySelector(css) : row;
      // A hidden twin, such as the small-screen copy of a price, gives way to the visible one.
      if (css && (!el || (!attr && !isRendered(el)))) {
        const all = selectDeep(row, css);
        el = all.find(isRendered) ?? all[0];
      }
      if (!el) return null;
      return attr ? absoluteAttribute(el, attr) : squeeze(visibleText(el));
    }),
  );
}

/**
 * extract, without the hidden rows if any field is text, which they would not have.
 * @param {Element[]} all
 * @param {Field[]} fields
 */
function extractShown(all, fields) {
  for (const { css } of fields) {
    try {
      if (css) document.createDocumentFragment().querySelector(css);
    } catch {
      return { invalid: css };
    }
  }
  const rows = fields.every(({ attr }) => attr) ? all : all.filter((row) => isRendered(row) || row.matches("title, script, style, option"));
  return { rows: extract(rows, fields), hidden: all.length - rows.length };
}

/**
 * The rows of a list that are drawn now, from top to bottom.
 * @typedef {object} ListView
 * @property {(string | null)[][]} rows
 * @property {number[]} places each row's distance from the top of the list
 * @property {number} screen the height of the box that scrolls
 * @property {boolean} moved whether it scrolled
 * @property {boolean} fresh whether the rows changed
 */

/**
 * Scrolls a list, waits until it has drawn new rows or patience runs out, and reads it.
 * @param {Step[]} steps select the rows
 * @param {Field[]} fields
 * @param {"top" | "on" | "stay"} move
 * @param {number} patience in milliseconds
 * @returns {Promise<ListView>}
 */
async function collectStep(steps, fields, move, patience) {
  const first = queryAll(steps).find(isVisible);
  const scroller = (lastScroller = first ? scrollerOf(first) : (lastScroller ?? pageScroller()));
  const read = () => {
    const origin = scroller === pageScroller() ? 0 : scroller.getBoundingClientRect().top;
    const found = queryAll(steps).filter(isVisible).map((row) => ({ row, box: row.getBoundingClientRect() }));
    found.sort((a, b) => (a.box.bottom <= b.box.top ? -1 : +(b.box.bottom <= a.box.top))); // recycled rows are in any order
    const rows = extract(found.map(({ row }) => row), fields);
    const places = found.map(({ box }) => box.top - origin + scroller.scrollTop);
    const reach = found.reduce((most, { box }) => Math.max(most, box.bottom - origin), 0);
    const blank = rows.findIndex((row, i) => found[i].box.bottom > origin && row.every((value) => !value));
    return { rows, places, reach, blank, print: JSON.stringify(rows) };
  };

  const before = read();
  const screen = scroller.clientHeight;
  const from = scroller.scrollTop;
  // What is drawn has been read, so go on until the last of it is near the top.
  const unread = before.blank < 0 ? before.reach : before.places[before.blank] - from;
  if (move !== "stay") scroller.scrollTo({ top: move === "top" ? 0 : from + Math.max(unread - screen / 5, screen / 2), behavior: "instant" });
  const moved = scroller.scrollTop !== from;
  if (moved) await new Promise((resolve) => [requestAnimationFrame(() => setTimeout(resolve)), setTimeout(resolve, 100)]);

  const deadline = performance.now() + (move === "top" && !moved ? 0 : patience);
  const height = scroller.scrollHeight;
  for (;;) {
    const view = read();
    const fresh = view.print !== before.print;
    const top = scroller.scrollTop;
    const filled = moved && view.places[0] < top + screen && (view.reach >= screen || top + screen >= height - 1);
    const waiting = view.blank >= 0 && view.places[view.blank] < top + screen; // a row that is still loading
    const left = deadline - performance.now();
    if (left <= 0 || (!waiting && (fresh || filled))) return { rows: view.rows, places: view.places, screen, moved, fresh };
    await pageChange(left);
  }
}

/** The box that collectStep scrolled last, for the moments when a list has no rows. @type {Element | undefined} */
var lastScroller;

function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/**
 * The nearest box around a row that scrolls up and down.
 * @param {Element} row
 */
function scrollerOf(row) {
  for (let el = flatParent(row); el && el !== document.documentElement; el = flatParent(el)) {
    if (el.scrollHeight > el.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(el).overflowY)) return el;
  }
  return pageScroller();
}
