"""Comparing text and addresses with those of a table."""

import re
from urllib.parse import urlsplit


def matches(pattern, text):
    return re.search(pattern, text, re.I)


def origin(url):
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}".lower()


def on_site(site, url):
    return origin(url) == origin(site["url"])
