# Scrapes a paged listing and its product pages over plain HTTP, then reads a
# page that scripts draw. Only that last step needs a browser.
#
#   $ bexec examples/read.py
#   24 products; the dearest is Oak clock at 81.50
#   Steel lamp
import os

site = os.environ.get("DEMO_URL", "http://127.0.0.1:8000")

links, url = [], f"{site}/products"
while url:
    page = parse_html(http_get(url))
    links += page.extract(".product", "a@href")
    following = page.select_one("a[rel=next]")
    url = following and following["href"]

prices = {}
for response in http_get_many(links, return_errors=False):
    product = parse_html(response)
    prices[product.get_text("h1")] = float(product.get_text(".price"))

dearest = max(prices, key=prices.get)
print(f"{len(prices)} products; the dearest is {dearest} at {prices[dearest]:.2f}")
print(read(f"{site}/app"))
