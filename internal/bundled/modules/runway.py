"""Looks at Runway in the user's own browser. See docs/runway.md.

Everything here runs under a policy that has no click, key, upload, script or request in it.
"""

import functools
import time
from urllib.parse import parse_qsl, urljoin, urlsplit

import _host
from _sites import tables
from _sites.errors import failure, selector_missing, sign_in_needed
from _sites.options import duration, number, one_of
from _sites.patience import until
from _sites.tabs import keeping_tab, site_tabs
from _sites.text import matches, on_site

_POLICY = "of runway (read-only)"
_LOOKING = ["get", "snapshot", "wait", "switch_tab"]


def read_only(function, *args, **options):
    """Calls function under that policy: a helper that could act on a page raises PolicyError."""
    return _host.restricted(_POLICY, _LOOKING, lambda: function(*args, **options))


def _guarded(function):
    """The module's own functions may also open a tab, at an address from the table."""

    @functools.wraps(function)
    def wrapper(*args, **options):
        return _host.restricted(_POLICY, [*_LOOKING, "new_tab"], lambda: function(*args, **options))

    return wrapper


def _site(surface=None):
    site = tables.load("runway")
    if surface is not None:
        one_of("surface", surface, list(site["paths"]))
    for names in site["required"].values():
        for name in names:
            one_of(f"selector, under required in {site['file']},", name, list(site["selectors"]))
    return site


def _surface_of(site, url):
    """A team's pages have more in front of the path, and more in the query."""
    here = urlsplit(url)
    for surface, path in site["paths"].items():
        wanted = urlsplit(path)
        if here.path.endswith(wanted.path) and set(parse_qsl(wanted.query)) <= set(parse_qsl(here.query)):
            return surface
    return None


def _enter(site, surface, may_open):
    for tab in site_tabs(site):
        if surface in (None, _surface_of(site, tab["url"])):
            switch_tab(tab["targetId"])
            return
    if not may_open:
        raise failure(RuntimeError, "runway.no-tab", f"no tab shows Runway{f' ({surface})' if surface else ''}", "`bexec runway open` opens one")
    new_tab(urljoin(site["url"], site["paths"][surface]))


def _describe(site):
    url, selectors = current_tab()["url"], site["selectors"]
    there = on_site(site, url)
    present = {name: there and is_visible(selector) for name, selector in selectors.items()}
    surface, text = _surface_of(site, url), get_text()
    # A prompt may hold any words, so only the rest of the page can tell of jobs.
    for typed in extract(selectors["prompt"], "") if present["prompt"] else []:
        text = text.replace(typed, "", 1)
    jobs = max(count(selectors["job"], visible=True), sum(1 for line in text.splitlines() if matches(site["patterns"]["job"], line.strip())))

    def first_text(name):
        return extract(selectors[name], "")[0] if present[name] else None

    return {
        "ok": True, "url": url, "surface": surface, "signedIn": present["sidebar"] and present["credits"] or there and not is_logged_out(),
        "credits": first_text("credits"), "model": first_text("model"), "assets": count(selectors["asset"], visible=True), "jobs": jobs,
        "queueGate": bool(matches(site["patterns"]["queueFull"], text)), "present": present,
        "missing": [name for name in site["required"].get(surface, ["sidebar"]) if not present[name]],
    }


def _settled(site, timeout, enough=lambda page: True):
    """Describes the page once it has its controls, or when the time is up."""

    def settled():
        page = _describe(site)
        return (is_logged_out() if page["missing"] else enough(page)) and page

    return until(site["seconds"]["element"] if timeout is None else timeout, settled) or _describe(site)


def _usable(site, page):
    if not page["signedIn"]:
        raise sign_in_needed(site)
    if page["missing"]:
        raise selector_missing(site, page["missing"][0])
    return page


def selectors(surface=None):
    """Returns the addresses and selectors in use, and starts no browser."""
    site = _site(surface)
    surfaces = {name: {"url": urljoin(site["url"], path), "required": site["required"][name]} for name, path in site["paths"].items() if surface in (None, name)}
    return {"ok": True, "surfaces": surfaces, "selectors": site["selectors"], "overrideFile": site["file"]}


@keeping_tab
@_guarded
def status(surface=None):
    """Describes the open Runway tab."""
    site = _site(surface)
    _enter(site, surface, may_open=False)
    return _describe(site)


@_guarded
def open(surface="apps", timeout=None):
    """Goes to a page of Runway, and describes it."""
    site, timeout = _site(surface), duration("--timeout", timeout)
    _enter(site, surface, may_open=True)
    return _settled(site, timeout)


@keeping_tab
def preflight(surface="custom-tools", timeout=None):
    """The same as open, but raises unless the page is signed in and has all its controls."""
    site = _site(surface)
    page = _usable(site, open(surface, timeout))
    if page["surface"] != surface:
        raise failure(NavigationError, "runway.wrong-surface", f"Runway showed {page['url']} for {surface}", f"set paths.{surface} in {site['file']}")
    return page


@keeping_tab
@_guarded
def recents(limit=None, timeout=None):
    """Returns the text of the recent assets."""
    site, limit, timeout = _site(), number("--limit", limit, 20), duration("--timeout", timeout)

    def loaded(page):
        return page["assets"] or matches(site["patterns"]["noAssets"], get_text())

    _enter(site, "recents", may_open=True)
    page = _usable(site, _settled(site, timeout, loaded))
    if not loaded(page):
        raise selector_missing(site, "asset")
    return {"ok": True, "url": page["url"], "count": page["assets"], "assets": extract(site["selectors"]["asset"], "")[:limit]}


@keeping_tab
@_guarded
def poll(timeout=None, interval=None, queue_limit=None, after_count=None, expected_item=None):
    """Waits until two looks in a row find no generation running, and any awaited asset is there."""
    site = _site()
    timeout = duration("--timeout", site["seconds"]["poll"] if timeout is None else timeout)
    interval = max(duration("--interval", site["seconds"]["interval"] if interval is None else interval), 0.05)
    queue_limit, after_count = number("--queue-limit", queue_limit, 2), number("--after-count", after_count, least=0)
    _enter(site, None, may_open=False)
    deadline, polls, was_over = time.monotonic() + timeout, 0, False
    while True:
        page, polls = _usable(site, _settled(site, None)), polls + 1
        state = "queue_full" if page["queueGate"] or page["jobs"] >= queue_limit else "active" if page["jobs"] else "idle"
        arrived = (after_count is None or page["assets"] > after_count) and (
            not expected_item or any(expected_item in text for text in extract(site["selectors"]["asset"], ""))
        )
        over = arrived and not page["jobs"]
        if over and was_over:
            return {**page, "state": state, "polls": polls}
        if not over and time.monotonic() >= deadline:
            awaited = "" if arrived else f", and the selector 'asset' ({site['selectors']['asset']}) does not show the awaited one"
            raise failure(TimeoutError, "runway.poll-timeout", f"after {timeout:g} s the state is {state}, with {page['jobs']} jobs{awaited}", "poll again")
        was_over = over
        time.sleep(min(interval, 1) if over else max(0, min(interval, deadline - time.monotonic())))
