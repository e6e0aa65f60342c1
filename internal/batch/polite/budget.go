package polite

import (
	"context"
	"sync"
	"time"
)

// budget is a timeout that stands still while a request waits for its turn.
type budget struct {
	mu      sync.Mutex
	timer   *time.Timer
	left    time.Duration
	since   time.Time
	waiters int
}

type budgetKey struct{}

// WithTimeout is context.WithTimeoutCause, except that the time spent waiting
// for a host does not count: a slow rate must not make items fail.
func WithTimeout(ctx context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	b := &budget{left: limit, since: time.Now(), timer: time.AfterFunc(limit, func() { cancel(cause) })}
	return context.WithValue(ctx, budgetKey{}, b), func() {
		b.timer.Stop()
		cancel(nil)
	}
}

// StopClock stops the timeout of ctx, if it came from WithTimeout, until resume is called.
func StopClock(ctx context.Context) (resume func()) {
	b, ok := ctx.Value(budgetKey{}).(*budget)
	if !ok {
		return func() {}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiters++; b.waiters == 1 {
		b.timer.Stop()
		b.left -= time.Since(b.since)
	}
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.waiters--; b.waiters == 0 && ctx.Err() == nil {
			b.since = time.Now()
			b.timer.Reset(b.left)
		}
	}
}
