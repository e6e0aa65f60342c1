"""What is kept of a finished answer: its text, its images and its report."""

import os

import _host
from _chat import store
from _chat.page import run
from _sites.errors import bad_input, failure, selector_missing
from _sites.patience import until

SIGNATURES = {b"\x89PNG": (".png",), b"\xff\xd8\xff": (".jpg", ".jpeg"), b"RIFF": (".webp",), b"GIF8": (".gif",)}


def collect(site, record, answer, is_report):
    """Saves the answer's files, and returns the changes that complete the record."""
    text = copied(site, record) if record["wants"]["copy"] and not is_report else answer["text"]
    changes = {"status": "complete", "completedAt": store.stamp(), "answerText": text, "sources": answer["sources"], "paragraphs": answer["paragraphs"]}
    if record["wants"]["image"]:
        changes["images"] = save_images(answer["imageUrls"], record["wants"]["image"], record["wants"]["overwrite"])
    elif answer["imageUrls"]:
        changes["imageUrls"] = answer["imageUrls"]
    if is_report:
        changes["report"] = _host.save_beside({"id": record["sessionId"], "name": "report.md", "text": with_sources(changes) + "\n"})
    return changes


def with_sources(result):
    """Returns the answer's text, and after it the addresses that it only links to."""
    unseen = [f"- {url}" for url in result["sources"] if url not in result["answerText"]]
    return "\n".join([result["answerText"], *(["", "Sources:", *unseen] if unseen else [])])


def copied(site, record):
    """Returns the Markdown that the answer's Copy button gives. The system's clipboard is not touched."""
    button = run(site, "chatPoint", record["sessionId"], "copy")
    if not button:
        raise selector_missing(site, "copy")
    run(site, "chatCatchCopy", True)
    try:
        click(button)
        text = until(site["seconds"]["element"], lambda: js("window.bexecCopied"))
    finally:
        run(site, "chatCatchCopy", False)
    if not text:
        raise selector_missing(site, "copy", "copied nothing")
    return text


def fetch(url, what, code):
    response = browser_fetch(url, binary=True, timeout=120, return_error=False)
    if not response.ok:
        raise failure(RuntimeError, code, f"the site answered {response.status_code} for {what}", "try again; the conversation on the site still has it")
    return response.content


def check_free(path, overwrite):
    """Raises if a file could not be saved there, so that no prompt is spent on it."""
    if os.path.isdir(path) or os.path.exists(path) and not overwrite:
        raise bad_input(f"{path} exists", "name another file, or add --overwrite")
    folder = os.path.dirname(os.path.abspath(path))
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    if not os.path.isdir(folder):
        raise bad_input(f"{path} cannot be written, as {folder} is not a folder", "name another file")


def write(path, data, overwrite):
    """Writes a whole file or none. Without overwrite, a name that is taken gets a number. Returns the path."""
    stem, extension = os.path.splitext(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    suffix = 1
    while os.path.exists(path) and not overwrite:
        suffix += 1
        path = f"{stem}-{suffix}{extension}"
    partial = f"{path}.{_host.new_id()}.part"
    try:
        with open(partial, "wb") as file:
            file.write(data)
        os.replace(partial, path)
    finally:
        if os.path.exists(partial):
            os.remove(partial)
    return path


def save_images(urls, path, overwrite):
    stem, extension = os.path.splitext(path)
    images = [fetch(url, "an image", "provider.image-output") for url in urls]
    for data in images:
        extensions = [names for start, names in SIGNATURES.items() if data.startswith(start)]
        if not extensions:
            raise failure(RuntimeError, "provider.image-output", "what the site sent for an image is not PNG, JPEG, WebP or GIF", "poll again, or save it from the site")
        if extension.lower() not in extensions[0]:
            _host.notice(f"the image for {path} is really a {extensions[0][0]} file")
    return [write(f"{stem}-{n}{extension}" if n > 1 and overwrite else path, data, overwrite) for n, data in enumerate(images, 1)]
