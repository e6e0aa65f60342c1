package cloud

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/pause"
)

const (
	createTimeout = 90 * time.Second
	stopTimeout   = 8 * time.Second
	stopAttempts  = 3
	// A plan also limits the browsers started in a minute.
	createAttempts = 3
	maxRetryAfter  = time.Minute
	maxReplyBytes  = 1 << 20
)

// Browser is a rented browser.
type Browser struct {
	Provider string `json:"provider"`
	ID       string `json:"id"`
	// Endpoint is its CDP address, which may hold the API key.
	Endpoint string `json:"endpoint,omitzero"`
	LiveURL  string `json:"live_url,omitzero"`
	// Expires is when the provider ends it.
	Expires time.Time `json:"expires,omitzero"`
}

// tooSoon is a refusal for now, which says how long to wait. Nothing was rented.
type tooSoon struct {
	error
	wait time.Duration
}

func (t tooSoon) Unwrap() error { return t.error }

// createInTurn is create, tried again only after tooSoon: after any other failure, a second
// try could bill twice. The end of ctx ends its waiting, but not a request under way.
func createInTurn(ctx context.Context, o Order) (Browser, error) {
	for attempt := 1; ; attempt++ {
		b, err := create(context.WithoutCancel(ctx), o)
		if soon, ok := errors.AsType[tooSoon](err); !ok || attempt == createAttempts || pause.For(ctx, soon.wait) != nil {
			return b, err
		}
	}
}

