"""Choosing models, efforts and tools on the page."""

from _chat.page import labels, need
from _sites.errors import bad_input, failure
from _sites.patience import until
from _sites.text import matches

MENU_ROLES = ("menuitem", "menuitemradio", "menuitemcheckbox", "option")
SWITCH_ROLES = ("radio", "tab")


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


def shows_label(site, selector, label):
    return any(matches(label, line) for text in labels(site, selector) for line in text.splitlines())


def choose_model(site, section, name):
    """Picks a row of the model menu, and checks that the site took it."""
    label = label_of(site, section, name)

    def row():
        click(need(site, "modelMenu"))
        if section == "families":
            click(control(site, ["menuitem"], site["patterns"]["familyMenu"], "patterns.familyMenu"))
        return control(site, MENU_ROLES[1:] if section == "families" else MENU_ROLES, label, f"{section}.{name}.label")

    def shown():
        return shows_label(site, "modelMenu", label)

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
        return shows_label(site, "toolChip", label)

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
    """Makes the page take what choices.resolve returned."""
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
