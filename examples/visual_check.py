# Compares a page with a picture of how it should look, and then shows what a
# broken style does to the comparison. The first run saves the picture.
#
#   $ bexec examples/visual_check.py
#   As it should be: 0.0% changed
#   The broken style was caught
import os

site = os.environ.get("DEMO_URL", "http://127.0.0.1:8000")
baseline = "products.png"

set_viewport(1024, 768)
goto_url(f"{site}/products")
if not os.path.exists(baseline):
    capture_screenshot(path=baseline)

diff = diff_screenshot(baseline)
assert diff["changed"] < 0.001, f"the page has changed: see {diff['path']}"
print(f"As it should be: {diff['changed']:.1%} changed")

js("document.querySelector('h1').style.fontSize = '64px'")
diff = diff_screenshot(baseline)
assert diff["changed"] >= 0.001
print(f"The broken style was caught: {diff['changed']:.1%} changed, in {diff['path']}")
