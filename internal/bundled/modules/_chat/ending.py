"""Judging an answer. It is final when the page shows its end, and its stream or the site's history says that it is whole."""

import time

from _chat import conversation, history, outputs, research, store
from _chat.page import raise_wall, run
from _sites.errors import failure, selector_missing

# The page is at rest while these stay the same.
SIGNS = ("found", "hash", "busy", "done", "failure", "cut", "stream")


def is_empty(state):
    return not (state["chars"] or state["images"])


def shows_end(site, state, report=None):
    """Whether the page looks as it does after an answer. So it does after one that was cut short."""
    if state["busy"]:
        return False
    sign = state["done"] if site["selectors"]["done"] else state["copyBar"] or state["stream"] == "whole" or bool(site["paths"]["messages"])
    ended = sign and not is_empty(state)
    return research.has_ended(report, ended) if report else ended


def cut_short(site, state):
    """Returns the status and the reason of an answer that is known not to be whole, or None."""
    if state["cut"]:
        return "stopped", state["cut"]
    if state["failure"]:
        return "failed", state["failure"]
    if state["stream"] == "broken" and not site["paths"]["messages"]:
        return "failed", "its stream ended with an error"
    return None


def text_so_far(site, record):
    return run(site, "chatAnswer", record["sessionId"])["text"]


def end_as_partial(site, record, status, reason):
    store.advance(record, status, reason=reason, partialText=text_so_far(site, record))


def stalled(site, state):
    quiet = f"and the page has been idle for {site['seconds']['stall']:g} s"
    if is_empty(state):
        return selector_missing(site, "answer", f"shows no answer, {quiet}")
    return selector_missing(site, "done" if site["selectors"]["done"] else "copy", f"has not matched, {quiet}, so the answer may not be whole")


def unverified(site, record, verdict):
    if verdict == history.UNFINISHED:
        problem, hint = "its history does not have the answer as finished", "if it was stopped, --resend asks again"
    else:
        problem = f"paths.messages ({site['paths']['messages']}) does not give its prompt"
        hint = f"correct paths.messages in {site['file']}, or set it to null to go by the page alone"
    error = failure(RuntimeError, "provider.answer-unverified", f"{site['name']}'s stream was not seen to its end, and {problem}", hint)
    error.partial_text = text_so_far(site, record)
    return error


def consult(site, record, state, quiet):
    """Acts on the site's history. Returns whether it loaded the conversation anew."""
    verdict, seconds = history.verdict(site, record), site["seconds"]
    if verdict == history.WHOLE:
        # A page that lost its stream, or was opened in mid-answer, may never show the rest.
        conversation.reopen(site, record, state)
        run(site, "chatVouch", record["sessionId"])
    elif verdict == history.CUT:
        end_as_partial(site, record, "stopped", "the site's history has it as cut short")
    elif state["stream"] != "open" and quiet >= (seconds["stall"] if verdict == history.UNFINISHED else 3 * seconds["settle"]):
        raise unverified(site, record, verdict)
    return verdict == history.WHOLE


def complete(site, record, state, report):
    """Stores the answer, unless the page has changed since state."""
    answer = run(site, "chatAnswer", record["sessionId"])
    if all(answer[key] == state[key] for key in SIGNS):
        answer.update(report and report.content or {})
        store.change(record, lambda now: now["status"] in store.WAITING and outputs.collect(site, now, answer, bool(report)))


def judge(site, record):
    """Returns a function that looks once, and ends the session if it can.

    That returns the page's state, and whether the page is settling: it looks ended, and has not had its time to prove it.
    """
    seconds, signs, since, consult_at = site["seconds"], None, 0, 0

    def step():
        nonlocal signs, since, consult_at
        state = conversation.observe(site, record)
        if not state["found"]:
            conversation.attach(site, record)
            state = conversation.observe(site, record)
        report = research.progress(site, record)
        if signs != (seen := [report, *(state[key] for key in SIGNS)]):
            signs, since, consult_at = seen, time.monotonic(), seconds["stall"] if state["stream"] == "open" else 0
        quiet, ended, cut = time.monotonic() - since, shows_end(site, state, report), cut_short(site, state)
        # A report has a sign of its own for its end, long after the prompt's stream has closed.
        streaming = state["stream"] == "open" and not report
        doubted = state["stream"] != "whole" and not report and site["paths"]["messages"]
        if state["busy"] or quiet < seconds["settle"]:
            return state, not state["busy"] and bool(cut or ended and not streaming)
        if cut:
            end_as_partial(site, record, *cut)
        elif ended and doubted:
            if quiet >= consult_at:
                consult_at = quiet * 1.5
                return state, consult(site, record, state, quiet)
        elif streaming:
            pass
        elif ended and (state["images"] or not record["wants"]["image"] or quiet >= seconds["stall"]):
            complete(site, record, state, report)
        elif quiet >= seconds["stall"] and not (report and report.framed):
            raise_wall(site, state, waited=True)
            raise research.not_finished(site, record, text_so_far(site, record)) if report and state["done"] else stalled(site, state)
        return state, False

    return step
