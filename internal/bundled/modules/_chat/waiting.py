"""Waiting for an answer: for how long, through what mishaps, and with what result."""

import time

import _host
from _chat import audit, conversation, ending, store
from _chat.vendors import table
from _sites.errors import failure
from _sites.options import duration
from _sites.tabs import keeping_tab

MAX_RECOVERIES_A_MINUTE = 3
SETTLING_GRACE = 10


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


@keeping_tab
def wait(site, record, seconds, tick):
    """Watches the page until the session ends, the time is up, or tick(state) is true."""
    began, step, recoveries, state = time.monotonic(), None, [], None
    while record["status"] in store.WAITING:
        try:
            if not step:
                conversation.attach(site, record)
                step = ending.judge(site, record)
            state, settling = step()
        except BrowserError as error:
            recoveries = [at for at in recoveries if time.monotonic() - at < 60] + [time.monotonic()]
            if hasattr(error, "code") or isinstance(error, (PolicyError, NeedsUserAction)) or len(recoveries) > MAX_RECOVERIES_A_MINUTE:
                raise
            if time.monotonic() - began > seconds + 60:
                raise
            _host.notice(f"going back to the conversation after: {error}")
            step = None
            time.sleep(0.5 * len(recoveries))
            continue
        record.update(store.get(record))
        waited = time.monotonic() - began
        # An answer that looks whole gets the time to settle, even from a wait that is shorter than that.
        settling = settling and waited < seconds + SETTLING_GRACE
        if record["status"] not in store.WAITING or not settling and (waited >= seconds or tick(state)):
            break
        time.sleep(site["seconds"]["settle"] / 5 if settling else max(0, min(0.1 + waited / 20, 2, seconds - waited)))
    return state


def poll(record, options, tick=None):
    """Returns the session's result, which is still waiting only if tick ended the wait."""
    site, terms = table(record["vendor"]), audit.terms(options)
    seconds, source = time_allowed(site, record, options.get("timeout"))
    if options.get("allow_copy_markdown_fallback"):
        store.update(record, wants={**record["wants"], "copy": True})

    def outcome():
        began = time.monotonic()
        state = record["status"] in store.WAITING and wait(site, record, seconds, tick or (lambda state: False))
        if record["status"] in store.WAITING and time.monotonic() - began >= seconds:
            store.advance(record, "timeout")
            if record["status"] == "timeout":
                progress = f"{state['chars']} characters so far" + ", and its stream is still open" * (state["stream"] == "open")
                raise failure(TimeoutError, "provider.poll-timeout", f"{site['name']} has not finished after {seconds:.0f} s ({source} timeout); {progress}", "")
        return result(site, record, terms or record["wants"]["audit"])

    return naming(record, outcome)


def result(site, record, terms):
    """Returns what the caller gets of a session, or raises if that is not what was asked for."""
    if record["status"] in ("stopped", "failed"):
        code = "session.stopped" if record["status"] == "stopped" else "provider.answer-failed"
        error = failure(RuntimeError, code, f"{site['name']}'s answer is not whole: {record['reason']}", "send the prompt again for a new answer")
        error.partial_text = record["partialText"]
        raise error
    if record["status"] != "complete":
        return store.public(record)
    if record["wants"]["image"] and not record["images"]:
        raise failure(
            RuntimeError, "provider.image-output", f"the selector 'image' ({site['selectors']['image']}) shows no image; {site['name']} said: {record['answerText'][:300]}",
            f"`bexec web-ai sessions show {record['sessionId']}` has the whole answer",
        )
    return store.public(record, **({"sourceAudit": audit.enforce(record, terms)} if terms else {}))
