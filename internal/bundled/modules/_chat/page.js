// Reads a chat page. A prompt's turn is found by the mark in its text, never by
// its position, so re-rendering and late or dropped history cannot mislead.

/** @typedef {Record<string, string | null>} ChatSelectors */

/**
 * @param {ChatSelectors} selectors
 * @param {string} name
 * @returns {HTMLElement[]} the outermost matches
 */
function chatAll(selectors, name) {
  const css = selectors[name];
  if (!css) return [];
  try {
    const found = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(css)]);
    return found.filter((node) => !node.parentElement?.closest(css));
  } catch {
    throw new Error(`the selector '${name}' (${css}) is not valid CSS`);
  }
}

/** @param {ChatSelectors} selectors @param {string} name */
function chatShown(selectors, name) {
  return chatAll(selectors, name).filter((node) => node.checkVisibility({ visibilityProperty: true }));
}

/** Whether b starts after a does, which includes being inside it. @param {Node} a @param {Node} b */
function chatFollows(a, b) {
  return Boolean(a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING);
}

/**
 * The parts of the page between the marked prompt and the next one.
 * @param {ChatSelectors} selectors
 * @param {string} mark
 */
function chatTurn(selectors, mark) {
  const prompts = chatAll(selectors, "user");
  const index = mark ? prompts.findIndex((node) => node.textContent?.includes(mark)) : -1;
  const [own, next] = index < 0 ? [] : prompts.slice(index);
  const within = (/** @type {Node} */ node) =>
    Boolean(own) && chatFollows(own, node) && !own.contains(node) && (!next || chatFollows(node, next));
  const answers = chatShown(selectors, "answer").filter(within);
  const images = /** @type {HTMLImageElement[]} */ (chatAll(selectors, "image").filter(within));
  // A prompt has buttons of its own, and so has a first part of the answer.
  const last = answers.at(-1) ?? images.at(-1);
  const trailing = (/** @type {string} */ name) =>
    chatAll(selectors, name).filter((node) => last && within(node) && chatFollows(last, node));
  const range = document.createRange();
  if (own) {
    range.selectNodeContents(document.body);
    range.setStartAfter(own);
    if (next) range.setEndBefore(next);
  }
  return { prompts, own, next, within, answers, images, trailing, range };
}

/** @param {HTMLElement[]} nodes */
function chatText(nodes) {
  return nodes.map((node) => node.innerText.trim()).filter(Boolean).join("\n\n");
}

/** The state of the page, and of the marked turn. @param {ChatSelectors} selectors @param {string} mark */
function chatLook(selectors, mark) {
  const turn = chatTurn(selectors, mark);
  const text = chatText(turn.answers);
  const note = chatNote(selectors, mark);
  let hash = 0;
  for (const letter of text + turn.images.map((image) => image.src + image.complete).join()) {
    hash = (Math.imul(hash, 31) + letter.charCodeAt(0)) | 0;
  }
  const shows = (/** @type {string} */ name) => chatShown(selectors, name).length > 0;
  const failure = chatShown(selectors, "failure").find(turn.within);
  return {
    url: location.href,
    input: shows("input"),
    login: chatShown(selectors, "login").some((node) => !node.closest(`${selectors.answer}, ${selectors.user}`)),
    challenge: shows("challenge"),
    busy: shows("busy") && !turn.next,
    followed: Boolean(turn.next),
    stream: note.stream,
    cut: note.cut ?? (chatShown(selectors, "stopped").some(turn.within) ? "the page marks it as stopped" : null),
    prompts: turn.prompts.length,
    found: Boolean(turn.own),
    chars: text.length,
    images: turn.images.length,
    hash,
    done: turn.trailing("done").length > 0,
    // A block of code has a Copy button too, but inside the answer.
    copyBar: turn.trailing("copy").some((node) => !turn.answers.at(-1)?.contains(node)),
    failure: failure ? failure.innerText.trim().slice(0, 300) || "no reason given" : null,
  };
}

