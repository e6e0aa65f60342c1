package runtime

import (
	"cmp"
	"context"
	"time"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
)

// stuckAfter is how long a stopped thread has to end. It is well above the time that its finally blocks get.
const stuckAfter = 6 * time.Second

type work func(*starlark.Thread) (starlark.Value, error)

// do runs fn on a new thread, within the memory limit. A thread that is inside one
// endless operation or write cannot be stopped, so in the end it is left behind.
func (in *Interpreter) do(ctx context.Context, fn work) (starlark.Value, error) {
	ctx, unwatch := watchMemory(ctx, cmp.Or(in.opts.MaxMemory, pyvalue.MaxMemory))
	defer unwatch()
	var result starlark.Value
	var err error
	done := make(chan struct{})
	go func() {
		result, err = in.attempt(ctx, fn)
		close(done)
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
	}
	select {
	case <-done:
		return result, err
	case <-time.After(stuckAfter):
	}
	in.stuck.Add(1)
	go func() {
		<-done
		in.stuck.Add(-1)
	}()
	return nil, pyvalue.StopReason(ctx)
}

// attempt runs fn on a new thread, and words its error.
func (in *Interpreter) attempt(ctx context.Context, fn work) (result starlark.Value, err error) {
	err = in.run.Do(ctx, func(thread *starlark.Thread) error {
		if err = pyvalue.Stopped(thread); err == nil {
			result, err = fn(thread)
		}
		if err != nil {
			return in.describe(thread, err)
		}
		return nil
	})
	if err != nil {
		return nil, fault.From(err, fault.Runtime)
	}
	return result, nil
}

// locked runs fn, which is not the script's code, under the run's lock.
func (in *Interpreter) locked(fn func(*starlark.Thread) error) error {
	if in.stuck.Load() > 0 {
		return fault.New(fault.Runtime, "the script did not stop, so its open files were not closed")
	}
	return in.run.Do(context.Background(), fn)
}
