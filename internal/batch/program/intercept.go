package program

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"bexec/builtins"
	"bexec/internal/batch/polite"
	"bexec/internal/batch/runner"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/page"
	"bexec/internal/pyvalue"
	"bexec/internal/web/fetch"
	"bexec/internal/web/webvalue"
	"bexec/internal/wire"
)

// browsing is what one attempt has seen of its tabs.
type browsing struct {
	mu sync.Mutex
	browsingState
}

type browsingState struct {
	// landed is set once a page has loaded for this item.
	landed bool
	// stale is set while the tab still shows the last item's page, because this
	// one's did not load.
	stale     bool
	crashed   bool
	throttled wire.Answer
}

type browsingKey struct{}

func (b *browsing) snapshot() browsingState {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.browsingState
}

func (b *browsing) update(change func(*browsingState)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.browsingState)
}

// intercept wraps each helper call in the batch's manners.
func (p *Program) intercept(ctx context.Context, inv *builtins.Invocation, next func(context.Context) (any, error)) (any, error) {
	if inv.Helper.Inert {
		return next(ctx)
	}
	c := &call{hosts: p.hosts, attempt: runner.Of(ctx)}
	if c.seen, _ = ctx.Value(browsingKey{}).(*browsing); c.seen == nil {
		c.seen = &browsing{} // the script's top level
	}
	ctx = fetch.WithHook(builtins.WithTabNews(ctx, c.hear), c)
	var result any
	var err error
	if inv.Helper.InDaemon() {
		p.hold()
		result, err = c.inBrowser(ctx, inv, next)
	} else {
		result, err = next(ctx)
	}
	if inv.Helper.Name == "read" && err == nil {
		c.forgiveGuesses(inv.Args.Text("url"))
	}
	return result, c.judge(ctx, err)
}

// call is one helper call. It is the fetch.Hook of the requests made for it.
type call struct {
	hosts   *polite.Hosts
	attempt *runner.Attempt
	seen    *browsing
	// paced is the page that this call waited its turn for.
	paced *url.URL

	mu     sync.Mutex
	landed wire.Answer
	// refused holds the status of each address that answered 429 or 5xx.
	refused map[string]int
}

func (c *call) inBrowser(ctx context.Context, inv *builtins.Invocation, next func(context.Context) (any, error)) (any, error) {
	c.paced = destination(inv)
	if c.paced == nil && c.seen.snapshot().stale {
		builtins.ReleaseTab(ctx)
		c.seen.update(func(s *browsingState) { s.stale = false })
	}
	if c.paced == nil {
		return next(ctx)
	}
	defer c.seen.update(func(s *browsingState) { s.stale = !s.landed })
	// The tab comes first: requests would bunch up behind a browser's start.
	if inv.Helper.Name == "goto_url" {
		// A new item's #fragment must load the page, not move about in the last item's.
		fresh := !c.seen.snapshot().landed && strings.Contains(inv.Args.Text("url"), "#")
		if err := builtins.OpenOwnTab(ctx, fresh); err != nil {
			c.seen.update(func(s *browsingState) { s.crashed = ctx.Err() == nil })
			return nil, err
		}
	}
	if err := c.Before(ctx, c.paced); err != nil {
		return nil, err
	}
	return next(ctx)
}

// destination is the page that a helper is about to load, if its arguments say.
func destination(inv *builtins.Invocation) *url.URL {
	if name := inv.Helper.Name; name != "goto_url" && name != "new_tab" {
		return nil
	}
	address, err := page.NormalizeURL(inv.Args.Text("url"))
	if err != nil {
		return nil
	}
	u, _ := fetch.ParseURL(address) // nil for what is not on the web
	return u
}

func (c *call) hear(news wire.TabNews) {
	c.seen.update(func(s *browsingState) {
		s.crashed, s.landed, s.throttled = s.crashed || news.Crashed, s.landed || news.Landed.Status != 0, news.Throttled
	})
	if news.Landed.Status != 0 {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.landed = news.Landed
	}
}

// Before waits for the host's turn.
func (c *call) Before(ctx context.Context, u *url.URL) error { return c.hosts.Wait(ctx, u) }

// After ends a request that was told to back off, or the client would retry it
// beyond --retries. Other refusals are left to the helper's own error, then to judge.
func (c *call) After(ctx context.Context, u *url.URL, status int, retryAfter time.Duration) error {
	c.hosts.Observe(ctx, u, status, retryAfter)
	c.mu.Lock()
	defer c.mu.Unlock()
	if polite.Refuses(status) {
		if c.refused == nil {
			c.refused = map[string]int{}
		}
		c.refused[fetch.Show(u)] = status
	}
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable {
		return refusal(fetch.Show(u), status)
	}
	return nil
}

// forgiveGuesses drops the refusals of the addresses that read tried on its own, such as llms.txt.
func (c *call) forgiveGuesses(asked string) {
	u, err := fetch.ParseURL(asked)
	maps.DeleteFunc(c.refused, func(address string, _ int) bool { return err != nil || address != fetch.Show(u) })
}

// judge returns the error that the call ends with, given the helper's own.
func (c *call) judge(ctx context.Context, err error) error {
	if landed := c.landed; landed.Status != 0 {
		if failure := c.arrive(ctx, landed); err == nil {
			err = failure
		}
	}
	for address, status := range c.refused {
		if err == nil {
			err = refusal(address, status)
		}
	}
	if err == nil {
		return nil
	}
	switch kind := fault.From(err, fault.Runtime).Kind; {
	case kind == fault.Lost:
		c.seen.update(func(s *browsingState) { s.crashed = true })
	case c.attempt != nil && (len(c.refused) > 0 || kind == fetch.NetworkError || kind == fault.Navigation):
		c.attempt.Passing()
	}
	return err
}

// arrive holds a page that was reached by a redirect or a click to the same
// rules as one that was asked for, though only afterwards.
func (c *call) arrive(ctx context.Context, landed wire.Answer) error {
	u, err := url.Parse(landed.URL)
	if err != nil {
		return nil
	}
	_ = c.After(ctx, u, landed.Status, config.Seconds(landed.RetryAfter).Duration())
	switch {
	case polite.Refuses(landed.Status):
		return nil
	case c.paced == nil:
		return c.hosts.Wait(ctx, u)
	case u.Host != c.paced.Host || u.RequestURI() != c.paced.RequestURI():
		return c.hosts.Check(ctx, u)
	}
	return nil
}

// refusal is the HTTPError that http_get would raise, without a body or headers.
func refusal(address string, status int) error {
	err := webvalue.NewResponse(&fetch.Response{URL: address, Status: status, Header: http.Header{}}, nil).Err()
	return pyvalue.AsException(err).WithHint("the site is busy or failing; run the batch again later, or lower --rate")
}

// throttled is the failure of an item whose page loaded but was refused its data.
func (p *Program) throttled(ctx context.Context, answer wire.Answer) error {
	u, err := url.Parse(answer.URL)
	if err != nil {
		return err
	}
	p.hosts.Observe(ctx, u, answer.Status, config.Seconds(answer.RetryAfter).Duration())
	return fault.New(fetch.StatusError, "HTTP Error 429: the page's own request was refused (%s)", fetch.Show(u)).WithHint("lower --rate")
}
