package runtime_test

import (
	"context"
	"fmt"
	goruntime "runtime"
	"sync"
	"sync/atomic"
	"testing"

	"go.starlark.net/starlark"
	"go.uber.org/goleak"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
	"bexec/runtime"
)

// threadHelpers adds parallel_map, hang (which waits until its thread is stopped) and alive to more.
func threadHelpers(more helpers) helpers {
	more["parallel_map"] = builtin(func(thread *starlark.Thread, args starlark.Tuple) (starlark.Value, error) {
		workers, _ := pyvalue.AsInt(args[2])
		return pyvalue.ParallelMap(thread, args[0], args[1], workers)
	})
	more["hang"] = builtin(func(thread *starlark.Thread, _ starlark.Tuple) (starlark.Value, error) {
		ctx := pyvalue.Context(thread)
		pyvalue.Blocking(thread, func() { <-ctx.Done() })
		return nil, ctx.Err()
	})
	more["alive"] = builtin(func(thread *starlark.Thread, _ starlark.Tuple) (starlark.Value, error) {
		return starlark.Bool(pyvalue.Context(thread).Err() == nil), nil
	})
	return more
}

// meeting returns a helper that returns only once n threads are inside it.
func meeting(n int) starlark.Value {
	var arrived sync.WaitGroup
	arrived.Add(n)
	return builtin(func(thread *starlark.Thread, _ starlark.Tuple) (starlark.Value, error) {
		arrived.Done()
		pyvalue.Blocking(thread, arrived.Wait)
		return starlark.None, nil
	})
}

func TestWorkersOverlapWithContextsOfTheirOwn(t *testing.T) {
	type tabKey struct{}
	var forked, released atomic.Int32
	opts := runtime.Options{
		Fork: func(ctx context.Context) (context.Context, func()) {
			return context.WithValue(ctx, tabKey{}, int(forked.Add(1))), func() { released.Add(1) }
		},
		Globals: threadHelpers(helpers{"meet": meeting(4), "tab": builtin(func(thread *starlark.Thread, _ starlark.Tuple) (starlark.Value, error) {
			tab, _ := pyvalue.Context(thread).Value(tabKey{}).(int)
			return starlark.MakeInt(tab), nil
		})}),
	}
	mustPrint(t, `def tabs(): yield tab()
def work(n):
    meet()
    return n * n, next(tabs())
results = parallel_map(work, (n for n in range(4)), 4)
print([r[0] for r in results], sorted(r[1] for r in results), tab(), parallel_map(work, [], 4))`, opts, "[0, 1, 4, 9] [1, 2, 3, 4] 0 []\n")
	if released.Load() != 4 {
		t.Errorf("released %d of 4 contexts", released.Load())
	}
}

func TestWorkersShareVariables(t *testing.T) {
	mustPrint(t, `rows, index, flag, count = [], {}, False, 0
def bad():
    yield 1
    raise KeyError
def work(n):
    global flag, count
    if n == 3: flag = True
    while not flag: pass
    for i in range(3000):
        rows.append(n); index[n, i] = i + i * 2; count += 1
        try: [x for x in bad()]
        except KeyError: pass
parallel_map(work, range(4), 4)
print(len(rows), len(index), sum(index.values()), count)`, runtime.Options{Globals: threadHelpers(helpers{})}, "12000 12000 53982000 12000\n")
}

func TestFirstErrorStopsTheOtherWorkers(t *testing.T) {
	out, failure := run(t, `def work(n):
    meet()
    if n == 1: raise KeyError(n)
    try: hang()
    finally: print("stopped", n)
parallel_map(work, range(50), 2)`, runtime.Options{Globals: threadHelpers(helpers{"meet": meeting(2)})})
	if out != "stopped 0\n" || failure.Kind != "KeyError" || failure.Line != 3 {
		t.Errorf("printed %q and gave %+v", out, failure)
	}
	mustContain(t, "the traceback", failure.Traceback, "line 6, in <module>")
}

func TestCallFromManyGoroutines(t *testing.T) {
	in := runtime.New(runtime.Options{
		Source:  []byte("def run(item):\n  meet()\n  while item == 0: pass\n  return 6 // (item - 1)"),
		Globals: helpers{"meet": meeting(4)},
	})
	defer in.Close()
	if err := in.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	fn, _ := in.Global("run")
	endless, stop := context.WithCancel(t.Context())
	got := make([]string, 4)
	call := func(ctx context.Context, item int) {
		v, err := in.Call(ctx, fn, starlark.MakeInt(item))
		if got[item] = fmt.Sprint(v); err != nil {
			got[item] = string(fault.From(err, "").Kind)
		}
	}
	var first, others sync.WaitGroup
	first.Go(func() { call(endless, 0) })
	for item := 1; item < 4; item++ {
		others.Go(func() { call(t.Context(), item) })
	}
	others.Wait()
	stop()
	first.Wait()
	if fmt.Sprint(got) != "[KeyboardInterrupt ZeroDivisionError 6 3]" {
		t.Errorf("got %v", got)
	}
}

func TestAbandonedGeneratorsAreClosed(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	collect := builtin(func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) {
		goruntime.GC()
		return starlark.None, nil
	})
	mustPrint(t, `closed = []
def g(name):
    try: yield
    finally:
        closed.append(name)
        if name == "kept": print("closed at the end")
def stubborn():
    while True:
        try: yield
        except GeneratorExit: pass
kept, other = g("kept"), stubborn()
next(kept), next(other)
while not closed:
    next(g("dropped")); collect()
print(set(closed))`, runtime.Options{Globals: helpers{"collect": collect}}, "{'dropped'}\nclosed at the end\n")
}
