// Finding the point at which the mouse reaches an element.

/** @typedef {{x: number, y: number}} Point */

/** When each element was first seen moving. @type {WeakMap<Element, number>} */
var movingSince = new WeakMap();

/**
 * What an element function returns when waiting would not help. Go raises it.
 * @param {Element} el
 * @param {string} reason completes "the element ..."
 * @param {string} [hint]
 */
function refusal(el, reason, hint = "") {
  return { refused: { who: mention(el), reason, hint } };
}

/**
 * Scrolls to the element if need be, and gives a point where it takes the mouse; or says why there is none.
 * @param {Element} el
 * @param {boolean} enabled whether it must be enabled
 * @returns {Promise<{at: Point} | ReturnType<typeof notYet>>}
 */
async function reach(el, enabled) {
  const surfaces = surfacesOf(el);
  if (!surfaces.length) return notYet("is not visible", "open or hover over what reveals it first");
  const control = (el instanceof HTMLLabelElement && el.control) || el;
  if (enabled && !(isEnabled(el) && isEnabled(control))) return notYet("is disabled", "do what the page asks for first, or allow more with timeout=");
  if (await keepsMoving(surfaces[0])) return notYet("is still moving", "allow more with timeout=");
  /** @type {Element | null} */
  let cover = null;
  // The later alignments get it out from under sticky bars.
  for (const block of /** @type {const} */ ([null, "center", "end", "start"])) {
    for (const surface of surfaces) {
      if (block) surface.scrollIntoView({ block, inline: block === "center" ? "center" : "nearest", behavior: "instant" });
      for (const at of pointsOn(surface)) {
        const hit = deepElementAt(at.x, at.y);
        if (countsAsHit(el, hit)) return { at };
        if (block) cover ??= hit;
      }
    }
  }
  if (!cover) return notYet("is outside the viewport, and cannot be scrolled into it", "open the panel that holds it, or use a larger set_viewport");
  const uncover = "close or answer what covers it first; snapshot() lists its buttons";
  if (!containsFlat(cover, el)) return notYet("is covered by " + describeCover(cover, el), uncover);
  if (closestFlat(el, "[inert]")) return notYet("is inert", uncover);
  if (getComputedStyle(el).pointerEvents === "none") return notYet("is disabled for the mouse (pointer-events: none)");
  return notYet("is covered or cut off by " + describe(cover), uncover);
}

/**
 * The visible elements that stand for el: itself, and the labels of a box that is styled away.
 * @param {Element} el
 * @returns {Element[]}
 */
function surfacesOf(el) {
  const labels = el instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(el.type) ? [...(el.labels ?? [])] : [];
  const box = el.getBoundingClientRect();
  const tiny = box.width <= 1 || box.height <= 1;
  return (tiny ? [...labels, el] : [el, ...labels]).filter(isVisible);
}

/**
 * Whether a press on hit acts on el.
 * @param {Element} el
 * @param {Element | null} hit
 */
function countsAsHit(el, hit) {
  const label = closestFlat(hit, "label");
  if (label instanceof HTMLLabelElement && (label === el || (label.control === el && !containsFlat(el, hit)))) {
    // A link in a label takes the click for itself.
    const inner = closestFlat(hit, "a[href], button");
    return !inner || !containsFlat(label, inner) || !label.control || inner === label.control;
  }
  return containsFlat(closestFlat(el, "button, a[href], [role=button], [role=link]") ?? el, hit) && !isOtherControl(el, hit);
}

/**
 * Whether hit is in a control that lies over el, inside the link or button that holds both.
 * @param {Element} el
 * @param {Element | null} hit
 */
function isOtherControl(el, hit) {
  const control = closestFlat(hit, "button, a[href], input, select, [role=button], [role=link]");
  return !!control && !containsFlat(control, el) && !containsFlat(el, control);
}

/**
 * Points of the element that are in the viewport, the most central first.
 * @param {Element} el
 * @returns {Generator<Point>}
 */
function* pointsOn(el) {
  const boxes = boxesOf(el).slice(0, 8);
  for (const [across, down] of [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.04, 0.2], [0.96, 0.8], [0.5, 0.02]]) {
    for (const box of boxes) {
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
      const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
      // Events carry whole pixels, so the test is made on one.
      if (right > left && bottom > top) yield { x: Math.floor(left + (right - left) * across), y: Math.floor(top + (bottom - top) * down) };
    }
  }
}

/**
 * The boxes that the element fills: one for each line of a link, or those of its content.
 * @param {Element} el
 * @returns {DOMRect[]}
 */
function boxesOf(el) {
  if (el instanceof HTMLAreaElement) return areaBoxes(el);
  /** @param {DOMRectList} list */
  const filled = (list) => [...list].filter((box) => box.width > 0 && box.height > 0);
  const boxes = filled(el.getClientRects());
  if (boxes.length) return boxes;
  eachFlatChild(el, (child) => {
    const range = new Range();
    range.selectNode(child);
    boxes.push(...(child instanceof Element ? boxesOf(child) : filled(range.getClientRects())));
  });
  return boxes;
}

