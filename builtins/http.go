package builtins

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.starlark.net/starlark"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/pyvalue"
	"bexec/internal/web/fetch"
	"bexec/internal/web/webvalue"
)

const responseDetails = "A response is a str (bytes for a type that is not text) with .status_code, .status, .ok, .headers, .url, .text, .content, .json() and .raise_for_status()."

func httpHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "http_get", Class: guard.Network, PageText: true,
			Summary: "Fetch a URL over plain HTTP, with no browser.",
			Details: responseDetails + " A 4xx or 5xx raises urllib.error.HTTPError, a network failure URLError, and the timeout TimeoutError. " +
				"A 429 or 503 is tried again if its Retry-After fits in the timeout. Headers that could hold a credential do not follow a redirect to another origin.",
			Example: `print(http_get("https://example.com/api/items").json())`,
		}, httpGet),
		inCaller(Doc{
			Name: "http_get_many", Class: guard.Network, PageText: true,
			Summary: "Fetch many URLs at once over plain HTTP.",
			Details: "The results are in the order of urls. A request that fails, or gets a 4xx or 5xx, gives a failure record: " +
				"a false dict {ok, url, error, status_code, status, headers} whose keys are also attributes.",
			Example: "for page in http_get_many([\"https://example.com/1\", \"https://example.com/2\"]):\n    print(page.url, len(page) if page.ok else page.error)",
		}, httpGetMany),
		inCaller(Doc{
			Name: "http_request", Class: guard.Network, PageText: true, Reentrant: true,
			Summary: "Send any HTTP request, if need be with the browser's login.",
			Details: responseDetails + " A 4xx or 5xx is returned, not raised. With like= or cookies=True the daemon sends the request: " +
				"the script never sees those headers and cookies, they go to the URL's own origin only, and cookies that the answer sets go to the browser.",
			Example: `print(http_request("https://example.com/api/cart", method="POST", json={"sku": 7}, cookies=True).json())`,
		}, httpRequest),
	}
}

// HTTPClient is the run's client, under the session's proxy and domain lists.
func (e *Env) HTTPClient() (*fetch.Client, error) {
	return shared(e, func() (*fetch.Client, error) {
		launch := e.Settings.Launch
		return fetch.New(fetch.Options{Proxy: launch.Proxy, IgnoreHTTPSErrors: launch.IgnoreHTTPSErrors, CheckURL: e.Rules.CheckURL, Filter: e.maskResponse})
	})
}

// headerDict is request headers as scripts write them: a number counts as its text, and None as absent.
type headerDict map[string]jsontext.Value

// flat is over, with each name's one value.
func (d headerDict) flat(base http.Header) map[string]string {
	values := map[string]string{}
	for name, list := range d.over(base) {
		values[name] = list[0]
	}
	return values
}

// over returns the headers, added to a copy of base.
func (d headerDict) over(base http.Header) http.Header {
	header := base.Clone()
	if header == nil {
		header = http.Header{}
	}
	for name, value := range d {
		text := string(value)
		if value.Kind() == '"' {
			_ = lenient.Unmarshal(value, &text)
		}
		if header.Set(name, text); value.Kind() == 'n' {
			header.Del(name)
		}
	}
	return header
}

func checkTimeout(timeout config.Seconds) error {
	if timeout <= 0 {
		return fault.New(fault.Value, "the timeout must be above 0, not %g", timeout).WithHint("it is in seconds")
	}
	return nil
}

type getOptions struct {
	Headers headerDict     `json:"headers" default:"None" help:"request headers"`
	Timeout config.Seconds `json:"timeout" default:"20" help:"seconds for the whole request"`
	Binary  *bool          `json:"binary" default:"None" help:"True for bytes, False for a str; by default the content type decides"`
}

type sizeOption struct {
	MaxBytes int64 `json:"max_bytes" default:"67108864" help:"the longest body to accept, after decompression"`
}

