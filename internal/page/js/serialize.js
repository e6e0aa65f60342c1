/**
 * Prepares what a user's script gave for the trip out of the page. It runs in
 * the page's own world. A primitive goes as it is; anything else goes as a list
 * that holds its JSON, which is several times faster than the protocol's copy.
 * @param {any} result
 * @returns {unknown}
 */
function serializeResult(result) {
  // What would be refused on arrival is not sent: the trip takes seconds and gigabytes.
  const bounded = (/** @type {string} */ text) => {
    if (text.length <= 256 << 20) return text;
    throw "the script ran, but its result is over the limit of 256 MB: return it in parts";
  };
  if (typeof result === "string") return bounded(result);
  if (typeof result === "function" || typeof result === "symbol") return undefined;
  if (typeof result !== "object" || result === null) return result;
  if (result.window === result) return null;
  /** @type {(this: any, key: string, value: any) => unknown} */
  const replacer = function (key, value) {
    if (typeof value === "bigint") return /** @type {any} */ (JSON).rawJSON(String(value));
    // Old libraries give arrays a toJSON that returns a string.
    if (typeof value === "string" && Array.isArray(this[key])) return this[key];
    if (typeof value !== "object" || value === null || Array.isArray(value) || value.constructor === Object) return value;
    if (value.window === value) return null;
    if (value instanceof Element) return `<${value.localName}${value.getAttribute("id") ? "#" + value.getAttribute("id") : ""}>`;
    if (value instanceof Node) return value.nodeName;
    if (value instanceof Error || value instanceof RegExp) return String(value);
    if (value instanceof Map || value instanceof Headers || value instanceof URLSearchParams || value instanceof FormData) {
      return Object.fromEntries(value);
    }
    if (value instanceof ArrayBuffer) return [...new Uint8Array(value)];
    return Symbol.iterator in value ? [...value] : value;
  };
  let json;
  try {
    json = JSON.stringify(result, replacer) ?? "null";
  } catch (error) {
    throw `the script ran, but its result cannot be copied out of the page: ${String(error).split("\n")[0]}`;
  }
  return [bounded(json)];
}
