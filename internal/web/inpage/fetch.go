package inpage

import (
	"context"
	_ "embed"
	"errors"
	"net/http"

	"bexec/internal/fault"
	"bexec/internal/page"
	"bexec/internal/web/fetch"
)

// MaxBytes bounds the answer to a request from a page, which travels as text.
const MaxBytes = 32 << 20

//go:embed fetch.js
var fetchSource string

var fetchLibrary = &page.Library{Name: "fetch.js", Source: fetchSource}

// Request is what a page is to fetch. URL may be relative to the page.
type Request struct {
	URL     string            `json:"url"`
	Method  string            `json:"method"`
	Headers map[string]string `json:"headers"`
	Body    []byte            `json:"body"`
	Seconds float64           `json:"seconds"`
}

// outcome is what fetch.js returns.
type outcome struct {
	URL         string      `json:"url"`
	Status      int         `json:"status"`
	Headers     [][2]string `json:"headers"`
	Body        []byte      `json:"body"`
	Failure     string      `json:"failure"`
	Message     string      `json:"message"`
	Origin      string      `json:"origin"`
	CrossOrigin bool        `json:"crossOrigin"`
}

// Fetch makes the request from the frame's document, with its cookies and under its rules. It is sent once.
func Fetch(ctx context.Context, frame *page.Frame, r Request) (*fetch.Response, error) {
	world, err := frame.World(ctx)
	if err != nil {
		return nil, err
	}
	world.Install(fetchLibrary)
	var out outcome
	err = world.Call(ctx, "fetchAsPage", &out, struct {
		Request
		MaxBytes int `json:"maxBytes"`
	}{r, MaxBytes})
	switch {
	case errors.Is(err, page.ErrNavigated):
		return nil, fault.New(fetch.NetworkError, "the page navigated before %s had answered", r.URL).WithHint("the request may have been sent; wait for the new page first")
	case err != nil:
		return nil, err
	case out.Failure != "":
		return nil, out.explain(r)
	}
	response := &fetch.Response{URL: out.URL, Status: out.Status, Header: http.Header{}, Body: out.Body}
	for _, pair := range out.Headers {
		response.Header.Add(pair[0], pair[1])
	}
	response.Header.Del("Content-Encoding")
	return response, nil
}

func (o outcome) explain(r Request) error {
	failure := fault.New(fetch.NetworkError, "the page cannot fetch %s: %s", o.URL, o.Message)
	switch {
	case o.Failure == "TimeoutError" || o.Failure == "AbortError":
		return fault.New(fault.Timeout, "%s did not answer in full within %g s", o.URL, r.Seconds).WithHint("allow a longer timeout")
	case o.Failure == "TooLarge":
		return fault.New(fetch.NetworkError, "the answer from %s is larger than %d bytes", o.URL, MaxBytes).WithHint("save it with download(url)")
	case o.Origin == "null":
		return failure.WithHint("the current tab shows no site; open one with goto_url first")
	case o.CrossOrigin:
		failure.Message += " (from " + o.Origin + ", so CORS applies)"
		return failure.WithHint("go to a page of that site first, or use http_request(url, cookies=True)")
	}
	return failure
}
