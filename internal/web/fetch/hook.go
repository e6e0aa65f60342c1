package fetch

import (
	"context"
	"net/url"
	"time"
)

// Hook paces the requests made under a context and watches their answers. Both
// methods run for every redirect and retry, from several goroutines at once,
// and an error from either ends the request with that error.
type Hook interface {
	// Before may block. Its time does not count against the request's timeout.
	Before(ctx context.Context, u *url.URL) error
	// After sees each status. retryAfter is what the server asked for, or 0.
	After(ctx context.Context, u *url.URL, status int, retryAfter time.Duration) error
}

type hookKey struct{}

// WithHook returns a context whose requests go through hook.
func WithHook(ctx context.Context, hook Hook) context.Context {
	return context.WithValue(ctx, hookKey{}, hook)
}

// HookOf returns the context's hook, or one that does nothing.
func HookOf(ctx context.Context) Hook {
	if hook, ok := ctx.Value(hookKey{}).(Hook); ok {
		return hook
	}
	return noHook{}
}

type noHook struct{}

func (noHook) Before(context.Context, *url.URL) error { return nil }

func (noHook) After(context.Context, *url.URL, int, time.Duration) error { return nil }
