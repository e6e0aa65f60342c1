//go:build unix

package batch

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

func openTabs(u *testkit.User) string { return u.OK(`print([t["url"] for t in list_tabs()])`) }

func TestTabsAreReusedReplacedAndClosed(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := newSite(t, testkit.Pages{"/mine": "mine"})
	u.OK(fmt.Sprintf("goto_url(%q)", s.URL+"/mine"))
	before := openTabs(u)
	// Each use of a tab counts in its sessionStorage. From the 20th item on, pages hoard memory.
	u.Cmd(job(u, `
def run(url):
    goto_url(url)
    if url.endswith("/p/19"):
        js("void (window.hoard = new Uint8Array(200e6))")
    return [js("document.body.innerText"), js("sessionStorage.n = 1 + Number(sessionStorage.n ?? 0)")]
`, s.items(22), "--workers", "1")...).Exit(0)
	all := results(t, u)
	if got := fmt.Sprint(all[s.URL+"/p/19"].Value, all[s.URL+"/p/20"].Value); got != "[page 19 20] [page 20 1]" {
		t.Errorf("got %s", got)
	}
	if after := openTabs(u); after != before {
		t.Errorf("tabs before %s, after %s", before, after)
	}
}

func TestWhatAnItemLeavesOpenIsClosed(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := newSite(t, testkit.Pages{"/opener": `<a href="/p/0" target="_blank">go</a>`})
	u.Cmd(job(u, fmt.Sprintf(`
def run(n):
    goto_url(%[1]q)
    tabs = len(list_tabs())
    click("text=go")
    new_tab(%[1]q)
    return tabs
`, s.URL+"/opener"), strings.Fields("a b c"), "--workers", "1")...).Exit(0)
	if all := results(t, u); all["c"].Value != 1.0 {
		t.Fatal(u.Read("out.jsonl"))
	}
}

func TestAnItemNeverReadsTheLastOnesPage(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := newSite(t, testkit.Pages{"/robots.txt": "User-agent: *\nDisallow: /p/1"})
	u.Cmd(job(u, "def run(url):\n    try:\n        goto_url(url)\n    except BrowserError:\n        pass\n    return js('document.body.innerText')\n", s.items(3), "--workers", "1")...).Exit(0)
	if all := results(t, u); all[s.URL+"/p/1"].Value != "" || all[s.URL+"/p/2"].Value != "page 2" {
		t.Fatal(u.Read("out.jsonl"))
	}
}

func TestItemsThatDifferByFragmentEachLoadThePage(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := testkit.Serve(t, testkit.Pages{"/": `<body><script>document.body.textContent = location.hash</script>`})
	u.Cmd(job(u, browseScript, []string{s.URL + "/#a", s.URL + "/#b"}, "--workers", "1")...).Exit(0)
	if results(t, u)[s.URL+"/#b"].Value != "#b" {
		t.Fatal(u.Read("out.jsonl"))
	}
}

func TestBlockGoesByKindAndStaysWithTheBatch(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := testkit.Serve(t, testkit.Pages{"/frame": `<img src="/framed">`, "/app.js": "document.title = 'ran'"})
	s.Handle("/page", serveHTML(`<style>@font-face{font-family:f;src:url(/font)} body{font-family:f}</style>text<img src="/picture">`+
		`<video src="/film" autoplay muted></video><script src="/app.js"></script><iframe src="`+s.At("b.test")+`/frame"></iframe>`))
	u.Cmd(job(u, "def run(how):\n    (goto_url if how == 'goto' else new_tab)("+strconv.Quote(s.URL+"/page")+")\n    wait_for_network_idle()\n    return js('document.title')\n",
		[]string{"goto", "new"}, "--block", "images,fonts,media")...).Exit(0)
	for _, path := range []string{"/font", "/picture", "/film", "/framed"} {
		if len(s.Requests(path)) > 0 {
			t.Errorf("%s was loaded", path)
		}
	}
	if all := results(t, u); all["goto"].Value != "ran" || all["new"].Value != "ran" || len(s.Requests("/frame")) != 2 {
		t.Fatal(u.Read("out.jsonl"))
	}
	if u.OK(fmt.Sprintf("goto_url(%q)", s.URL+"/page")); len(s.Requests("/picture")) != 1 {
		t.Error("the block outlasted the batch")
	}
}

