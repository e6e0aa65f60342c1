// Package polite decides when a batch may send a request to a host: at what
// rate, after what back-off, and whether robots.txt allows it at all.
package polite

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/pause"
	"bexec/internal/weburl"
)

// Limits of the back-off, of what is remembered of hosts, and for how long.
const (
	firstBackOff  = 500 * time.Millisecond
	maxBackOff    = 10 * time.Second
	firstSlowGap  = 50 * time.Millisecond
	maxSlowGap    = time.Second
	maxRetryAfter = 15 * time.Minute
	maxRemembered = 32 << 20
	hostBytes     = 1 << 10
	robotsFresh   = 24 * time.Hour
	// A robots.txt that refused is asked again before an item is.
	robotsRefused = 200 * time.Millisecond
)

// Options configure Hosts.
type Options struct {
	// Rate is the most requests a second to one host; 0 sets no limit.
	Rate float64
	// Robots fetches a robots.txt. If it is nil, robots.txt is ignored.
	Robots func(ctx context.Context, url string) (status int, text string, err error)
	// Reserve is nil on a single machine.
	Reserve Reserve
}

// Reserve books a host's next free moment among all machines.
type Reserve func(ctx context.Context, host string, gap time.Duration) (time.Time, error)

// Hosts keeps what a batch knows of each host. It is safe for concurrent use.
type Hosts struct {
	options Options
	gap     time.Duration

	mu         sync.Mutex
	hosts      map[string]*host
	remembered int
}

// host is guarded by Hosts.mu. Its turn is held by the request that goes next.
type host struct {
	name    string
	turn    chan struct{}
	users   int
	last    time.Time
	paused  time.Time
	backOff time.Duration
	// slowGap spaces the requests after a 429, and wears off as they succeed.
	slowGap time.Duration
	// robots is by scheme.
	robots map[string]robotsAnswer
}

// ErrUnanswered is what Options.Robots returns if the server took the request and then failed.
var ErrUnanswered = errors.New("the request for robots.txt was not answered")

type robotsAnswer struct {
	rules
	// refusal is set when the server would not say: it answered 429 or 5xx, or not at all.
	refusal string
	until   time.Time
}

// New returns Hosts that know no host yet.
func New(o Options) *Hosts {
	h := &Hosts{options: o, hosts: map[string]*host{}}
	if o.Rate > 0 {
		h.gap = time.Duration(min(1/o.Rate, 1e9) * float64(time.Second))
	}
	return h
}

// Refuses reports whether a status means that the server did not do its job.
func Refuses(status int) bool { return status == http.StatusTooManyRequests || status >= 500 }

// RobotsUnavailable is the kind of error for a robots.txt that answers 429 or 5xx.
const RobotsUnavailable fault.Kind = "URLError"

// use returns u's host, which is kept until done is called.
func (h *Hosts) use(u *url.URL) (_ *host, done func()) {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), ":80"), ":443")
	h.mu.Lock()
	defer h.mu.Unlock()
	at := h.hosts[name]
	if at == nil {
		h.forgetIdle()
		at = &host{name: name, turn: make(chan struct{}, 1), robots: map[string]robotsAnswer{}}
		h.hosts[name] = at
		h.remembered += hostBytes
	}
	at.users++
	return at, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		at.users--
	}
}

// forgetIdle keeps memory level over a million hosts.
func (h *Hosts) forgetIdle() {
	if h.remembered < maxRemembered {
		return
	}
	h.remembered = 0
	for name, at := range h.hosts {
		gap := max(h.gap, at.robots["http"].delay, at.robots["https"].delay)
		if at.users == 0 && time.Since(at.last) > gap && time.Since(at.paused) > 0 {
			delete(h.hosts, name)
		}
	}
}

// Wait returns when u may be requested, or with an error if it may not be.
func (h *Hosts) Wait(ctx context.Context, u *url.URL) error { return h.admit(ctx, u, true) }

// Check is Wait for an address that was reached already, by a redirect.
func (h *Hosts) Check(ctx context.Context, u *url.URL) error { return h.admit(ctx, u, false) }

