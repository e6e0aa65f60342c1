# A seeded mix of helper calls in a tab whose every answer names this script.
import random
import sys

site, who, calls = sys.argv[1], sys.argv[2], int(sys.argv[3])
random.seed(who)
page = f"{site}/page?who={who}"
made = 0


def mine(answer):
    assert answer == who, f"{who} was answered {answer!r}"


def look():
    mine(js("document.title"))
    mine(get_text("h1"))
    mine(page_info()["title"])
    assert count("li") == 40


def scrape():
    for row in extract("li", {"name": "a", "price": "b"}):
        mine(row["name"])
    assert f'link "{who}"' in snapshot()
    mine(get_text(find(role="heading", nth=0)))


def choose():
    size = random.choice("SML")
    select("#size", size)
    assert get_value("#size") == size
    check("#gift")
    assert is_checked("#gift")


def buy():
    order = f"{who}-{made}"
    fill("#order", order)
    click("#buy")
    expect_text(f"sold {order}.", timeout=60)
    print("sold", order)


def navigate():
    mine(goto_url(page)["title"])
    click("#next")
    expect_element("#buy", timeout=60)


def framed():
    frame("#side")
    mine(get_text("h1"))
    frame("main")


def confirm():
    click("#erase")
    assert who in dialog_status()["message"]
    accept_dialog()
    expect_text("erased true", timeout=60)


def request():
    assert who in http_get(f"{site}/plain?who={who}")
    assert who in browser_fetch(f"{site}/plain?who={who}").text


def evidence():
    assert network_log(filter=f"who={who}")
    note(who)


def second_tab():
    new_tab(f"{site}/plain?who={who}")
    mine(get_text("h1"))
    close_tab()


def start_over():
    close_tab()
    mine(goto_url(page)["title"])


def picture():
    capture_screenshot(who)


# Each step, with its number of helper calls and its weight.
steps = [
    (look, 4, 40), (scrape, 4, 16), (choose, 4, 12), (buy, 3, 12), (framed, 3, 4), (request, 2, 4),
    (evidence, 2, 4), (navigate, 3, 3), (confirm, 4, 2), (picture, 1, 2), (second_tab, 3, 1), (start_over, 2, 0.5),
]
new_tab(page)
made = 2
while made < calls:
    step, cost, _ = random.choices(steps, [weight for _, _, weight in steps])[0]
    step()
    made += cost
close_tab()
print("calls", made)
