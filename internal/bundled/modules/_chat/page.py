"""Opening a chat site, and looking at it."""

from urllib.parse import urlsplit

import _host
from _sites.errors import bad_input, failure, selector_missing, sign_in_needed
from _sites.patience import until
from _sites.tabs import site_tabs
from _sites.text import matches, on_site, origin

SCRIPT = _host.resource("_chat/page.js") + _host.resource("_chat/witness.js")


def run(site, function, *args):
    """Calls a function of page.js or witness.js with the site's selectors."""
    return js(f"(...args) => {{ /* {function} */\n{SCRIPT}\nreturn {function}(...args) }}", site["selectors"], *args)


def look(site, mark=""):
    """Returns the state of the page, and of the turn with that mark. A load that cuts in is waited out."""
    for last_try in (False, False, True):
        try:
            return run(site, "chatLook", mark)
        except JSError as error:
            if "is not valid CSS" in str(error):
                raise failure(ValueError, "site-data.invalid", str(error).splitlines()[0], f"correct it in {site['file']}") from None
            if last_try:
                raise
            wait_for_load()


def own_url(site, url):
    """Returns url if it belongs to the site: nothing is typed or uploaded anywhere else."""
    if not on_site(site, url):
        raise bad_input(f"{url} is not on {origin(site['url'])}", f"check --vendor, or set url in {site['file']}")
    return url


def conversation_id(site, url):
    match = on_site(site, url) and matches(site["patterns"]["conversation"], urlsplit(url).path)
    return (match.groups() or [match[0]])[0] if match else None


def raise_wall(site, state, waited=False):
    """Raises if a person must act. Only a page that has had its time is judged by general signs."""
    if waited and state["challenge"]:
        raise failure(NeedsUserAction, "provider.challenge", f"{site['name']} shows a check for robots", "pass it in a visible browser, then try again")
    if state["login"] or (waited or not on_site(site, state["url"])) and not state["input"] and is_logged_out():
        raise sign_in_needed(site)
    if waited and not on_site(site, state["url"]):
        raise failure(NavigationError, "provider.left-site", f"{site['name']} sent the tab to {origin(state['url'])}", f"if the site has moved, set url in {site['file']}")


def ready(site):
    """Waits for the prompt box, and in a conversation for its history. Returns the page's state."""

    def probe():
        state = look(site)
        raise_wall(site, state)
        loaded = state["prompts"] or not conversation_id(site, state["url"])
        return state["input"] and loaded and on_site(site, state["url"]) and state

    if state := until(site["seconds"]["element"], probe):
        return state
    state = look(site)
    raise_wall(site, state, waited=True)
    if state["input"]:
        raise selector_missing(site, "user", f"matches nothing at {state['url']}, unless this account has no such conversation")
    raise selector_missing(site, "input")


def labels(site, name):
    """Returns the text and labels of each visible match of a selector."""
    return run(site, "chatLabels", name)


def need(site, name):
    """Returns a selector once it has a visible match."""
    if not until(site["seconds"]["element"], lambda: site["selectors"].get(name) and labels(site, name)):
        raise selector_missing(site, name)
    return site["selectors"][name]


def go_to(site, url=None):
    """Makes a tab of the site the current one: an open one if it will do, or else a new one."""
    for tab in site_tabs(site):
        if url in (None, tab["url"]):
            switch_tab(tab["targetId"])
            return tab["targetId"]
    return new_tab(own_url(site, url or site["url"]))
