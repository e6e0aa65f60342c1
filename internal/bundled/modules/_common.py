"""What the site modules share: their errors, and the reading of options."""

import functools
import math
import re
from urllib.parse import urlsplit

import _host

UNITS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def failure(kind, code, message, hint=""):
    """Returns an exception of that class, with a code that a program can test."""
    error = kind(f"{code}: {message}")
    error.code, error.hint = code, hint
    if kind is NeedsUserAction:
        error.user_prompt = f"{message}: {hint}"
    return error


def bad_input(message, hint=""):
    return failure(ValueError, "input.invalid", message, hint)


def one_of(what, name, known):
    """Returns name if it is among the known ones."""
    if name not in known:
        listed = f"choose from {', '.join(known)}" if known else "the site's table lists none"
        raise bad_input(f"there is no {what} {name!r}", f"{_host.did_you_mean([str(name), *known])} {listed}".strip())
    return name


def duration(what, value):
    """Returns seconds, from a number or from text such as 90, 1.5h or 500ms. None stays None."""
    if value is None:
        return None
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *(ms|[smhdw]?)", str(value).strip().lower())
    if not match:
        raise bad_input(f"{what} is {value!r}, which is not a length of time", "give seconds, or a number with ms, s, m, h, d or w")
    return min(float(match[1]) * UNITS[match[2]], 1e9)


def number(what, value, default=None, least=1, most=math.inf, kind=int):
    if value is None:
        return default
    try:
        if least <= kind(str(value)) <= most:
            return kind(str(value))
    except ValueError:
        pass
    bounds = f"{least} or more" if most == math.inf else f"from {least} to {most}"
    raise bad_input(f"{what} is {value!r}", f"give a {'whole ' if kind is int else ''}number, {bounds}")


def listed(value):
    """Returns a list of strings, from None, one value or several."""
    if value is None:
        return []
    return [str(item) for item in value] if isinstance(value, (list, tuple)) else [str(value)]


def matches(pattern, text):
    return re.search(pattern, text, re.I)


def origin(url):
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


def site_tabs(site):
    """Returns the open tabs that show the site: the current one first, then the newest."""
    tabs = [tab for tab in reversed(list_tabs(include_chrome=False)) if origin(tab["url"]) == origin(site["url"])]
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


def sign_in_needed(site):
    return failure(
        NeedsUserAction, "provider.login-required", f"{site['name']} asks you to sign in",
        "sign in there in your own browser and use it with `bexec connect local`, or use --profile DIR --headed; then try again",
    )


def selector_missing(site, name, detail="matches nothing"):
    return failure(
        ElementError, "provider.selector-missing", f"{site['name']}'s selector {name!r} ({site['selectors'].get(name)}) {detail}",
        f"if the site has changed, set selectors.{name} in {site['file']}",
    )
