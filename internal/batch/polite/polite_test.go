package polite

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"bexec/internal/fault"
	"bexec/internal/pause"
)

func address(text string) *url.URL {
	u, _ := url.Parse(text)
	return u
}

func TestRobotsRules(t *testing.T) {
	const general = "\ufeffUser-agent: other\nDisallow: /\n\nuser-agent: x\r\nUSER-AGENT: *\r\nDisallow: /private # no\nAllow: /private/open\n" +
		"Disallow: /*.pdf$\nDisallow: /*?sort=\nDisallow: /tie\nAllow: /tie\nDisallow: /café\nDisallow: /%7Ejo\nDisallow:\n"
	const own = "User-agent: *\nDisallow: /\nUser-agent: Bexec/1\nDisallow: /a\nSitemap: x\nUser-agent: bexec\nDisallow: /b"
	for _, c := range []struct {
		text               string
		allowed, forbidden string
	}{
		{general, "/ /private/open/1 /a.pdf?x /tie /Private /list?page=1", "/private /privateer /x/../private /d/a.pdf /list?sort=up /caf%c3%a9 /~jo /%70rivate"},
		{own, "/ /c", "/a /b"},
		{"User-agent: *\nDisallow: /", "/robots.txt", "/ ?q"},
		{"<html>Disallow: /</html>", "/", ""},
	} {
		rules := parseRobots(c.text)
		for forbidden, paths := range map[bool]string{false: c.allowed, true: c.forbidden} {
			for path := range strings.FieldsSeq(paths) {
				if rule := rules.forbids(address("http://a.test" + path)); (rule != "") != forbidden {
					t.Errorf("%s: rule %q, want forbidden=%v", path, rule, forbidden)
				}
			}
		}
	}
}

func TestPatternsMatchAsARegexpDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, path := rapid.StringMatching(`[ab*]{0,6}\$?`).Draw(t, "pattern"), rapid.StringMatching(`[ab]{0,6}`).Draw(t, "path")
		if want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*")).MatchString(path); matches(pattern, path) != want {
			t.Fatalf("want %v", want)
		}
	})
}

func FuzzRobots(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a*%2f$\nCrawl-delay: 1e99", "/a%2")
	f.Fuzz(func(t *testing.T, text, path string) {
		rules := parseRobots(text)
		if rules.forbids(&url.URL{Path: path}); rules.delay < 0 || rules.delay > maxCrawlDelay {
			t.Fatal(rules.delay)
		}
	})
}

// took runs a request to each address at once, and returns how long all took.
func took(ctx context.Context, t *testing.T, hosts *Hosts, addresses ...string) time.Duration {
	start := time.Now()
	var all sync.WaitGroup
	for _, text := range addresses {
		all.Go(func() {
			if err := hosts.Wait(ctx, address(text)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	return time.Since(start)
}

func TestRateIsPerHostAndStopsTheItemsClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		late := errors.New("late")
		ctx, cancel := WithTimeout(t.Context(), time.Second, late)
		defer cancel()
		if got := took(ctx, t, New(Options{Rate: 0.5}), "http://a/", "https://A:443/", "http://a/2", "http://b/", "http://b/"); got != 4*time.Second {
			t.Fatal(got)
		}
		if err := pause.For(ctx, time.Second+1); !errors.Is(err, late) {
			t.Fatal(err)
		}
	})
}

func TestBackOffDoublesObeysRetryAfterAndResets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hosts := New(Options{})
		for _, step := range []struct {
			status           int
			retryAfter, want time.Duration
		}{{503, 0, firstBackOff}, {503, 0, 2 * firstBackOff}, {503, time.Minute, time.Minute}, {500, 0, 0}, {200, 0, 0}, {429, 0, firstBackOff}} {
			hosts.Observe(t.Context(), address("http://a/"), step.status, step.retryAfter)
			hosts.Observe(t.Context(), address("http://a/"), step.status, 0)
			if other, got := took(t.Context(), t, hosts, "http://b/"), took(t.Context(), t, hosts, "http://a/"); got != step.want || other != 0 {
				t.Fatalf("%+v: waited %v, and %v for another host", step, got, other)
			}
		}
	})
}

// A host takes five requests a second, and says no more than 429.
func TestTheRateAdaptsToAHostsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hosts, u, start := New(Options{}), address("http://a/"), time.Now()
		var last time.Time
		refused, inARow := 0, 0
		for served := 0; served < 500; {
			_ = hosts.Wait(t.Context(), u)
			status := 200
			if time.Since(last) < 200*time.Millisecond {
				status, refused, inARow = 429, refused+1, inARow+1
			} else {
				last, served, inARow = time.Now(), served+1, 0
			}
			if hosts.Observe(t.Context(), u, status, 0); inARow > 1 {
				t.Fatal("refused twice in a row")
			}
		}
		if took := time.Since(start); refused > 50 || took > 200*time.Second {
			t.Fatalf("%d refusals in %v", refused, took)
		}
	})
}

func TestRobotsIsFetchedOnceAndAgainAfterARefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		statuses := []int{503, 200}
		hosts := New(Options{Robots: func(context.Context, string) (status int, text string, _ error) {
			status, statuses = statuses[0], statuses[1:]
			return status, "User-agent: *\nCrawl-delay: 3\nDisallow: /no", nil
		}})
		if err := hosts.Wait(t.Context(), address("http://a/")); !fault.Is(err, RobotsUnavailable) {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		if got := took(t.Context(), t, hosts, "http://a/1", "http://a/2"); got != 6*time.Second {
			t.Fatal(got)
		}
		if err := hosts.Wait(t.Context(), address("http://a/no")); !fault.Is(err, fault.Policy) {
			t.Fatal(err)
		}
	})
}

func TestIdleHostsAreForgotten(t *testing.T) {
	hosts := New(Options{})
	for n := range 2 * maxRemembered / hostBytes {
		_ = hosts.Wait(t.Context(), address(fmt.Sprintf("http://h%d/", n)))
	}
	if len(hosts.hosts) > maxRemembered/hostBytes+100 {
		t.Fatal(len(hosts.hosts))
	}
}
