"""Sending a prompt. Send is pressed in one place, once, after the session is on disk."""

import hashlib
import itertools
import json
import os
import re
import time

import _host
from _chat import audit, choices, prompt, store, uploads, waiting
from _chat.page import conversation_id, go_to, need, own_url, raise_wall, ready, run, table, until
from _common import bad_input, duration, failure, keeping_tab, one_of, selector_missing

OPTIONS = """
    vendor url session prompt question system project goal context output constraints contract
    context_from_files context_exclude context_file context_transport max_input max_context_file_size inline_only
    allow_grok_context_pack files_report model effort family power file max_upload_file_size tool web_search research
    output_image overwrite deadline reuse_tab new_tab resend timeout navigate allow_copy_markdown_fallback
    require_source_audit source_audit_ratio source_audit_scope source_audit_date
""".split()
MAX_PROMPT_CHARS, MAX_PROMPT_LINES = 1_000_000, 3000
KEPT_TABS = 5


def site_for(options):
    """Checks the options' names, and returns the table of the vendor that they mean."""
    for name in options:
        one_of("option", name, OPTIONS)
    vendor = options.get("vendor") and table(options["vendor"])["id"]
    return table(store.chosen(options["session"], vendor)["vendor"] if options.get("session") else vendor)


def deadline_of(site, options, tier):
    timeout = duration("--timeout", options.get("timeout"))
    if timeout is not None or not options.get("deadline"):
        return time.time() + (waiting.default_wait(site, tier)[0] if timeout is None else timeout)
    try:
        deadline = store.seconds_of(options["deadline"])
    except ValueError:
        deadline = 0
    if deadline <= time.time():
        raise bad_input(f"--deadline {options['deadline']} is not a time to come", "write it as 2031-04-09T17:30:00Z")
    return deadline


def plan(options, follow_ups=()):
    """Checks everything that can be checked without a browser, and returns what is to be sent."""
    site = site_for(options)
    choice = choices.resolve(site, options)
    text, packed = prompt.compose(site, options)
    if len(text) > MAX_PROMPT_CHARS or text.count("\n") >= MAX_PROMPT_LINES:
        raise bad_input(f"the prompt is over {MAX_PROMPT_CHARS} characters or {MAX_PROMPT_LINES} lines", "attach the text with --file")
    files = uploads.checked(options.get("file"), options.get("max_upload_file_size"))
    if files and options.get("inline_only"):
        raise bad_input("--inline-only forbids --file", "leave out one of them")
    if options.get("reuse_tab") and options.get("new_tab") or options.get("session") and options.get("url"):
        raise bad_input("the flags name two places to send to", "give one of --session and --url, and one of --reuse-tab and --new-tab")
    image = options.get("output_image") and os.path.abspath(options["output_image"])
    if image and (os.path.isdir(image) or os.path.exists(image) and not options.get("overwrite")):
        raise bad_input(f"{image} exists", "name another file, or add --overwrite")
    parent = store.get(options["session"]) if options.get("session") else None
    url = options.get("url") and own_url(site, options["url"])
    wants = {"image": image, "overwrite": bool(options.get("overwrite")), "copy": bool(options.get("allow_copy_markdown_fallback")), "audit": audit.terms(options)}
    same = [
        text, follow_ups, choice, url, parent and parent["sessionId"], packed and packed["text"], image, _host.session_name(),
        [(path, os.path.getsize(path), os.path.getmtime(path)) for path in files],
    ]
    return {
        "site": site, "choice": choice, "text": text, "packed": packed, "files": files, "parent": parent, "url": url, "wants": wants,
        "deadline": deadline_of(site, options, choice["tier"]), "digest": hashlib.sha256(json.dumps(same).encode()).hexdigest(),
    }


def send(options, follow_ups=()):
    """Returns the session of the prompt: a new one, or the one that already awaits its answer."""
    planned = plan(options, follow_ups)
    site = planned["site"]

    def alone():
        for record in [] if options.get("resend") else store.recent(site["id"]):
            if record["digest"] == planned["digest"] and store.in_use(record):
                _host.notice(f"this prompt is already session {record['sessionId']}, so it was not sent again; --resend would")
                store.update(record, wants=planned["wants"])
                if record["status"] == "unconfirmed":
                    keeping_tab(waiting.attach)(site, record)
                return {**record, "reused": True}
        return submit(planned, options, held=bool(follow_ups))

    return _host.locked("send-" + site["id"], 1800, alone)


