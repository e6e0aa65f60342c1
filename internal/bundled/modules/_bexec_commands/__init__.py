"""Turns a subcommand or an MCP call into a call of a module, and prints the outcome."""

import json
import re
import sys


def request():
    """Returns the command's name, options and format."""
    return json.loads(sys.argv[1])


def say(text):
    """Prints a site's words, without the characters that would steer a terminal."""
    print(re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: f"\\x{ord(match[0]):02x}", text), flush=True)


def as_json(value):
    return json.dumps(value, ensure_ascii=False)


def carry_out(command, function, describe):
    """Calls function with the options. describe words its result for a person."""
    try:
        result = function(**command["options"])
    except Exception as error:
        if command["format"] == "emit":
            named = re.match(r"[a-z-]+\.[a-z-]+(?=: )", str(error))
            code = named[0] if named else "internal." + type(error).__name__
            session = {"sessionId": error.session_id} if hasattr(error, "session_id") else {}
            emit_output({"errorCode": code, "stage": command["name"], **session})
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
