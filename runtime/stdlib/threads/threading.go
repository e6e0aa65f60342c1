package threads

import (
	"context"
	"fmt"
	"math"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Threading returns the threading module.
func Threading(*starlark.Thread) *pyvalue.Module {
	semaphore := func(c *bind.Call, capacity int) any {
		if c.Int("value") < 0 {
			bind.Raise(pyvalue.ValueError, "semaphore initial value must be >= 0")
		}
		bind.CheckSize(c.Int("value"), 1<<20)
		return newLock(c.Int("value"), capacity)
	}
	return bind.Module("threading", bind.Funcs{
		"Lock()":                    func(*bind.Call) any { return newLock(1, 1) },
		"RLock()":                   func(*bind.Call) any { l := newLock(1, 1); l.reentrant = true; return l },
		"Semaphore(value=1)":        func(c *bind.Call) any { return semaphore(c, math.MaxInt32) },
		"BoundedSemaphore(value=1)": func(c *bind.Call) any { return semaphore(c, c.Int("value")) },
	}, bind.Values{"Event": bind.ClassOf[*event](), "Thread": bind.ClassOf[*scriptThread]()})
}

// report prints an error that nobody can catch, as CPython does.
func report(thread *starlark.Thread, where string, err error) {
	if err != nil && pyvalue.Stopped(thread) == nil && !pyvalue.Raised(err, pyvalue.SystemExit) {
		fmt.Fprintf(pyvalue.RunOf(thread).Stderr, "Exception in %s:\n%s", where, bind.Traceback(thread, pyvalue.AsException(err)))
	}
}

// lock is a lock or a semaphore: free holds a token for each possible acquire.
type lock struct {
	bind.Object[*lock]
	free      chan struct{}
	reentrant bool
	// owner stands for the thread that has acquired a reentrant lock depth times.
	owner context.Context
	depth int
}

func newLock(tokens, capacity int) *lock {
	l := &lock{free: make(chan struct{}, capacity)}
	for range tokens {
		l.free <- struct{}{}
	}
	return l
}

func (l *lock) Attr(name string) (bind.Value, error) { return bind.Attr(l, name) }

func (l *lock) Enter(thread *starlark.Thread) (bind.Value, error) {
	return bind.Try(func() any { return l.acquire(&bind.Call{Thread: thread}, math.Inf(1)) })
}

func (l *lock) Exit(*starlark.Thread, *pyvalue.Exception) (bool, error) { return false, l.release() }

func (*lock) Spec() bind.Spec[*lock] {
	return bind.Spec[*lock]{Name: "_thread.lock", Methods: bind.Methods[*lock]{
		"locked()":  func(l *lock, _ *bind.Call) any { return len(l.free) == 0 },
		"release()": func(l *lock, _ *bind.Call) any { return bind.Done(l.release()) },
		"acquire(blocking=True, timeout=None)": func(l *lock, c *bind.Call) any {
			switch {
			case !c.Bool("blocking"):
				return l.acquire(c, 0)
			case !c.Has("timeout") || c.Float("timeout") == -1:
				return l.acquire(c, math.Inf(1))
			}
			return l.acquire(c, c.Float("timeout"))
		},
	}}
}

func (l *lock) acquire(c *bind.Call, seconds float64) bool {
	if self := pyvalue.Context(c.Thread); l.reentrant && l.depth > 0 && l.owner == self {
		l.depth++
	} else if !c.Wait(l.free, bind.Seconds(seconds)) {
		return false
	} else {
		l.owner, l.depth = self, 1
	}
	return true
}

func (l *lock) release() error {
	if l.depth = max(l.depth-1, 0); l.reentrant && l.depth > 0 {
		return nil
	}
	select {
	case l.free <- struct{}{}:
		return nil
	default:
		return pyvalue.Errorf(pyvalue.RuntimeError, "release unlocked lock")
	}
}

type event struct {
	bind.Object[*event]
	isSet bool
	// raised is closed while the event is set.
	raised chan struct{}
}

func (e *event) Attr(name string) (bind.Value, error) { return bind.Attr(e, name) }

func (*event) Spec() bind.Spec[*event] {
	return bind.Spec[*event]{
		Name: "threading.Event",
		New:  bind.Def("Event()", func(*bind.Call) any { return &event{raised: make(chan struct{})} }),
		Methods: bind.Methods[*event]{
			"is_set()":           func(e *event, _ *bind.Call) any { return e.isSet },
			"wait(timeout=None)": func(e *event, c *bind.Call) any { return c.Wait(e.raised, c.Timeout("timeout")) },
			"set()":              func(e *event, _ *bind.Call) any { return e.turn(true) },
			"clear()":            func(e *event, _ *bind.Call) any { return e.turn(false) },
		},
	}
}

func (e *event) turn(on bool) any {
	if on && !e.isSet {
		close(e.raised)
	} else if e.isSet && !on {
		e.raised = make(chan struct{})
	}
	e.isSet = on
	return nil
}

// scriptThread is a threading.Thread; made is the call that constructed it.
type scriptThread struct {
	bind.Object[*scriptThread]
	made   *bind.Call
	worker *pyvalue.Worker
	alive  bool
}

func (t *scriptThread) Attr(name string) (bind.Value, error) { return bind.Attr(t, name) }

func (*scriptThread) Spec() bind.Spec[*scriptThread] {
	return bind.Spec[*scriptThread]{
		Name: "threading.Thread",
		New:  bind.Def("Thread(*, target, name='Thread', args?, kwargs=None)", func(c *bind.Call) any { return &scriptThread{made: c} }),
		Methods: bind.Methods[*scriptThread]{
			"name":       func(t *scriptThread, _ *bind.Call) any { return t.made.Arg("name") },
			"start()":    (*scriptThread).start,
			"is_alive()": func(t *scriptThread, _ *bind.Call) any { return t.alive },
			"join(timeout=None)": func(t *scriptThread, c *bind.Call) any {
				if t.worker == nil {
					bind.Raise(pyvalue.RuntimeError, "cannot join thread before it is started")
				}
				c.Wait(t.worker.Done(), c.Timeout("timeout"))
				return nil
			},
		},
	}
}

func (t *scriptThread) start(c *bind.Call) any {
	if t.worker != nil {
		bind.Raise(pyvalue.RuntimeError, "threads can only be started once")
	}
	var args starlark.Tuple
	keywords := new(starlark.Dict)
	if t.made.Has("args") {
		args = c.Collect(t.made.Arg("args"))
	}
	if t.made.Has("kwargs") {
		c.Each(t.made.Arg("kwargs"), func(key bind.Value) {
			bind.Put(keywords, bind.Str(key), bind.Must(pyvalue.GetItem(c.Thread, t.made.Arg("kwargs"), key)))
		})
	}
	t.worker, t.alive = bind.Must(pyvalue.Spawn(c.Thread, func(thread *starlark.Thread) error {
		_, err := starlark.Call(thread, t.made.Arg("target"), args, keywords.Items())
		t.alive = false
		report(thread, "thread "+pyvalue.Str(t.made.Arg("name")), err)
		return nil
	})), true
	return nil
}
