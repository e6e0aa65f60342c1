// Lasting selectors for a page's controls, as a manual records them.

/**
 * The controls of a snapshot, each with a CSS selector that matches it alone, if it has a telling one.
 * @param {number[]} numbers
 * @returns {{stable: string, path: string}[]} path goes by place in the page, and is the last resort
 */
function selectorsFor(numbers) {
  /** @param {string} css */
  const select = (css) => (shadowsSeen ? selectDeep(document, css) : [...document.querySelectorAll(css)]);
  return numbers.map((number) => {
    const el = numberedElement(number);
    if (!el) return { stable: "", path: "" };
    /** @param {string} css */
    const unique = (css) => {
      const all = select(css);
      return all.length === 1 && all[0] === el;
    };
    const path = pathTo(el);
    return { stable: stableSelectors(el).find(unique) ?? "", path: unique(path) ? path : "" };
  });
}

/**
 * Whether each role and name selects its element alone. The page is searched once for each role.
 * @param {{steps: Step[], number: number}[]} asked
 */
function namedAlone(asked) {
  const naming = newNaming();
  /** @type {Map<string, Map<Element, string>>} */
  const namesByRole = new Map();
  return asked.map(({ steps: [role, name], number }) => {
    const names = namesByRole.get(role.match.text) ?? new Map(queryAll([role]).map((el) => [el, nameToMatch(el, naming)]));
    namesByRole.set(role.match.text, names);
    return onlyOne(bestMatches([...names.keys()], name.match, (el) => [names.get(el) ?? ""])) === numberedElement(number);
  });
}

/**
 * Selectors made of what the page's authors named, best first.
 * @param {Element} el
 */
function stableSelectors(el) {
  /** @param {string} name */
  const attribute = (name) => (el.getAttribute(name) ? `[${name}="${el.getAttribute(name)?.replace(/["\\]|[^ \S]/g, (c) => `\\${c.charCodeAt(0).toString(16)} `)}"]` : "");
  const id = el.getAttribute("id") ?? "";
  const generated = /\d{3}|[:«_]r\w*[:»_]|[-_]\d+$|[\da-f]{8}/.test(id);
  const named = attribute("name") && el.localName + attribute("name");
  const valued = named && fits(el, '[type="radio"], [type="checkbox"]') ? named + attribute("value") : "";
  return [attribute("data-testid"), id && !generated ? "#" + CSS.escape(id) : "", named, valued].filter(Boolean);
}

/**
 * @param {Element} el
 * @returns {string}
 */
function pathTo(el) {
  const parent = parentOrHost(el);
  if (!parent || el === document.body) return CSS.escape(el.localName);
  const place = [...(el.parentNode?.childNodes ?? [])].filter((other) => other.nodeName === el.nodeName).indexOf(el) + 1;
  const above = stableSelectors(parent)[0] ?? pathTo(parent);
  return `${above} > ${CSS.escape(el.localName)}:nth-of-type(${place})`;
}
