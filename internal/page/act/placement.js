/**
 * Where the viewport of an iframe lies in this one: the corner of its content
 * box, and the scale that transforms and zoom give it.
 * @param {HTMLElement} owner
 * @returns {{x: number, y: number, scaleX: number, scaleY: number}}
 */
function framePlacement(owner) {
  const box = owner.getBoundingClientRect();
  const style = getComputedStyle(owner);
  /** @type {(shown: number, laidOut: number) => number} offsetWidth is rounded, so a near match is no scale */
  const scale = (shown, laidOut) => (laidOut && Math.abs(shown - laidOut) >= 1 ? shown / laidOut : 1);
  const scaleX = scale(box.width, owner.offsetWidth);
  const scaleY = scale(box.height, owner.offsetHeight);
  return {
    x: box.left + (owner.clientLeft + parseFloat(style.paddingLeft)) * scaleX,
    y: box.top + (owner.clientTop + parseFloat(style.paddingTop)) * scaleY,
    scaleX,
    scaleY,
  };
}
