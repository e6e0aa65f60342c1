package webvalue

import (
	"context"
	"sync/atomic"

	"go.starlark.net/starlark"
	"golang.org/x/sync/errgroup"

	"bexec/internal/fault"
	"bexec/internal/web/fetch"
)

const (
	maxWorkers = 256
	// maxGathered bounds the bodies that one call holds.
	maxGathered = 4 << 30
)

// Gather makes n requests, workers at a time, and lists their responses in
// order. With keepGoing a request that fails gives a Failure; without, its error.
func Gather(ctx context.Context, n, workers int, keepGoing bool, request func(ctx context.Context, i int) (url string, r *Response, err error)) (starlark.Value, error) {
	if workers < 1 {
		return nil, fault.New(fault.Value, "at least 1 request must run at a time, not %d", workers).WithHint("raise max_workers")
	}
	results := make([]starlark.Value, n)
	var next, held atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(workers, maxWorkers, n) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				url, response, err := request(ctx, i)
				switch {
				case err != nil && (!keepGoing || ctx.Err() != nil || !isRequestFailure(err)):
					return err
				case err != nil:
					results[i] = NewFailure(url, err, response)
				case held.Add(int64(len(response.fetched.Body))) > maxGathered:
					return fault.New(fault.Value, "the answers add up to more than %d GiB", maxGathered>>30).WithHint("fetch them in several calls, or with `bexec batch`")
				default:
					results[i] = response
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return starlark.NewList(results), nil
}

// isRequestFailure tells one request's failure from what would fail them all, such as a lost browser.
func isRequestFailure(err error) bool {
	switch fault.From(err, fault.Runtime).Kind {
	case fetch.NetworkError, fetch.StatusError, fault.Timeout, fault.Value, fault.Policy:
		return true
	}
	return false
}
