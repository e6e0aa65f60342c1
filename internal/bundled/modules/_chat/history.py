"""The site's own copy of a conversation, read through its API."""

import json
from urllib.parse import urlencode

from _chat.page import conversation_id, run
from _sites.errors import sign_in_needed
from _sites.text import matches

WHOLE, CUT, UNFINISHED, UNREADABLE = "whole", "cut", "unfinished", "unreadable"


def api(site, key, conversation, query=None):
    """Returns the JSON object at the table's path of that name, or an empty one."""
    path = site["paths"][key].replace("{id}", conversation) + (f"?{urlencode(query)}" if query else "")
    answer = run(site, "chatApi", site["paths"]["token"], path)
    if answer["status"] == 401:
        raise sign_in_needed(site)
    return answer["body"] if answer["status"] == 200 and isinstance(answer["body"], dict) else {}


def as_text(message):
    """The table's patterns are matched against this. Quotes within a message's words are escaped, so they cannot pass for a field."""
    return json.dumps(message, ensure_ascii=False)


def messages(site, conversation):
    """Returns the messages of every branch."""
    found = api(site, "messages", conversation).get(site["history"]["list"])
    found = list(found.values()) if isinstance(found, dict) else found if isinstance(found, list) else []
    return [message for message in found if isinstance(message, dict)]


def is_prompt(site, message):
    return matches(site["patterns"]["historyPrompt"], as_text(message))


def answer_to(site, known, mark):
    """Returns the messages that follow the marked prompt, on its newest branch, or None without that prompt."""
    message = next((message for message in known if mark in as_text(message) and is_prompt(site, message)), None)
    if not message:
        return None
    children, answer = {child.get(site["history"]["parent"]): child for child in known}, []
    while (message := children.pop(message.get(site["history"]["id"]), None)) and not is_prompt(site, message):
        answer.append(message)
    return answer


def verdict(site, record):
    """Returns what the site has stored about how the session's answer ended."""
    conversation = record["conversationUrl"] and conversation_id(site, record["conversationUrl"])
    answer = answer_to(site, messages(site, conversation), record["sessionId"]) if conversation else None
    if answer is None:
        return UNREADABLE
    last, patterns = as_text(answer[-1:]), site["patterns"]
    if patterns["historyCut"] and matches(patterns["historyCut"], last):
        return CUT
    return WHOLE if matches(patterns["historyWhole"], last) else UNFINISHED
