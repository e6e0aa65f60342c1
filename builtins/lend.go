package builtins

import (
	"context"
	"net/http"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/web/fetch"
	"bexec/internal/web/reader"
)

// Reader returns a function that reads any URL with these arguments.
func (e *Env) Reader(a ReadArgs) func(context.Context, string) (*reader.Result, error) {
	return func(ctx context.Context, url string) (*reader.Result, error) {
		one, result := a, &reader.Result{}
		one.URL = url
		return result, e.Call(ctx, "read", one, result)
	}
}

// Get makes a request under the session's proxy and guards.
func (e *Env) Get(ctx context.Context, url string, header http.Header) (*fetch.Response, error) {
	client, err := e.HTTPClient()
	if err == nil {
		err = e.Permit(ctx, "http_get", guard.Network)
	}
	if err != nil {
		return nil, err
	}
	return client.Do(ctx, fetch.Request{URL: url, Header: header})
}

// Restrict holds the helper calls of the context's thread, and of the workers that it
// starts, to one more policy until release. The session never learns of it, so it cannot stick.
func Restrict(ctx context.Context, policy guard.Policy) (release func()) {
	t := threadOf(ctx)
	outer, cursor := t.position()
	host, rules := *outer.Host, guard.Rules{Policies: []guard.Policy{policy}}
	host.Intercept = func(ctx context.Context, inv *Invocation, next func(context.Context) (any, error)) (any, error) {
		switch h := inv.Helper; {
		case rules.Decide(h.Name, h.Class, h.Aliases...) != guard.Allow:
			return nil, fault.New(fault.Policy, "the policy %s denies %s (class %s)", policy.File, h.Name, h.Class)
		case outer.Intercept != nil:
			return outer.Intercept(ctx, inv, next)
		}
		return next(ctx)
	}
	inner := &Env{Host: &host, Settings: outer.Settings, Rules: outer.Rules, Dir: outer.Dir, Log: outer.Log}
	t.enter(inner, cursor)
	return func() {
		if inner.UsedDaemon() {
			outer.usedDaemon.Store(true)
		}
		t.enter(outer, t.cursorIn(inner))
	}
}
