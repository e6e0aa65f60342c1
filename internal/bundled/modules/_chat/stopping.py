"""Stopping an answer."""

from _chat import conversation, ending, research
from _chat.page import look
from _sites.errors import failure, selector_missing
from _sites.patience import until
from _sites.tabs import keeping_tab


@keeping_tab
def stop(site, record):
    """Stops the session's answer, unless it has ended."""
    conversation.attach(site, record)

    def decided():
        state = conversation.observe(site, record)
        ended = state["stream"] != "open" and ending.shows_end(site, state, research.progress(site, record, start=False))
        return (state["busy"] or ended or ending.cut_short(site, state)) and state

    state = until(site["seconds"]["element"], decided)
    if not state:
        raise selector_missing(site, "busy", "matches nothing, so the answer was not stopped")
    if not state["busy"]:
        return
    # Stored first: a poll in another process must not take the stump for the answer.
    ending.end_as_partial(site, record, "stopped", "it was stopped with `web-ai stop`")
    press_key("Escape")
    if not until(0.5, lambda: not look(site)["busy"]):
        try:
            click(site["selectors"]["busy"])
        except ElementError:
            pass  # Escape may have worked after all; the next look decides.
    if not until(site["seconds"]["element"], lambda: not look(site)["busy"]):
        raise failure(RuntimeError, "provider.stop-failed", f"{site['name']} is still answering", "stop it in the browser")
