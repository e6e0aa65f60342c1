// The viewport, the focus and the passing of frames.

/** The size and scroll position of this frame, and the state of its document. */
function viewState() {
  const root = document.scrollingElement ?? document.documentElement;
  return {
    url: location.href,
    title: document.title,
    readyState: document.readyState,
    w: innerWidth,
    h: innerHeight,
    sx: scrollX,
    sy: scrollY,
    pw: root?.scrollWidth ?? 0,
    ph: root?.scrollHeight ?? 0,
    scale: devicePixelRatio,
  };
}

/**
 * Resolves at the next animation frame, or soon if the frame is not being drawn.
 * @returns {Promise<void>}
 */
function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => resolve());
    setTimeout(resolve, 100);
  });
}

/** Resolves at the mouse's first move here since watchMouse. @type {Promise<boolean> | undefined} */
var mouseMove;

function watchMouse() {
  mouseMove = new Promise((resolve) => addEventListener("pointermove", () => resolve(true), { capture: true, once: true }));
}

/** Whether the mouse has come to this document, or does within three frames. */
function mouseComes() {
  return Promise.race([mouseMove, nextFrame().then(nextFrame).then(nextFrame).then(() => false)]);
}

/** Resolves when two frames have passed without scrolling, or after a second. */
async function scrollingEnded() {
  let quiet = 0;
  const moved = () => (quiet = -1);
  addEventListener("scroll", moved, true);
  for (const end = performance.now() + 1000; quiet < 2 && performance.now() < end; quiet++) await nextFrame();
  removeEventListener("scroll", moved, true);
}

/**
 * The element that has the focus in this frame, inside shadow roots too.
 * @returns {Element | null}
 */
function focusedElement() {
  let el = document.activeElement;
  for (let inner; (inner = el && shadowOf(el)?.activeElement); ) el = inner;
  return el;
}

/** The iframe that has the focus, if one has. */
function focusedFrameOwner() {
  const el = focusedElement();
  return el?.matches("iframe, frame, object, embed") ? el : null;
}

/**
 * Resolves after the timers that are already due.
 * @returns {Promise<void>}
 */
function nextTask() {
  return new Promise((resolve) => setTimeout(resolve));
}

/**
 * Gives the element the focus, as Tab would.
 * @param {Element} el
 */
function takeFocus(el) {
  const control = (el instanceof HTMLLabelElement && el.control) || el;
  if (!surfacesOf(control).length) return notYet("is not visible");
  if (!isEnabled(control)) return notYet("is disabled");
  if (control instanceof HTMLElement || control instanceof SVGElement) control.focus();
  const focused = focusedElement();
  return focused && containsFlat(control, focused) ? null : refusal(el, "cannot take the focus", "only links, controls and elements with a tabindex can");
}