// sendPlain makes a request from this process, within the given limits.
func sendPlain(ctx context.Context, e *Env, r fetch.Request, timeout config.Seconds, size sizeOption) (*fetch.Response, error) {
	client, err := e.HTTPClient()
	if err := cmp.Or(err, checkTimeout(timeout), size.check()); err != nil {
		return nil, err
	}
	r.Timeout, r.MaxBytes = timeout.Duration(), size.MaxBytes
	return client.Do(ctx, r)
}

func (o sizeOption) check() error {
	if o.MaxBytes <= 0 || o.MaxBytes > pyvalue.MaxBytes {
		return fault.New(fault.Value, "max_bytes must be from 1 to %d, not %d", pyvalue.MaxBytes, o.MaxBytes).WithHint("save a larger file with download(url)")
	}
	return nil
}

type httpGetArgs struct {
	URL string `json:"url" help:"an http or https address"`
	getOptions
	UseProxy bool `json:"use_proxy" default:"False" help:"changes nothing: the session's proxy, or else HTTP_PROXY and HTTPS_PROXY, always apply"`
	sizeOption
}

func httpGet(ctx context.Context, e *Env, a httpGetArgs) (starlark.Value, error) {
	if a.UseProxy && e.Settings.Launch.Proxy == "" {
		return nil, fault.New(fault.Value, "use_proxy=True, but the session has no proxy").WithHint("name one with --proxy URL")
	}
	fetched, err := sendPlain(ctx, e, fetch.Request{URL: a.URL, Header: a.Headers.over(nil)}, a.Timeout, a.sizeOption)
	if err != nil {
		return nil, err
	}
	response := webvalue.NewResponse(fetched, a.Binary)
	return response, response.Err()
}

// getItem is one of http_get_many's URLs. What it leaves out comes from the call.
type getItem struct {
	URL string `json:"url"`
	getOptions
}

type httpGetManyArgs struct {
	URLs []urlOr[getItem] `json:"urls" help:"URLs, or dicts of url, headers, timeout and binary"`
	getOptions
	MaxWorkers   int  `json:"max_workers" default:"8" help:"how many requests run at once"`
	ReturnErrors bool `json:"return_errors" default:"True" help:"False raises the first failure instead"`
	sizeOption
}

func httpGetMany(ctx context.Context, e *Env, a httpGetManyArgs) (starlark.Value, error) {
	_, err := e.HTTPClient()
	if err := cmp.Or(err, checkTimeout(a.Timeout), a.check()); err != nil {
		return nil, err
	}
	common := a.Headers.over(nil)
	return webvalue.Gather(ctx, len(a.URLs), a.MaxWorkers, a.ReturnErrors, func(ctx context.Context, i int) (string, *webvalue.Response, error) {
		item := a.URLs[i].item
		fetched, err := sendPlain(ctx, e, fetch.Request{URL: item.URL, Header: item.Headers.over(common)}, cmp.Or(item.Timeout, a.Timeout), a.sizeOption)
		if err != nil {
			return item.URL, nil, err
		}
		response := webvalue.NewResponse(fetched, cmp.Or(item.Binary, a.Binary))
		return item.URL, response, response.Err()
	})
}

type httpRequestArgs struct {
	URL     string         `json:"url" help:"an http or https address"`
	Method  string         `json:"method" default:"None" help:"GET, or POST if there is a body"`
	Headers headerDict     `json:"headers" default:"None" help:"request headers"`
	Body    starlark.Value `json:"body" default:"None" help:"a str or bytes; a dict or list is sent as JSON"`
	JSON    starlark.Value `json:"json" default:"None" help:"a value to send as JSON"`
	Data    starlark.Value `json:"data" default:"None" help:"a dict to send as a form"`
	Params  starlark.Value `json:"params" default:"None" help:"a dict to add to the URL's query"`
	Like    jsontext.Value `json:"like" default:"None" help:"an entry of network_log, or its id, whose headers to send, with the session's cookies"`
	Cookies *bool          `json:"cookies" default:"None" help:"True sends the browser session's cookies"`
	Timeout config.Seconds `json:"timeout" default:"20" help:"seconds for the whole request"`
	Binary  *bool          `json:"binary" default:"None" help:"True for bytes, False for a str; by default the content type decides"`
	Follow  bool           `json:"follow_redirects" alias:"allow_redirects" default:"True" help:"False returns a redirect itself"`
	Inflate bool           `json:"decompress" default:"True" help:"False asks for no compression, and undoes none"`
	sizeOption
}

