"""Describing a tab and its controls."""

import re

from _chat.page import go_to
from _chat.vendors import table
from _sites.errors import bad_input
from _sites.options import number

VERBS = {"textbox": "fill", "searchbox": "fill", "combobox": "select", "checkbox": "check", "switch": "check", "radio": "check"}
VERB_WORDS = {"fill": ("type", "fill", "enter", "write"), "select": ("select", "choose", "pick"), "check": ("check", "tick", "enable"), "click": ("click", "press", "open")}


def page_snapshot():
    return {"ok": True, "url": current_tab()["url"], "text": snapshot()}


def site_snapshot(vendor=None, interactive=True, compact=True):
    """Lists the controls of the site's tab, which becomes the current one so that its refs can be used.

    The snapshot is always interactive and compact; the options are there for agbrowse's command lines.
    """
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
