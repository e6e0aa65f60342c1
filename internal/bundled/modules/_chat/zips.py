"""The zips that ChatGPT builds in its sandbox, fetched through the site's own API."""

import os
import re
from collections import namedtuple
from urllib.parse import urljoin

import _host
from _chat import history, outputs
from _chat.page import conversation_id, go_to, own_url, ready
from _chat.vendors import unsupported
from _sites.errors import bad_input, failure
from _sites.tabs import keeping_tab, site_tabs

PLANS = ("PLAN.md", "00_plan.md")
CONTRACT = """Build this in your sandbox. Write the plan to PLAN.md first, then the code, then run it and correct it.
Pack the result as {zips}, with PLAN.md at the root and no dependencies or caches.
End your answer with the full path of each zip, on a line of its own."""

Destination = namedtuple("Destination", "zip multi dir overwrite")


def contract(multi_zip):
    return CONTRACT.format(zips="one zip for each deliverable, in /mnt/data" if multi_zip else "/mnt/data/result.zip")


def destination(site, output_zip, multi_zip, output_dir, overwrite):
    """Checks where the zips are to go, before anything is sent."""
    if "download" not in site["paths"] or not site["paths"]["messages"]:
        raise unsupported(site, "fetching zips")
    if multi_zip and output_zip or output_dir and not multi_zip:
        raise bad_input("--output-zip is for one zip, and --output-dir for --multi-zip", "give --output-zip alone, or --multi-zip with --output-dir")
    if output_zip:
        outputs.check_free(output_zip, overwrite)
    return Destination(output_zip, multi_zip, output_dir, overwrite)


def conversation_url(site, given):
    """Returns the address for a conversation's id or address; without one, that of the only one that is open."""
    if not given:
        urls = {tab["url"] for tab in site_tabs(site) if conversation_id(site, tab["url"])}
        if len(urls) != 1:
            raise bad_input(f"{len(urls)} conversations are open", "name one with --session, --url or --conversation")
        return urls.pop()
    url = urljoin(site["url"], site["paths"]["conversation"].replace("{id}", given)) if re.fullmatch(r"[\w-]+", given) else own_url(site, given)
    if not conversation_id(site, url):
        raise bad_input(f"{url} is not a conversation's address", "copy it from the conversation's page, or give its id")
    return url


def mentions(thread, mark):
    """Maps each zip, newest first, to the messages of the last turn that names it. With a mark, only that turn counts."""
    turns, node, nodes = [[]], thread.get("current_node"), dict(thread["mapping"])
    while entry := nodes.pop(node, None):
        message, node = entry.get("message") or {}, entry.get("parent")
        text = history.as_text(message.get("content"))
        if (message.get("author") or {}).get("role") != "user":
            turns[-1].append((message.get("id"), text))
        elif mark and mark in text:
            turns = turns[-1:]
            break
        else:
            turns.append([])
    else:
        turns = [] if mark else turns
    found = {}
    for turn in turns:
        earlier = set(found)
        for message, text in turn:
            for path in re.findall(r"/mnt/data/[\w./-]+\.zip\b", text):
                if path not in earlier and message not in found.setdefault(path, []):
                    found[path].append(message)
    return found


def download_zip(site, conversation, path, messages):
    for message in messages:
        if url := history.api(site, "download", conversation, {"message_id": message, "sandbox_path": path}).get("download_url"):
            data = outputs.fetch(url, path, "code.download-failed")
            try:
                return {"sandboxPath": path, "messageId": message, "data": data, "files": _host.zip_names(data)}
            except ValueError as error:
                raise failure(RuntimeError, "code.invalid-zip", f"{path} is not a sound zip: {error}", "ask for it to be packed again") from None
    raise failure(RuntimeError, "code.download-failed", f"{site['name']} does not hand out {path}", "its sandbox may have expired; ask for it to be packed again")


@keeping_tab
def extract(site, url, to, mark=None):
    """Saves the conversation's newest zip, or all of them. Those of a marked turn must hold a plan."""
    conversation = conversation_id(site, url)
    go_to(site, url)
    ready(site)
    thread = history.api(site, "messages", conversation)
    if not isinstance(thread.get("mapping"), dict):
        raise failure(RuntimeError, "code.conversation-unreadable", f"paths.messages ({site['paths']['messages']}) gave no messages", f"check the account, or set it in {site['file']}")
    found = list(mentions(thread, mark).items())
    if not found:
        raise failure(RuntimeError, "code.no-zip", f"the {'answer' if mark else 'conversation'} names no /mnt/data/*.zip", f"read it at {url}")
    if found[1:] and not to.multi:
        _host.notice(f"took {found[0][0]}; --multi-zip would save all {len(found)} zips")
    zips = [download_zip(site, conversation, *entry) for entry in (found if to.multi else found[:1])]
    for entry in zips:
        if mark and not any(name in PLANS for name in entry["files"]):
            raise failure(RuntimeError, "code.plan-missing", f"{entry['sandboxPath']} has no {' or '.join(PLANS)}", f"`bexec web-ai code-extract --url {url}` saves it anyway")
    saved = []
    for entry in zips:
        path = to.zip or f"code-artifact-{conversation}.zip"
        if to.multi:
            path = os.path.join(to.dir or f"code-artifacts-{conversation}", os.path.basename(entry["sandboxPath"]))
        path = os.path.abspath(path)
        entry["path"] = outputs.write(path, entry.pop("data"), to.overwrite and path not in saved)
        saved.append(entry["path"])
    return zips