/** The answer, and the state of the page in the same instant. @param {ChatSelectors} selectors @param {string} mark */
function chatAnswer(selectors, mark) {
  const turn = chatTurn(selectors, mark);
  return {
    ...chatLook(selectors, mark),
    ...chatContent(turn.answers),
    imageUrls: [...new Set(turn.images.map((image) => image.src))],
  };
}

/** The text of some elements, their links, and their paragraphs for the source audit. @param {HTMLElement[]} nodes */
function chatContent(nodes) {
  const linksIn = (/** @type {Element} */ node) =>
    [...node.querySelectorAll("a")].filter((link) => /^https?:/.test(link.href) && link.origin !== location.origin);
  const blocks = nodes.flatMap((node) => {
    const parts = /** @type {HTMLElement[]} */ ([...node.querySelectorAll("p, li, tbody tr")]);
    const leaves = parts.filter((part) => !part.querySelector("p, li") && !part.closest("pre"));
    return leaves.length ? leaves : [node];
  });
  return {
    text: chatText(nodes),
    sources: [...new Set(nodes.flatMap(linksIn).map((link) => link.href))],
    paragraphs: blocks.map((block) => ({ text: block.innerText.trim(), links: linksIn(block).map((link) => link.innerText.trim()) })),
  };
}

/** The content of a frame that holds a report. */
function chatReport() {
  return chatContent([document.querySelector("main") ?? document.body]);
}

/**
 * Marks the turn's last frame or Copy button, so that a helper can address it.
 * @param {ChatSelectors} selectors
 * @param {string} mark
 * @param {"frame" | "copy"} part
 * @returns {string | null} a selector for it
 */
function chatPoint(selectors, mark, part) {
  const turn = chatTurn(selectors, mark);
  const node = (part === "copy" ? turn.trailing("copy") : [...document.querySelectorAll("iframe")].filter(turn.within)).at(-1);
  const attribute = `data-bexec-${part}`;
  for (const other of document.querySelectorAll(`[${attribute}]`)) other.removeAttribute(attribute);
  node?.setAttribute(attribute, "");
  return node ? `[${attribute}]` : null;
}

/** All the text between the prompt and the next one. @param {ChatSelectors} selectors @param {string} mark */
function chatTurnText(selectors, mark) {
  const copy = chatTurn(selectors, mark).range.cloneContents();
  for (const node of copy.querySelectorAll("script, style")) node.remove();
  return copy.textContent;
}

/** The text and labels of each visible match. @param {ChatSelectors} selectors @param {string} name */
function chatLabels(selectors, name) {
  return chatShown(selectors, name).map((node) => {
    const labelled = [node, ...node.querySelectorAll("[aria-label], [alt], [title]")];
    const labels = labelled.flatMap((part) => ["aria-label", "alt", "title"].map((key) => part.getAttribute(key)));
    return [node.innerText.trim(), ...labels].filter(Boolean).join("\n");
  });
}

/**
 * Keeps what the page copies next from the system's clipboard, as window.bexecCopied.
 * @param {unknown} _
 * @param {boolean} on false gives the clipboard back
 */
function chatCatchCopy(_, on) {
  const page = /** @type {any} */ (window);
  delete page.bexecCopied;
  if (!on) return void delete page.navigator.clipboard;
  const value = {
    writeText: async (/** @type {string} */ text) => void (page.bexecCopied = text),
    write: async (/** @type {ClipboardItem[]} */ items) => void (page.bexecCopied = await (await items[0].getType("text/plain")).text()),
  };
  Object.defineProperty(navigator, "clipboard", { value, configurable: true });
}

/**
 * Asks the site's own API. Its access token stays in the page, and so out of every log.
 * @param {unknown} _
 * @param {string | null} tokenPath null for a site that goes by its cookies
 * @param {string} path
 */
async function chatApi(_, tokenPath, path) {
  const signal = AbortSignal.timeout(60000);
  const account = tokenPath ? await (await fetch(tokenPath, { signal })).json().catch(() => null) : null;
  if (tokenPath && !account?.accessToken) return { status: 401, body: null };
  const response = await fetch(path, { signal, cache: "no-store", headers: account ? { Authorization: `Bearer ${account.accessToken}` } : {} });
  return { status: response.status, body: await response.json().catch(() => null) };
}
