// Package intercept changes a session's requests on their way out: it answers
// or aborts them by route, and adds headers by origin.
package intercept

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/http/httpguts"

	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/page"
	"bexec/internal/weburl"
)

const maxRoutes = 1000

// Route is what to do with the requests whose URL matches Glob.
type Route struct {
	Glob    string
	Abort   bool
	Status  int
	Headers map[string]string
	Body    []byte
}

// rules are one context's. The slice and map are replaced, never changed.
type rules struct {
	// changing orders the changes; mu is never held while waiting for the browser.
	changing sync.Mutex
	stop     func()

	mu      sync.Mutex
	routes  []Route
	headers map[string]map[string]string
}

// Add puts a route before those already there, replacing one with the same glob.
func Add(ctx context.Context, pages *page.Context, route Route) error {
	if err := checkHeaders(route.Headers); err != nil {
		return err
	}
	return change(ctx, pages, func(r *rules) error {
		if len(r.routes) >= maxRoutes {
			return fault.New(fault.Value, "a session can have at most %d routes", maxRoutes).WithHint("remove some with unroute()")
		}
		r.routes = append([]Route{route}, without(r.routes, route.Glob)...)
		return nil
	})
}

// Remove drops the route with this glob, or all of them for "".
func Remove(ctx context.Context, pages *page.Context, glob string) error {
	return change(ctx, pages, func(r *rules) error {
		rest := without(r.routes, glob)
		if glob != "" && len(rest) == len(r.routes) {
			var globs []string
			for _, route := range r.routes {
				globs = append(globs, route.Glob)
			}
			return fault.New(fault.Value, "there is no route %q", glob).WithHint("the routes are %q", globs)
		}
		r.routes = rest
		return nil
	})
}

func without(routes []Route, glob string) []Route {
	return slices.DeleteFunc(slices.Clone(routes), func(r Route) bool { return glob == "" || r.Glob == glob })
}

// SetHeaders adds headers to the requests for one origin, and to no other. None removes them.
func SetHeaders(ctx context.Context, pages *page.Context, address string, headers map[string]string) error {
	address, _ = page.NormalizeURL(address)
	origin := originOf(address)
	if origin == "" || strings.Contains(origin, "*") {
		return fault.New(fault.Value, "%q is not one http or https origin", address).WithHint(`write it as "https://api.example.com"`)
	}
	if err := checkHeaders(headers); err != nil {
		return err
	}
	return change(ctx, pages, func(r *rules) error {
		next := map[string]map[string]string{}
		maps.Copy(next, r.headers)
		if next[origin] = headers; len(headers) == 0 {
			delete(next, origin)
		}
		r.headers = next
		return nil
	})
}

// Inherit gives pages the routes and headers of old, whose browser is out of reach.
func Inherit(ctx context.Context, pages, old *page.Context) error {
	was := page.Local[rules](&old.Locals)
	was.mu.Lock()
	routes, headers := was.routes, was.headers
	was.mu.Unlock()
	return change(ctx, pages, func(r *rules) error {
		r.routes, r.headers = routes, headers
		return nil
	})
}

func checkHeaders(headers map[string]string) error {
	for name, value := range headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fault.New(fault.Value, "the header %q has a name or value that HTTP cannot carry", name).WithHint("remove line breaks, and spaces in the name")
		}
	}
	return nil
}

func originOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || !weburl.IsHTTP(u) {
		return ""
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}

// change edits the rules, and pauses requests only while there are some.
func change(ctx context.Context, pages *page.Context, edit func(*rules) error) error {
	r := page.Local[rules](&pages.Locals)
	r.changing.Lock()
	defer r.changing.Unlock()
	r.mu.Lock()
	err := edit(r)
	wanted := len(r.routes)+len(r.headers) > 0
	r.mu.Unlock()
	switch {
	case err != nil || wanted == (r.stop != nil):
		return err
	case wanted:
		return r.start(ctx, pages)
	}
	defer r.stop()
	r.stop = nil
	return pages.Apply(ctx, pausing(false))
}

func (r *rules) start(ctx context.Context, pages *page.Context) error {
	unobserve := pages.Observe(r.onEvent)
	remove, err := pages.AddSetup(ctx, pausing(true))
	if err != nil {
		unobserve()
		return err
	}
	r.stop = func() { remove(); unobserve() }
	return nil
}

// pausing also turns off the caches and service workers that would answer first.
func pausing(on bool) page.Setup {
	return func(p *page.Part) {
		if p.Kind == "worker" { // its frame pauses its requests
			return
		}
		p.Send(network.CommandSetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: on})
		p.Send(network.CommandSetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: on})
		if on {
			p.Send(fetch.CommandEnable, nil)
		} else {
			p.Send(fetch.CommandDisable, nil)
		}
	}
}

type paused struct {
	ID      fetch.RequestID `json:"requestId"`
	Request struct {
		URL     string            `json:"url"`
		Method  string            `json:"method"`
		Headers map[string]string `json:"headers"`
	} `json:"request"`
}

func (r *rules) onEvent(e page.Event) {
	var p paused
	if e.Method != "Fetch.requestPaused" || lenient.Unmarshal(e.Params, &p) != nil {
		return
	}
	r.mu.Lock()
	routes, extra := r.routes, r.headers[originOf(p.Request.URL)]
	r.mu.Unlock()
	switch i := slices.IndexFunc(routes, func(route Route) bool { return page.MatchURL(route.Glob, p.Request.URL) }); {
	case i >= 0 && routes[i].Abort:
		e.Session.Send(fetch.CommandFailRequest, fetch.FailRequestParams{RequestID: p.ID, ErrorReason: network.ErrorReasonFailed})
	case i >= 0:
		e.Session.Send(fetch.CommandFulfillRequest, routes[i].answer(&p))
	case extra != nil:
		// The browser does not carry these on to a redirect's next hop.
		e.Session.Send(fetch.CommandContinueRequest, fetch.ContinueRequestParams{RequestID: p.ID, Headers: merged(p.Request.Headers, extra)})
	default:
		e.Session.Send(fetch.CommandContinueRequest, fetch.ContinueRequestParams{RequestID: p.ID})
	}
}

// answer lets a page on another origin read the made-up response.
func (route Route) answer(p *paused) fetch.FulfillRequestParams {
	defaults := map[string]string{}
	if origin := p.Request.Headers["Origin"]; origin != "" {
		defaults["Access-Control-Allow-Origin"], defaults["Access-Control-Allow-Credentials"] = origin, "true"
	}
	reply := fetch.FulfillRequestParams{RequestID: p.ID, ResponseCode: int64(route.Status), ResponsePhrase: "Routed", Body: route.Body}
	if method := p.Request.Headers["Access-Control-Request-Method"]; method != "" && p.Request.Method == http.MethodOptions {
		defaults["Access-Control-Allow-Methods"], defaults["Access-Control-Allow-Headers"] = method, p.Request.Headers["Access-Control-Request-Headers"]
		reply.ResponseCode, reply.Body = 204, nil
	}
	reply.ResponseHeaders = merged(defaults, route.Headers)
	return reply
}

// merged lets over win, whatever the letter case of the names.
func merged(base, over map[string]string) (entries []*fetch.HeaderEntry) {
	for name, value := range over {
		entries = append(entries, &fetch.HeaderEntry{Name: name, Value: value})
	}
	for name, value := range base {
		if !slices.ContainsFunc(entries, func(e *fetch.HeaderEntry) bool { return strings.EqualFold(e.Name, name) }) {
			entries = append(entries, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	return entries
}
