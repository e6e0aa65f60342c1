package builtins

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/pyvalue"
	"bexec/internal/web/fetch"
	"bexec/internal/web/inpage"
	"bexec/internal/web/webvalue"
)

func browserFetchHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "browser_fetch", Class: guard.Network, PageText: true, Reentrant: true,
			Summary: "Make a request from the current page, with its cookies.",
			Details: responseDetails + " CORS applies, as to the page's own scripts. A 4xx or 5xx is a response too; " +
				"a network failure gives a failure record, as in http_get_many. The answer may be up to 32 MiB.",
			Example: `print(browser_fetch("/api/me").json())`,
		}, browserFetch),
		inCaller(Doc{
			Name: "browser_fetch_many", Class: guard.Network, PageText: true,
			Summary: "Make many requests at once from the current page.",
			Details: "The results are in the order of requests, each as browser_fetch gives it.",
			Example: `pages = browser_fetch_many([f"/api/items?page={n}" for n in range(1, 6)])`,
		}, browserFetchMany),
		inDaemon(Doc{Name: "fetch_in_page", Hidden: true}, fetchInPage),
		inDaemon(Doc{Name: "fetch_base", Hidden: true}, func(ctx context.Context, c *Call, _ struct{}) (string, error) {
			frame, err := c.Frame(ctx)
			if err != nil {
				return "", err
			}
			return frame.URL(), nil
		}),
		inDaemon(Doc{Name: "fetch_as_session", Hidden: true}, fetchAsSession),
	}
}

type browserFetchArgs struct {
	URL         string         `json:"url" help:"an address, which may be relative to the page"`
	Method      string         `json:"method" default:"None" help:"GET, or POST if there is a body"`
	Headers     headerDict     `json:"headers" default:"None" help:"request headers"`
	Body        starlark.Value `json:"body" default:"None" help:"a str or bytes; a dict or list is sent as JSON"`
	JSONBody    starlark.Value `json:"json_body" default:"None" help:"the same as json"`
	JSON        starlark.Value `json:"json" default:"None" help:"a value to send as JSON"`
	Timeout     config.Seconds `json:"timeout" default:"20" help:"seconds for the whole request"`
	Binary      *bool          `json:"binary" default:"None" help:"True for bytes, False for a str; by default the content type decides"`
	ReturnError bool           `json:"return_error" default:"True" help:"False raises a network failure instead"`
}

func (a *browserFetchArgs) request() (inpage.Request, error) {
	if a.JSON == nil {
		a.JSON = a.JSONBody
	}
	payload, err := webvalue.NewPayload(a.Body, nil, a.JSON)
	if _, isText := pyvalue.AsString(a.Body); isText {
		payload.Type = "text/plain;charset=UTF-8" // what fetch() gives a string
	}
	r := inpage.Request{URL: a.URL, Method: methodFor(a.Method, payload), Headers: a.Headers.flat(payloadHeader(payload)), Body: payload.Data, Seconds: float64(a.Timeout)}
	return r, cmp.Or(err, checkTimeout(a.Timeout))
}

func browserFetch(ctx context.Context, e *Env, a browserFetchArgs) (starlark.Value, error) {
	r, err := a.request()
	if err != nil {
		return nil, err
	}
	var response *webvalue.Response
	unlocked(ctx, func() {
		var base *url.URL
		if base, err = fetchBase(ctx, e); err == nil {
			response, err = sendFromPage(ctx, e, base, r, a.Binary)
		}
	})
	if a.ReturnError && ctx.Err() == nil && (fault.Is(err, fetch.NetworkError) || fault.Is(err, fault.Timeout)) {
		return webvalue.NewFailure(a.URL, err, nil), nil
	}
	return response, err
}

// fetchItem is one of browser_fetch_many's requests.
type fetchItem struct {
	URL    string `json:"url"`
	Method string `json:"method"`
	getOptions
	Body     jsontext.Value `json:"body"`
	JSON     jsontext.Value `json:"json"`
	JSONBody jsontext.Value `json:"json_body"`
}

