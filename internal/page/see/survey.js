// What Go calls to take a snapshot of one document.

// listeners.js sends this event from the page's world.
addEventListener("bexec-listens", (event) => listening.add(/** @type {Element} */ (event.composedPath()[0])), true);

/** The closed shadow roots that Go has handed over. @type {WeakRef<ShadowRoot>[]} */
var adoptedRoots = [];

/** @param {ShadowRoot[]} roots */
function adoptClosedRoots(...roots) {
  for (const root of roots) {
    if (closedRoots.has(root.host)) continue;
    closedRoots.set(root.host, root);
    adoptedRoots.push(new WeakRef(root));
  }
}

/** How many known closed roots are in the document. */
function countClosedRoots() {
  return adoptedRoots.filter((root) => root.deref()?.isConnected).length;
}

/**
 * The snapshot's lines as JSON, which crosses the protocol faster than objects do.
 * @param {number} root the number of the element to start from, or 0 for the document
 * @param {WalkOptions} options
 */
function survey(root, options) {
  const top = root ? numberedElement(root) : null;
  return JSON.stringify(root && !top ? [] : walk(top, options));
}

/**
 * The visible text of what survey walks.
 * @param {number} root
 */
function surveyText(root) {
  const top = root ? numberedElement(root) : document.body;
  if (!top) return "";
  return !root && !shadowsSeen ? document.body.innerText : visibleText(top);
}
