// Package fetch is bexec's HTTP client. It follows redirects, decompresses and
// decodes text as a browser does, within limits of size and time.
package fetch

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"bexec/internal/config"
	"bexec/internal/fault"
)

// Options are the settings that every request of a Client shares.
type Options struct {
	// Proxy is an http, https or socks5 URL, or a bare HOST:PORT. Nothing in the
	// environment stands in for it.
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
	proxy     *url.URL
	checkURL  func(url string) error
	filter    func(context.Context, *Response) error
}

// New returns a client. It opens no connection until it is used.
func New(o Options) (*Client, error) {
	proxy, err := ParseProxy(o.Proxy)
	if err != nil {
		return nil, err
	}
	c := &Client{proxy: proxy, checkURL: o.CheckURL, filter: o.Filter}
	c.transport = &http.Transport{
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
		OnProxyConnectResponse: func(_ context.Context, _ *url.URL, _ *http.Request, r *http.Response) error {
			return c.proxyRefusal(r.StatusCode)
		},
	}
	if proxy != nil {
		c.transport.Proxy = http.ProxyURL(proxy)
	}
	return c, nil
}

// Close drops the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// connectTimeout bounds a connection attempt that outlives its request.
const connectTimeout = 2 * time.Minute

// dial sends every name under .localhost to loopback, as browsers do.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	if host, port, err := net.SplitHostPort(address); err == nil && strings.HasSuffix(strings.TrimSuffix(host, "."), ".localhost") {
		address = net.JoinHostPort("localhost", port)
	}
	control, _ := ctx.Value(dialControlKey{}).(dialControl)
	return (&net.Dialer{Timeout: connectTimeout, Control: control}).DialContext(ctx, network, address)
}

// ParseProxy reads the value of --proxy, and returns nil for "".
func ParseProxy(address string) (*url.URL, error) {
	if address == "" {
		return nil, nil
	}
	scheme, rest, found := strings.Cut(address, "://")
	if !found {
		scheme, rest = "http", address
	}
	// People paste passwords unescaped, so the last @ ends the credentials.
	at := strings.LastIndex(rest, "@")
	u, err := url.Parse(scheme + "://" + rest[at+1:])
	if err != nil || u.Host == "" || !strings.Contains(" http https socks5 socks5h ", " "+u.Scheme+" ") {
		return nil, fault.New(fault.Usage, "%s is not a proxy address", config.Redact(address)).
			WithHint("write http://[USER:PASSWORD@]HOST:PORT, https://… or socks5://…")
	}
	if at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		u.User = url.UserPassword(unescape(user), unescape(password))
	}
	return u, nil
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// proxyRefusal keeps a proxy's demand for a password from passing as the site's answer.
func (c *Client) proxyRefusal(status int) error {
	if c.proxy == nil || status != http.StatusProxyAuthRequired {
		return nil
	}
	return fault.New(NetworkError, "the proxy %s refused the user name or password (407)", c.proxy.Host).
		WithHint("pass them as --proxy %s://USER:PASSWORD@%s", c.proxy.Scheme, c.proxy.Host)
}
