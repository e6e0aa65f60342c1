/**
 * The cells of a table or an ARIA grid as a rectangle, with a spanning cell's
 * text in each place that it covers. Hidden rows and cells are left out.
 * @param {Element} el the table, or an element that holds just one
 * @returns {{rows: string[][], headers: number, problem?: string}} the first `headers` rows name the columns
 */
function readTable(el) {
  const tables = 'table, [role="table"], [role="grid"], [role="treegrid"]';
  const inside = el.matches(tables) ? [el] : selectDeep(el, tables).filter((t) => isVisible(t) && !containsFlat(el, closestFlat(flatParent(t), tables)));
  if (inside.length !== 1) return { rows: [], headers: 0, problem: `${describe(el)} is not a table, and holds ${inside.length} tables` };
  const table = inside[0];
  const all = table instanceof HTMLTableElement ? [...table.rows] : selectDeep(table, '[role="row"]').filter((row) => closestFlat(row, tables) === table);
  const rows = all.filter(isRendered);
  /** @type {string[][]} */
  const grid = rows.map(() => []);
  let headers = 0;
  let size = 0;
  for (const [y, row] of rows.entries()) {
    const own = row instanceof HTMLTableRowElement ? [...row.cells] : selectDeep(row, '[role$="cell"], [role$="header"]').filter((cell) => closestFlat(cell, '[role="row"]') === row);
    const cells = own.filter((cell) => cell.checkVisibility() || isRendered(cell));
    let x = 0;
    for (const cell of cells) {
      while (grid[y][x] !== undefined) x++;
      const text = squeeze(visibleText(cell));
      const native = cell instanceof HTMLTableCellElement;
      const across = native ? cell.colSpan : Math.min(Number(cell.ariaColSpan) || 1, 1000);
      const down = (native ? cell.rowSpan : Number(cell.ariaRowSpan ?? 1)) || Infinity;
      // A span stops at the end of its row group.
      for (let dy = 0; dy < down && rows[y + dy]?.parentNode === row.parentNode; dy++) {
        if ((size += across) > 5e6) return { rows: [], headers: 0, problem: `${describe(table)} has more than 5,000,000 cells` };
        for (let dx = 0; dx < across; dx++) grid[y + dy][x + dx] = text;
      }
      x += across;
    }
    if (headers === y && isHeaderRow(row, cells, grid[y])) headers++;
  }
  const width = grid.reduce((most, row) => Math.max(most, row.length), 0);
  return { rows: grid.map((row) => Array.from({ length: width }, (_, x) => row[x] ?? "")), headers };
}

/**
 * @param {Element} row
 * @param {Element[]} cells
 * @param {string[]} texts
 */
function isHeaderRow(row, cells, texts) {
  if (row.parentElement?.localName === "thead") return true;
  // After a thead, a row of th cells is a subheading in the data.
  if (row.closest("table")?.tHead?.rows.length) return false;
  /** @param {Element} cell */
  const isHeader = (cell) => cell.matches('th:not([scope^="row"]), [role="columnheader"]');
  return cells.some(isHeader) && cells.every((cell, x) => isHeader(cell) || (x === 0 && !texts[0]));
}
