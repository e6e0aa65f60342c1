# Places numbered orders, and reports each one that the page confirms.
import sys

site, who = sys.argv[1], sys.argv[2]
goto_url(f"{site}/page?who={who}")
for n in range(30):
    fill("#order", f"{who}-{n}")
    click("#buy")
    expect_text(f"sold {who}-{n}.", timeout=60)
    print(f"sold {who}-{n}")
    if n % 5 == 4:
        click("#next")
        capture_screenshot()
