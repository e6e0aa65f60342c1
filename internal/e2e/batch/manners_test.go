//go:build unix

package batch

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"bexec/internal/testkit"
)

// eachWay runs a test for each way of fetching a page.
func eachWay(t *testing.T, test func(t *testing.T, u *testkit.User, script string)) {
	t.Parallel()
	for name, script := range map[string]string{
		"http_get":      fetchScript,
		"http_request":  "def run(url):\n    return http_request(url).text\n",
		"http_get_many": "def run(url):\n    r = http_get_many([url])[0]\n    if not r.status:\n        r.raise_for_status()\n    return r.text\n",
		"read":          "def run(url):\n    return read(url, render='never').strip()\n",
		"goto_url":      browseScript,
		"new_tab":       "def run(url):\n    new_tab(url)\n    return js('document.body.innerText')\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, testkit.New(t), script)
		})
	}
}

func TestRefusalsAreRetriedAndNeverASuccess(t *testing.T) {
	eachWay(t, func(t *testing.T, u *testkit.User, script string) {
		s := testkit.Serve(t, nil)
		s.Handle("/busy", refuseFirst(1, 429, ""))
		s.Handle("/full", refuseFirst(99, 503, "0.1"))
		s.Handle("/broken", refuseFirst(99, 500, ""))
		u.Cmd(job(u, script, []string{s.URL + "/busy", s.URL + "/broken", s.URL + "/full"})...).Exit(1)
		all := results(t, u)
		if all[s.URL+"/busy"].Value != "fine" || all[s.URL+"/broken"].OK || !strings.Contains(all[s.URL+"/broken"].Error.Message, "500") || !strings.Contains(all[s.URL+"/full"].Error.Message, "/full") || len(s.Requests("/broken")) != 3 || len(s.Requests("/full")) != 3 {
			t.Fatal(len(s.Requests("/broken")), u.Read("out.jsonl"))
		}
	})
}

func TestRobotsAndRate(t *testing.T) {
	eachWay(t, func(t *testing.T, u *testkit.User, script string) {
		s := newSite(t, testkit.Pages{"/robots.txt": "User-agent: *\nDisallow: /private", "/private": "secret"})
		s.Handle("/moved", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/private?moved", http.StatusFound) })
		began := time.Now()
		args := job(u, script, append(s.items(6), s.URL+"/private", s.URL+"/moved"), "--rate", "5")
		u.Cmd(args...).Exit(1).Err("6 succeeded, 2 failed", "robots.txt disallows", "--ignore-robots")
		for _, r := range s.Requests("/private") {
			if r.Query == "" {
				t.Error("a disallowed page was asked for")
			}
		}
		// Only a lower bound: a busy machine makes it slower, never faster.
		if took := time.Since(began); took < 7*200*time.Millisecond || len(s.Requests("/robots.txt")) != 1 {
			t.Errorf("took %v, with %d requests for robots.txt", took, len(s.Requests("/robots.txt")))
		}
		u.Cmd(append(args, "--ignore-robots")...).Exit(0)
	})
}

func TestARobotsFileThatBreaksOffAllowsNothing(t *testing.T) {
	u, s := testkit.New(t), newSite(t, nil)
	s.Handle("/robots.txt", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	u.Cmd(job(u, fetchScript, s.items(1), "--retries", "0")...).Exit(1).Err("no complete answer", "--ignore-robots")
	if served, _ := s.served(); served > 0 {
		t.Error("a page was fetched")
	}
}

func TestRetryAfterPausesTheWholeHost(t *testing.T) {
	eachWay(t, func(t *testing.T, u *testkit.User, script string) {
		s := newSite(t, nil)
		refused, refuse := make(chan time.Time, 9), refuseFirst(1, 503, "2")
		s.Handle("/busy", func(w http.ResponseWriter, r *http.Request) {
			refused <- time.Now()
			refuse(w, r)
		})
		u.Cmd(job(u, script, []string{s.URL + "/busy", s.URL + "/p/0"}, "--workers", "1", "--retries", "0", "--timeout", "60")...)
		if count, _ := s.served(); count == 0 || s.times[0].Sub(<-refused) < 2*time.Second {
			t.Fatal(u.Read("out.jsonl"))
		}
	})
}

func TestRetriesApplyToAnyFailureWhenAskedFor(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := newSite(t, nil)
	args := job(u, "def run(url):\n    http_get(url)\n    return 1 // 0\n", s.items(1))
	u.Cmd(args...).Exit(1)
	u.Cmd(append(args, "--retries", "2")...).Exit(1)
	if asked, _ := s.served(); asked != 1+3 || len(results(t, u)) != 1 {
		t.Fatal(asked)
	}
}

func TestGuardsCoverRobotsToo(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := newSite(t, nil)
	for _, script := range []string{fetchScript, browseScript} {
		u.Cmd(job(u, script, s.items(1), "--allowed-domains", "a.test")...).Exit(1).Err("PolicyError")
	}
	if asked := s.Requests(""); len(asked) > 0 {
		t.Fatal(asked)
	}
}

func TestThrottlingInsideAPageIsAFailure(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := testkit.Serve(t, testkit.Pages{
		"/app":  `<script>window.loaded = fetch("/api").then(r => r.text())</script>`,
		"/link": `<a href="/down">next</a>`,
	})
	s.Handle("/api", refuseFirst(1, 429, ""))
	s.Handle("/down", refuseFirst(99, 502, ""))
	u.Cmd(job(u, `
def run(url):
    goto_url(url)
    if url.endswith("link"):
        click("text=next", new_tab="popup" in url)
    return js("window.loaded")
`, []string{s.URL + "/app", s.URL + "/link", s.URL + "/link?popup-link"})...).Exit(1).Err("1 succeeded, 2 failed")
	if all := results(t, u); all[s.URL+"/app"].Value != "fine" || !strings.Contains(fmt.Sprint(all[s.URL+"/link"].Error), "502") {
		t.Fatal(u.Read("out.jsonl"))
	}
}
