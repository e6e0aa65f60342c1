// A form that refuses to be sent says so only in a bubble, which neither a script nor a snapshot can see.

/** Whether a button or Enter is being pressed. Undefined until the listeners are in place. @type {boolean | undefined} */
var submitting;

if (submitting === undefined) {
  submitting = false;
  /** @param {Event} event */
  const notePress = (event) => {
    submitting = event instanceof KeyboardEvent ? event.key === "Enter" : event.target instanceof Element && !!event.target.closest("button, [type=submit], [type=image]");
    if (submitting) setTimeout(() => (submitting = false));
  };
  addEventListener("click", notePress, true);
  addEventListener("keypress", notePress, true);
  addEventListener("invalid", (event) => {
    if (!submitting) return;
    const field = /** @type {HTMLInputElement} */ (event.target);
    const name = field.ariaLabel || field.labels?.[0]?.innerText || field.name || field.id;
    reportRejection(`${JSON.stringify(name.trim().slice(0, 80))}: ${field.validationMessage.slice(0, 200)}`);
  }, true);
}