@keeping_tab
def submit(planned, options, held):
    site, session = planned["site"], _host.new_id()
    tab, owned = open_tab(planned, options)
    if ready(site)["busy"]:
        raise failure(RuntimeError, "provider.busy", f"{site['name']} is still answering in that conversation", "nothing was sent; poll or stop that answer first")
    try:
        prepare(planned, session)
    except Exception:
        _host.remove_record(session)
        raise
    record = store.create({
        "sessionId": session, "vendor": site["id"], "status": "unconfirmed", "prompt": str(options.get("prompt") or options.get("question"))[:500],
        **planned["choice"], "files": planned["files"], "parentId": planned["parent"] and planned["parent"]["sessionId"],
        "targetId": tab, "conversationUrl": None, "deadlineAt": store.stamp(planned["deadline"]),
        "digest": planned["digest"], "wants": planned["wants"], "held": held, "ownsTab": owned, "sawBusy": False,
        **({"contextPack": prompt.summary(planned["packed"])} if planned["packed"] and options.get("files_report") else {}),
    })
    waiting.naming(record, lambda: press_send(site, record))
    close_old_tabs(site)
    return record


def open_tab(planned, options):
    """Returns the tab to send in, and whether it is web-ai's own."""
    site, parent = planned["site"], planned["parent"]
    if parent:
        waiting.attach(site, parent)
        return parent["targetId"], parent["ownsTab"]
    if options.get("reuse_tab"):
        return go_to(site, planned["url"]), False
    tab = new_tab(planned["url"] or site["url"])
    if planned["url"] and conversation_id(site, planned["url"]) and conversation_id(site, planned["url"]) != conversation_id(site, ready(site)["url"]):
        raise failure(NavigationError, "session.conversation-lost", f"{site['name']} did not open {planned['url']}", "nothing was sent; check the address and the account")
    return tab, True


def prepare(planned, session):
    site, files = planned["site"], planned["files"]
    choices.apply(site, planned["choice"])
    if planned["packed"] and planned["packed"]["transport"] == "upload":
        files = [*files, _host.save_beside({"id": session, "name": f"web-ai-context-package-{session}.zip", "data": planned["packed"]["zip"]})]
    if files:
        uploads.attach(site, files)
    # The typing helpers would replace a <secret> tag with a stored secret. In two pieces it stays text.
    first, *rest = re.split("(?<=<)(?=secret>)", f"[REQUEST {session}]\n{planned['text']}")
    fill(need(site, "input"), first)
    for piece in rest:
        fill_input(site["selectors"]["input"], piece, clear=False)
    button = need(site, "send")
    if count(button, visible=True) > 1:
        raise selector_missing(site, "send", "matches several buttons")
    if not until(site["seconds"]["upload" if files else "element"], lambda: is_enabled(button)):
        raise selector_missing(site, "send", "stays disabled, so nothing was sent")
    hover(button)  # Whatever would stop the click stops this, while it is still certain that nothing was sent.
    run(site, "chatArm", session)


def press_send(site, record):
    click(site["selectors"]["send"])

    def accepted():
        state = waiting.observe(site, record)
        raise_wall(site, state)
        return state["found"]

    if not until(site["seconds"]["commit"], accepted):
        raise waiting.unconfirmed(site, record)

    def recoverable():
        state = waiting.observe(site, record)
        return state["failure"] or record["conversationUrl"] and (record["sawBusy"] or site["selectors"]["done"] or state["chars"])

    if not until(site["seconds"]["commit"], recoverable) and not record["conversationUrl"]:
        _host.notice(f"the tab's address does not fit patterns.conversation, so session {record['sessionId']} ends with its tab")


def close_old_tabs(site):
    """Closes the tabs that web-ai opened for answers that are in, but for the newest few."""
    tabs = {tab["targetId"]: tab["url"] for tab in list_tabs()}
    if len(tabs) <= KEPT_TABS:
        return
    records = list(itertools.islice(store.newest_first(site["id"]), 100))
    used = {record["targetId"] for record in records if store.in_use(record)}
    idle = [r["targetId"] for r in records if r["ownsTab"] and r["targetId"] not in used and tabs.get(r["targetId"], "") == r["conversationUrl"]]
    for tab in list(dict.fromkeys(idle))[KEPT_TABS:]:
        close_tab(tab)
