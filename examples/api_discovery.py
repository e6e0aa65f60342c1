# Finds the JSON API behind a script-rendered page, then pages through it with
# plain HTTP, which is far cheaper than driving the page.
#
#   $ bexec examples/api_discovery.py
#   The page calls GET /api/products
#   24 products; the last is Oak clock
import os
from urllib.parse import urlsplit

site = os.environ.get("DEMO_URL", "http://127.0.0.1:8000")

goto_url(f"{site}/app")
expect_element(".product")

call = next(r for r in network_log("fetch") if r["mime_type"] == "application/json")
path = urlsplit(call["url"]).path
print(f"The page calls {call['method']} {path}")

listing = json.loads(response_body(call["id"]))
products = listing["products"]
while listing["next"]:
    # like= sends the page's own headers and the session's cookies.
    listing = http_request(f"{site}{path}?page={listing['next']}", like=call["id"]).json()
    products += listing["products"]

print(f"{len(products)} products; the last is {products[-1]['name']}")
