// Package fetch is bexec's HTTP client. It follows redirects, decompresses and
// decodes text as a browser does, within limits of size and time.
package fetch

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"time"
)

// Options are the settings that every request of a Client shares.
type Options struct {
	// Proxy is an http, https or socks5 URL, or a bare HOST:PORT. Without one,
	// HTTP_PROXY, HTTPS_PROXY and NO_PROXY decide.
	Proxy             string
	IgnoreHTTPSErrors bool
	// CheckURL, if set, is asked before each request and each redirect. Its
	// error is returned as it is, and nothing is sent.
	CheckURL func(url string) error
	// Filter, if set, may change each final answer before Do returns it.
	Filter func(context.Context, *Response) error
}

// Client sends requests over reused connections. It is safe for concurrent use.
type Client struct {
	transport *http.Transport
	proxyFor  func(*url.URL) *url.URL
	checkURL  func(url string) error
	filter    func(context.Context, *Response) error
}

// New returns a client. It opens no connection until it is used.
func New(o Options) (*Client, error) {
	proxyFor, err := proxyChooser(o.Proxy)
	if err != nil {
		return nil, err
	}
	c := &Client{proxyFor: proxyFor, checkURL: o.CheckURL, filter: o.Filter}
	c.transport = &http.Transport{
		Proxy:                  func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL), nil },
		DialContext:            dial,
		TLSClientConfig:        &tls.Config{InsecureSkipVerify: o.IgnoreHTTPSErrors},
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConns:           512,
		MaxIdleConnsPerHost:    256,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: 1 << 20,
		ReadBufferSize:         32 << 10,
		OnProxyConnectResponse: func(_ context.Context, proxy *url.URL, _ *http.Request, r *http.Response) error {
			return proxyRefusal(proxy, r.StatusCode)
		},
	}
	return c, nil
}

// Close drops the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// connectTimeout bounds a connection attempt that outlives its request.
const connectTimeout = 2 * time.Minute

// dial sends every name under .localhost to loopback, as browsers do.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	if host, port, err := net.SplitHostPort(address); err == nil && isUnderLocalhost(host) {
		address = net.JoinHostPort("localhost", port)
	}
	control, _ := ctx.Value(dialControlKey{}).(dialControl)
	return (&net.Dialer{Timeout: connectTimeout, Control: control}).DialContext(ctx, network, address)
}
