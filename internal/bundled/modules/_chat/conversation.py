"""Finding a session's conversation in the browser."""

from _chat import store
from _chat.page import conversation_id, look, raise_wall
from _sites.errors import failure, selector_missing
from _sites.patience import until
from _sites.tabs import site_tabs
from _sites.text import on_site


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


def reopen(site, record, state):
    """Loads the conversation in a new tab. The old one is closed if it is web-ai's own, and the conversation has not gone on in it."""
    old = record["ownsTab"] and not state["followed"] and record["targetId"] == current_tab()["targetId"] and record["targetId"]
    store.update(record, targetId=None)
    attach(site, record)
    if old:
        close_tab(old)
