package mail

import (
	"context"
	"net"
	"net/url"
	"strconv"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/guard/gate"
	"bexec/internal/web/fetch"
	"bexec/internal/weburl"
)

// Route holds mail to a session's proxy and domain lists. The zero value goes straight there.
type Route struct {
	Proxy string
	Rules guard.Rules
}

func (r Route) check(server *url.URL) error {
	err := r.Rules.CheckHost(server.Hostname())
	if err != nil {
		return fault.New(fault.Policy, "the inbox is out of reach: %v", err).
			WithHint("the domain lists cover mail too; use a session whose lists allow %s", server.Hostname())
	}
	return nil
}

func (r Route) dial(ctx context.Context, server *url.URL) (net.Conn, error) {
	proxy, err := fetch.ParseProxy(r.Proxy)
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return (&net.Dialer{Timeout: requestWait}).DialContext(ctx, "tcp", server.Host)
	}
	port, _ := strconv.Atoi(server.Port())
	return gate.DialThrough(ctx, proxy, server.Hostname(), port)
}

// staysHere reports whether a connection to loopback never leaves this machine.
func (r Route) staysHere() bool {
	proxy, _ := fetch.ParseProxy(r.Proxy)
	return proxy == nil || weburl.IsLoopback(proxy.Hostname())
}