func httpRequest(ctx context.Context, e *Env, a httpRequestArgs) (starlark.Value, error) {
	r := fetch.Request{URL: a.URL, NoRedirect: !a.Follow, Raw: !a.Inflate}
	payload, err := webvalue.NewPayload(a.Body, a.Data, a.JSON)
	if err == nil && a.Params != nil {
		r.URL, err = withQuery(a.URL, a.Params)
	}
	if err != nil {
		return nil, err
	}
	r.Method, r.Header, r.Body = methodFor(a.Method, payload), a.Headers.over(payloadHeader(payload)), payload.Data
	var fetched *fetch.Response
	unlocked(ctx, func() {
		if a.Like != nil || a.Cookies != nil && *a.Cookies {
			fetched, err = sendAsSession(ctx, e, r, a)
		} else {
			fetched, err = sendPlain(ctx, e, r, a.Timeout, a.sizeOption)
		}
	})
	if err != nil {
		return nil, err
	}
	return webvalue.NewResponse(fetched, a.Binary), nil
}

// unlocked lets a script's other threads run while a Reentrant helper waits.
func unlocked(ctx context.Context, wait func()) {
	if thread := interpreter(ctx); thread != nil {
		pyvalue.Blocking(thread, wait)
	} else {
		wait()
	}
}

func methodFor(asked string, payload webvalue.Payload) string {
	if payload.Data != nil {
		return strings.ToUpper(cmp.Or(asked, http.MethodPost))
	}
	return strings.ToUpper(cmp.Or(asked, http.MethodGet))
}

func payloadHeader(payload webvalue.Payload) http.Header {
	if payload.Type == "" {
		return nil
	}
	return http.Header{"Content-Type": {payload.Type}}
}

func withQuery(address string, params starlark.Value) (string, error) {
	u, err := fetch.ParseURL(address)
	if err != nil {
		return "", err
	}
	query, err := webvalue.EncodeForm(params)
	u.RawQuery = strings.Trim(u.RawQuery+"&"+query, "&")
	return u.String(), err
}

// urlOr is an item of a list of requests: a URL, or a dict of T's fields.
type urlOr[T any] struct{ item T }

// UnmarshalJSON refuses a key that T lacks, which would otherwise be lost without a word.
func (u *urlOr[T]) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() == '"' {
		data = fmt.Appendf(nil, `{"url":%s}`, data)
	}
	if err := json.Unmarshal(data, &u.item, json.RejectUnknownMembers(true)); err != nil {
		return fault.New(fault.Type, "%.200s is neither a URL nor a request's dict", redactedKeys(data)).WithHint("the keys are those of the helper for one request")
	}
	return nil
}

// redactedKeys describes a dict by its keys alone, since its values may be credentials.
func redactedKeys(data []byte) string {
	var dict Args
	if lenient.Unmarshal(data, &dict) != nil {
		return string(data)
	}
	return "a dict with the keys " + strings.Join(slices.Sorted(maps.Keys(dict)), ", ")
}

// Get makes a request under the session's proxy and guards.
func (e *Env) Get(ctx context.Context, url string, header http.Header) (*fetch.Response, error) {
	client, err := e.HTTPClient()
	if err == nil {
		err = e.Permit(ctx, "http_get", guard.Network)
	}
	if err != nil {
		return nil, err
	}
	return client.Do(ctx, fetch.Request{URL: url, Header: header})
}
