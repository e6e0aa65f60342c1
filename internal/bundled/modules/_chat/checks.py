"""Looking at a site without sending anything."""

import re

from _chat.page import go_to, look, ready, run, table
from _common import bad_input, keeping_tab, number, one_of

# Each capability, and the selector that shows it.
CAPABILITIES = {"composer-visible": "input", "model-alias-selectable": "modelMenu", "upload-surface-visible": "uploadMenu", "copy-button-present": "copy", "response-streaming": "busy"}
# Any other selector matches only at certain moments.
ALWAYS = ("input", "modelMenu", "uploadMenu")
IN_CONVERSATION = ("user", "answer", "done")
VERBS = {"textbox": "fill", "searchbox": "fill", "combobox": "select", "checkbox": "check", "switch": "check", "radio": "check"}
VERB_WORDS = {"fill": ("type", "fill", "enter", "write"), "select": ("select", "choose", "pick"), "check": ("check", "tick", "enable"), "click": ("click", "press", "open")}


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
            shown = bool(run(site, "chatLabels", name))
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
        return {**report, "snapshot": page_snapshot()["text"]} if snapshot else report

    return examined()


def page_snapshot():
    return {"ok": True, "url": current_tab()["url"], "text": snapshot()}


def site_snapshot(vendor=None, interactive=True, compact=True):
    """Lists the controls of the site's tab, which becomes the current one so that its refs can be used."""
    go_to(table(vendor))
    return page_snapshot()


def observe_bundle(vendor=None, screenshot=False, boxes=False, max_text_chars=None):
    """Describes the site's tab, or without a vendor the current one."""
    limit = number("--max-text-chars", max_text_chars, 2000, least=0)
    if vendor:
        go_to(table(vendor))
    info, text = page_info(), get_text()
    refs = [{key: item[key] for key in ("ref", "role", "name", "disabled")} for item in elements() if item.get("ref")]
    for item in refs if boxes else []:
        item["box"] = get_box(item["ref"])
    return {
        "ok": True, "url": info["url"], "title": info["title"], "viewport": {"width": info["w"], "height": info["h"]}, "refs": refs,
        "text": text[:limit], "textChars": len(text), "screenshot": capture_screenshot("observe") if screenshot else None,
    }


def observe_actions(instruction=None, vendor=None, top_n=None, include_disabled=False):
    """Ranks that tab's controls by the words that their names share with the instruction."""
    limit, text = number("--top-n", top_n, 8), (instruction or "").casefold()
    words = set(re.findall(r"\w+", text))
    if not words:
        raise bad_input("the instruction is empty", 'give one such as "click the send button"')
    if vendor:
        go_to(table(vendor))
    candidates = []
    for item in elements():
        if not item.get("ref") or item["role"] == "heading" or item["disabled"] and not include_disabled:
            continue
        action, name = VERBS.get(item["role"], "click"), set(re.findall(r"\w+", item["name"].casefold()))
        shared = [word for word in name if word in words or not word.isascii() and word in text]
        fitting = item["role"] in words or bool(words & set(VERB_WORDS[action]))
        if shared or fitting and action != "click":
            score = 0.8 * len(shared) / max(len(name), 1) + 0.2 * fitting
            candidates.append({"ref": item["ref"], "role": item["role"], "name": item["name"], "action": action, "score": round(score, 2)})
    return {"ok": True, "instruction": instruction, "candidates": sorted(candidates, key=lambda item: -item["score"])[:limit]}
