"""Sending a prompt. Send is pressed in one place, once, after the session is on disk."""

import itertools
import re

import _host
from _chat import conversation, menus, packing, planning, store, uploads, waiting
from _chat.page import conversation_id, go_to, need, raise_wall, ready, run
from _sites.errors import failure, selector_missing
from _sites.patience import until
from _sites.tabs import keeping_tab

KEPT_TABS = 5


def send(options, follow_ups=()):
    """Returns the session of the prompt: a new one, or the one that already awaits its answer."""
    planned = planning.plan(options, follow_ups)
    site = planned.site

    def alone():
        for record in [] if options.get("resend") else store.recent(site["id"]):
            if record["digest"] == planned.digest and store.in_use(record):
                _host.notice(f"this prompt is already session {record['sessionId']}, so it was not sent again; --resend would")
                store.update(record, wants=planned.wants)
                if record["status"] == "unconfirmed":
                    keeping_tab(conversation.attach)(site, record)
                return {**record, "reused": True}
        return submit(planned, options, held=bool(follow_ups))

    return _host.locked("send-" + site["id"], 1800, alone)


@keeping_tab
def submit(planned, options, held):
    """held keeps the session in use after its answer, for the follow-ups to come."""
    site, session = planned.site, _host.new_id()
    tab, owned = open_tab(planned, options)
    if ready(site)["busy"] or planned.parent and is_streaming(site, planned.parent):
        raise failure(RuntimeError, "provider.busy", f"{site['name']} is still answering in that conversation", "nothing was sent; poll or stop that answer first")
    try:
        prepare(planned, session)
    except Exception:
        _host.remove_record(session)
        raise
    record = store.create({
        "sessionId": session, "vendor": site["id"], "status": "unconfirmed", "prompt": str(options.get("prompt") or options.get("question"))[:500],
        **planned.choice, "files": planned.files, "parentId": planned.parent and planned.parent["sessionId"],
        "targetId": tab, "conversationUrl": None, "deadlineAt": store.stamp(planned.deadline),
        "digest": planned.digest, "wants": planned.wants, "held": held, "ownsTab": owned,
        **({"contextPack": packing.summary(planned.packed)} if planned.packed and options.get("files_report") else {}),
    })
    waiting.naming(record, lambda: press_send(site, record))
    close_old_tabs(site)
    return record


def is_streaming(site, record):
    return record["status"] in store.WAITING and conversation.observe(site, record)["stream"] == "open"


def open_tab(planned, options):
    """Returns the tab to send in, and whether it is web-ai's own."""
    site, parent = planned.site, planned.parent
    if parent:
        conversation.attach(site, parent)
        return parent["targetId"], parent["ownsTab"]
    if options.get("reuse_tab"):
        return go_to(site, planned.url), False
    tab = new_tab(planned.url or site["url"])
    wanted = planned.url and conversation_id(site, planned.url)
    if wanted and wanted != conversation_id(site, ready(site)["url"]):
        raise failure(NavigationError, "session.conversation-lost", f"{site['name']} did not open {planned.url}", "nothing was sent; check the address and the account")
    return tab, True


def prepare(planned, session):
    site, files = planned.site, planned.files
    menus.apply(site, planned.choice)
    if planned.packed and planned.packed.transport == "upload":
        files = [*files, _host.save_beside({"id": session, "name": f"web-ai-context-package-{session}.zip", "data": planned.packed.zip})]
    if files:
        uploads.attach(site, files)
    # The typing helpers would replace a <secret> tag with a stored secret. In two pieces it stays text.
    first, *rest = re.split("(?<=<)(?=secret>)", f"[REQUEST {session}]\n{planned.text}")
    fill(need(site, "input"), first)
    for piece in rest:
        fill_input(site["selectors"]["input"], piece, clear=False)
    button = need(site, "send")
    if count(button, visible=True) > 1:
        raise selector_missing(site, "send", "matches several buttons")
    if not until(site["seconds"]["upload" if files else "element"], lambda: is_enabled(button)):
        raise selector_missing(site, "send", "stays disabled, so nothing was sent")
    hover(button)  # Whatever would stop the click stops this, while it is still certain that nothing was sent.
    run(site, "chatArm", session, site["patterns"])


def press_send(site, record):
    click(site["selectors"]["send"])

    def accepted():
        state = conversation.observe(site, record)
        raise_wall(site, state)
        return state["found"]

    if not until(site["seconds"]["commit"], accepted):
        raise conversation.unconfirmed(site, record)

    def recoverable():
        state = conversation.observe(site, record)
        return state["failure"] or record["conversationUrl"]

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