type browserFetchManyArgs struct {
	Requests       []urlOr[fetchItem] `json:"requests" help:"URLs, or dicts of browser_fetch's arguments"`
	Timeout        config.Seconds     `json:"timeout" default:"20" help:"seconds for each request"`
	MaxConcurrency int                `json:"max_concurrency" default:"6" help:"how many requests run at once"`
	ReturnErrors   bool               `json:"return_errors" default:"True" help:"False raises the first network failure instead"`
	MaxWorkers     int                `json:"max_workers" default:"None" help:"the same as max_concurrency"`
}

func browserFetchMany(ctx context.Context, e *Env, a browserFetchManyArgs) (starlark.Value, error) {
	base, err := fetchBase(ctx, e)
	if err := cmp.Or(err, checkTimeout(a.Timeout)); err != nil {
		return nil, err
	}
	return webvalue.Gather(ctx, len(a.Requests), cmp.Or(a.MaxWorkers, a.MaxConcurrency), a.ReturnErrors, func(ctx context.Context, i int) (string, *webvalue.Response, error) {
		item := a.Requests[i].item
		one := browserFetchArgs{
			URL: item.URL, Method: item.Method, Headers: item.Headers, Timeout: cmp.Or(item.Timeout, a.Timeout),
			Body: valueOrNil(item.Body), JSON: valueOrNil(item.JSON), JSONBody: valueOrNil(item.JSONBody),
		}
		r, err := one.request()
		if err != nil {
			return item.URL, nil, err
		}
		response, err := sendFromPage(ctx, e, base, r, item.Binary)
		return item.URL, response, err
	})
}

func valueOrNil(data jsontext.Value) starlark.Value {
	if value, err := pyvalue.FromJSON(data); err == nil && value != starlark.None {
		return value
	}
	return nil
}

// fetchBase is the address that a page's requests are relative to.
func fetchBase(ctx context.Context, e *Env) (*url.URL, error) {
	var address string
	if err := e.Call(ctx, "fetch_base", nil, &address); err != nil {
		return nil, err
	}
	return fetch.Resolve(nil, address)
}

func sendFromPage(ctx context.Context, e *Env, base *url.URL, r inpage.Request, binary *bool) (*webvalue.Response, error) {
	u, err := fetch.Resolve(base, r.URL)
	if err != nil || r.URL == "" {
		return nil, fault.New(fault.Value, "%.200q is not a URL", r.URL).WithHint("give a whole address, or a path on the page's site")
	}
	fetched, err := sendThroughDaemon(ctx, e, u, "fetch_in_page", r)
	if err != nil {
		return nil, err
	}
	return webvalue.NewResponse(fetched, binary), nil
}

// sendThroughDaemon has a hidden helper make a request, under the caller's domain lists and pacing.
func sendThroughDaemon(ctx context.Context, e *Env, u *url.URL, helper string, args any) (*fetch.Response, error) {
	hook := fetch.HookOf(ctx)
	if err := e.Rules.CheckURL(u.String()); err != nil {
		return nil, err
	}
	if err := hook.Before(ctx, u); err != nil {
		return nil, err
	}
	var answer fetch.Transit
	if err := e.Call(ctx, helper, args, &answer); err != nil {
		return nil, err
	}
	if answer.Header == nil {
		answer.Header = http.Header{}
	}
	wait, _ := answer.RetryAfter()
	return answer.Unpack(), hook.After(ctx, u, answer.Status, wait)
}

func fetchInPage(ctx context.Context, c *Call, r inpage.Request) (*fetch.Transit, error) {
	frame, err := c.Frame(ctx)
	if err != nil {
		return nil, err
	}
	response, err := inpage.Fetch(ctx, frame, r)
	if err != nil {
		return nil, err
	}
	return fetch.Pack(response), nil
}
