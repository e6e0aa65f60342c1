// Package gate is the SOCKS5 proxy that a guarded browser context sends all of
// its traffic through. It refuses hosts off the domain lists, and it signs in to
// an upstream proxy, which Chrome cannot do by itself.
package gate

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/pause"
)

const (
	handshakeTimeout = 10 * time.Second
	dialTimeout      = 30 * time.Second
	maxConnections   = 4096
)

// Options configure a Gate.
type Options struct {
	Rules guard.Rules
	// Upstream is the proxy to go through. If nil, the proxy variables decide.
	Upstream *url.URL
	// HostRules is the value of Chrome's --host-resolver-rules. Behind a SOCKS
	// proxy Chrome resolves no names, so the gate applies them in its place.
	HostRules string
	// Failed is told of each connection that was refused or could not be made,
	// before the browser learns of it. It must not block.
	Failed func(host string, err error)
}

// Gate is a running proxy on a loopback port.
type Gate struct {
	options  Options
	listener net.Listener
	plain    *http.Transport
	ctx      context.Context
	stop     context.CancelFunc

	mu      sync.Mutex
	rules   guard.Rules
	tunnels map[*tunnel]struct{}
}

// A tunnel is one connection from the browser to one host.
type tunnel struct {
	target
	close context.CancelFunc
}

// Open starts a gate.
func Open(options Options) (*Gate, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, fault.New(fault.OS, "cannot start the guard's proxy: %v", err)
	}
	g := &Gate{options: options, listener: listener, rules: options.Rules, tunnels: map[*tunnel]struct{}{}}
	g.plain = g.plainTransport()
	g.ctx, g.stop = context.WithCancel(context.Background())
	go g.accept()
	return g, nil
}

// URL is the gate's address as Chrome's proxy settings take it.
func (g *Gate) URL() string { return "socks5://" + g.listener.Addr().String() }

// Tighten adds rules, and cuts the open connections that they forbid.
func (g *Gate) Tighten(rules guard.Rules) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if rules = g.rules.Tighten(rules); rules.Equal(g.rules) {
		return
	}
	g.rules = rules
	for t := range g.tunnels {
		if g.rules.CheckHost(t.host) != nil {
			t.close()
		}
	}
}

// Close stops the gate and cuts every connection.
func (g *Gate) Close() {
	g.stop()
	g.listener.Close()
	g.plain.CloseIdleConnections()
}

func (g *Gate) accept() {
	for {
		conn, err := g.listener.Accept()
		if err == nil {
			go g.serve(conn)
			continue
		}
		if pause.For(g.ctx, 50*time.Millisecond) != nil { // Out of descriptors, unless the gate has closed.
			return
		}
	}
}

func (g *Gate) serve(browser net.Conn) {
	ctx, cancel := context.WithCancel(g.ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { browser.Close() })
	_ = browser.SetDeadline(time.Now().Add(handshakeTimeout))
	to, err := readRequest(browser)
	if err != nil {
		return
	}
	_ = browser.SetDeadline(time.Time{})
	t := &tunnel{to, cancel}
	if err = g.admit(t); err != nil {
		g.refuse(browser, to, err)
		return
	}
	defer g.forget(t)
	g.connect(ctx, browser, to)
}

func (g *Gate) connect(ctx context.Context, browser net.Conn, to target) {
	upstream := g.upstreamFor(to)
	if upstream != nil && upstream.User != nil && !sameUser(browser) {
		return
	}
	if upstream != nil && speaksHTTP(upstream) {
		reply(browser, replyConnected)
		if err := g.throughHTTP(ctx, browser, to, upstream); err != nil && ctx.Err() == nil {
			g.report(to, err)
		}
		return
	}
	server, err := g.dial(ctx, to, upstream)
	if err != nil {
		g.refuse(browser, to, err)
		return
	}
	reply(browser, replyConnected)
	splice(ctx, browser, browser, server)
}

func (g *Gate) admit(t *tunnel) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.rules.CheckHost(t.host); err != nil {
		return err
	}
	if len(g.tunnels) >= maxConnections {
		return fault.New(fault.Navigation, "the session already has %d open connections", maxConnections)
	}
	g.tunnels[t] = struct{}{}
	return nil
}

func (g *Gate) forget(t *tunnel) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.tunnels, t)
}

func (g *Gate) refuse(browser net.Conn, to target, err error) {
	g.report(to, err)
	reply(browser, replyRefused)
}

func (g *Gate) report(to target, err error) {
	if g.options.Failed != nil && g.ctx.Err() == nil {
		g.options.Failed(to.host, err)
	}
}

// splice copies both ways until either side ends. Chrome never half-closes.
func splice(ctx context.Context, browser io.Writer, fromBrowser io.Reader, server net.Conn) {
	defer server.Close()
	defer context.AfterFunc(ctx, func() { server.Close() })()
	go func() {
		_, _ = io.Copy(server, fromBrowser)
		server.Close()
	}()
	_, _ = io.Copy(browser, server)
}
