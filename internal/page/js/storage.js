/**
 * Writes entries to one of the document's web storages, if the document is a
 * top-level one of that origin, and says whether it was.
 * @param {string} origin
 * @param {"localStorage" | "sessionStorage"} area
 * @param {{name: string, value: string}[]} items
 * @returns {boolean}
 */
function fillStorage(origin, area, items) {
  if (location.origin !== origin || window !== top) return false;
  for (const { name, value } of items) window[area].setItem(name, value);
  return true;
}
