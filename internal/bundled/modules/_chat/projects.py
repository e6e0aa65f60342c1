"""The sources of a ChatGPT project."""

from urllib.parse import urlsplit

from _chat import menus, uploads
from _chat.page import labels, look, need, own_url, raise_wall
from _chat.vendors import table, unsupported
from _sites.errors import bad_input, selector_missing
from _sites.patience import until
from _sites.tabs import keeping_tab
from _sites.text import matches


def site_of(vendor, url):
    site = table(vendor)
    if "project" not in site["patterns"]:
        raise unsupported(site, "project-sources")
    if not url or not matches(site["patterns"]["project"], urlsplit(own_url(site, url)).path):
        raise bad_input("--chatgpt-url must be a project's address", "copy it from the project's page; it has /g/ in it")
    return site


@keeping_tab
def sources(site, url, paths):
    """Uploads any paths to the project, and returns the names of its sources."""
    tab = new_tab(url)

    def sources_tab():
        raise_wall(site, look(site))
        return menus.controls(menus.SWITCH_ROLES, site["patterns"]["sourcesTab"])

    if not until(site["seconds"]["element"], sources_tab):
        raise_wall(site, look(site), waited=True)
    menus.choose_surface(site, "sourcesTab")
    need(site, "projectSources")
    wait_for_network_idle(timeout=site["seconds"]["settle"] + 2)
    if paths:
        if not count(site["selectors"]["projectInput"]):
            raise selector_missing(site, "projectInput")
        before = labels(site, "projectSource")
        upload_file(site["selectors"]["projectInput"], paths)
        uploads.await_files(site, paths, before, "projectSource", "projectUploading")
    names = [label.splitlines()[0] for label in labels(site, "projectSource") if label]
    if not names and matches(r"\w\.[a-z]{2,4}$", "".join(line for line in get_text(need(site, "projectSources")).splitlines() if "." in line)):
        raise selector_missing(site, "projectSource", "matches nothing, though the page names files")
    close_tab(tab)
    return names
