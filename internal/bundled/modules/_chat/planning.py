"""Checking the options of a prompt, with no browser."""

import hashlib
import json
import os
import time
from collections import namedtuple

import _host
from _chat import audit, choices, outputs, packing, prompt, store, uploads, waiting
from _chat.page import own_url
from _chat.vendors import table
from _sites.errors import bad_input
from _sites.options import duration, one_of

WAIT_OPTIONS = "timeout navigate allow_copy_markdown_fallback require_source_audit source_audit_ratio source_audit_scope source_audit_date".split()
OPTIONS = WAIT_OPTIONS + """
    vendor url session prompt question system project goal context output constraints contract
    context_from_files context_exclude context_file context_transport max_input max_context_file_size inline_only
    allow_grok_context_pack files_report model effort family power file max_upload_file_size tool web_search research
    output_image overwrite deadline reuse_tab new_tab resend
""".split()
MAX_PROMPT_CHARS, MAX_PROMPT_LINES = 1_000_000, 3000

# choice is what to pick on the page, parent the session to continue, and wants what to do with the answer. Equal prompts have equal digests.
Plan = namedtuple("Plan", "site choice text packed files parent url wants deadline digest")


def site_for(options):
    """Checks the options' names, and returns the table of the vendor that they mean."""
    for name in options:
        one_of("option", name, OPTIONS)
    vendor = options.get("vendor")
    return table(store.chosen(options["session"], vendor)["vendor"] if options.get("session") else vendor)


def deadline_of(site, options, tier):
    timeout = duration("--timeout", options.get("timeout"))
    if timeout is not None or not options.get("deadline"):
        return time.time() + (waiting.default_wait(site, tier)[0] if timeout is None else timeout)
    try:
        deadline = store.seconds_of(options["deadline"])
    except ValueError:
        deadline = 0
    if deadline <= time.time():
        raise bad_input(f"--deadline {options['deadline']} is not a time to come", "write it as 2031-04-09T17:30:00Z")
    return deadline


def plan(options, follow_ups=()):
    """Checks everything that can be checked without a browser, and returns what is to be sent."""
    site = site_for(options)
    choice = choices.resolve(site, options)
    text, packed = packing.add_to(prompt.envelope(options), site, options)
    if len(text) > MAX_PROMPT_CHARS or text.count("\n") >= MAX_PROMPT_LINES:
        raise bad_input(f"the prompt is over {MAX_PROMPT_CHARS} characters or {MAX_PROMPT_LINES} lines", "attach the text with --file")
    files = uploads.checked(options.get("file"), options.get("max_upload_file_size"))
    if files and options.get("inline_only"):
        raise bad_input("--inline-only forbids --file", "leave out one of them")
    if options.get("reuse_tab") and options.get("new_tab") or options.get("session") and options.get("url"):
        raise bad_input("the flags name two places to send to", "give one of --session and --url, and one of --reuse-tab and --new-tab")
    image = options.get("output_image") and os.path.abspath(options["output_image"])
    if image:
        outputs.check_free(image, options.get("overwrite"))
    parent = store.get(options["session"]) if options.get("session") else None
    url = options.get("url") and own_url(site, options["url"])
    wants = {"image": image, "overwrite": bool(options.get("overwrite")), "copy": bool(options.get("allow_copy_markdown_fallback")), "audit": audit.terms(options)}
    same = [
        text, follow_ups, choice, url, parent and parent["sessionId"], packed and packed.text, image, _host.session_name(),
        [(path, os.path.getsize(path), os.path.getmtime(path)) for path in files],
    ]
    digest = hashlib.sha256(json.dumps(same).encode()).hexdigest()
    return Plan(site, choice, text, packed, files, parent, url, wants, deadline_of(site, options, choice["tier"]), digest)