func TestACrashedTabRunsItsItemAgain(t *testing.T) {
	t.Parallel()
	u := testkit.Alone(t)
	s := newSite(t, nil)
	u.Cmd(job(u, `
crashed = []
def run(url):
    goto_url(url)
    if url.endswith("/p/2") and not crashed:
        crashed.append(url)
        cdp("Page.crash")
    return js("document.body.innerText")
`, s.items(6), "--retries", "0", "--workers", "2")...).Exit(0)
	if allSucceeded(t, u, s.items(6)); len(s.Requests("/p/2")) != 2 {
		t.Fatal("the item did not run twice")
	}
}

// kill ends the user's own "daemon", or its "browser" with that one's whole process group.
func kill(t *testing.T, u *testkit.User, victim string) {
	t.Helper()
	map[string]func(){"daemon": u.KillDaemon, "browser": u.KillBrowser}[victim]()
}

func TestABatchNeverGoesOnLoggedOut(t *testing.T) {
	t.Parallel()
	u := testkit.Alone(t)
	s := newSite(t, testkit.Pages{"/login": `<script>document.cookie = "who=me"</script>`})
	defer s.shutAfter(3)()
	args := job(u, fmt.Sprintf("goto_url(%q)\ndef run(url):\n    goto_url(url)\n    return js('document.cookie')\n", s.URL+"/login"), s.items(12), "--workers", "2")
	p := start(t, u.Command(args...))
	for _, victim := range []string{"browser", "daemon"} {
		s.awaitHeld(t, 2)
		defer s.shutAfter(map[string]int{"browser": 3, "daemon": 99}[victim])()
		kill(t, u, victim)
	}
	p.exits(t, 5)
	u.Cmd(args...).Exit(0).Err("6 skipped")
	if out := u.Read("out.jsonl"); strings.Count(out, `"who=me"`) != 12 {
		t.Fatal(out)
	}
}

func TestAKilledBrowserOrDaemonCostsOnlyTheItemsInFlight(t *testing.T) {
	t.Parallel()
	u := testkit.Alone(t)
	s := newSite(t, nil)
	defer s.shutAfter(8)()
	p := start(t, u.Command(job(u, browseScript, s.items(30), "--retries", "0", "--workers", "3")...))
	for _, victim := range []string{"browser", "daemon"} {
		s.awaitHeld(t, 3)
		defer s.shutAfter(map[string]int{"browser": 8, "daemon": 99}[victim])()
		kill(t, u, victim)
	}
	p.exits(t, 0)
	allSucceeded(t, u, s.items(30))
	if asked, _ := s.served(); asked > 30+2*3 {
		t.Errorf("%d requests", asked)
	}
}

func TestItemsLeaveNothingBehindInTheDaemon(t *testing.T) {
	t.Parallel()
	u := testkit.Alone(t)
	s := newSite(t, nil)
	defer s.shutAfter(300)()
	start(t, u.Command(job(u, "def run(url):\n    js('1')\n    http_get(url)\n", s.items(301), "--workers", "1")...))
	s.awaitHeld(t, 1)
	if daemon := u.Daemon(); daemon.Goroutines == 0 || daemon.Goroutines > 100 {
		t.Errorf("%d goroutines after 300 items", daemon.Goroutines)
	}
}

func TestAKilledBatchLeavesNoTabs(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := newSite(t, nil)
	defer s.shutAfter(4)()
	p := start(t, u.Command(job(u, browseScript, s.items(20))...))
	s.awaitHeld(t, 4)
	p.kill()
	testkit.Eventually(t, "the tabs are closed", func() bool { return openTabs(u) == "[]" })
}

func TestNoBrowserEndsTheRun(t *testing.T) {
	t.Parallel()
	u := testkit.Alone(t)
	s := newSite(t, nil)
	u.Cmd(job(u, browseScript, s.items(50), "--browser", "/bin/false")...).Exit(5)
	if got := u.Read("out.jsonl"); got != "" {
		t.Fatal(got)
	}
}
