"""Checking that a site fits its table, without sending anything."""

from _chat import observing
from _chat.page import go_to, labels, look, ready
from _chat.vendors import table
from _sites.options import one_of
from _sites.tabs import keeping_tab

# Each capability, and the selector that shows it.
CAPABILITIES = {"composer-visible": "input", "model-alias-selectable": "modelMenu", "upload-surface-visible": "uploadMenu", "copy-button-present": "copy", "response-streaming": "busy"}
# Any other selector matches only at certain moments.
ALWAYS = ("input", "modelMenu", "uploadMenu")
IN_CONVERSATION = ("user", "answer", "done")


def status(vendor=None, url=None, probe=None):
    """Raises unless the site can take a prompt, and returns what else it offers."""
    site = table(vendor)
    names = {f"{site['id']}-{capability}": name for capability, name in CAPABILITIES.items()}
    wanted = [one_of("capability", probe, list(names))] if probe else names

    @keeping_tab
    def probed():
        go_to(site, url)
        state = ready(site)
        rows = []
        for capability in wanted:
            name = names[capability]
            shown = bool(labels(site, name))
            verdict = ("warn" if shown else "ok") if name == "busy" else "ok" if shown else "warn" if name in ALWAYS else "unknown"
            rows.append({"capabilityId": capability, "state": verdict, "evidence": {"selector": site["selectors"][name], "visible": shown}})
        return {"ok": True, "vendor": site["id"], "status": "busy" if state["busy"] else "ready", "url": state["url"], "capabilities": rows}

    return probed()


def doctor(vendor=None, url=None, snapshot=None):
    """Tries each selector. "ok" is false if one that the page should have is missing."""
    site = table(vendor)
    if snapshot:
        one_of("kind of snapshot", snapshot, ("interactive",))

    @keeping_tab
    def examined():
        go_to(site, url)
        try:
            ready(site)
        except ElementError:
            pass  # The rows say which one.
        state = look(site)
        talking = not state["busy"] and any(count(site["selectors"][name]) for name in ("user", "answer"))
        rows = []
        for name, selector in site["selectors"].items():
            if selector:
                found = count(selector)
                expected = name in ALWAYS or talking and name in IN_CONVERSATION
                rows.append({"name": name, "selector": selector, "matches": found, "state": "ok" if found else "missing" if expected else "not-shown"})
        report = {"ok": all(row["state"] != "missing" for row in rows), "vendor": site["id"], "url": state["url"], "overrideFile": site["file"], "selectors": rows}
        return {**report, "snapshot": observing.page_snapshot()["text"]} if snapshot else report

    return examined()
