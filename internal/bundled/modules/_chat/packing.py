"""The package of files that goes with a prompt."""

import json
import re
from collections import namedtuple

import _host
from _sites.errors import bad_input, failure
from _sites.options import listed, number, one_of

MAX_INLINE_CHARS = 50_000

# problem is the code and the words of the reason why it cannot be sent, or None.
Package = namedtuple("Package", "transport files excluded estimatedTokens maxTokens text zip problem")


def patterns_in(path):
    """Returns what a --context-file includes and excludes."""
    try:
        with open(path) as file:
            text = file.read().strip()
    except (OSError, UnicodeError) as error:
        raise bad_input(f"--context-file {path} cannot be read: {error}", "name a UTF-8 file that lists globs, one a line") from None
    if not re.match(r'\{\s*"|\[\s*["\]]', text):
        lines = [line.strip() for line in text.splitlines()]
        return [line for line in lines if line and not line.startswith("#")], []
    try:
        value = json.loads(text)
    except ValueError as error:
        raise bad_input(f"{path} is not valid JSON: {error}", 'write one glob a line, or {"include": [...], "exclude": [...]}') from None
    if isinstance(value, list):
        return listed(value), []
    for key in value:
        one_of(f"key, in {path},", key, ("include", "exclude"))
    return listed(value.get("include")), listed(value.get("exclude"))


def package(options, zipped=True):
    """Returns the packed files, or None if none were asked for."""
    include, exclude = listed(options.get("context_from_files")), listed(options.get("context_exclude"))
    if path := options.get("context_file"):
        more, fewer = patterns_in(path)
        include, exclude = include + more, exclude + fewer
    elif not include:
        return None
    transport = options.get("context_transport") or ("inline" if options.get("inline_only") else "upload")
    if one_of("context transport", transport, ("upload", "inline")) == "upload" and options.get("inline_only"):
        raise bad_input("--inline-only forbids --context-transport upload", "leave out one of them")
    packed = _host.pack({
        "include": include, "exclude": exclude, "zip": zipped and transport == "upload",
        "maxTokens": number("--max-input", options.get("max_input")),
        "maxFileBytes": number("--max-context-file-size", options.get("max_context_file_size")),
    })
    problem = None
    if not packed["files"]:
        problem = ("context.no-files", "every file was left out")
    elif packed["estimatedTokens"] > packed["maxTokens"]:
        problem = ("context.over-budget", f"the files hold about {packed['estimatedTokens']} tokens, over --max-input {packed['maxTokens']}")
    elif transport == "inline" and len(packed["text"]) > MAX_INLINE_CHARS:
        problem = ("context.over-budget", f"the files hold {len(packed['text'])} characters, and {MAX_INLINE_CHARS} fit inline")
    return Package(**{"zip": None, **packed}, transport=transport, problem=problem)


def add_to(text, site, options):
    """Returns the text for the prompt box, and the package or None."""
    packed = package(options)
    if not packed:
        return text, None
    if not site["packsContext"] and not options.get("allow_grok_context_pack"):
        raise failure(ValueError, "grok.context-pack-not-allowed", f"files are not packed for {site['name']}", "use --file, or add --allow-grok-context-pack")
    if packed.problem:
        raise failure(ValueError, *packed.problem, "`bexec web-ai context-dry-run` with the same flags lists the files")
    if left_out := [f"{entry['path']} ({entry['reason']})" for entry in packed.excluded if entry["reason"] != "excluded"]:
        _host.notice(f"left {len(left_out)} out of the package: {', '.join(left_out[:10])}{', …' if left_out[10:] else ''}")
    if packed.transport == "inline":
        return f"{text}\n\n{packed.text.strip()}", packed
    return f"{text}\nThe attached zip holds the project's files; begin with CONTEXT_PACKAGE.md.", packed


def summary(packed):
    return {key: getattr(packed, key) for key in ("transport", "files", "excluded", "estimatedTokens", "maxTokens")}
