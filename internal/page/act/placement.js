/**
 * Where the viewport of an iframe lies in this one: the corner of its content
 * box, and where transforms and zoom take a pixel across and a pixel down.
 * @param {HTMLElement} owner
 * @returns {{corner: Point, across: Point, down: Point}}
 */
function framePlacement(owner) {
  const box = owner.getBoundingClientRect();
  const style = getComputedStyle(owner);
  const { a, b, c, d } = turnOf(owner);
  const [width, height] = [owner.offsetWidth, owner.offsetHeight];
  /** @type {(shown: number, laidOut: number) => number} offsetWidth is rounded, so a near match is no scale */
  const scale = (shown, laidOut) => (laidOut && Math.abs(shown - laidOut) >= 1 ? shown / laidOut : 1);
  // Zoom and an SVG's view box show only in the size.
  const [wide, high] = [Math.abs(a * width) + Math.abs(c * height), Math.abs(b * width) + Math.abs(d * height)];
  const [scaleX, scaleY] = [scale(box.width, wide), scale(box.height, high)];
  const across = { x: a * scaleX, y: b * scaleY };
  const down = { x: c * scaleX, y: d * scaleY };
  // However it is turned, the frame's centre is that of the box around it.
  const left = owner.clientLeft + parseFloat(style.paddingLeft) - width / 2;
  const top = owner.clientTop + parseFloat(style.paddingTop) - height / 2;
  const corner = {
    x: box.left + (wide * scaleX) / 2 + left * across.x + top * down.x,
    y: box.top + (high * scaleY) / 2 + left * across.y + top * down.y,
  };
  return { corner, across, down };
}

/**
 * The transforms of the element and of those around it, together.
 * @param {Element} el
 */
function turnOf(el) {
  let total = new DOMMatrix();
  for (let /** @type {Element | null} */ up = el; up; up = flatParent(up)) {
    const { rotate, scale, transform } = getComputedStyle(up);
    const turn = /^(z )?[-\d.e]+deg$/.test(rotate) ? `rotate(${rotate.replace("z ", "")})` : "";
    const size = scale === "none" ? "" : `scale(${scale.split(" ").slice(0, 2)})`;
    total = new DOMMatrix(`${turn} ${size} ${transform === "none" ? "" : transform}`.trim()).multiply(total);
  }
  return total;
}
