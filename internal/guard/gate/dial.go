package gate

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/proxy"

	"bexec/internal/fault"
)

// upstreamFor picks the proxy for a target, or nil to go straight there.
func (g *Gate) upstreamFor(to target) *url.URL {
	if g.options.Upstream != nil {
		return g.options.Upstream
	}
	scheme := "https"
	if to.port == 80 {
		scheme = "http"
	}
	upstream, _ := http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: scheme, Host: g.resolve(to).String()}})
	return upstream
}

// dial connects to a target, straight or through a SOCKS proxy.
func (g *Gate) dial(ctx context.Context, to target, upstream *url.URL) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if upstream == nil {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", g.resolve(to).String())
		if err != nil {
			return nil, fault.New(fault.Navigation, "cannot reach %s: %v", to, err)
		}
		return conn, nil
	}
	return dialSOCKS(ctx, to, upstream)
}

// DialThrough connects to a host by way of an HTTP or SOCKS proxy, which looks its name up.
func DialThrough(ctx context.Context, upstream *url.URL, host string, port int) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if speaksHTTP(upstream) {
		return dialHTTP(ctx, target{host, port}, upstream)
	}
	return dialSOCKS(ctx, target{host, port}, upstream)
}

func speaksHTTP(upstream *url.URL) bool {
	return upstream.Scheme == "http" || upstream.Scheme == "https"
}

func dialSOCKS(ctx context.Context, to target, upstream *url.URL) (net.Conn, error) {
	dialer, err := proxy.FromURL(upstream, proxy.Direct)
	if err != nil {
		return nil, proxyFailed(upstream, to, err)
	}
	conn, err := dialer.(proxy.ContextDialer).DialContext(ctx, "tcp", to.String())
	if err != nil && strings.Contains(err.Error(), "authentication") {
		return nil, proxyRefused(upstream)
	}
	if err != nil {
		return nil, proxyFailed(upstream, to, err)
	}
	return conn, nil
}

// resolve applies the host rules, and sends *.localhost to loopback as Chrome does.
func (g *Gate) resolve(to target) target {
	to = mapHost(g.options.HostRules, to)
	if strings.HasSuffix(strings.TrimSuffix(to.host, "."), ".localhost") {
		to.host = "localhost"
	}
	return to
}

// mapHost applies rules such as "MAP *.test 127.0.0.1:8080, EXCLUDE a.test".
func mapHost(rules string, to target) target {
	matches := func(pattern string) bool {
		host, _ := path.Match(strings.ToLower(pattern), to.host)
		hostAndPort, _ := path.Match(strings.ToLower(pattern), to.String())
		return host || hostAndPort
	}
	replacement := ""
	for rule := range strings.SplitSeq(rules, ",") {
		switch words := strings.Fields(rule); {
		case len(words) == 2 && strings.EqualFold(words[0], "EXCLUDE") && matches(words[1]):
			return to
		case len(words) == 3 && strings.EqualFold(words[0], "MAP") && matches(words[1]) && replacement == "":
			replacement = words[2]
		}
	}
	if host, port, err := net.SplitHostPort(replacement); err == nil {
		to.host = host
		to.port, _ = strconv.Atoi(port)
	} else if replacement != "" {
		to.host = strings.Trim(replacement, "[]")
	}
	return to
}

func proxyRefused(upstream *url.URL) error {
	if upstream.User == nil {
		return fault.New(fault.Navigation, "the proxy %s wants a user name and password", upstream.Host).
			WithHint("give them as --proxy %s://USER:PASSWORD@%s", upstream.Scheme, upstream.Host)
	}
	return fault.New(fault.Navigation, "the proxy %s refused the user name and password", upstream.Host).
		WithHint("check them in --proxy, then `bexec session close` and try again")
}

func proxyFailed(upstream *url.URL, to target, cause error) error {
	return fault.New(fault.Navigation, "cannot reach %s through the proxy %s: %v", to, upstream.Host, cause)
}
