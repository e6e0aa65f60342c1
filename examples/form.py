# Fills in a form, submits it, and checks what the server made of it.
#
#   $ bexec examples/form.py
#   One Large order for Zoë, gift wrapped.
import os

site = os.environ.get("DEMO_URL", "http://127.0.0.1:8000")

goto_url(f"{site}/form")
print(snapshot())

fill(find(label="Name"), "Zoë")
fill("input[name=email]", "zoe@example.com")
select("select[name=size]", "Large")
check("getByRole('checkbox', { name: 'Gift wrap' })")
click("text=Place order")

expect_text("Thank you")
print(get_text("#receipt"))
capture_screenshot("ordered")
