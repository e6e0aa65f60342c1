// Draws a session's timeline. Everything from scripts and pages is set as text.

/**
 * @typedef {{type: string, message: string, hint?: string, traceback?: string}} RunFailure
 * @typedef {{ts_ms: number, type: string, text: string, message: string, method: string, url: string, status: number, duration_ms: number, error?: string}} LogEntry
 * @typedef {{console: LogEntry[], errors: LogEntry[], network: LogEntry[]}} SessionLogs
 * @typedef {{ts_ms: number, type: string, run?: string, name?: string, args?: object, duration_ms?: number, ok?: boolean,
 *   error?: RunFailure, source?: string, text?: string, path?: string, picture?: string, logs?: SessionLogs}} TimelineItem
 * @typedef {{card: HTMLElement, state: HTMLElement, title: HTMLElement, rows: HTMLElement}} RunCard
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{session: string, items: TimelineItem[], omitted: number, logs: SessionLogs, live: boolean, mayControl: boolean}} */
const timeline = JSON.parse(byId("data").textContent ?? "");
/** @type {Map<string, RunCard>} */
const runCards = new Map();
const totals = { scripts: 0, calls: 0, failed: 0 };

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** @param {number} ms */
const showDuration = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`);

/**
 * The bar behind a duration is logarithmic, from 1 ms to 10 s.
 * @param {string} className @param {string} label @param {Node | string} content @param {number} [ms]
 */
function timelineRow(className, label, content, ms) {
  const time = make("td", ms ? "timed" : "", ms ? showDuration(ms) : "");
  time.style.setProperty("--share", `${Math.log10(1 + (ms ?? 0)) * 25}%`);
  return make("tr", className, make("td", "", label), make("td", "", content), time);
}

/** @param {TimelineItem} item */
function pictureOf(item) {
  const image = Object.assign(new Image(), { src: item.picture, alt: item.path ?? "The page when the script failed" });
  image.addEventListener("click", () => image.classList.toggle("large"));
  return image;
}

/** @param {string} title @param {Node} body */
const foldedCard = (title, body) => make("details", "card", make("summary", "faint", title), body);

/** @param {SessionLogs} logs @param {string} when */
function logCards(logs, when) {
  const messages = [...logs.console, ...logs.errors].sort((a, b) => a.ts_ms - b.ts_ms).map((m) =>
    timelineRow(m.message || m.type === "error" ? "failed" : "", m.type ?? "uncaught", m.text ?? m.message));
  const requests = logs.network.map((r) =>
    timelineRow(r.error || r.status >= 400 ? "failed" : "", `${r.method} ${r.status || r.error || "…"}`, r.url, r.duration_ms));
  return Object.entries({ Console: messages, Network: requests })
    .filter(([, rows]) => rows.length)
    .map(([title, rows]) => foldedCard(`${title} ${when} (${rows.length})`, make("table", "", ...rows)));
}

/** @param {SessionLogs} logs */
function showLogs(logs) {
  const wasOpen = [...byId("logs").children].map((card) => card.hasAttribute("open"));
  const cards = logCards(logs, "of the open tabs");
  cards.forEach((card, i) => card.toggleAttribute("open", wasOpen[i] ?? false));
  byId("logs").replaceChildren(...cards);
}

/** Returns the card of the item's script. A REPL's steps share a run, and get a card each. @param {TimelineItem} item */
function runCardOf(item) {
  let run = runCards.get(item.run ?? "");
  if (!run || item.type === "script_start") {
    const state = make("span", "faint", timeline.live ? "running" : "no end recorded"), title = make("span", "grow faint"), rows = make("table", "");
    const name = item.type === "script_start" ? (item.name ?? "") : "command";
    const card = make("details", "card", make("summary", "", make("span", "faint", new Date(item.ts_ms).toLocaleTimeString()), make("b", "", name), title, state), rows);
    card.toggleAttribute("open", true);
    runCards.set(item.run ?? "", (run = { card, state, title, rows }));
    byId("runs")[timeline.live ? "prepend" : "append"](card);
  }
  return run;
}

/** @param {RunCard} run @param {TimelineItem} item */
function endRun(run, item) {
  totals.scripts++;
  run.state.className = item.ok ? "ok" : "failed";
  run.state.textContent = `${item.ok ? "ok" : "failed"} in ${showDuration(item.duration_ms ?? 0)}`;
  run.title.textContent = item.source?.split("\n").find((line) => /^\s*[^#\s]/.test(line) && !/^(import|from) /.test(line)) ?? "";
  if (item.picture) run.rows.append(timelineRow("failed", "at the failure", pictureOf(item)));
  if (item.error) {
    totals.failed++;
    const { traceback, type, message, hint } = item.error;
    run.card.append(make("pre", "failed", [traceback?.trimEnd(), `${type}: ${message}`, hint && `Hint: ${hint}`].filter(Boolean).join("\n")));
  }
  if (item.source) run.card.append(foldedCard("Script", make("pre", "", item.source)));
  if (item.logs) run.card.append(...logCards(item.logs, "before the failure"));
}

/** @param {TimelineItem} item */
function showItem(item) {
  const run = runCardOf(item);
  if (item.type === "script_end") {
    endRun(run, item);
  } else if (item.type === "call") {
    totals.calls++;
    const args = Object.entries(item.args ?? {}).map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(", ");
    run.rows.append(timelineRow(item.ok ? "" : "failed", item.name ?? "", item.error ? `${args} → ${item.error.message}` : args, item.duration_ms));
  } else if (item.type !== "script_start") {
    run.rows.append(timelineRow("faint", item.name || item.type, item.picture ? pictureOf(item) : (item.text ?? item.path ?? "")));
  }
}

function showTotals() {
  const omitted = timeline.omitted ? ` · ${timeline.omitted} older events are left out` : "";
  byId("totals").textContent = `${totals.scripts} scripts · ${totals.calls} calls · ${totals.failed} failed${omitted}`;
}

document.title = `bexec: ${timeline.session}`;
byId("session").textContent = timeline.session;
timeline.items.forEach(showItem);
showTotals();
showLogs(timeline.logs);
