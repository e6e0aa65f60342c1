"""Models, efforts and tools: their names, and choosing them on the page."""

import re

import _host
from _chat.page import need, run, unsupported, until
from _common import bad_input, failure, listed, matches, number, one_of

MENU_ROLES = ("menuitem", "menuitemradio", "menuitemcheckbox", "option")
SWITCH_ROLES = ("radio", "tab")


def canonical(site, section, what, name):
    if name is None:
        return None
    name = re.sub(r"[\s_]+", "-", str(name).strip().lower())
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


def controls(roles, pattern=""):
    return [item for item in elements() if item["role"] in roles and matches(pattern, item["name"])]


def mismatch(site, message):
    return failure(ElementError, "provider.model-mismatch", message, f"nothing was sent; check your plan, or correct the label in {site['file']}")


def control(site, roles, pattern, key):
    """Waits for the one control whose name fits the pattern that the table has under key."""
    found = until(site["seconds"]["element"], lambda: controls(roles, pattern)) or []
    if len(found) != 1 or found[0]["disabled"]:
        offered = ", ".join(repr(item["name"]) + " (disabled)" * bool(item["disabled"]) for item in controls(roles)) or "nothing"
        raise mismatch(site, f"{key} ({pattern}) does not fit one enabled choice; {site['name']} offers {offered}")
    return found[0]


def is_chosen(item):
    return item["checked"] is True or "selected" in (item["states"] or [])


def close_menus():
    for _ in range(2):
        if controls(MENU_ROLES):
            press_key("Escape")


def label_of(site, section, name):
    if "label" not in site[section].get(name, {}):
        raise bad_input(f"{section}.{name} has no label", f"add it in {site['file']}")
    return site[section][name]["label"]


def choose_model(site, section, name):
    """Picks a row of the model menu, and checks that the site took it."""
    label = label_of(site, section, name)

    def row():
        click(need(site, "modelMenu"))
        if section == "families":
            click(control(site, ["menuitem"], site["patterns"]["familyMenu"], "patterns.familyMenu"))
        return control(site, MENU_ROLES[1:] if section == "families" else MENU_ROLES, label, f"{section}.{name}.label")

    def shown():
        return any(matches(label, line) for text in run(site, "chatLabels", "modelMenu") for line in text.splitlines())

    click(row())
    close_menus()
    if not shown():
        taken = is_chosen(row())
        close_menus()
        if not taken and not until(site["seconds"]["settle"], shown):
            raise mismatch(site, f"{site['name']} did not switch to {name}")


def choose_tool(site, name):
    label, selector = label_of(site, "tools", name), site["tools"][name].get("selector")

    def active():
        return any(matches(label, line) for text in run(site, "chatLabels", "toolChip") for line in text.splitlines())

    if active():
        return
    click(need(site, "toolMenu"))
    until(site["seconds"]["element"], lambda: selector and is_visible(selector) or controls(MENU_ROLES))
    click(selector if selector and is_visible(selector) else control(site, MENU_ROLES, label, f"tools.{name}.label"))
    if not until(site["seconds"]["element"], active):
        raise mismatch(site, f"the selector 'toolChip' ({site['selectors']['toolChip']}) shows no sign that {name} is on")


def choose_surface(site, key):
    pattern = site["patterns"][key]
    if not is_chosen(switch := control(site, SWITCH_ROLES, pattern, f"patterns.{key}")):
        click(switch)
        if not until(site["seconds"]["element"], lambda: any(map(is_chosen, controls(SWITCH_ROLES, pattern)))):
            raise mismatch(site, f"{site['name']} did not switch to {switch['name']}")


def choose_power(site, power):
    click(need(site, "modelMenu"))
    slider = need(site, "power")

    def position():
        return get_attr(slider, "aria-valuenow") or ""

    focus(slider)
    for _ in range(6):
        before = position()
        if not before.isdigit() or int(before) == power - 1:
            break
        press_key("ArrowRight" if int(before) < power - 1 else "ArrowLeft")
        if not until(site["seconds"]["element"], lambda: position() != before):
            break
    if position() != str(power - 1):
        raise mismatch(site, f"the selector 'power' ({slider}) did not move to power {power}")
    press_key("Escape")


def apply(site, choice):
    if choice["power"]:
        choose_surface(site, "workSurface")
        choose_power(site, choice["power"])
    elif "workSurface" in site["patterns"] and any(map(is_chosen, controls(SWITCH_ROLES, site["patterns"]["workSurface"]))):
        choose_surface(site, "chatSurface")
    if choice["family"]:
        choose_model(site, "families", choice["family"])
    if choice["effort"]:
        choose_model(site, "efforts", choice["effort"])
    elif choice["model"] and "tool" not in site["models"][choice["model"]]:
        choose_model(site, "models", choice["model"])
    for tool in choice["tools"]:
        choose_tool(site, tool)
