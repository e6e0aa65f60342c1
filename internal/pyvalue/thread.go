package pyvalue

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
)

const (
	taskKey = "task"
	// stepsPerTurn is how many instructions run between looks at the deadline and the lock.
	stepsPerTurn = 500
	// graceTime is how long the finally blocks of a stopped thread may take in all.
	graceTime = 2 * time.Second
)

// task is one thread as a script knows it. Its generators have a starlark.Thread
// each and share the task.
type task struct {
	run *Run
	ctx context.Context
	// grace replaces ctx while clean-up code runs after ctx ended.
	grace    context.Context
	endGrace context.CancelFunc
	cleaning int
	ticks    uint
	// handling is the exception of the innermost except clause; generators counts those being resumed.
	handling   *Exception
	generators int
}

func taskOf(thread *Thread) *task {
	if thread != nil {
		if t, ok := thread.Local(taskKey).(*task); ok {
			return t
		}
	}
	run := &Run{Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard, current: thread}
	run.lock.Lock()
	t := &task{run: run, ctx: context.Background()}
	if thread != nil {
		thread.SetLocal(taskKey, t)
	}
	return t
}

func (t *task) newThread() *Thread {
	thread := &Thread{OnMaxSteps: endOfTurn}
	thread.SetMaxExecutionSteps(stepsPerTurn)
	thread.SetLocal(taskKey, t)
	return thread
}

func endOfTurn(thread *Thread) {
	t := taskOf(thread)
	if t.run.Busy != nil && t.run.Busy() {
		return
	}
	thread.SetMaxExecutionSteps(thread.Steps + stepsPerTurn)
	t.run.turnOver = true
	if t.context().Err() != nil {
		thread.Cancel("stopped")
	}
}

// GiveWay lets the other threads run if this one has had its turn. Programs call
// it where a loop repeats and where a function starts, and so, as in CPython, no
// thread comes between the halves of count += 1.
func (r *Run) GiveWay() {
	if r.turnOver {
		r.turnOver = false
		Blocking(r.current, func() {})
	}
}

func (t *task) acquire(thread *Thread) {
	t.run.lock.Lock()
	t.run.current = thread
}

func (t *task) context() context.Context {
	if t.cleaning > 0 {
		return t.grace
	}
	return t.ctx
}

// Do runs fn on a new thread of r that holds the lock and stops when ctx ends.
// A panic in fn comes back as an error.
func (r *Run) Do(ctx context.Context, fn func(thread *Thread) error) (err error) {
	t := &task{run: r, ctx: ctx}
	thread := t.newThread()
	t.acquire(thread)
	defer func() {
		if p := recover(); p != nil {
			err = Errorf(SystemError, "internal error: %v", p).WithHint("this is a bug in bexec; please report it with the script")
		}
		if t.endGrace != nil {
			t.endGrace()
		}
		r.lock.Unlock()
	}()
	return fn(thread)
}

// Context returns the context that bounds whatever thread waits for.
func Context(thread *Thread) context.Context { return taskOf(thread).context() }

// Blocking runs fn with the lock released, so other threads run meanwhile.
// fn must not touch the script's lists, dicts or functions.
func Blocking(thread *Thread, fn func()) {
	t := taskOf(thread)
	t.run.lock.Unlock()
	defer t.acquire(thread)
	fn()
}

// Stopped returns why thread must stop (its deadline, an interrupt), or nil.
// No except clause catches an error while this holds. Long loops in Go call it.
func Stopped(thread *Thread) error {
	ctx := Context(thread)
	if ctx.Err() == nil {
		if deadline, ok := ctx.Deadline(); !ok || time.Now().Before(deadline) {
			return nil
		}
		<-ctx.Done()
	}
	return StopReason(ctx)
}

// StopReason is the error of a thread whose context has ended.
func StopReason(ctx context.Context) *fault.Error {
	if cause, ok := errors.AsType[*fault.Error](context.Cause(ctx)); ok {
		return cause
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		stop := fault.New(fault.Timeout, "the script ran out of time").WithHint("allow more with --timeout SECONDS")
		stop.Exit = fault.ExitTimeout
		return stop
	}
	return fault.New(fault.Interrupted, "interrupted")
}

// CleanUp runs fn, the body of a finally clause or the like. If thread has been
// stopped, it may run again for a short while, under a fresh Context.
func CleanUp(thread *Thread, fn func()) {
	t := taskOf(thread)
	if t.ctx.Err() == nil {
		fn()
		return
	}
	if t.grace == nil {
		t.grace, t.endGrace = context.WithTimeout(context.WithoutCancel(t.ctx), graceTime)
	}
	t.cleaning++
	thread.Uncancel()
	fn()
	t.cleaning--
	thread.SetMaxExecutionSteps(thread.Steps) // the next instruction ends the turn, and so stops again
}

// Call calls fn with positional arguments. For keywords, use starlark.Call.
func Call(thread *Thread, fn Value, args ...Value) (Value, error) {
	return starlark.Call(thread, fn, args, nil)
}
