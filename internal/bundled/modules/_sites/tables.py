"""A site's table of addresses, selectors and labels, with the user's changes laid over it."""

import json
import re

import _host
from _sites.errors import failure
from _sites.text import matches

# The user may add entries to these sections. Anywhere else, an unknown key is a mistake.
OPEN = ("models", "efforts", "families", "tools", "aliases", "tiers")
CHOICE_KEYS = ("label", "selector", "tier", "effort", "tool")
# What a site can do without, and so may be null.
OPTIONAL = {
    "selectors": ("done", "failure", "stopped", "login", "challenge", "fileInput", "uploading"),
    "patterns": ("stream", "streamEnd", "streamCut", "historyCut"),
    "paths": ("messages", "token"),
}


def load(site, base=None):
    """Returns the table, with its id and the file that overrides it."""
    table = bundled(site)
    if base:
        table = merged(bundled(base), table)
    override = _host.override(site)
    if override["text"].strip():
        try:
            changes = json.loads(override["text"])
            check(table, changes, [])
        except ValueError as error:
            raise failure(ValueError, "site-data.invalid", f"{override['path']}: {error}", "correct the file, or delete it") from None
        table = merged(table, changes)
    return {**table, "id": site, "file": override["path"]}


def bundled(name):
    return json.loads(_host.resource(f"data/{name}.json"))


def merged(under, over):
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return {**under, **{key: merged(under.get(key), value) for key, value in over.items()}}


def check(model, value, path):
    """Raises ValueError unless value has the shape of the bundled table's model."""
    where = ".".join(path) or "the file"
    if isinstance(model, dict):
        if not isinstance(value, dict):
            raise ValueError(f"{where} must be an object")
        for key, inner in value.items():
            check(model_of(model, key, path), inner, [*path, key])
    elif path == ["version"]:
        if value != model:
            raise ValueError(f"it has version {value}, and this bexec reads version {model}")
    elif isinstance(model, (bool, list)):
        if type(value) != type(model):
            raise ValueError(f"{where} must be like {json.dumps(model)}")
    elif isinstance(model, (int, float)):
        if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 < value < 1e9:
            raise ValueError(f"{where} must be a positive number")
    elif value is None and path[-1] in OPTIONAL.get(path[0], ()):
        pass
    elif not isinstance(value, str) or not value.strip():
        raise ValueError(f"{where} must be text")
    elif path[0] == "patterns" or path[-1] == "label":
        try:
            re.compile(value)
        except re.error as error:
            raise ValueError(f"{where} is not a regular expression: {error}") from None
    elif path == ["url"] and not matches(r"^https?://[^/@\s]+(/|$)", value):
        raise ValueError("url must start with https:// or http://")


def model_of(model, key, path):
    if path == ["aliases"]:
        return ""
    if path == ["tiers"]:
        return 1
    if len(path) == 1 and path[0] in OPEN:
        return dict.fromkeys(CHOICE_KEYS, "")
    if key not in model:
        raise ValueError(f"{'.'.join([*path, key])} is not a key of the table. {_host.did_you_mean([key, *model])}".strip())
    return model[key]
