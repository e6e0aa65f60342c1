# Crawls a catalogue from its first page, over plain HTTP: no browser starts.
# enqueue() drops the links that were met before.
#
#   $ echo "${DEMO_URL:-http://127.0.0.1:8000}/products" | bexec batch examples/crawl.py --output crawl.jsonl --rate 50
#   $ grep -c '"price"' crawl.jsonl
#   24
from urllib.parse import urljoin


def run(url):
    page = parse_html(http_get(url))
    if "/product/" in url:
        return page.extract("body", {"name": "h1", "price": ".price"})[0]
    for link in page.select(".product a, a[rel=next]"):
        enqueue(urljoin(url, link["href"]))
    return None
