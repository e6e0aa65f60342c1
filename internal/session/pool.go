package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"bexec/cdpconn"
	"bexec/internal/page"
)

const (
	// openWait bounds reaching a browser, a person's consent included.
	openWait = 10 * time.Minute
	// linger is how long an unused browser waits for the next session.
	linger = 30 * time.Second
	// lingerUnclaimed is the same for one that every caller gave up on, as when a
	// person allowed the connection late: the next try should not ask again.
	lingerUnclaimed = 10 * time.Minute
)

// browser is one connection, shared by the sessions that ask for the same thing.
type browser struct {
	// The function that opens it sets these.
	conn  *cdpconn.Conn
	pages *page.Browser
	// lingers says that it costs nothing but memory to keep for a moment unused.
	lingers bool

	key     string
	ready   chan struct{}
	err     error
	cancel  context.CancelFunc
	users   int
	claimed atomic.Bool
	unused  *time.Timer
}

// pool holds the browsers by what was asked for.
type pool struct {
	mu       sync.Mutex
	byKey    map[string]*browser
	draining bool
	// open counts the browsers not yet closed.
	open sync.WaitGroup
}

// acquire returns the browser for key. However many callers wait, open runs
// once, and goes on when one of them gives up.
func (p *pool) acquire(ctx context.Context, key string, open func(context.Context, *browser) error) (*browser, error) {
	p.mu.Lock()
	b := p.byKey[key]
	if b == nil || b.dead() {
		b = p.start(ctx, key, open)
	}
	b.users++
	p.mu.Unlock()
	select {
	case <-b.ready:
		if b.err == nil {
			b.claimed.Store(true)
			return b, nil
		}
		p.release(b)
		return nil, b.err
	case <-ctx.Done():
		go func() { <-b.ready; p.release(b) }()
		return nil, ctx.Err()
	}
}

func (p *pool) start(ctx context.Context, key string, open func(context.Context, *browser) error) *browser {
	b := &browser{key: key, ready: make(chan struct{})}
	ctx, b.cancel = context.WithTimeout(context.WithoutCancel(ctx), openWait)
	if p.byKey == nil {
		p.byKey = map[string]*browser{}
	}
	p.byKey[key] = b
	p.open.Add(1)
	go func() {
		defer close(b.ready)
		defer b.cancel()
		b.err = open(ctx, b)
	}()
	return b
}

func (b *browser) dead() bool {
	select {
	case <-b.ready:
		return b.err != nil || b.conn.Err() != nil
	default:
		return false
	}
}

// release gives up one hold. The last one closes the browser, or lets it linger.
func (p *pool) release(b *browser) {
	p.mu.Lock()
	if b.users--; b.users == 0 && b.lingers && !p.draining && !b.dead() {
		if b.unused != nil {
			b.unused.Stop()
		}
		wait := linger
		if !b.claimed.Load() && b.conn.PID() == 0 {
			wait = lingerUnclaimed
		}
		b.unused = time.AfterFunc(wait, func() { p.closeIfUnused(b) })
		p.mu.Unlock()
		return
	}
	p.mu.Unlock()
	p.closeIfUnused(b)
}

func (p *pool) soleUser(b *browser) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return b.users == 1
}

func (p *pool) closeIfUnused(b *browser) {
	p.mu.Lock()
	if b.users != 0 {
		p.mu.Unlock()
		return
	}
	b.users = -1 // closed
	if p.byKey[b.key] == b {
		delete(p.byKey, b.key)
	}
	p.mu.Unlock()
	defer p.open.Done()
	if b.conn != nil {
		_ = b.conn.Close()
	}
}

// drain ends the browsers that linger, lets no more do so, and gives up on those still opening.
func (p *pool) drain() {
	p.mu.Lock()
	p.draining = true
	var all []*browser
	for _, b := range p.byKey {
		b.cancel()
		all = append(all, b)
	}
	p.mu.Unlock()
	for _, b := range all {
		<-b.ready
		p.closeIfUnused(b)
	}
}

// wait returns once every browser is closed, or ctx ends.
func (p *pool) wait(ctx context.Context) {
	closed := make(chan struct{})
	go func() { p.open.Wait(); close(closed) }()
	select {
	case <-closed:
	case <-ctx.Done():
	}
}
