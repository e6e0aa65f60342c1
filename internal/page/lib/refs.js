// Numbers for elements. They count from 1 in each document; Go turns them into
// the session's refs.

/** @type {WeakMap<Element, number>} */
var numberByElement = new WeakMap();

/** What each number was given to, and how it was last described. @type {{el: WeakRef<Element>, role: string, name: string}[]} */
var numbered = [];

/**
 * An element, as a message shows it.
 * @typedef {{id: number, role: string, name: string, tag: string, hidden: boolean}} Mention
 */

/**
 * The element's number, which it keeps for life.
 * @param {Element} el
 * @param {string} role
 * @param {string} name
 */
function numberOf(el, role, name) {
  let id = numberByElement.get(el);
  if (id) [numbered[id - 1].role, numbered[id - 1].name] = [role, name];
  else numberByElement.set(el, (id = numbered.push({ el: new WeakRef(el), role, name })));
  return id;
}

/**
 * The element with this number, if it is still in the document.
 * @param {number} id
 */
function numberedElement(id) {
  const el = numbered[id - 1]?.el.deref();
  return el?.isConnected && el.ownerDocument === document ? el : null;
}

/**
 * Numbers el and describes it.
 * @param {Element} el
 * @param {Naming} [naming]
 * @returns {Mention}
 */
function mention(el, naming) {
  const role = roleOf(el);
  const name = clip(nameOf(el, role, naming) || (isControlRole(role) ? "" : squeeze(visibleText(el))), 80);
  return { id: numberOf(el, role, name), role, name, tag: describe(el), hidden: !isVisible(el) };
}

/**
 * Describes the first few visible elements of a list.
 * @param {Element[]} all
 */
function mentionVisible(all) {
  return all.filter(isVisible).slice(0, 3).map((el) => mention(el));
}

/** Elements that the page's world has reported to have click listeners. @type {WeakSet<Element>} */
var listening = new WeakSet();
