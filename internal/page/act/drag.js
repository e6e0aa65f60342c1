// What a page makes of a drag.

/** The events of the drag under way, by type. @type {Map<string, {event: Event, target: EventTarget}>} */
var dragEvents = new Map();

/** Starts to note the press, and the events of HTML drag and drop. */
function watchDrag() {
  dragEvents.clear();
  for (const type of ["pointerdown", "mousedown", "dragstart", "drop"]) addEventListener(type, noteDrag, true);
}

/** @param {Event} event */
function noteDrag(event) {
  if (event.isTrusted) dragEvents.set(event.type, { event, target: event.composedPath()[0] });
}

/**
 * What came of the drag, once the page has had its events.
 * @param {Point} from where in this frame it was to begin
 */
async function dragOutcome(from) {
  await nextTask();
  const [press, start] = [dragEvents.get("mousedown"), dragEvents.get("dragstart")];
  const down = (press ?? dragEvents.get("pointerdown"))?.event;
  return {
    pressed: down instanceof MouseEvent && Math.hypot(down.clientX - from.x, down.clientY - from.y) < 8,
    // A page that follows the mouse itself cancels the press, or the start.
    due: !start && !!press && !press.event.defaultPrevented && press.target instanceof Element && !!closestFlat(press.target, "[draggable=true]"),
    started: !!start && !start.event.defaultPrevented,
    dropped: dragEvents.has("drop"),
  };
}

/**
 * The centre of a drop target, which what is being dragged may well cover.
 * @param {Element} el
 */
function dropPoint(el) {
  const box = el.getBoundingClientRect();
  const hidden = !deepElementAt(box.left + box.width / 2, box.top + box.height / 2);
  el.scrollIntoView({ block: hidden ? "center" : "nearest", inline: "nearest", behavior: "instant" });
  const [at] = pointsOn(el);
  return at ? { at } : notYet("is not visible");
}
