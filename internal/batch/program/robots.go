package program

import (
	"context"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"bexec/builtins"
	"bexec/internal/batch/polite"
	"bexec/internal/web/fetch"
)

// fetchRobots goes through the session's proxy and guards, but not through the
// hook of the request that waits for it.
func (p *Program) fetchRobots(ctx context.Context, address string) (status int, text string, err error) {
	client, err := builtins.EnvOf(ctx).HTTPClient()
	if err != nil {
		return 0, "", err
	}
	var pending pendingRequest
	ctx = httptrace.WithClientTrace(fetch.WithHook(ctx, &pending), &httptrace.ClientTrace{WroteHeaders: func() { pending.Store(true) }})
	response, err := client.Do(ctx, fetch.Request{URL: address, MaxBytes: polite.MaxRobotsBytes, Truncate: true, NoRetry: true})
	if err != nil && pending.Load() {
		return 0, "", polite.ErrUnanswered
	} else if err != nil {
		return 0, "", err
	}
	return response.Status, response.Text(), nil
}

// pendingRequest is set while a server has a request that it has not answered in full.
type pendingRequest struct{ atomic.Bool }

func (*pendingRequest) Before(context.Context, *url.URL) error { return nil }

func (p *pendingRequest) After(context.Context, *url.URL, int, time.Duration) error {
	p.Store(false)
	return nil
}
