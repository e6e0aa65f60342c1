/**
 * Finds the elements that listen for clicks although nothing in their markup
 * says so, and sends each an event, which survey.js hears in the isolated
 * world. It runs in the page's world, the only one that sees the page's
 * listeners, with the console's getEventListeners in scope. An element that
 * holds controls or other listeners is taken to listen on their behalf.
 * @param {(target: EventTarget) => Record<string, unknown>} listenersOf
 */
function announceListeners(listenersOf) {
  const controls = new Set(["a", "button", "input", "select", "textarea", "summary", "iframe"]);
  const widget = /^(button|link|tab|option|switch|checkbox|radio|slider|\w+box|menuitem\w*|treeitem)$/;
  /** @param {Element} slot */
  const holdsElements = (slot) => slot instanceof HTMLSlotElement && slot.assignedElements().length > 0;
  /**
   * @param {Element | ShadowRoot} parent
   * @returns {boolean} whether anything in it can be operated
   */
  const search = (parent) => {
    let found = false;
    for (let el = parent.firstElementChild; el; el = el.nextElementSibling) {
      const tag = el.localName;
      if (tag === "head" || tag === "script" || tag === "style") continue;
      const control = controls.has(tag) ? tag !== "a" || el.hasAttribute("href") : tag === "slot" ? holdsElements(el) : widget.test(el.getAttribute("role") ?? "");
      const inShadow = !control && el.shadowRoot !== null && search(el.shadowRoot);
      if (control || search(el) || inShadow) {
        found = true;
        continue;
      }
      const listeners = listenersOf(el);
      // Frameworks listen for everything on their root.
      if ((listeners.click || listeners.mousedown || listeners.pointerdown || listeners.dblclick) && Object.keys(listeners).length < 20) {
        found = true;
        el.dispatchEvent(new Event("bexec-listens", { composed: true }));
      }
    }
    return found;
  };
  search(document.documentElement);
}
