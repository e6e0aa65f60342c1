"""`bexec web-ai`, and the MCP tools."""

import json
import sys

import web_ai
from _bexec_commands import as_json, carry_out, partial_text, request, say
from _chat.outputs import with_sources
from _sites.errors import bad_input, failure
from _sites.options import one_of


def answer_text(result):
    turns = result.get("turns", [result])
    saved = [path for turn in turns for path in [*turn.get("images", []), *turn.get("imageUrls", [])]]
    saved += [entry["path"] for entry in result.get("artifacts", [])]
    if "report" in result:
        print("Report saved to", result["report"], file=sys.stderr)
    answers = "\n\n---\n\n".join(with_sources(turn) for turn in turns if "answerText" in turn)
    return "\n".join(filter(None, [answers, *saved]))


def dry_run_text(report):
    lines = [f"pack  {file['path']} ({file['estimatedTokens']} tokens)" for file in report["files"]]
    lines += [f"skip  {entry['path']}: {entry['reason']}" for entry in report["excluded"]]
    lines.append(f"{len(report['files'])} files, about {report['estimatedTokens']} of {report['maxTokens']} tokens, sent by {report['transport']}")
    return "\n".join(filter(None, [*lines, report["problem"] and "It would be refused: " + report["problem"], report.get("text")]))


def status_text(result):
    return "\n".join([f"{result['status']}  {result['url']}", *(f"{row['state']:<8} {row['capabilityId']}" for row in result["capabilities"])])


def doctor_text(report):
    rows = [f"{row['state']:<10} {row['name']:<17} {row['selector']}" for row in report["selectors"]]
    return "\n".join(filter(None, [report["url"], *rows, f"Override them in {report['overrideFile']}", report.get("snapshot")]))


def sessions_text(result):
    return "\n".join(
        f"{row['sessionId']}  {row['vendor']:<7}  {row['status']:<11}  {row['createdAt'][:19]}Z  {' '.join(row['prompt'].split())[:50]}" for row in result["sessions"]
    )


def actions_text(result):
    return "\n".join(f"{row['score']:.2f} {row['action']} {row['ref']} {row['role']} {as_json(row['name'])}" for row in result["candidates"])


def sources_text(result):
    return "\n".join(result["sources"] if "sources" in result else [f"would add {path}" for path in result["wouldAdd"]])


def event_text(event):
    detail = event.get("answerText") or event.get("error") or (f"{event['chars']} characters so far" if "chars" in event else event["sessionId"])
    partial = "\n" + partial_text(event) if event.get("partialText") else ""
    return f"{event['type']}  {detail}{partial}"


def indented(result):
    return json.dumps(result, ensure_ascii=False, indent=2)


def field(name):
    return lambda result: result[name]


def dry_run(dry_run="summary", full=False, **options):
    return web_ai.context_dry_run(full=one_of("dry run", dry_run, ("summary", "full", "json")) == "full" or full, **options)


def add_sources(**options):
    if not options.get("file"):
        raise bad_input("no file is named", "give --file FILE")
    if "dry_run" in options:
        one_of("dry run", options["dry_run"], ("summary", "json"))
    return web_ai.project_sources(**options)


COMMANDS = {
    "query": (web_ai.query, answer_text),
    "send": (web_ai.send, field("sessionId")),
    "work send": (web_ai.work_send, field("sessionId")),
    "poll": (web_ai.poll, answer_text),
    "watch": (web_ai.watch, None),
    "stop": (web_ai.stop, lambda result: "stopped" if result["status"] == "stopped" else "the answer had already ended"),
    "render": (web_ai.render, field("text")),
    "context-dry-run": (dry_run, dry_run_text),
    "context-render": (web_ai.context_render, field("text")),
    "status": (web_ai.status, status_text),
    "doctor": (web_ai.doctor, doctor_text),
    "snapshot": (web_ai.snapshot, field("text")),
    "observe-bundle": (web_ai.observe_bundle, indented),
    "observe-actions": (web_ai.observe_actions, actions_text),
    "sessions list": (lambda **options: {"ok": True, "sessions": web_ai.sessions(**options)}, sessions_text),
    "sessions show": (web_ai.show, indented),
    "sessions resume": (web_ai.resume, answer_text),
    "sessions reattach": (web_ai.reattach, lambda result: result["conversationUrl"] or result["targetId"]),
    "sessions prune": (lambda **options: {"ok": True, "removed": web_ai.prune(**options)}, lambda result: f"removed {len(result['removed'])}"),
    "code": (web_ai.code, answer_text),
    "code-extract": (web_ai.code_extract, answer_text),
    "project-sources list": (web_ai.project_sources, sources_text),
    "project-sources add": (add_sources, sources_text),
}


def main():
    command = request()
    name, options = command["name"], command["options"]
    if options.get("prompt") == "-" and command["format"] != "lines":
        options["prompt"] = sys.stdin.read()
    if name == "watch":
        options["report"] = lambda event: say(event_text(event)) if command["format"] == "text" else print(as_json(event), flush=True)
    result = carry_out(command, *COMMANDS[name])
    if name == "doctor" and not result["ok"]:
        missing = ", ".join(f"{row['name']!r} ({row['selector']})" for row in result["selectors"] if row["state"] == "missing")
        raise failure(ElementError, "provider.selector-missing", f"nothing matches {missing}", f"set them in {result['overrideFile']}")
