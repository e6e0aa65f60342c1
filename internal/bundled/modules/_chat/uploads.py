"""Giving files to the site."""

import os

from _chat import menus
from _chat.page import labels, need
from _sites.errors import failure
from _sites.options import listed, number
from _sites.patience import until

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
        fresh = labels(site, shown)
        for label in before:
            if label in fresh:
                fresh.remove(label)
        missing = []
        # A site may drop the extension. The longest name chooses first, as it may hold a shorter one.
        for name in sorted(map(os.path.basename, paths), key=len, reverse=True):
            fits = [label for label in fresh if name in label or os.path.splitext(name)[0] in label.splitlines()]
            if fits:
                fresh.remove(fits[0])
            else:
                missing.append(name)
        return missing

    seconds = site["seconds"]["upload"] + sum(map(os.path.getsize, paths)) / SLOWEST_BYTES_A_SECOND
    if not until(seconds, lambda: not absent() and not labels(site, uploading)):
        problem = f"the selector {shown!r} ({site['selectors'][shown]}) does not show {', '.join(absent())}" if absent() else "the upload did not end"
        raise failure(
            ElementError, "provider.attachment-evidence-missing", f"{problem} (waited {seconds:.0f} s)",
            f"see whether {site['name']} refused the file; if the site has changed, edit {site['file']}",
        )


def attach(site, paths):
    before, target = labels(site, "attachment"), site["selectors"]["fileInput"]
    if not target or count(target) != 1:
        click(need(site, "uploadMenu"))
        target = menus.control(site, menus.MENU_ROLES, site["patterns"]["upload"], "patterns.upload")["ref"]
    upload_file(target, paths)
    await_files(site, paths, before, "attachment", "uploading")