/** @param {HTMLAreaElement} area */
function areaBoxes(area) {
  const image = imageOfArea(area)?.getBoundingClientRect();
  const numbers = area.coords.split(/[\s,]+/).map(Number);
  if (!image || numbers.length < 3) return image ? [image] : [];
  const [x, y, r] = numbers;
  const corners = numbers.length === 3 ? [x - r, y - r, x + r, y + r] : numbers;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, i) => i % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return [new DOMRect(image.left + left, image.top + top, Math.max(...xs) - left, Math.max(...ys) - top)];
}

/**
 * Names what lies over el, and the banner or dialog that it is part of.
 * @param {Element} cover
 * @param {Element} el
 */
function describeCover(cover, el) {
  let whole = cover;
  for (let up = flatParent(cover); up && !containsFlat(up, el); up = flatParent(up)) {
    if (up.id || !whole.id) whole = up;
  }
  return whole === cover ? describe(cover) : `${describe(whole)} (its ${describe(cover)})`;
}

/**
 * Whether the element is on its way somewhere. Frames are spent only if something
 * may be moving it. One that never comes to rest is taken as it is.
 * @param {Element} el
 */
async function keepsMoving(el) {
  const animations = document.getAnimations().filter((animation) => animation.playState === "running" && mayMove(animation, el));
  if (!animations.length && !isPlacedByScript(el)) return false;
  const centre = () => {
    const box = el.getBoundingClientRect();
    return `${Math.round(box.left + box.right)} ${Math.round(box.top + box.bottom)}`;
  };
  const before = centre();
  for (let frames = 0; frames < 3 && centre() === before; frames++) await nextFrame();
  if (centre() === before) {
    movingSince.delete(el);
    return false;
  }
  if (!movingSince.has(el)) movingSince.set(el, performance.now());
  const willEnd = animations.some((animation) => Number(animation.effect?.getComputedTiming().endTime) < 4000);
  return willEnd || performance.now() - (movingSince.get(el) ?? 0) < 2000;
}

/**
 * @param {Animation} animation
 * @param {Element} el
 */
function mayMove({ effect }, el) {
  if (!(effect instanceof KeyframeEffect) || !effect.target) return false;
  const changed = effect.getKeyframes().flatMap(Object.keys).join(" ");
  if (/width|height|margin|padding|flex|grid|fontSize/i.test(changed)) return true;
  return /transform|translate|scale|rotate|left|right|top|bottom|inset|offset[DP]/.test(changed) && containsFlat(effect.target, el);
}

/**
 * Scripts move things through their style attribute.
 * @param {Element | null} el
 */
function isPlacedByScript(el) {
  for (; el; el = flatParent(el)) {
    if (/(^|[;\s])(left|right|top|bottom|transform|translate|margin-left|margin-top): /.test(el.getAttribute("style") ?? "")) return true;
  }
  return false;
}

/**
 * The element function of every mouse action.
 * @param {Element} el
 * @param {"click" | "hover" | "drop"} purpose
 * @param {number} presses how many the guard is to expect
 */
async function aimAt(el, purpose, presses) {
  if (purpose === "click" && fits(el, "select:not([multiple], [size]) option")) {
    return refusal(el, "is in a drop-down list, which the mouse cannot reach", "choose it with select(list, option)");
  }
  const reached = await reach(el, purpose === "click");
  if (!("at" in reached)) return reached;
  // A press on a frame is seen only inside it.
  const unwatched = purpose === "drop" || !!deepElementAt(reached.at.x, reached.at.y)?.matches("iframe, frame, object, embed");
  if (unwatched) disarmGuard();
  else armGuard(el, presses);
  return reached;
}

/**
 * Takes a point of a child frame into this one, if the frame takes the mouse there.
 * @param {HTMLElement} owner
 * @param {Point} inner
 * @param {boolean} guard whether to stop a press that comes to this frame after all
 * @returns {{at?: Point, scale?: number, blocked?: string}} scale is how far a phone has zoomed this frame
 */
function aimThrough(owner, inner, guard) {
  const { corner, across, down } = framePlacement(owner);
  const at = { x: corner.x + inner.x * across.x + inner.y * down.x, y: corner.y + inner.x * across.y + inner.y * down.y };
  const hit = deepElementAt(at.x, at.y);
  if (hit !== owner) return { blocked: hit && !containsFlat(hit, owner) ? "is covered by " + describeCover(hit, owner) : "is in a frame that is out of view" };
  if (guard) armGuard(null, 1);
  return { at, scale: visualViewport?.scale ?? 1 };
}

/** @param {Element} el */
function bringIntoView(el) {
  const [surface] = surfacesOf(el);
  if (!surface) return notYet("is not visible");
  surface.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return null;
}
