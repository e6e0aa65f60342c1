"""Deep research: a plan card to confirm, a long silence, then a report."""

from collections import namedtuple

from _chat import store
from _chat.page import run
from _sites.errors import failure
from _sites.text import matches

# framed: the turn has a card. finished: the turn's text says so. content: the report, if the card holds it.
Progress = namedtuple("Progress", "framed finished content")


def progress(site, record, start=True):
    """Starts the plan if its card, a frame, asks. Returns how far the research is, or None if the session is no research."""
    if "deep-research" not in record["tools"]:
        return None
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
    return Progress(bool(card), finished, content)


def has_ended(report, answer_ended):
    """The message that announces the research is no answer, though it has its buttons."""
    return bool(report.content) or report.finished and answer_ended


def not_finished(site, record, said):
    return failure(
        RuntimeError, "provider.research-not-finished", f"patterns.researchDone ({site['patterns']['researchDone']}) does not match, and {site['name']} says: {said[:500]}",
        f"if that is a question, answer it with `bexec web-ai query --session {record['sessionId']} --research deep TEXT`; otherwise poll again",
    )
