/**
 * @typedef {{tag: number, key: string | null, type: any, flags: number, actualDuration?: number, stateNode: any,
 *   memoizedProps: any, memoizedState: any, updateQueue: any, dependencies: any,
 *   child: Fiber | null, sibling: Fiber | null, alternate: Fiber | null}} Fiber
 * @typedef {{current: Fiber}} FiberRoot
 * @typedef {{fiber: Fiber, parent: Mounted | null, depth: number}} Mounted
 * @typedef {{name: string, mounts: number, renders: number, total_ms: number}} RenderCount
 * @typedef {{ids: WeakMap<Fiber, number>, lastId: number, counts: Map<unknown, RenderCount> | null, watched: WeakSet<FiberRoot>}} ReactNotes
 */

/**
 * Answers one question about the document's React components. It runs in the
 * page's own world, and returns {value}, or {problem} for Go to word.
 * @param {{op: string, subject: number | string | null}} question
 */
function askReact({ op, subject }) {
  const CLASS = 1, SUSPENSE = 13, PERFORMED_WORK = 1, MAX_LINES = 2000, MAX_ITEMS = 30;
  // Functions, classes, forwardRef and simple memo. A memo with a comparer wraps one of those.
  const COMPONENTS = [0, CLASS, 11, 15];
  const holder = /** @type {Record<symbol, ReactNotes>} */ (/** @type {unknown} */ (document));
  const notes = (holder[Symbol.for("bexec.react")] ??= { ids: new WeakMap(), lastId: 0, counts: null, watched: new WeakSet() });

  /** @type {FiberRoot[]} */
  const roots = [];
  for (const queue = /** @type {(Document | ShadowRoot)[]} */ ([document]); queue.length; ) {
    const scope = /** @type {Document | ShadowRoot} */ (queue.pop());
    for (const node of [scope, ...scope.querySelectorAll("*")]) {
      const container = Object.entries(node).find(([key]) => key.startsWith("__reactContainer$"))?.[1];
      if (container) roots.push(container.stateNode);
      if (node instanceof Element && node.shadowRoot) queue.push(node.shadowRoot);
    }
  }
  if (!roots.length) return { problem: "no-react" };

  /** A component's two fibers take turns, and share an id. @param {Fiber} fiber */
  const idOf = (fiber) => {
    const id = notes.ids.get(fiber) ?? (fiber.alternate && notes.ids.get(fiber.alternate)) ?? ++notes.lastId;
    notes.ids.set(fiber, id);
    return id;
  };
  /** @param {Fiber} fiber @returns {string} */
  const nameOf = ({ tag, type }) => (tag === SUSPENSE ? "Suspense" : type.displayName || type.name || type.render?.name || "Anonymous");

  /** @type {Mounted[]} */
  const mounted = [];
  /** @param {Fiber | null} fiber @param {Mounted | null} parent */
  const collect = (fiber, parent) => {
    for (; fiber; fiber = fiber.sibling) {
      const shown = COMPONENTS.includes(fiber.tag) || fiber.tag === SUSPENSE;
      const entry = shown ? { fiber, parent, depth: parent ? parent.depth + 1 : 0 } : parent;
      if (shown && entry) mounted.push(entry);
      collect(fiber.child, entry);
    }
  };
  for (const root of roots) collect(root.current, null);

  /** @param {Mounted} entry */
  const pathOf = (entry) => {
    const names = [];
    for (let above = entry.parent; above; above = above.parent) names.unshift(nameOf(above.fiber));
    return names;
  };

  /** Makes any value JSON, and small. @param {any} value @returns {unknown} */
  const plain = (value, depth = 0) => {
    if (typeof value === "function") return `ƒ ${value.name}()`;
    if (typeof value === "symbol" || typeof value === "bigint") return String(value);
    if (typeof value !== "object" || value === null) return value ?? null;
    if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
    if (value.$$typeof) return `<${typeof value.type === "string" ? value.type : value.type?.name || "element"} />`;
    if (value instanceof Date) return value.toJSON();
    if (depth > 4) return "…";
    const isList = Array.isArray(value) || value instanceof Set || value instanceof Map;
    const entries = isList ? Object.entries([...value]) : Object.entries(value);
    const kept = entries.slice(0, MAX_ITEMS).map(([key, item]) => [key, /passw|secret|cvc|cvv/i.test(key) ? "***" : plain(item, depth + 1)]);
    if (entries.length > MAX_ITEMS) kept.push(["…", `${entries.length - MAX_ITEMS} more`]);
    return isList ? kept.map(([, item]) => item) : Object.fromEntries(kept);
  };

  /** @param {Mounted} entry */
  const inspect = (entry) => {
    const { fiber } = entry, state = [], context = [];
    const hasHooks = fiber.tag !== CLASS && fiber.tag !== SUSPENSE;
    for (let hook = hasHooks ? fiber.memoizedState : null; hook; hook = hook.next) {
      if (hook.queue) state.push(plain(hook.memoizedState));
    }
    for (let used = fiber.dependencies?.firstContext; used; used = used.next) context.push(plain(used.memoizedValue));
    return {
      id: idOf(fiber), name: nameOf(fiber), key: fiber.key, parents: pathOf(entry),
      props: plain(fiber.memoizedProps), state: fiber.tag === CLASS ? plain(fiber.memoizedState) : state, context,
    };
  };

  /** Counts the components that one commit rendered. @param {Fiber | null} fiber */
  const count = (fiber) => {
    for (; fiber && notes.counts; fiber = fiber.sibling) {
      const before = fiber.alternate;
      if (COMPONENTS.includes(fiber.tag) && (!before || fiber.flags & PERFORMED_WORK)) {
        const tally = notes.counts.get(fiber.type) ?? { name: nameOf(fiber), mounts: 0, renders: 0, total_ms: 0 };
        notes.counts.set(fiber.type, tally);
        tally[before ? "renders" : "mounts"]++;
        tally.total_ms = Math.round((tally.total_ms + (fiber.actualDuration ?? 0)) * 100) / 100;
      }
      if (fiber.child !== before?.child) count(fiber.child);
    }
  };
  /** A commit is React assigning root.current. @param {FiberRoot} root */
  const watch = (root) => {
    if (notes.watched.has(root)) return;
    notes.watched.add(root);
    let current = root.current;
    Object.defineProperty(root, "current", { get: () => current, set(next) { count((current = next)); } });
  };

  switch (op) {
    case "tree": {
      const lines = mounted.slice(0, MAX_LINES).map(({ fiber, depth }) =>
        `${"  ".repeat(depth)}${idOf(fiber)} ${nameOf(fiber)}${fiber.key === null ? "" : ` key=${JSON.stringify(fiber.key)}`}`);
      if (mounted.length > MAX_LINES) lines.push(`… ${mounted.length - MAX_LINES} more; react_inspect finds them by name`);
      return { value: lines.join("\n") };
    }
    case "inspect": {
      const found = mounted.filter(({ fiber }) => idOf(fiber) === subject || nameOf(fiber) === subject);
      if (found.length === 1) return { value: inspect(found[0]) };
      return { problem: found.length ? "ambiguous" : "unknown", matches: found.slice(0, MAX_ITEMS).map(({ fiber }) => idOf(fiber)) };
    }
    case "suspense":
      return {
        value: mounted.filter(({ fiber }) => fiber.tag === SUSPENSE).map((entry) => ({
          id: idOf(entry.fiber), suspended: entry.fiber.memoizedState !== null, parents: pathOf(entry), fallback: plain(entry.fiber.memoizedProps.fallback),
        })),
      };
    case "start":
      notes.counts = new Map();
      roots.forEach(watch);
      return { value: [] };
    default: {
      if (!notes.counts) return { problem: "not-counting" };
      const value = [...notes.counts.values()].sort((a, b) => b.renders + b.mounts - a.renders - a.mounts);
      if (op === "stop") notes.counts = null;
      return { value };
    }
  }
}
