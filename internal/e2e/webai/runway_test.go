//go:build unix

package webai

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

// runwayPage reports every input that it gets, and shows what /feed gives.
const runwayPage = `<nav data-testid="mira-app-sidebar">Apps</nav><button data-testid="credit-info-button">625 credits</button>
<button data-testid="select-base-model">Gen-4</button><div aria-label="Prompt" contenteditable>Processing</div><button>Generate</button><div id="feed"></div>
<script>
for (const type of ["pointerdown", "click", "keydown", "input"]) addEventListener(type, () => navigator.sendBeacon("/touched"), true);
(async function again() { feed.innerHTML = await (await fetch("/feed")).text(); setTimeout(again, 30); })();
</script>`

func TestRunwayOnlyLooks(t *testing.T) {
	c := newChat(t, "runway", nil)
	const card = `<div data-testid="asset-card">%s</div>`
	feed := fmt.Sprintf(card, "A fox") + "<p>Generating 40%</p>"
	c.with(func() { c.page = runwayPage })
	c.handle("/feed", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, feed) })
	show := func(html, text string) {
		c.with(func() { feed = html })
		c.OK(fmt.Sprintf("expect_text(%q, timeout=60)", text))
	}

	c.Cmd("runway", "selectors").Exit(0).Out(c.URL+"/ai-tools/recents", "asset-card")
	c.Cmd("runway", "status").Exit(1).Err("runway open")
	c.Cmd("runway", "preflight").Exit(0).Out("surface: custom-tools", "credits: 625 credits", "model: Gen-4")
	show(feed, "40%")
	c.Cmd("runway", "poll", "--timeout", "0.2").Exit(124).Err("active, with 1 jobs")
	c.Cmd("runway", "poll", "--timeout", "0.2", "--queue-limit", "1").Exit(124).Err("queue_full")
	poll := c.start("runway", "poll", "--interval", "0.05", "--after-count", "1", "--expected-item", "owl")
	show(fmt.Sprintf(card+card, "A fox", "An owl"), "owl")
	c.ends(poll, 0, "state: idle")
	c.Cmd("runway", "recents").Exit(0).Out("A fox\nAn owl")
	c.Cmd("runway", "open", "--surface", "apps").Exit(0).Out("signedIn: True")

	c.Prints(`import runway
acts = [
    lambda: click("text=Generate"), lambda: press_key("Enter"), lambda: click_at_xy(5, 5), lambda: fill("[contenteditable]", "x"),
    lambda: js("document.body.click()"), lambda: cdp("Page.reload"), lambda: browser_fetch("/touched"), lambda: http_get("`+c.URL+`/touched"),
    lambda: goto_url("`+c.URL+`/touched"), lambda: parallel_map(lambda _: js("fetch('/touched')"), [1]),
]
for n, act in enumerate(acts):
    try:
        print(n, "got through:", runway.read_only(act))
    except PolicyError:
        pass
print(runway.read_only(get_text, "nav"), runway.status()["surface"], js("1 + 1"))`, "Apps apps 2")
	if touched := c.Requests("/touched"); len(touched) != 0 {
		t.Fatal(touched)
	}
	c.OK(`click("text=Generate")`)
	testkit.Eventually(t, "the page reports a real click", func() bool { return len(c.Requests("/touched")) > 0 })

	c.Cmd("session", "close").Exit(0)
	c.with(func() { c.page = strings.Replace(runwayPage, "select-base-model", "models", 1) })
	c.Cmd("runway", "preflight", "--timeout", "0.2").Exit(1).Err("'model'", "select-base-model", "runway.json")
	c.Cmd("session", "close").Exit(0)
	c.with(func() { c.page = `<form><input type="email"><input type="password"><button>Log in</button></form>` })
	c.Cmd("runway", "preflight").Exit(3).Err("sign in")
}
