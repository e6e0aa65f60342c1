"""Giving files to the site: as a prompt's attachments, or as a project's sources."""

import os
from urllib.parse import urlsplit

from _chat import choices
from _chat.page import look, need, own_url, raise_wall, run, table, unsupported, until
from _common import bad_input, failure, keeping_tab, listed, matches, number, selector_missing

MAX_BYTES = 512 << 20
SLOWEST_BYTES_A_SECOND = 250_000


def checked(files, limit=None):
    """Returns the files' absolute paths, if each can be uploaded."""
    limit = number("--max-upload-file-size", limit, MAX_BYTES)
    paths = list(dict.fromkeys(os.path.abspath(name) for name in listed(files)))
    for path in paths:
        if not os.path.isfile(path):
            raise failure(ValueError, "provider.attachment-preflight", f"{path} is not a file", "--context-from-files packs a folder")
        if not 0 < os.path.getsize(path) <= limit:
            raise failure(ValueError, "provider.attachment-preflight", f"{path} has {os.path.getsize(path)} bytes", f"a file may have from 1 to {limit} (--max-upload-file-size)")
    return paths


def await_files(site, paths, before, shown, uploading):
    """Waits until the page shows each file once more than it did before, and none is on its way."""

    def absent():
        labels = run(site, "chatLabels", shown)
        for label in before:
            if label in labels:
                labels.remove(label)
        missing = []
        # A site may drop the extension. The longest name chooses first, as it may hold a shorter one.
        for name in sorted(map(os.path.basename, paths), key=len, reverse=True):
            fits = [label for label in labels if name in label or os.path.splitext(name)[0] in label.splitlines()]
            if fits:
                labels.remove(fits[0])
            else:
                missing.append(name)
        return missing

    seconds = site["seconds"]["upload"] + sum(map(os.path.getsize, paths)) / SLOWEST_BYTES_A_SECOND
    if not until(seconds, lambda: not absent() and not run(site, "chatLabels", uploading)):
        problem = f"the selector {shown!r} ({site['selectors'][shown]}) does not show {', '.join(absent())}" if absent() else "the upload did not end"
        raise failure(
            ElementError, "provider.attachment-evidence-missing", f"{problem} (waited {seconds:.0f} s)",
            f"see whether {site['name']} refused the file; if the site has changed, edit {site['file']}",
        )


def attach(site, paths):
    before, target = run(site, "chatLabels", "attachment"), site["selectors"]["fileInput"]
    if not target or count(target) != 1:
        click(need(site, "uploadMenu"))
        target = choices.control(site, choices.MENU_ROLES, site["patterns"]["upload"], "patterns.upload")["ref"]
    upload_file(target, paths)
    await_files(site, paths, before, "attachment", "uploading")


def project_site(vendor, url):
    site = table(vendor)
    if "project" not in site["patterns"]:
        raise unsupported(site, "project-sources")
    if not url or not matches(site["patterns"]["project"], urlsplit(own_url(site, url)).path):
        raise bad_input("--chatgpt-url must be a project's address", "copy it from the project's page; it has /g/ in it")
    return site


@keeping_tab
def project_sources(site, url, paths):
    """Uploads any paths to the project, and returns the names of its sources."""
    tab = new_tab(url)

    def sources_tab():
        raise_wall(site, look(site))
        return choices.controls(choices.SWITCH_ROLES, site["patterns"]["sourcesTab"])

    if not until(site["seconds"]["element"], sources_tab):
        raise_wall(site, look(site), waited=True)
    choices.choose_surface(site, "sourcesTab")
    need(site, "projectSources")
    wait_for_network_idle(timeout=site["seconds"]["settle"] + 2)
    if paths:
        if not count(site["selectors"]["projectInput"]):
            raise selector_missing(site, "projectInput")
        before = run(site, "chatLabels", "projectSource")
        upload_file(site["selectors"]["projectInput"], paths)
        await_files(site, paths, before, "projectSource", "projectUploading")
    names = [label.splitlines()[0] for label in run(site, "chatLabels", "projectSource") if label]
    if not names and matches(r"\w\.[a-z]{2,4}$", "".join(line for line in get_text(need(site, "projectSources")).splitlines() if "." in line)):
        raise selector_missing(site, "projectSource", "matches nothing, though the page names files")
    close_tab(tab)
    return names
