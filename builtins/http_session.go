package builtins

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/session"
	"bexec/internal/web/fetch"
	"bexec/internal/web/inpage"
)

// sessionRequest is a request that the daemon completes with the session's credentials.
type sessionRequest struct {
	URL        string         `json:"url"`
	Method     string         `json:"method"`
	Header     http.Header    `json:"header"`
	Body       []byte         `json:"body"`
	Like       jsontext.Value `json:"like" default:"None"`
	Cookies    bool           `json:"cookies"`
	Timeout    config.Seconds `json:"timeout"`
	MaxBytes   int64          `json:"max_bytes"`
	NoRedirect bool           `json:"no_redirect"`
	Raw        bool           `json:"raw"`
}

func sendAsSession(ctx context.Context, e *Env, r fetch.Request, a httpRequestArgs) (*fetch.Response, error) {
	u, err := fetch.ParseURL(r.URL)
	if err := cmp.Or(err, checkTimeout(a.Timeout), a.check()); err != nil {
		return nil, err
	}
	return sendThroughDaemon(ctx, e, u, "fetch_as_session", sessionRequest{
		URL: r.URL, Method: r.Method, Header: r.Header, Body: r.Body, Like: a.Like, Cookies: a.Cookies == nil || *a.Cookies,
		Timeout: a.Timeout, MaxBytes: min(a.MaxBytes, inpage.MaxBytes), NoRedirect: r.NoRedirect, Raw: r.Raw,
	})
}

func fetchAsSession(ctx context.Context, c *Call, a sessionRequest) (*fetch.Transit, error) {
	u, err := fetch.ParseURL(a.URL)
	if err != nil {
		return nil, err
	}
	pages, err := c.Pages(ctx)
	if err != nil {
		return nil, err
	}
	r := fetch.Request{URL: a.URL, Method: a.Method, Header: a.Header, Body: a.Body, Timeout: a.Timeout.Duration(), MaxBytes: a.MaxBytes, NoRedirect: a.NoRedirect, Raw: a.Raw}
	if a.Like != nil {
		return nil, fault.New(fault.Value, "there is no network log")
	}
	client, err := session.Shared(c.Session, func() *sessionClient { return &sessionClient{} }).get(c)
	if err != nil {
		return nil, err
	}
	send := client.Do
	if a.Cookies {
		send = func(ctx context.Context, r fetch.Request) (*fetch.Response, error) {
			return inpage.WithCookies(ctx, pages, u, func(jar http.CookieJar) (*fetch.Response, error) {
				r.Jar = jar
				return client.Do(ctx, r)
			})
		}
	}
	response, err := send(ctx, r)
	if err != nil {
		return nil, err
	}
	response.Header.Del("Set-Cookie")
	return fetch.Pack(response), nil
}

// sessionClient keeps a session's connections in the daemon, for as long as its proxy stays the same.
type sessionClient struct {
	mu       sync.Mutex
	client   *fetch.Client
	proxy    string
	insecure bool
}

func (s *sessionClient) get(c *Call) (_ *fetch.Client, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if launch, owner := c.Settings.Launch, c.Session; s.client == nil || s.proxy != launch.Proxy || s.insecure != launch.IgnoreHTTPSErrors {
		s.proxy, s.insecure = launch.Proxy, launch.IgnoreHTTPSErrors
		s.client, err = fetch.New(fetch.Options{Proxy: s.proxy, IgnoreHTTPSErrors: s.insecure, CheckURL: func(url string) error { return owner.Rules().CheckURL(url) }})
	}
	return s.client, err
}
