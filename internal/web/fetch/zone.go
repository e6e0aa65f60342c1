package fetch

import (
	"context"
	"net/http/httptrace"
	"net/netip"
	"sync"
	"sync/atomic"
	"syscall"

	"bexec/internal/fault"
)

// Zone ties requests together, so that a public site cannot lead them on to
// this machine or its network. The first request decides whether the site is
// public. The zero value is ready to use.
type Zone struct {
	first  sync.Once
	public atomic.Bool
}

type dialControlKey struct{}

// dialControl is net.Dialer's Control.
type dialControl = func(network, address string, conn syscall.RawConn) error

// enter checks a request's host, and has ctx check the address that its name leads to.
func (z *Zone) enter(ctx context.Context, host string, proxied bool) (context.Context, error) {
	if z == nil {
		return ctx, nil
	}
	if proxied { // only the proxy learns the address
		z.decide(host)
	}
	switch {
	case !z.public.Load():
		return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(c httptrace.GotConnInfo) {
			z.decide(hostOf(c.Conn.RemoteAddr().String()))
		}}), nil
	case proxied:
		return ctx, refusePrivate(host)
	}
	return context.WithValue(ctx, dialControlKey{}, func(_, address string, _ syscall.RawConn) error { return refusePrivate(hostOf(address)) }), refusePrivate(host)
}

func (z *Zone) decide(host string) { z.first.Do(func() { z.public.Store(!isPrivate(host)) }) }

func hostOf(address string) string {
	parsed, _ := netip.ParseAddrPort(address)
	return parsed.Addr().String()
}

func refusePrivate(host string) error {
	if !isPrivate(host) {
		return nil
	}
	return fault.New(fault.Policy, "a public page led to %s, which is on this machine or a private network", host).
		WithHint("if you mean to read that address, name it directly")
}

func isPrivate(host string) bool {
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return isUnderLocalhost(host)
	}
	ip = ip.Unmap()
	return !ip.IsGlobalUnicast() || ip.IsPrivate() || netip.MustParsePrefix("100.64.0.0/10").Contains(ip)
}
