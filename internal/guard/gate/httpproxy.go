package gate

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	tlsHandshake   = 0x16 // the first byte that a TLS client sends
	maxReplyHeader = 64 << 10
)

func (g *Gate) plainTransport() *http.Transport {
	return &http.Transport{
		Proxy:               func(r *http.Request) (*url.URL, error) { return r.Context().Value(upstreamKey{}).(*url.URL), nil },
		DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
		TLSHandshakeTimeout: dialTimeout,
		IdleConnTimeout:     time.Minute,
		MaxIdleConnsPerHost: 16,
		DisableCompression:  true,
	}
}

type upstreamKey struct{}

// throughHTTP uses an HTTP proxy as Chrome would: CONNECT for TLS and WebSockets,
// and whole requests for plain HTTP, as many proxies allow CONNECT to port 443 only.
func (g *Gate) throughHTTP(ctx context.Context, browser net.Conn, to target, upstream *url.URL) error {
	in := bufio.NewReader(browser)
	first, err := in.Peek(1)
	if err != nil {
		return nil // A connection that Chrome opened ahead of need.
	}
	if first[0] == tlsHandshake || first[0] < 'A' {
		return tunnelThrough(ctx, browser, in, to, upstream)
	}
	for {
		request, err := http.ReadRequest(in)
		if err != nil {
			return nil
		}
		if request.Header.Get("Upgrade") != "" {
			var head strings.Builder
			_ = request.Write(&head)
			return tunnelThrough(ctx, browser, io.MultiReader(strings.NewReader(head.String()), in), to, upstream)
		}
		if more, err := g.forward(ctx, browser, request, to, upstream); !more {
			return err
		}
	}
}

// forward passes one plain request on, and reports whether the connection can carry another.
func (g *Gate) forward(ctx context.Context, browser net.Conn, request *http.Request, to target, upstream *url.URL) (bool, error) {
	request = request.WithContext(context.WithValue(ctx, upstreamKey{}, upstream))
	request.RequestURI = ""
	request.Host = strings.TrimSuffix(to.String(), ":80")
	request.URL.Scheme, request.URL.Host = "http", request.Host
	response, err := g.plain.RoundTrip(request)
	if err != nil {
		return false, proxyFailed(upstream, to, err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusProxyAuthRequired {
		return false, proxyRefused(upstream)
	}
	return response.Write(browser) == nil && !response.Close && !request.Close, nil
}

func tunnelThrough(ctx context.Context, browser io.Writer, fromBrowser io.Reader, to target, upstream *url.URL) error {
	server, err := dialHTTP(ctx, to, upstream)
	if err == nil {
		splice(ctx, browser, fromBrowser, server)
	}
	return err
}

// dialHTTP has an HTTP proxy open a tunnel to the target.
func dialHTTP(ctx context.Context, to target, upstream *url.URL) (net.Conn, error) {
	server, err := dialProxy(ctx, upstream)
	if err != nil {
		return nil, proxyFailed(upstream, to, err)
	}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	response, early, err := askToConnect(server, to, upstream.User)
	switch {
	case err != nil:
		err = proxyFailed(upstream, to, err)
	case response.StatusCode == http.StatusProxyAuthRequired:
		err = proxyRefused(upstream)
	case response.StatusCode/100 != 2:
		err = proxyFailed(upstream, to, errors.New("it answered "+response.Status))
	case len(early) > 0:
		return greetedConn{server, io.MultiReader(bytes.NewReader(early), server)}, nil
	default:
		return server, nil
	}
	server.Close()
	return nil, err
}

// greetedConn is a tunnel whose first bytes came along with the proxy's reply.
type greetedConn struct {
	net.Conn
	in io.Reader
}

func (c greetedConn) Read(p []byte) (int, error) { return c.in.Read(p) }

func dialProxy(ctx context.Context, upstream *url.URL) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: dialTimeout}
	if upstream.Scheme == "https" {
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "443")))
	}
	return dialer.DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "80")))
}

// askToConnect returns the proxy's reply, and what it has read of the far server's words.
func askToConnect(server net.Conn, to target, user *url.Userinfo) (*http.Response, []byte, error) {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to.String()}, Host: to.String(), Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	_ = server.SetDeadline(time.Now().Add(dialTimeout))
	defer server.SetDeadline(time.Time{}) //nolint:errcheck // A closed connection fails on its next use.
	if err := request.Write(server); err != nil {
		return nil, nil, err
	}
	in := bufio.NewReader(io.LimitReader(server, maxReplyHeader))
	response, err := http.ReadResponse(in, request)
	early, _ := in.Peek(in.Buffered())
	return response, early, err
}
