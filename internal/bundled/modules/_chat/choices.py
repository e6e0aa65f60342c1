"""The names of models, efforts and tools."""

import re

import _host
from _chat.vendors import unsupported
from _sites.errors import bad_input
from _sites.options import listed, number, one_of


def canonical(site, section, what, name):
    if name is None:
        return None
    name = re.sub(r"[\s_]+", "-", str(name).strip().lower())
    if not site[section]:
        raise unsupported(site, f"the {what} {name!r}")
    if name not in site[section] and site["aliases"].get(name) in site[section]:
        name = site["aliases"][name]
    return one_of(f"{site['name']} {what}", name, list(site[section]))


def resolve(site, options):
    """Returns what to choose, by the table's names. It touches no browser."""
    model = canonical(site, "models", "model", options.get("model"))
    effort = canonical(site, "efforts", "effort", options.get("effort"))
    if effort and not model:
        model = next((name for name, entry in site["models"].items() if "effort" in entry), None)
    entry = site["models"].get(model, {})
    if effort and "effort" not in entry:
        if entry.get("tier") != "pro":
            raise bad_input(f"the model {model} has no effort to choose", "use --model thinking")
        _host.notice(f"the model {model} has one effort, so --effort chooses nothing")
        effort = None
    elif effort and effort != str(options["effort"]).lower():
        _host.notice(f"the effort {options['effort']} is now called {effort}")
    tools = listed(options.get("tool")) + listed(entry.get("tool"))
    if options.get("web_search"):
        tools.append("web-search")
    if options.get("research") and one_of("kind of research", options["research"], ("deep",)):
        tools.append("deep-research")
    if options.get("output_image"):
        if not site["selectors"]["image"]:
            raise unsupported(site, "--output-image")
        tools += ["image"] if "image" in site["tools"] else []
    tools = sorted({canonical(site, "tools", "tool", tool) for tool in tools})
    power = number("--power", options.get("power"), most=6)
    if power and "power" not in site["selectors"]:
        raise unsupported(site, "Work")
    if power and (model or options.get("family")):
        raise bad_input("--power chooses the model and the effort", "leave out --model, --effort and --family")
    if "deep-research" in tools and "researchDone" not in site["patterns"]:
        raise unsupported(site, "deep research")
    return {
        "model": model, "effort": effort or entry.get("effort"), "family": canonical(site, "families", "family", options.get("family")),
        "tools": tools, "power": power, "tier": "deep-research" if "deep-research" in tools else entry.get("tier"),
    }
