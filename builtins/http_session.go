package builtins

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/config"
	"bexec/internal/evidence"
	"bexec/internal/fault"
	"bexec/internal/lenient"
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
		if r.Header, err = headersLike(evidence.Of(pages), a.Like, u, r); err != nil {
			return nil, err
		}
	}
	client, err := session.Shared(c.Session, func() *sessionClient { return &sessionClient{} }).get(c)
	if err != nil {
		return nil, err
	}
	var response *fetch.Response
	if a.Cookies {
		response, err = inpage.WithCookies(ctx, pages, u, func(jar http.CookieJar) (*fetch.Response, error) {
			r.Jar = jar
			return client.Do(ctx, r)
		})
	} else {
		response, err = client.Do(ctx, r)
	}
	if err != nil {
		return nil, err
	}
	response.Header.Del("Set-Cookie")
	return fetch.Pack(response), nil
}

// headersLike returns a logged request's headers with r's own over them, if u has that request's origin.
func headersLike(log *evidence.Recorder, like jsontext.Value, u *url.URL, r fetch.Request) (http.Header, error) {
	var entry struct {
		ID int `json:"id"`
	}
	if lenient.Unmarshal(like, &entry.ID) != nil && lenient.Unmarshal(like, &entry) != nil || entry.ID == 0 {
		return nil, fault.New(fault.Type, "like= takes an entry of network_log(), or its id").WithHint(`write like=network_log("/api")[-1]`)
	}
	address, sent, err := log.Sent(entry.ID)
	if err != nil {
		return nil, err
	}
	if logged, err := fetch.ParseURL(address); err != nil || fetch.Origin(logged) != fetch.Origin(u) {
		return nil, fault.New(fault.Value, "request %d did not go to %s, so its headers are not sent there", entry.ID, fetch.Origin(u)).
			WithHint("choose a logged request of that origin")
	}
	header := http.Header{}
	for name, value := range sent {
		// These describe the logged request's own body, range or cache, and cookies come fresh from the browser.
		name = http.CanonicalHeaderKey(name)
		own := slices.Contains([]string{"Cookie", "Host", "Content-Length", "Content-Encoding", "Accept-Encoding", "Range"}, name)
		if !own && !strings.HasPrefix(name, "If-") && !strings.HasPrefix(name, ":") && (name != "Content-Type" || len(r.Body) > 0) {
			header.Set(name, value)
		}
	}
	maps.Copy(header, r.Header)
	return header, nil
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
