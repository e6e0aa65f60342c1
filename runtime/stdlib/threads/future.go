// Package threads holds the concurrent.futures and threading modules. The run's
// lock guards all their state.
package threads

import (
	"time"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

var cancelledError = &pyvalue.Class{ClassName: "CancelledError", Module: "concurrent.futures", Base: pyvalue.ExceptionClass}

// Futures returns the concurrent.futures module.
func Futures(*starlark.Thread) *pyvalue.Module {
	return bind.Module("concurrent.futures", bind.Funcs{
		"as_completed(fs, timeout=None)":                      asCompleted,
		"wait(fs, timeout=None, return_when='ALL_COMPLETED')": wait,
	}, bind.Values{
		"ThreadPoolExecutor": bind.ClassOf[*executor](), "Future": bind.ClassOf[*future](),
		"CancelledError": cancelledError, "TimeoutError": pyvalue.TimeoutError,
		"ALL_COMPLETED": "ALL_COMPLETED", "FIRST_COMPLETED": "FIRST_COMPLETED", "FIRST_EXCEPTION": "FIRST_EXCEPTION",
	})
}

type state uint8

const (
	pending state = iota
	running
	finished
	cancelled
)

type future struct {
	bind.Object[*future]
	work  func(*starlark.Thread) (bind.Value, error)
	state state
	value bind.Value
	err   error
	// done is closed, and then the watchers are called, when the future ends.
	done     chan struct{}
	watchers []func(*starlark.Thread)
}

func (f *future) Attr(name string) (bind.Value, error) { return bind.Attr(f, name) }
func (f *future) Hash() (uint32, error)                { return bind.Identity(f), nil }

func (*future) Spec() bind.Spec[*future] {
	return bind.Spec[*future]{Name: "concurrent.futures.Future", Methods: bind.Methods[*future]{
		"done()":               func(f *future, _ *bind.Call) any { return f.state >= finished },
		"running()":            func(f *future, _ *bind.Call) any { return f.state == running },
		"cancelled()":          func(f *future, _ *bind.Call) any { return f.state == cancelled },
		"cancel()":             func(f *future, c *bind.Call) any { return f.cancel(c.Thread) },
		"result(timeout=None)": func(f *future, c *bind.Call) any { return f.result(c, c.Timeout("timeout")) },
		"exception(timeout=None)": func(f *future, c *bind.Call) any {
			if f.await(c, c.Timeout("timeout")); f.err != nil {
				return pyvalue.AsException(f.err)
			}
			return nil
		},
		"add_done_callback(fn)": func(f *future, c *bind.Call) any {
			f.watch(c.Thread, func(thread *starlark.Thread) {
				_, err := pyvalue.Call(thread, c.Arg("fn"), f)
				report(thread, "a future's callback", err)
			})
			return nil
		},
	}}
}

func (f *future) watch(thread *starlark.Thread, watcher func(*starlark.Thread)) {
	if f.state >= finished {
		watcher(thread)
	} else {
		f.watchers = append(f.watchers, watcher)
	}
}

func (f *future) end(thread *starlark.Thread, final state) {
	watchers := f.watchers
	f.state, f.work, f.watchers = final, nil, nil
	close(f.done)
	for _, watcher := range watchers {
		watcher(thread)
	}
}

func (f *future) run(thread *starlark.Thread) {
	f.state, f.err = running, pyvalue.Errorf(pyvalue.SystemError, "the worker thread ended unexpectedly")
	defer f.end(thread, finished)
	if err := pyvalue.Stopped(thread); err != nil {
		f.err = err
		return
	}
	f.value, f.err = f.work(thread)
}

func (f *future) cancel(thread *starlark.Thread) bool {
	if f.state == pending {
		f.end(thread, cancelled)
	}
	return f.state == cancelled
}

func (f *future) await(c *bind.Call, timeout time.Duration) {
	if !c.Wait(f.done, timeout) {
		bind.Check(pyvalue.NewException(pyvalue.TimeoutError))
	}
	if f.state == cancelled {
		bind.Check(pyvalue.NewException(cancelledError))
	}
}

func (f *future) result(c *bind.Call, timeout time.Duration) bind.Value {
	if f.await(c, timeout); f.err != nil {
		bind.Check(pyvalue.Rethrow(c.Thread, f.err))
	}
	return f.value
}

// countdown returns what is left of the call's timeout.
func countdown(c *bind.Call) func() time.Duration {
	start, timeout := time.Now(), c.Timeout("timeout")
	return func() time.Duration { return timeout - time.Since(start) }
}

// completions hands out futures in the order in which they end.
type completions struct {
	all   []*future
	ended []*future
	// signal holds a token for each of ended.
	signal chan struct{}
	left   func() time.Duration
}

func watchAll(c *bind.Call) *completions {
	items, seen := c.Items("fs"), map[*future]bool{}
	w := &completions{signal: make(chan struct{}, len(items)), left: countdown(c)}
	for _, item := range items {
		f, ok := item.(*future)
		if !ok {
			bind.Raise(pyvalue.TypeError, "expected futures, not %s", pyvalue.TypeName(item))
		}
		if !seen[f] {
			seen[f], w.all = true, append(w.all, f)
			f.watch(c.Thread, func(*starlark.Thread) {
				w.ended = append(w.ended, f)
				w.signal <- struct{}{}
			})
		}
	}
	return w
}

// next returns nil once the time is up.
func (w *completions) next(c *bind.Call) (f *future) {
	if c.Wait(w.signal, w.left()) {
		f, w.ended = w.ended[0], w.ended[1:]
	}
	return f
}

func asCompleted(c *bind.Call) any {
	w, given := watchAll(c), 0
	return bind.Iterator("generator", func(now *bind.Call) bind.Value {
		if given == len(w.all) {
			return nil
		}
		f := w.next(now)
		if f == nil {
			bind.Raise(pyvalue.TimeoutError, "%d (of %d) futures unfinished", len(w.all)-given, len(w.all))
		}
		given++
		return f
	})
}

func wait(c *bind.Call) any {
	when := c.Str("return_when")
	if when != "ALL_COMPLETED" && when != "FIRST_COMPLETED" && when != "FIRST_EXCEPTION" {
		bind.Raise(pyvalue.ValueError, "Invalid return condition: '%s'", when)
	}
	w := watchAll(c)
	for range w.all {
		if f := w.next(c); f == nil || when == "FIRST_COMPLETED" || when == "FIRST_EXCEPTION" && f.err != nil {
			break
		}
	}
	sets := map[bool]*starlark.Set{true: new(starlark.Set), false: new(starlark.Set)}
	for _, f := range w.all {
		bind.Check(sets[f.state >= finished].Insert(f))
	}
	return bind.NewRecordType("concurrent.futures.DoneAndNotDoneFutures", "done", "not_done").New(sets[true], sets[false])
}
