package threads

import (
	"runtime"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// executor is a ThreadPoolExecutor. Its workers end when the queue is empty, so
// one that is never shut down does not hold up the end of the run.
type executor struct {
	bind.Object[*executor]
	limit, workers int
	queue          []*future
	// idle is closed when the last worker ends.
	idle     chan struct{}
	shutDown bool
}

func (e *executor) Attr(name string) (bind.Value, error)       { return bind.Attr(e, name) }
func (e *executor) Enter(*starlark.Thread) (bind.Value, error) { return e, nil }

func (e *executor) Exit(thread *starlark.Thread, _ *pyvalue.Exception) (swallow bool, err error) {
	defer bind.Catch(&err)
	e.shutdown(&bind.Call{Thread: thread}, true)
	return false, nil
}

func (*executor) Spec() bind.Spec[*executor] {
	return bind.Spec[*executor]{
		Name: "concurrent.futures.ThreadPoolExecutor",
		New: bind.Def("ThreadPoolExecutor(max_workers=None, thread_name_prefix='')", func(c *bind.Call) any {
			e := &executor{limit: c.IntOr("max_workers", min(runtime.NumCPU()+4, 32))}
			if e.limit < 1 {
				bind.Raise(pyvalue.ValueError, "max_workers must be greater than 0")
			}
			return e
		}),
		Methods: bind.Methods[*executor]{
			"submit(fn, *args, **kwargs)":                    func(e *executor, c *bind.Call) any { return e.submit(c, c.Rest, c.Keywords) },
			"map(fn, *iterables, timeout=None, chunksize=1)": (*executor).mapAll,
			"shutdown(wait=True, *, cancel_futures=False)": func(e *executor, c *bind.Call) any {
				if c.Bool("cancel_futures") {
					cancelAll(c, e.queue)
				}
				e.shutdown(c, c.Bool("wait"))
				return nil
			},
		},
	}
}

func cancelAll(c *bind.Call, futures []*future) {
	for _, f := range futures {
		f.cancel(c.Thread)
	}
}

func (e *executor) shutdown(c *bind.Call, wait bool) {
	if e.shutDown = true; wait && e.workers > 0 {
		c.Wait(e.idle, bind.Forever)
	}
}

// submit queues a call of c's fn.
func (e *executor) submit(c *bind.Call, args starlark.Tuple, kwargs []starlark.Tuple) *future {
	if e.shutDown {
		bind.Raise(pyvalue.RuntimeError, "cannot schedule new futures after shutdown")
	}
	bind.CheckSize(len(e.queue), 1<<22)
	if e.workers < e.limit {
		bind.Must(pyvalue.Spawn(c.Thread, e.work))
		if e.workers++; e.workers == 1 {
			e.idle = make(chan struct{})
		}
	}
	f := &future{done: make(chan struct{}), work: func(thread *starlark.Thread) (bind.Value, error) {
		return starlark.Call(thread, c.Arg("fn"), args, kwargs)
	}}
	e.queue = append(e.queue, f)
	return f
}

func (e *executor) work(thread *starlark.Thread) error {
	defer func() {
		if e.workers--; e.workers == 0 {
			close(e.idle)
		}
	}()
	for len(e.queue) > 0 {
		f := e.queue[0]
		if e.queue[0], e.queue = nil, e.queue[1:]; f.state == pending {
			f.run(thread)
		}
	}
	return nil
}

func (e *executor) mapAll(c *bind.Call) any {
	left := countdown(c)
	var sources []pyvalue.Next
	for _, iterable := range c.Rest {
		sources = append(sources, bind.Must(pyvalue.Iter(iterable)))
	}
	var futures []*future
	for args := nextRow(c, sources); args != nil; args = nextRow(c, sources) {
		futures = append(futures, e.submit(c, args, nil))
	}
	return bind.Iterator("generator", func(now *bind.Call) (v bind.Value) {
		if len(futures) == 0 {
			return nil
		}
		defer func() {
			if v == nil { // the first failure ends the map
				cancelAll(now, futures)
				futures = nil
			}
		}()
		v = futures[0].result(now, left())
		futures = futures[1:]
		return v
	})
}

// nextRow is a step of zip.
func nextRow(c *bind.Call, sources []pyvalue.Next) (row starlark.Tuple) {
	for _, next := range sources {
		v := bind.Must(next(c.Thread))
		if v == nil {
			return nil
		}
		row = append(row, v)
	}
	return row
}
