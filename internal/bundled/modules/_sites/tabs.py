"""Finding a site's tabs, and the way back from them."""

import functools

from _sites.text import on_site


def site_tabs(site):
    """Returns the open tabs that show the site: the current one first, then the newest."""
    tabs = [tab for tab in reversed(list_tabs(include_chrome=False)) if on_site(site, tab["url"])]
    return sorted(tabs, key=lambda tab: not tab["active"])


def keeping_tab(function):
    """Puts the caller back in its own tab afterwards, and never leaves it in one of the user's."""

    @functools.wraps(function)
    def wrapper(*args, **options):
        before = list_tabs(include_chrome=False)
        try:
            return function(*args, **options)
        finally:
            try:
                go_back_to(before)
            except BrowserError:
                pass  # The outcome matters more than the way back.

    return wrapper


def go_back_to(before):
    active = {tab["targetId"]: tab["active"] for tab in list_tabs()}
    own = [tab["targetId"] for tab in before if tab["active"] and tab["targetId"] in active]
    if own and not active[own[0]]:
        switch_tab(own[0])
    elif not own and any(active.get(tab["targetId"]) and not tab["alias"] for tab in before):
        new_tab()
