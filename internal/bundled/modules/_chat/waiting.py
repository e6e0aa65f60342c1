"""Waiting for an answer. It is final only when the site shows that it is; silence is never enough."""

import time

import _host
from _chat import audit, outputs, research, store
from _chat.page import conversation_id, look, on_site, raise_wall, run, table, until
from _common import duration, failure, keeping_tab, selector_missing, site_tabs

MAX_RECOVERIES_A_MINUTE = 3


def default_wait(site, tier):
    return (site["tiers"][tier], "tier") if tier in site["tiers"] else (site["seconds"]["answer"], "vendor")


def time_allowed(site, record, timeout):
    """Returns the seconds to wait, and where that figure comes from."""
    if timeout is not None:
        return duration("--timeout", timeout), "explicit"
    left = store.seconds_of(record["deadlineAt"]) - time.time()
    return (left, "deadline") if left > 0 else default_wait(site, record["tier"])


def naming(record, function):
    """Calls function. Any error then names the session, so that nobody sends its prompt again."""
    try:
        return function()
    except Exception as error:
        error.session_id = record["sessionId"]
        if record["status"] in store.WAITING and record["sessionId"] not in (error.hint or ""):
            error.hint = "; ".join(filter(None, [error.hint, f"`bexec web-ai poll {record['sessionId']}` goes on without sending again"]))
        raise


def unconfirmed(site, record):
    return failure(
        ElementError, "provider.commit-not-verified",
        f"Send was pressed, but the selector 'user' ({site['selectors']['user']}) does not show the prompt, so it may or may not have arrived",
        f"look at the site; if the prompt is there, set selectors.user in {site['file']} and run `bexec web-ai poll {record['sessionId']}`; if not, send it with --resend",
    )


def observe(site, record):
    """Looks at the session's turn, and stores what a later process will need."""
    state = look(site, record["sessionId"])
    state["found"] = state["found"] and on_site(site, state["url"])
    if state["found"]:
        if record["status"] == "unconfirmed":
            store.advance(record, "sent")
        if state["url"] != record["conversationUrl"] and conversation_id(site, state["url"]):
            store.update(record, conversationUrl=state["url"])
        if (state["busy"] or state["wasBusy"]) and not record["sawBusy"]:
            store.update(record, sawBusy=True)
    return state


def attach(site, record):
    """Makes the session's conversation the current tab. A tab that has moved on is left alone."""

    def shows_prompt():
        state = observe(site, record)
        if not state["found"]:
            raise_wall(site, state)
        return state["found"]

    url, tab = record["conversationUrl"], None
    for open_tab in site_tabs(site):
        if open_tab["targetId"] == record["targetId"] and (not url or conversation_id(site, open_tab["url"]) == conversation_id(site, url)):
            tab = open_tab["targetId"]
            switch_tab(tab)
    if not tab and not url:
        raise failure(
            RuntimeError, "session.conversation-lost", f"the tab of session {record['sessionId']} is gone, and its conversation had no address yet",
            f"look for {record['sessionId']} in {site['name']}'s history; if it is not there, send the prompt with --resend",
        )
    if not tab:
        store.update(record, targetId=new_tab(url), ownsTab=True)
    if until(site["seconds"]["element"], shows_prompt):
        return
    state = look(site)
    raise_wall(site, state, waited=True)
    if record["status"] == "unconfirmed":
        raise unconfirmed(site, record)
    if not state["prompts"]:
        raise selector_missing(site, "user", f"matches nothing at {state['url']}")
    raise failure(RuntimeError, "session.conversation-lost", f"{state['url']} does not show the prompt of session {record['sessionId']}", "it may have been edited or deleted; --resend sends it anew")


def has_ended(site, record, state):
    """Whether the site shows the end: its done sign or, if it has none, a busy sign that came and went or the buttons under an answer."""
    if state["busy"] or not (state["chars"] or state["images"]):
        return False
    return state["done"] if site["selectors"]["done"] else record["sawBusy"] or state["copyBar"]


def stalled(site, state):
    quiet = f"and the page has been idle for {site['seconds']['stall']:g} s"
    if not (state["chars"] or state["images"]):
        return selector_missing(site, "answer", f"shows no answer, {quiet}")
    return selector_missing(site, "done" if site["selectors"]["done"] else "busy", f"has not matched, {quiet}, so the answer may not be whole")


