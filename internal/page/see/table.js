/**
 * A table or an ARIA grid as a plain HTML table of its visible text, which Go lays out.
 * @param {Element} el the table, or an element that holds just one
 */
function readTable(el) {
  const tables = 'table, [role="table"], [role="grid"], [role="treegrid"]';
  const inside = fits(el, tables) ? [el] : selectDeep(el, tables).filter((t) => isVisible(t) && !containsFlat(el, closestFlat(flatParent(t), tables)));
  if (inside.length !== 1) return notYet(`is not a table, and holds ${inside.length} tables`);
  const table = inside[0];
  if (!isRendered(table)) return notYet("is not visible");
  const rows = table instanceof HTMLTableElement ? [...table.rows] : partsOf(table, '[role="row"], tr', tables);
  const copy = document.createElement("table");
  /** @type {Element | null | undefined} */
  let group;
  let section = /** @type {Element} */ (copy);
  for (const row of rows.filter(isRendered)) {
    const own = row instanceof HTMLTableRowElement ? row.parentElement : null;
    if (own !== group) section = copy.appendChild(document.createElement(own?.matches("thead, tfoot") ? own.localName : "tbody"));
    group = own;
    const cells = row instanceof HTMLTableRowElement ? [...row.cells] : partsOf(row, '[role$="cell"], [role$="header"]', '[role="row"]');
    section.appendChild(document.createElement("tr")).append(...cells.filter((cell) => cell.checkVisibility() || isRendered(cell)).map(plainCell));
  }
  return copy.outerHTML;
}

/**
 * The parts of whole, leaving out those of another whole inside it.
 * @param {Element} whole
 * @param {string} partSelector
 * @param {string} wholeSelector
 */
function partsOf(whole, partSelector, wholeSelector) {
  return selectDeep(whole, partSelector).filter((part) => closestFlat(flatParent(part), wholeSelector) === whole);
}

/** @param {Element} cell */
function plainCell(cell) {
  const copy = document.createElement(cell.matches('th, [role="columnheader"]') ? "th" : "td");
  for (const name of ["colspan", "rowspan"]) {
    const span = cell.getAttribute(name) ?? cell.getAttribute("aria-" + name);
    if (span) copy.setAttribute(name, span);
  }
  const fields = [...cell.querySelectorAll("input, select, textarea")].filter(isRendered);
  const text = visibleText(cell);
  // A cell that is just one field shows that field's value.
  const isField = fields.length === 1 && squeeze(text) === squeeze(/** @type {HTMLElement} */ (fields[0]).innerText);
  copy.textContent = isField ? fieldValue(fields[0], "") : text;
  return copy;
}
