#!/usr/bin/env bexec
# Run it with ./script.py [URL], or on every save with: bexec exec --watch script.py
import sys

url = sys.argv[1] if len(sys.argv) > 1 else "data:text/html,<title>Hello</title><button>It works</button>"

print(goto_url(url)["title"])
print(snapshot())
capture_screenshot("start")