def step(site, record, calm):
    """Looks once, and completes the session if it can. calm holds since when the page has not changed."""
    state = observe(site, record)
    if not state["found"]:
        attach(site, record)
        state = observe(site, record)
    report = research.progress(site, record) if "deep-research" in record["tools"] else None
    signs = [state[key] for key in ("found", "hash", "busy", "done", "failure")] + [report]
    if signs != calm.get("signs"):
        calm.update(signs=signs, since=time.monotonic())
    quiet, seconds = time.monotonic() - calm["since"], site["seconds"]
    ended = has_ended(site, record, state) if report is None else research.has_ended(report, state, has_ended(site, record, state))
    calm["settling"] = ended or bool(state["failure"])
    if quiet < seconds["settle"] or state["busy"]:
        return state
    if state["failure"]:
        store.advance(record, "failed", failure=state["failure"])
    elif ended and (state["images"] or not record["wants"]["image"] or quiet >= seconds["stall"]):
        answer = run(site, "chatAnswer", record["sessionId"])
        if all(answer[key] == state[key] for key in ("found", "hash", "busy", "done", "failure")):
            store.change(record, lambda now: now["status"] in store.WAITING and outputs.collect(site, now, {**answer, **(report and report["content"] or {})}, bool(report)))
    elif quiet >= seconds["stall"] and not (report and report["framed"]):
        raise_wall(site, state, waited=True)
        raise research.not_started(site, record) if report and state["done"] else stalled(site, state)
    return state


@keeping_tab
def wait(site, record, seconds, tick):
    """Watches the page until the session ends, the time is up, or tick(state) is true."""
    began, calm, attached, recoveries, state = time.monotonic(), {}, False, [], None
    while record["status"] in store.WAITING:
        try:
            if not attached:
                attach(site, record)
                attached, calm = True, {}
            state = step(site, record, calm)
        except BrowserError as error:
            recoveries = [at for at in recoveries if time.monotonic() - at < 60] + [time.monotonic()]
            if hasattr(error, "code") or isinstance(error, (PolicyError, NeedsUserAction)) or len(recoveries) > MAX_RECOVERIES_A_MINUTE:
                raise
            if time.monotonic() - began > seconds + 60:
                raise
            _host.notice(f"going back to the conversation after: {error}")
            attached = False
            time.sleep(0.5 * len(recoveries))
            continue
        record.update(store.get(record))
        waited = time.monotonic() - began
        # An answer that looks whole gets the time to settle, even from a wait that is shorter than that.
        settling = calm["settling"] and time.monotonic() - calm["since"] < site["seconds"]["settle"] + 1 and waited < seconds + 10
        if record["status"] not in store.WAITING or not settling and (waited >= seconds or tick(state)):
            break
        time.sleep(0.2 if settling else max(0, min(0.1 + waited / 20, 2, seconds - waited)))
    return state


def poll(record, options, tick=None):
    """Returns the session's result, which is still waiting only if tick ended the wait."""
    site, terms = table(record["vendor"]), audit.terms(options)
    seconds, source = time_allowed(site, record, options.get("timeout"))
    if options.get("allow_copy_markdown_fallback"):
        store.update(record, wants={**record["wants"], "copy": True})

    def outcome():
        began = time.monotonic()
        if record["status"] in store.WAITING:
            state = wait(site, record, seconds, tick or (lambda state: False))
        if record["status"] in store.WAITING and time.monotonic() - began >= seconds:
            store.advance(record, "timeout")
            if record["status"] == "timeout":
                raise failure(TimeoutError, "provider.poll-timeout", f"{site['name']} has not finished after {seconds:.0f} s ({source} timeout); {state['chars']} characters so far")
        return result(site, record, terms or record["wants"]["audit"])

    return naming(record, outcome)


def result(site, record, terms):
    session = record["sessionId"]
    if record["status"] == "stopped":
        raise failure(RuntimeError, "session.stopped", f"session {session} was stopped before its answer was whole", "send the prompt again for a new answer")
    if record["status"] == "failed":
        raise failure(RuntimeError, "provider.answer-failed", f"{site['name']} broke off: {record['failure']}", "send the prompt again for a new answer")
    if record["status"] != "complete":
        return store.public(record)
    if record["wants"]["image"] and not record["images"]:
        raise failure(
            RuntimeError, "provider.image-output", f"the selector 'image' ({site['selectors']['image']}) shows no image; {site['name']} said: {record['answerText'][:300]}",
            f"`bexec web-ai sessions show {session}` has the whole answer",
        )
    return store.public(record, **({"sourceAudit": audit.enforce(record, terms)} if terms else {}))


@keeping_tab
def stop(site, record):
    attach(site, record)

    def decided():
        state = observe(site, record)
        ended = has_ended(site, record, state)
        if ended and "deep-research" in record["tools"]:
            ended = research.has_ended(research.progress(site, record, start=False), state, ended)
        return (state["busy"] or state["failure"] or ended) and state

    state = until(site["seconds"]["element"], decided)
    if not state:
        raise selector_missing(site, "busy", "matches nothing, so the answer was not stopped")
    if not state["busy"]:
        return
    # Stored first: a poll in another process must not take the stump for the answer.
    store.advance(record, "stopped")
    press_key("Escape")
    if not until(0.5, lambda: not look(site)["busy"]):
        try:
            click(site["selectors"]["busy"])
        except ElementError:
            pass  # Escape may have worked after all; the next look decides.
    if not until(site["seconds"]["element"], lambda: not look(site)["busy"]):
        raise failure(RuntimeError, "provider.stop-failed", f"{site['name']} is still answering", "stop it in the browser")
