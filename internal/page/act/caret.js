// After inserting lines, Chrome finds the caret's place by counting characters, and falls short
// among paragraphs. What followed the caret has not changed, so that shows where it belongs.

/** @typedef {{ characters: number, blocks: number }} Remainder */

/**
 * The selection as el sees it: in a shadow root, only the root's own reaches the text's nodes.
 * @param {Element} el
 */
function selectionIn(el) {
  return /** @type {Document} */ (el.getRootNode()).getSelection();
}

/**
 * How much of the editor follows the selection, or null if that is elsewhere.
 * @param {Element} el
 * @returns {Remainder | null}
 */
function afterCaret(el) {
  const selection = selectionIn(el);
  const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
  if (!range || !el.contains(range.endContainer)) return null;
  const rest = new Range();
  rest.selectNodeContents(el);
  rest.setStart(range.endContainer, range.endOffset);
  const blocks = [...el.querySelectorAll("p, div, li, h1, h2, h3, h4, h5, h6, pre, blockquote")];
  const passed = blocks.findLastIndex((block) => block.contains(range.endContainer) || !rest.intersectsNode(block));
  return { characters: rest.toString().length, blocks: blocks.length - passed - 1 };
}

/**
 * Moves the caret on, by a place for each line at most, until only the remainder follows it.
 * @param {Element} el
 * @param {Remainder | null} remainder
 * @param {number} lines
 */
function advanceCaret(el, remainder, lines) {
  for (let step = 0; remainder && step < lines; step++) {
    const now = afterCaret(el);
    if (!now || (now.characters <= remainder.characters && now.blocks <= remainder.blocks)) return;
    selectionIn(el)?.modify("move", "forward", "character");
  }
}
