"""`bexec runway`."""

import runway
from _bexec_commands import carry_out, request


def page_text(page):
    keys = ("state", "url", "surface", "signedIn", "credits", "model", "assets", "jobs")
    lines = [f"{key}: {page[key]}" for key in keys if page.get(key) is not None]
    return "\n".join(lines + [f"missing: {name}" for name in page["missing"]])


def selectors_text(table):
    rows = [(name, surface["url"]) for name, surface in table["surfaces"].items()] + list(table["selectors"].items())
    return "\n".join(f"{name:<13} {value}" for name, value in [*rows, ("override in", table["overrideFile"])])


def recents_text(result):
    return "\n".join(" ".join(text.split()) for text in result["assets"])


def main():
    command = request()
    describe = {"selectors": selectors_text, "recents": recents_text}.get(command["name"], page_text)
    carry_out(command, getattr(runway, command["name"]), describe)
