// Finding the elements that a target names. Go parses the target into steps.

/**
 * Text to look for. By default white space and case are folded, and a whole match beats a partial one.
 * @typedef {{text: string, exact?: boolean, regex?: boolean, flags?: string}} TextMatch
 */

/**
 * One step of a query: it searches inside the matches so far, or narrows them.
 * @typedef {object} Step
 * @property {string} by ref, point, css, xpath, text, role, name, label, placeholder, alt, title, testid, hasText or nth
 * @property {TextMatch} match
 * @property {number} [n] a ref's number, or nth's index
 * @property {number[]} [point]
 * @property {Record<string, string>} [states] for role: the states that must hold
 * @property {boolean} [narrow] whether to keep some of the matches so far, rather than search inside them
 */

/** The roles that a query for a standard role also finds. @type {Record<string, RegExp | undefined>} */
var rolesAlsoFound = { textbox: /^(Date|DateTime|InputTime)$/, button: /^Disclosure/, link: /^doc-/ };

/**
 * The elements that steps select.
 * @param {Step[]} steps
 * @param {boolean} [hidden] whether text and role steps see hidden elements too
 * @returns {Element[]}
 */
function queryAll(steps, hidden = false) {
  /** @type {Element[] | null} */
  let found = null;
  for (const step of steps) found = applyStep(step, found, hidden);
  return found ?? [];
}

/**
 * @param {Step} step
 * @param {Element[] | null} found the matches so far; null before the first step
 * @param {boolean} hidden
 * @returns {Element[]}
 */
function applyStep(step, found, hidden) {
  /** @param {(scope: Element | Document) => Element[]} search */
  const inside = (search) => (found ? [...new Set(found.flatMap(search))] : search(document));
  const candidates = () => (step.narrow && found ? found : inside(elementsBelow));
  const naming = newNaming();
  switch (step.by) {
    case "ref":
      return [numberedElement(step.n ?? 0)].filter((el) => el !== null);
    case "point":
      return [deepElementAt(step.point?.[0] ?? 0, step.point?.[1] ?? 0)].filter((el) => el !== null);
    case "nth":
      return [found?.at(step.n ?? 0)].filter((el) => el !== undefined);
    case "css":
      return inside((scope) => selectDeep(scope, step.match.text));
    case "xpath":
      return inside((scope) => selectByPath(scope, step.match.text));
    case "text":
      if (step.narrow) return bestMatches(candidates(), step.match, (el) => [visibleText(el)]);
      return inside((scope) => {
        const top = scope instanceof Element ? scope : document.documentElement;
        return top ? elementsWithText(top, step.match, hidden) : [];
      });
    case "hasText":
      return (found ?? []).filter((el) => matchQuality(step.match)(visibleText(el)) > 0);
    case "role":
      return candidates().filter((el) => hasRole(el, step) && (hidden || isExposed(el)));
    case "name": {
      const named = step.narrow ? candidates() : candidates().filter((el) => roleOf(el) && (hidden || isExposed(el)));
      return bestMatches(named, step.match, (el) => [nameToMatch(el, { ...naming, hidden })]);
    }
    case "label":
      return bestMatches(candidates(), step.match, (el) => labelTexts(el, naming));
    case "testid":
      return candidates().filter((el) => attributeTexts(el, "data-testid", "data-test-id").some((id) => matchQuality({ ...step.match, exact: true })(id)));
    default:
      return bestMatches(candidates(), step.match, (el) => attributeTexts(el, step.by));
  }
}

/**
 * @param {Element} el
 * @param {Naming} naming
 */
function nameToMatch(el, naming) {
  return nameOf(el, roleOf(el) || "clickable", naming) || (el.getAttribute("placeholder") ?? "");
}

/** @param {Element | Document} scope */
function elementsBelow(scope) {
  /** @type {Element[]} */
  const all = [];
  eachElement(scope, (el) => all.push(el), true);
  return all;
}

/**
 * @param {Element | Document} scope
 * @param {string} path an XPath expression
 */
function selectByPath(scope, path) {
  const result = document.evaluate(scope !== document && path[0] === "/" ? "." + path : path, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: result.snapshotLength }, (_, i) => result.snapshotItem(i)).filter((node) => node instanceof Element);
}

/**
 * Whether el is in the accessibility tree.
 * @param {Element} el
 */
function isExposed(el) {
  return isRendered(el) && !isWithheld(el);
}

/**
 * Whether el has the step's role and states.
 * @param {Element} el
 * @param {Step} step
 */
function hasRole(el, step) {
  const wanted = roleSynonyms[step.match.text] ?? step.match.text;
  const role = roleOf(el) || (wanted === "clickable" && numbered[(numberByElement.get(el) ?? 0) - 1]?.role) || "";
  if (role.toLowerCase() !== wanted && !(Object.hasOwn(rolesAlsoFound, wanted) && rolesAlsoFound[wanted]?.test(role))) return false;
  if (!step.states) return true;
  const states = statesOf(el, role, !isEnabled(el));
  return Object.entries(step.states).every(([state, value]) => {
    if (value === "false") return !states.includes(state);
    return states.includes(value === "true" ? state : `${state}=${value}`);
  });
}

/**
 * The texts that label el: its label elements', and those that ARIA gives it.
 * @param {Element} el
 * @param {Naming} naming
 */
function labelTexts(el, naming) {
  const labels = labelsOf(el, naming).map((label) => partName(label, { ...naming, hidden: !isRendered(label), visiting: new Set([el]) }, true));
  return [...labels, referencedName(el, naming), ...attributeTexts(el, "aria-label")].filter(Boolean);
}

/**
 * @param {Element} el
 * @param {string[]} names
 */
function attributeTexts(el, ...names) {
  return names.map((name) => el.getAttribute(name)).filter((text) => text !== null);
}

/**
 * A function that gives 2 for a text that matches whole, 1 for one that matches in part, and otherwise 0.
 * @param {TextMatch} match
 * @returns {(text: string) => number}
 */
function matchQuality(match) {
  if (match.regex) {
    const pattern = new RegExp(match.text, match.flags);
    return (text) => (pattern.test(squeeze(text)) ? 2 : 0);
  }
  if (match.exact) return (text) => (squeeze(text) === squeeze(match.text) ? 2 : 0);
  const wanted = foldCase(squeeze(match.text));
  return (text) => {
    const own = foldCase(squeeze(text));
    return own === wanted ? 2 : +(wanted !== "" && own.includes(wanted));
  };
}

/**
 * The candidates that match whole, or else those that match in part. A hidden one never displaces a visible one.
 * @param {Element[]} candidates
 * @param {TextMatch} match
 * @param {(el: Element) => string[]} textsOf
 */
function bestMatches(candidates, match, textsOf) {
  const quality = matchQuality(match);
  /** @type {Element[][]} */
  const [none, partial, whole] = [[], [], []];
  for (const el of candidates) [none, partial, whole][Math.max(0, ...textsOf(el).map(quality))].push(el);
  return whole.length && (whole.some(isRendered) || !partial.some(isRendered)) ? whole : partial;
}
