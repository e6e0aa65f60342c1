import sys


def run(who):
    goto_url(f"{sys.argv[1]}/plain?who={who}")
    return {"who": who, "title": get_text("h1"), "filler": "x" * 1500}
