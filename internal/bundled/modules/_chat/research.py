"""Deep research: a plan card to confirm, a long silence, then a report."""

from _chat import store
from _chat.page import run
from _common import failure, matches


def progress(site, record, start=True):
    """Starts the plan if its card asks, and returns how far the research is. The card is a frame."""
    card = run(site, "chatPoint", record["sessionId"], "frame")
    finished = bool(matches(site["patterns"]["researchDone"], run(site, "chatTurnText", record["sessionId"])))
    content = None
    if card:
        buttons = [item for item in elements(selector=card) if item["role"] == "button" and matches(site["patterns"]["researchStart"], item["name"])]
        if start and buttons and not finished and not record.get("researchStarted"):
            click(buttons[0])
            store.update(record, researchStarted=True)
        frame(card)
        try:
            inside = run(site, "chatReport")
        finally:
            frame("main")
        if not buttons and matches(site["patterns"]["researchDone"], inside["text"]):
            content = inside
    return {"framed": bool(card), "finished": finished, "content": content}


def has_ended(report, state, answer_ended):
    """The message that announces the research is no answer, though it has its buttons."""
    return not state["busy"] if report["content"] else report["finished"] and answer_ended


def not_started(site, record):
    said = run(site, "chatAnswer", record["sessionId"])["text"][:500]
    return failure(
        RuntimeError, "provider.research-not-finished", f"patterns.researchDone ({site['patterns']['researchDone']}) does not match, and {site['name']} says: {said}",
        f"if that is a question, answer it with `bexec web-ai query --session {record['sessionId']} --research deep TEXT`; otherwise poll again",
    )
