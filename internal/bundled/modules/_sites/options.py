"""Reading a function's options."""

import math
import re

import _host
from _sites.errors import bad_input

UNITS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def one_of(what, name, known):
    """Returns name if it is among the known ones."""
    if name not in known:
        raise bad_input(f"there is no {what} {name!r}", f"{_host.did_you_mean([str(name), *known])} choose from {', '.join(known)}".strip())
    return name


def duration(what, value):
    """Returns seconds, from a number or from text such as 90, 1.5h or 500ms. None stays None."""
    if value is None:
        return None
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *(ms|[smhdw]?)", str(value).strip().lower())
    if not match:
        raise bad_input(f"{what} is {value!r}, which is not a length of time", "give seconds, or a number with ms, s, m, h, d or w")
    return min(float(match[1]) * UNITS[match[2]], 1e9)


def number(what, value, default=None, least=1, most=math.inf, kind=int):
    """Returns a number within the bounds, from a number or from text. None gives the default."""
    if value is None:
        return default
    try:
        if least <= kind(str(value)) <= most:
            return kind(str(value))
    except ValueError:
        pass
    bounds = f"{least} or more" if most == math.inf else f"from {least} to {most}"
    raise bad_input(f"{what} is {value!r}", f"give a {'whole ' if kind is int else ''}number, {bounds}")


def listed(value):
    """Returns a list of strings, from None, one value or several."""
    if value is None:
        return []
    return [str(item) for item in value] if isinstance(value, (list, tuple)) else [str(value)]
