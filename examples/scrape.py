# Scrapes product pages in the browser, a tab for each worker, into a CSV file.
# Stop it at any moment: the same command does what is left.
#
#   $ seq 1 24 | bexec batch examples/scrape.py --output products.csv --block images,fonts,media
#   $ grep '^7,' products.csv
#   7,Steel stool,30.5
import os

site = os.environ.get("DEMO_URL", "http://127.0.0.1:8000")


def run(number):
    page = goto_url(f"{site}/product/{number}")
    if page["status"] != 200:
        raise LookupError(f"product {number}: HTTP {page['status']}")
    expect_element(".price")
    return {"id": int(number), "name": get_text("h1"), "price": float(get_text(".price"))}