func (h *Hosts) admit(ctx context.Context, u *url.URL, pace bool) error {
	if !weburl.IsHTTP(u) {
		return nil
	}
	at, done := h.use(u)
	defer done()
	defer StopClock(ctx)()
	select {
	case at.turn <- struct{}{}:
		defer func() { <-at.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	robots, err := h.robots(ctx, at, u)
	if err != nil {
		return err
	}
	if robots.refusal != "" {
		return fault.New(RobotsUnavailable, "%s://%s/robots.txt %s, so it is not known what may be fetched", u.Scheme, u.Host, robots.refusal).
			WithHint("run the batch again later, or pass --ignore-robots if the site's owner allows it")
	}
	if rule := robots.forbids(u); rule != "" {
		return fault.New(fault.Policy, "robots.txt disallows %s://%s%s (Disallow: %s)", u.Scheme, u.Host, u.EscapedPath(), rule).
			WithHint("pass --ignore-robots if the site's owner allows it")
	}
	if !pace {
		return nil
	}
	return h.pace(ctx, at, max(h.gap, robots.delay))
}

// pace holds the request that has the turn until gap after the last one, and
// until the end of any back-off, even one that begins meanwhile.
func (h *Hosts) pace(ctx context.Context, at *host, gap time.Duration) error {
	for reserved := h.options.Reserve == nil || gap == 0; ; {
		h.mu.Lock()
		wait := max(time.Until(at.last.Add(max(gap, at.slowGap))), time.Until(at.paused))
		if wait <= 0 && reserved {
			at.last = time.Now()
		}
		h.mu.Unlock()
		if wait <= 0 && reserved {
			return nil
		} else if wait <= 0 {
			moment, err := h.options.Reserve(ctx, at.name, gap)
			if err != nil {
				return err
			}
			wait, reserved = time.Until(moment), true
		}
		if err := pause.For(ctx, wait); err != nil {
			return err
		}
	}
}

// robots returns the host's rules, fetching them if need be. The caller has the turn.
func (h *Hosts) robots(ctx context.Context, at *host, u *url.URL) (robotsAnswer, error) {
	h.mu.Lock()
	answer := at.robots[u.Scheme]
	h.mu.Unlock()
	if h.options.Robots == nil || time.Now().Before(answer.until) {
		return answer, nil
	}
	if err := h.pace(ctx, at, h.gap); err != nil {
		return answer, err
	}
	began := time.Now()
	status, text, err := h.options.Robots(ctx, u.Scheme+"://"+u.Host+"/robots.txt")
	answer = robotsAnswer{until: time.Now().Add(robotsFresh)}
	switch {
	case ctx.Err() != nil:
		return answer, context.Cause(ctx)
	case fault.Is(err, fault.Policy): // a guard will say so of the page too, if it applies
	case errors.Is(err, ErrUnanswered):
		answer.refusal, answer.until = "was asked for and got no complete answer", time.Now().Add(max(robotsRefused, 4*time.Since(began)))
	case err != nil: // the page's own request tells the script what is wrong with this host
		answer.until = time.Now().Add(4 * time.Since(began)) // soon, unless asking is slow
	case Refuses(status):
		answer.refusal, answer.until = fmt.Sprint("answered ", status), time.Now().Add(robotsRefused)
	case status < 300:
		answer.rules = parseRobots(text)
	}
	if answer.delay > h.gap {
		notice.Add(ctx, "%s asks for %v between requests (Crawl-delay in robots.txt)", at.name, answer.delay)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	at.robots[u.Scheme] = answer
	for _, rule := range answer.paths {
		h.remembered += len(rule.pattern) + 32
	}
	return answer, nil
}

// Observe learns from a host's answer. After a 429 or 503 every request to that
// host waits: as long as it asked, or else twice as long each time it still refuses.
func (h *Hosts) Observe(ctx context.Context, u *url.URL, status int, retryAfter time.Duration) {
	if !weburl.IsHTTP(u) {
		return
	}
	at, done := h.use(u)
	defer done()
	if pause := h.backOff(at, status, retryAfter); pause >= 5*time.Second {
		notice.Add(ctx, "%s answered %d; leaving it alone for %v", at.name, status, pause.Round(time.Second))
	}
}

// backOff returns the length of the pause that it began, if it began one.
func (h *Hosts) backOff(at *host, status int, retryAfter time.Duration) time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	// An answer that comes during a pause was asked for before it.
	pausing := now.Before(at.paused)
	if status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable {
		if !Refuses(status) {
			at.backOff, at.slowGap = 0, (at.slowGap * 19 / 20).Truncate(time.Millisecond)
		}
		return 0
	}
	pause := min(retryAfter, maxRetryAfter)
	if !pausing {
		at.backOff = min(max(firstBackOff, 2*at.backOff), maxBackOff)
		if pause == 0 {
			pause = at.backOff
		}
		if status == http.StatusTooManyRequests {
			at.slowGap = min(max(firstSlowGap, 2*at.slowGap), maxSlowGap)
		}
	}
	if until := now.Add(pause); until.After(at.paused) {
		at.paused = until
	}
	if pausing {
		return 0
	}
	return pause
}
