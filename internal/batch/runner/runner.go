// Package runner takes one item to its result: with a time limit, again after
// a failure or a crash, and gathering what it enqueues. Local batches and
// workers on other machines share it.
package runner

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/batch/item"
	"bexec/internal/batch/polite"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/pause"
)

// Limits of one item.
const (
	// defaultRetries apply to failures that may pass: see Attempt.Passing.
	defaultRetries = 2
	// maxCrashes ends an item that brings the browser down every time.
	maxCrashes       = 4
	firstDelay       = 250 * time.Millisecond
	maxDelay         = 10 * time.Second
	maxValueBytes    = 64 << 20
	maxEnqueuedBytes = 64 << 20
	maxMessageBytes  = 4 << 10
)

// Policy is how long an item may take, and how often it is tried.
type Policy struct {
	// Timeout is for each attempt, in seconds.
	Timeout float64 `json:"timeout"`
	// Retries is how often any failure is tried again. If it is nil, only
	// failures that may pass are, twice.
	Retries *int `json:"retries,omitzero"`
}

// Func runs the script for one item. The Attempt is also in its context.
type Func func(ctx context.Context, a *Attempt) (jsontext.Value, error)

// Fatal is an error from a Func that would befall every item, and so ends the run.
type Fatal struct{ Err error }

func (f Fatal) Error() string { return f.Err.Error() }
func (f Fatal) Unwrap() error { return f.Err }

// Attempt is one try at an item.
type Attempt struct {
	Item item.Item

	policy   Policy
	failures int

	mu       sync.Mutex
	passing  bool
	crashed  bool
	enqueued []item.Item
	seen     map[item.Key]bool
	bytes    int
}

type attemptKey struct{}

// Of returns the attempt that ctx belongs to, or nil.
func Of(ctx context.Context) *Attempt {
	a, _ := ctx.Value(attemptKey{}).(*Attempt)
	return a
}

// Passing notes trouble that may pass, such as a 503 or a dropped connection.
func (a *Attempt) Passing() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.passing = true
}

// Crashed notes that the tab or the browser was lost. The item then runs again
// whatever the script made of that, and without using up a retry.
func (a *Attempt) Crashed() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.crashed = true
}

// IsLast reports whether the item is given up if this attempt ends with err.
func (a *Attempt) IsLast(err error) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.failures >= a.policy.retries(err, a.passing)
}

// Enqueue adds an item to the batch. It is stored with this item's result.
func (a *Attempt) Enqueue(value jsontext.Value) error {
	it, err := item.New(value)
	if err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.seen[it.Key] {
		return nil
	}
	if a.bytes += len(it.JSON) + 64; a.bytes > maxEnqueuedBytes {
		return fault.New(fault.Value, "one item has enqueued more than %d MB", maxEnqueuedBytes>>20).
			WithHint("enqueue the pages of the list, and let each of them enqueue its own entries")
	}
	if a.seen == nil {
		a.seen = map[item.Key]bool{}
	}
	a.seen[it.Key], a.enqueued = true, append(a.enqueued, it)
	return nil
}

// Do runs fn for the item until that succeeds or no retry is left. An error
// means that there is no outcome: ctx ended, or fn returned a Fatal.
func (p Policy) Do(ctx context.Context, fn Func, it item.Item) (item.Outcome, error) {
	a := &Attempt{Item: it, policy: p}
	for crashes := 0; ; {
		value, err := p.attempt(ctx, fn, a)
		if _, fatal := errors.AsType[Fatal](err); fatal {
			return item.Outcome{}, err
		} else if ctx.Err() != nil { // a script may have caught the interruption and returned half its work
			return item.Outcome{}, context.Cause(ctx)
		}
		a.mu.Lock()
		passing, crashed, outcome := a.passing, a.crashed, item.Outcome{Enqueued: a.enqueued}
		a.passing, a.crashed = false, false
		a.mu.Unlock()
		switch {
		case crashed && crashes+1 < maxCrashes:
			crashes++
		case crashed:
			outcome.Result = item.Failed(it, fault.New(fault.Lost, "the tab or the browser crashed on each of %d tries", maxCrashes).
				WithHint("the page may need more memory; try --block images,media or fewer --workers"))
			return outcome, nil
		case err == nil:
			outcome.Result = item.Result{Input: it, OK: true, Value: value}
			return outcome, nil
		case a.failures < p.retries(err, passing):
			a.failures++
		default:
			outcome.Result = item.Failed(it, bounded(err))
			return outcome, nil
		}
		delay := min(firstDelay<<min(a.failures+crashes-1, 8), maxDelay)
		if err := pause.For(ctx, delay+rand.N(delay/2)); err != nil {
			return item.Outcome{}, err
		}
	}
}

func (p Policy) attempt(ctx context.Context, fn Func, a *Attempt) (jsontext.Value, error) {
	late := &fault.Error{Kind: fault.Timeout, Message: "the item ran out of time"}
	timed, cancel := polite.WithTimeout(context.WithValue(ctx, attemptKey{}, a), config.Seconds(p.Timeout).Duration(), late)
	defer cancel()
	value, err := fn(timed, a)
	if timed.Err() != nil && ctx.Err() == nil {
		timeout := fault.New(fault.Timeout, "the item took longer than %g s", p.Timeout).WithHint("--timeout is for each item")
		if where, ok := errors.AsType[*fault.Error](err); ok {
			timeout.Line, timeout.Traceback, timeout.Trace = where.Line, where.Traceback, where.Trace
		}
		return nil, timeout
	}
	if len(value) > maxValueBytes {
		return nil, fault.New(fault.Value, "run returned %d MB; the limit is %d MB", len(value)>>20, maxValueBytes>>20).
			WithHint("write large data to a file and return its path")
	}
	return value, err
}

func (p Policy) retries(err error, passing bool) int {
	switch {
	case fault.Is(err, fault.Policy) || fault.Is(err, fault.NeedsUser):
		return 0
	case p.Retries != nil:
		return *p.Retries
	case passing:
		return defaultRetries
	}
	return 0
}

// bounded keeps an error that quotes a whole page from swelling the output.
func bounded(err error) *fault.Error {
	failure := fault.From(err, fault.Runtime)
	for _, text := range []*string{&failure.Message, &failure.Traceback} {
		if len(*text) > maxMessageBytes {
			*text = (*text)[:maxMessageBytes/2] + " … " + (*text)[len(*text)-maxMessageBytes/2:]
		}
	}
	return failure
}