// create rents a browser. Even with an error, a result that has an ID must be stopped.
func create(ctx context.Context, o Order) (Browser, error) {
	p, err := findProvider(o.Provider)
	if err != nil {
		return Browser{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, createTimeout)
	defer cancel()
	if o.ProfileName != "" {
		if o.ProfileID, err = o.findProfile(ctx, p); err != nil {
			return Browser{}, err
		}
	}
	_, data, err := o.send(ctx, p, http.MethodPost, p.createPath, p.createBody(o))
	if err != nil {
		return Browser{}, err
	}
	text := fieldsOf(data)
	b := Browser{Provider: p.name, ID: text("id"), LiveURL: text(p.liveField), Expires: time.Now().Add(time.Duration(o.Minutes) * time.Minute)}
	endpoint, err := url.Parse(text(p.endpointField))
	if b.ID == "" || err != nil || endpoint.Host == "" {
		return b, fault.New(fault.Lost, "%s's reply lacks id or %s", p.name, p.endpointField).WithHint("check the provider's dashboard and status page")
	}
	addParameter(endpoint, p.keyParameter, o.Key)
	if !o.NoKeepAlive {
		addParameter(endpoint, p.keepAliveParameter, "true")
	}
	b.Endpoint = endpoint.String()
	if p.livePath != "" {
		ctx, cancel := context.WithTimeout(ctx, stopTimeout)
		defer cancel()
		_, data, _ = o.send(ctx, p, http.MethodGet, withID(p.livePath, b.ID), nil) // The browser works without a live view.
		b.LiveURL = fieldsOf(data)(p.liveField)
	}
	return b, nil
}

// fieldsOf returns what reads a reply's text fields, as "" where there is none.
func fieldsOf(data []byte) func(field string) string {
	var reply object
	_ = lenient.Unmarshal(data, &reply)
	return func(field string) string { s, _ := reply[field].(string); return s }
}

func withID(path, id string) string { return strings.Replace(path, "{id}", url.PathEscape(id), 1) }

func (p provider) createBody(o Order) object {
	body := object{}
	set(body, p.timeoutField, int64(time.Duration(o.Minutes)*time.Minute/p.timeoutUnit))
	set(body, p.profileField, o.ProfileID)
	set(body, p.projectField, o.Project)
	set(body, p.keepAliveField, !o.NoKeepAlive)
	set(body, p.persistField, o.ProfileID != "")
	if o.ProxyCountry != "" {
		maps.Copy(body, p.proxyIn(strings.Replace(strings.ToUpper(o.ProxyCountry), "UK", "GB", 1)))
	}
	return body
}

// set stores a value at a dotted path, unless either is empty.
func set(body object, path string, value any) {
	if path == "" || value == "" || value == false {
		return
	}
	if outer, rest, nested := strings.Cut(path, "."); nested {
		inner, exists := body[outer].(object)
		if !exists {
			inner = object{}
		}
		set(inner, rest, value)
		path, value = outer, inner
	}
	body[path] = value
}

func addParameter(endpoint *url.URL, name, value string) {
	if name != "" && !endpoint.Query().Has(name) {
		endpoint.RawQuery = strings.TrimPrefix(endpoint.RawQuery+"&"+name+"="+url.QueryEscape(value), "&")
	}
}

// stop ends a browser. One that the provider no longer knows counts as stopped.
func stop(o Order, id string) error {
	p, err := findProvider(o.Provider)
	if err != nil {
		return err
	}
	body := maps.Clone(p.stopBody)
	set(body, p.projectField, o.Project)
	for attempt := range stopAttempts {
		time.Sleep(time.Duration(attempt) * 300 * time.Millisecond)
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		var status int
		var data []byte
		status, data, err = o.send(ctx, p, p.stopMethod, withID(p.stopPath, id), body)
		cancel()
		var reply struct {
			Success *bool `json:"success"` // Steel may say no with a status of 200
		}
		if lenient.Unmarshal(data, &reply) == nil && reply.Success != nil && !*reply.Success {
			err = fmt.Errorf("it answered %s", o.excerpt(string(data)))
		}
		if err == nil || status == http.StatusNotFound || status == http.StatusGone {
			return nil
		}
		if status/100 == 4 && status != http.StatusTooManyRequests {
			break
		}
	}
	return fault.New(fault.Browser, "the browser %s at %s may still be running and billed: %v", id, p.name, err).
		WithHint("run `bexec remote stop` again, or stop it in the provider's dashboard")
}

func (o Order) send(ctx context.Context, p provider, method, path string, body object) (status int, reply []byte, err error) {
	var payload []byte
	if method != http.MethodGet {
		payload, _ = json.Marshal(body, json.Deterministic(true))
	}
	request, err := http.NewRequestWithContext(ctx, method, o.API+path, bytes.NewReader(payload))
	if err != nil {
		return 0, nil, fault.New(fault.Usage, "%s: %v", p.name, err)
	}
	request.Header.Set(p.keyHeader, o.Key)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultTransport.RoundTrip(request) // No redirects: they would carry the key along.
	if err == nil {
		defer response.Body.Close()
		reply, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	}
	if err != nil {
		return 0, nil, fault.New(fault.Lost, "cannot reach %s: %s", p.name, o.excerpt(err.Error()))
	}
	if response.StatusCode/100 == 2 {
		return response.StatusCode, reply, nil
	}
	failure := fault.New(fault.Lost, "%s answered %s: %s", p.name, response.Status, o.excerpt(string(reply)))
	switch response.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		failure.Hint = "check " + p.keyVariable + ", and what your plan allows"
	case http.StatusPaymentRequired:
		failure.Hint = "check the account's credit, and what your plan allows"
	case http.StatusTooManyRequests:
		failure.Hint = "the plan allows no more browsers for now; stop one, or wait"
		if wait, err := time.ParseDuration(response.Header.Get("Retry-After") + "s"); err == nil && wait <= maxRetryAfter {
			return response.StatusCode, nil, tooSoon{failure, wait}
		}
	}
	return response.StatusCode, nil, failure
}

// excerpt makes a provider's words fit for a message: short, on one line, without the key.
func (o Order) excerpt(text string) string {
	return clip.Head(clip.OneLine(strings.ReplaceAll(text, o.Key, "***")), 300)
}
