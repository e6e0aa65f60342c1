package pyvalue

import (
	"context"

	"go.starlark.net/starlark"
)

// MaxWorkers bounds the threads that one script has at a time.
const MaxWorkers = 1000

// Worker is a thread that a script started.
type Worker struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

// Spawn runs fn on a new thread, with a context of its own (and so its own
// current tab) that ends with the caller's. fn holds the lock like any script
// code: it waits inside Blocking. The run waits for its workers before it ends.
func Spawn(thread *Thread, fn func(worker *Thread) error) (*Worker, error) {
	r := RunOf(thread)
	if len(r.workers) >= MaxWorkers {
		return nil, Errorf(RuntimeError, "can't start new thread: a script may have %d at a time", MaxWorkers)
	}
	ctx, cancel := context.WithCancel(Context(thread))
	release := func() {}
	if r.Fork != nil {
		ctx, release = r.Fork(ctx)
	}
	w := &Worker{cancel: cancel, done: make(chan struct{})}
	if r.workers == nil {
		r.workers = map[*Worker]struct{}{}
	}
	r.workers[w] = struct{}{}
	go func() {
		w.err = r.Do(ctx, fn)
		release()
		r.lock.Lock()
		delete(r.workers, w)
		r.lock.Unlock()
		close(w.done)
	}()
	return w, nil
}

// Cancel stops the worker as an interrupt would.
func (w *Worker) Cancel() { w.cancel() }

// Done is closed when the worker has ended.
func (w *Worker) Done() <-chan struct{} { return w.done }

// Wait returns the worker's error once it has ended.
func (w *Worker) Wait(thread *Thread) error {
	Blocking(thread, func() { <-w.done })
	return w.err
}

// Join waits for every worker of thread's run, stopping them first if asked
// to, and reports whether there were any.
func Join(thread *Thread, stop bool) (waited bool) {
	r := RunOf(thread)
	waited = len(r.workers) > 0
	for len(r.workers) > 0 {
		var last *Worker
		for last = range r.workers {
			if stop {
				last.cancel()
			}
		}
		_ = last.Wait(thread) // whoever started the worker reports its error
	}
	return waited
}

// ParallelMap calls fn on each of items, on at most workers threads, and returns
// the results in order. The first error stops the other calls and is returned.
func ParallelMap(thread *Thread, fn, items Value, workers int) (*starlark.List, error) {
	if _, ok := fn.(starlark.Callable); !ok {
		return nil, Errorf(TypeError, "parallel_map: '%s' object is not callable", TypeName(fn)).
			WithHint("the function comes first: parallel_map(fn, items)")
	}
	if workers < 1 {
		return nil, Errorf(ValueError, "parallel_map: workers must be at least 1, not %d", workers)
	}
	values, err := Collect(thread, items)
	if err != nil {
		return nil, err
	}
	m := &parallelMap{fn: fn, values: values}
	for range min(workers, len(values)) {
		w, err := Spawn(thread, m.work)
		if err != nil {
			m.fail(err)
			break
		}
		m.workers = append(m.workers, w)
	}
	for _, w := range m.workers {
		if err := w.Wait(thread); err != nil {
			m.fail(err)
		}
	}
	if m.err != nil {
		return nil, Rethrow(thread, m.err)
	}
	return starlark.NewList(values), nil
}

// parallelMap replaces each of its values with fn's result. The run's lock guards it.
type parallelMap struct {
	fn      Value
	values  []Value
	next    int
	workers []*Worker
	err     error
}

func (m *parallelMap) work(thread *Thread) error {
	for m.err == nil && m.next < len(m.values) {
		i := m.next
		m.next++
		err := Stopped(thread)
		if err == nil {
			m.values[i], err = Call(thread, m.fn, m.values[i])
		}
		if err != nil {
			m.fail(err)
		}
	}
	return nil
}

func (m *parallelMap) fail(err error) {
	if m.err != nil {
		return
	}
	m.err = err
	for _, w := range m.workers {
		w.Cancel()
	}
}
