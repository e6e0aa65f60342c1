// Notes how an answer ends: whether its stream ran to its end, and whether
// someone pressed the stop button. The notes live in the page, so they are
// taken between commands too, and while the daemon is down.

/**
 * @typedef {object} ChatNote
 * @property {"unseen" | "open" | "whole" | "broken"} stream
 * @property {string | null} cut why the answer is known to be cut short
 */
/** @typedef {{stream: string | null, streamEnd: string | null, streamCut: string | null}} ChatPatterns */
/** @typedef {{hear: (text: string) => void, end: (sound: boolean) => void}} ChatStream */

/** @returns {{notes: Map<string, ChatNote>, disarm?: () => void}} */
function chatMemory() {
  return (/** @type {any} */ (window)[Symbol.for("bexec.chat")] ??= { notes: new Map() });
}

/**
 * The site's storage holds the last few cuts, which so outlast a reload or a closed tab.
 * @param {[string, string]} [added] a mark and the reason
 * @returns {Map<string, string>}
 */
function chatCuts(added) {
  const key = "bexec.chat.v1";
  try {
    const cuts = JSON.parse(localStorage.getItem(key) ?? "[]");
    if (added) localStorage.setItem(key, JSON.stringify([...cuts.slice(-49), added]));
    return new Map(cuts);
  } catch {
    return new Map(); // The note in memory still counts.
  }
}

/** @param {ChatNote} note @param {string} mark @param {string} reason */
function chatCut(note, mark, reason) {
  if (!note.cut) chatCuts([mark, (note.cut = reason)]);
}

/**
 * The note on a prompt's answer. From its first use, the stop button is watched.
 * @param {ChatSelectors} selectors
 * @param {string} mark
 */
function chatNote(selectors, mark) {
  const { notes } = chatMemory();
  const note = notes.get(mark) ?? { stream: "unseen", cut: null };
  if (mark && !notes.has(mark)) {
    notes.set(mark, note);
    const pressed = (/** @type {Event} */ event) => {
      if (!selectors.busy || !(event.target instanceof Element) || !event.target.closest(selectors.busy)) return;
      const turn = chatTurn(selectors, mark);
      if (turn.own && !turn.next) chatCut(note, mark, "its stop button was pressed");
    };
    addEventListener("click", pressed, true);
  }
  note.cut ??= chatCuts().get(mark) ?? null;
  return note;
}

/** Takes this page's copy of the answer for whole. @param {ChatSelectors} selectors @param {string} mark */
function chatVouch(selectors, mark) {
  chatNote(selectors, mark).stream = "whole";
}

/**
 * Follows the stream of the prompt that is about to be sent. The page gets its own functions back once that begins.
 * @param {ChatSelectors} selectors
 * @param {string} mark
 * @param {ChatPatterns} patterns
 */
function chatArm(selectors, mark, patterns) {
  const memory = chatMemory();
  const note = chatNote(selectors, mark);
  const [address, end, cut] = [patterns.stream, patterns.streamEnd, patterns.streamCut].map((text) => (text ? new RegExp(text, "i") : null));
  let armed = true;
  /** @param {unknown} url @returns {ChatStream | null} */
  const claim = (url) => {
    if (!armed || !address?.test(URL.parse(String(url), location.href)?.pathname ?? "")) return null;
    memory.disarm?.();
    note.stream = "open";
    let tail = "";
    return {
      hear(text) {
        if (note.stream !== "open") return;
        const recent = tail + text; // a sign may span two pieces
        tail = recent.slice(-500);
        if (cut?.test(recent)) chatCut(note, mark, "its stream says that it was cut short");
        if (end?.test(recent)) note.stream = "whole";
      },
      end(sound) {
        if (note.stream === "open") note.stream = sound && !end ? "whole" : "broken";
      },
    };
  };
  memory.disarm?.();
  const undo = [chatTapFetch(claim), ...chatTapRequests(claim), chatTapSockets(claim, mark)];
  memory.disarm = () => {
    armed = false;
    for (const restore of undo.splice(0)) restore();
  };
}

/**
 * Replaces a method, and returns a function that puts it back.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => unknown} apply
 */
function chatWrap(owner, name, apply) {
  const original = owner[name];
  const wrapper = (owner[name] = new Proxy(original, { apply }));
  return () => void (owner[name] === wrapper && (owner[name] = original));
}

/**
 * The body passes through, and is not cloned: a clone would go on after the page has cancelled its own.
 * @param {(url: unknown) => ChatStream | null} claim
 */
function chatTapFetch(claim) {
  return chatWrap(window, "fetch", (original, self, args) => {
    const posts = /^post$/i.test(args[1]?.method ?? args[0]?.method);
    const stream = posts && claim(args[0]?.url ?? args[0]);
    /** @type {Promise<Response>} */
    const promise = Reflect.apply(original, self, args);
    if (!stream) return promise;
    const broken = (/** @type {unknown} */ error) => {
      stream.end(false);
      throw error;
    };
    return promise.then((response) => {
      if (!response.ok || !response.body) return stream.end(false), response;
      const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
      const body = new ReadableStream({
        async pull(controller) {
          const { done, value } = await reader.read().catch(broken);
          if (done) return stream.end(true), controller.close();
          stream.hear(decoder.decode(value, { stream: true }));
          controller.enqueue(value);
        },
        cancel: (reason) => (stream.end(false), reader.cancel(reason)),
      });
      return Object.defineProperties(new Response(body, response), { url: { value: response.url }, type: { value: response.type } });
    }, broken);
  });
}

/** @param {(url: unknown) => ChatStream | null} claim */
function chatTapRequests(claim) {
  /** @type {WeakMap<XMLHttpRequest, unknown>} */
  const posts = new WeakMap();
  return [
    chatWrap(XMLHttpRequest.prototype, "open", (original, request, args) => {
      if (/^post$/i.test(args[0])) posts.set(request, args[1]);
      return Reflect.apply(original, request, args);
    }),
    chatWrap(XMLHttpRequest.prototype, "send", (original, /** @type {XMLHttpRequest} */ request, args) => {
      const stream = posts.has(request) && claim(posts.get(request));
      // The page's own handler may abort or reuse the request as soon as it is done; capturing comes before that.
      const done = () => {
        if (!stream || request.readyState !== request.DONE) return;
        if (["", "text"].includes(request.responseType)) stream.hear(request.responseText);
        stream.end(request.status >= 200 && request.status < 300);
      };
      if (stream) request.addEventListener("readystatechange", done, true);
      return Reflect.apply(original, request, args);
    }),
  ];
}

/**
 * A socket is there before the prompt, so it is known by the message that holds the mark.
 * @param {(url: unknown) => ChatStream | null} claim
 * @param {string} mark
 */
function chatTapSockets(claim, mark) {
  return chatWrap(WebSocket.prototype, "send", (original, /** @type {WebSocket} */ socket, args) => {
    const stream = String(args[0]).includes(mark) && claim(socket.url);
    if (stream) {
      socket.addEventListener("message", (event) => stream.hear(String(event.data)));
      socket.addEventListener("close", () => stream.end(false));
    }
    return Reflect.apply(original, socket, args);
  });
}
