package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"

	"bexec/internal/fault"
)

// The kinds of a failed request. A request that runs out of time is a fault.Timeout.
const (
	// NetworkError means that no complete, usable answer came.
	NetworkError fault.Kind = "URLError"
	// StatusError means that the server answered 4xx or 5xx.
	StatusError fault.Kind = "HTTPError"
)

// Err returns a StatusError if the server answered 4xx or 5xx, else nil.
func (r *Response) Err() error {
	if r.OK() {
		return nil
	}
	err := fault.New(StatusError, "HTTP Error %d: %s (%s)", r.Status, r.Reason(), r.URL)
	switch r.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return err.WithHint("if the site wants a login or a real browser, use browser_fetch(url) or http_request(url, cookies=True)")
	case http.StatusTooManyRequests:
		return err.WithHint("send fewer requests at once, or allow a timeout= longer than the server's Retry-After")
	}
	return err
}

// explain words a transport error. ctx is the caller's, without the request's own timeout.
func (x *exchange) explain(ctx context.Context, err error) error {
	where := Show(x.url)
	if own, ok := errors.AsType[*fault.Error](err); ok {
		return own
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if x.expired() {
		return fault.New(fault.Timeout, "%s did not answer in full within %g s", where, x.timeout.Seconds()).WithHint("allow a longer timeout")
	}
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	failure := fault.New(NetworkError, "cannot fetch %s: %v", where, err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	op, unreachable := errors.AsType[*net.OpError](err)
	switch {
	case badCertificate:
		return failure.WithHint("if you trust this server, pass --ignore-https-errors")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fault.New(NetworkError, "the answer from %s ended before it was complete", where).WithHint("try again")
	case unreachable && op.Op == "proxyconnect":
		return failure.WithHint("check the proxy's address in --proxy, or else in HTTP_PROXY and HTTPS_PROXY")
	case unreachable:
		return failure.WithHint("check the address, and that the server is running")
	}
	return failure
}
