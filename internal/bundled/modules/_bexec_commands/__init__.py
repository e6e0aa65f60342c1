"""Turns a subcommand or an MCP call into a call of a module, and prints the outcome."""

import json
import re
import sys

from _sites.errors import partial_of


def request():
    """Returns the command's name, options and format."""
    return json.loads(sys.argv[1])


def say(text, file=None):
    """Prints a site's words, without the characters that would steer a terminal."""
    print(re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: f"\\x{ord(match[0]):02x}", text), file=file, flush=True)


def as_json(value):
    return json.dumps(value, ensure_ascii=False)


def partial_text(fields):
    return f"Partial answer, not final:\n{fields['partialText']}"


def report_failure(command, error, shows_partial):
    """Adds what the error's own words lack: its code and session for a program, and any part of an answer."""
    partial = partial_of(error) if shows_partial else {}
    if command["format"] == "emit":
        # An error from Go has its code only at the start of its text.
        named = re.match(r"[a-z-]+\.[a-z-]+(?=: )", str(error))
        session = {"sessionId": error.session_id} if hasattr(error, "session_id") else {}
        emit_output({"errorCode": named[0] if named else "internal." + type(error).__name__, "stage": command["name"], **session, **partial})
    elif partial and command["format"] == "lines":
        print(as_json({"ok": False, **partial}))
    elif partial.get("partialText"):
        say(partial_text(partial), sys.stderr)


def carry_out(command, function, describe):
    """Calls function with the options. describe words its result for a person; None means that it prints its own."""
    try:
        result = function(**command["options"])
    except Exception as error:
        report_failure(command, error, shows_partial=describe is not None)
        raise
    if describe is None:
        return result
    if command["format"] == "text":
        if text := describe(result):
            say(text)
    elif command["format"] == "lines":
        print(as_json(result))
    else:
        emit_output(result)
    return result
