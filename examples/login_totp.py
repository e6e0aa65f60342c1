# Logs in with a password and a TOTP code that the script never holds, and stays
# logged in: the second run finds the session restored.
#
#   $ site=${DEMO_URL:-http://127.0.0.1:8000}
#   $ printf 'correct-horse\nJBSWY3DPEHPK3PXP\n' | bexec auth save shop --url "$site/login" --username demo@example.com --password-stdin --totp
#   $ bexec --restore examples/login_totp.py
#   $ bexec session close
#   $ bexec --restore examples/login_totp.py
#   logged-in
#   still logged in
#   Signed in as demo@example.com
import os

site = os.environ.get("DEMO_URL", "http://127.0.0.1:8000")

goto_url(f"{site}/account")
if is_logged_out():
    print(login("shop")["status"])
else:
    print("still logged in")

print(get_text("#who"))
