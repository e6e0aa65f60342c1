package pyvalue

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"go.starlark.net/starlark"
)

// Run is what the threads of one script share. They take turns under one lock,
// which Blocking releases.
type Run struct {
	// Args is sys.argv: the script's name, then its arguments.
	Args []string
	// The standard streams. Write to them while holding the lock, so lines stay whole.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Permit, Helper and Fork back the functions of those names; each may be nil.
	Permit func(class, detail string) error
	Helper func(name string) (Value, bool)
	Fork   func(context.Context) (context.Context, func())
	// Busy, if set, reports that the running thread must not be stopped just now.
	Busy func() bool
	// Traceback words an exception's calls, for the traceback module.
	Traceback func(e *Exception) string
	// RecursionLimit, if above zero, replaces MaxDepth as the bound on nested calls.
	RecursionLimit int

	lock     sync.Mutex
	current  *Thread
	turnOver bool
	workers  map[*Worker]struct{}
	closers  []*func() error
	locals   map[any]any
	paused   map[*coroutine]struct{}

	abandonedLock sync.Mutex
	abandoned     []*coroutine
}

// maxRecursionLimit keeps the deepest script well inside Go's stack.
const maxRecursionLimit = 20_000

func (r *Run) recursionLimit() int {
	if r.RecursionLimit > 0 {
		return min(r.RecursionLimit, maxRecursionLimit)
	}
	return MaxDepth
}

// CheckDepth fails if the running thread is too deep in calls. counts tells the
// script's own functions from the frames that do not count.
func (r *Run) CheckDepth(counts func(starlark.Callable) bool) error {
	thread, limit := r.current, r.recursionLimit()
	if thread.CallStackDepth() <= limit {
		return nil
	}
	for i := range thread.CallStackDepth() {
		if counts(thread.DebugFrame(i).Callable()) {
			limit--
		}
	}
	if limit < 0 {
		return Errorf(RecursionError, "maximum recursion depth exceeded")
	}
	return nil
}

// RunOf returns the run that thread belongs to. A bare starlark.Thread gets one
// of its own, with no input and discarded output.
func RunOf(thread *Thread) *Run { return taskOf(thread).run }

// Current returns the thread that holds the lock.
func (r *Run) Current() *Thread { return r.current }

// Permit asks the policy whether the script may use class ("files" or "env") for detail.
func Permit(thread *Thread, class, detail string) error {
	if permit := RunOf(thread).Permit; permit != nil {
		return permit(class, detail)
	}
	return nil
}

// Helper returns a preloaded helper, whatever the script has bound to its name.
func Helper(thread *Thread, name string) (Value, bool) {
	if helper := RunOf(thread).Helper; helper != nil {
		return helper(name)
	}
	return nil, false
}

// Local returns the run's value for key, calling create the first time. Modules
// keep per-run state in it.
func Local[T any](thread *Thread, key any, create func() T) T {
	r := RunOf(thread)
	if v, ok := r.locals[key]; ok {
		return v.(T)
	}
	v := create()
	if r.locals == nil {
		r.locals = map[any]any{}
	}
	r.locals[key] = v
	return v
}

// OnClose has fn called when the run ends, latest first, unless forget is called
// before. An error from fn fails the run.
func OnClose(thread *Thread, fn func() error) (forget func()) {
	r := RunOf(thread)
	r.closers = append(r.closers, &fn)
	return func() {
		for i, closer := range slices.Backward(r.closers) {
			if closer == &fn {
				r.closers = slices.Delete(r.closers, i, i+1)
				return
			}
		}
	}
}

// Finish calls what OnClose registered. The caller holds the lock.
func (r *Run) Finish() error {
	var errs []error
	for len(r.closers) > 0 {
		last := len(r.closers) - 1
		closer := *r.closers[last]
		r.closers = r.closers[:last]
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}
