package runtime_test

import (
	"context"
	goruntime "runtime"
	"strings"
	"testing"
	"time"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
	"bexec/runtime"
)

// expiring is a context whose deadline passes when the test says so.
type expiring struct{ context.Context }

func (e expiring) Err() error {
	if e.Context.Err() != nil {
		return context.DeadlineExceeded
	}
	return nil
}

func (expiring) Value(any) any { return nil }

// runToDeadline runs source, whose deadline passes soon after it calls started().
func runToDeadline(t *testing.T, source string) (string, *fault.Error) {
	ctx, expire := context.WithCancel(t.Context())
	defer expire()
	return runUnder(expiring{ctx}, t, source, runtime.Options{Globals: threadHelpers(helpers{
		"started": builtin(func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) {
			time.AfterFunc(10*time.Millisecond, expire)
			return starlark.None, nil
		}),
	})})
}

func TestDeadlineStopsEverything(t *testing.T) {
	for _, source := range []string{
		"while True: pass",
		"while True:\n  try:\n    while True: pass\n  except BaseException: pass",
		"while True:\n  try: hang()\n  except TimeoutError: pass",
		"while True:\n  try: hang()\n  finally: continue",
		"sum(range(10**15))",
		"all(x >= 0 for x in range(10**15))",
		"next(filter(None, map(lambda x: 0, range(10**15))))",
		"for _ in (x for x in range(10**15) if x < 0): pass",
		"[0 for a in range(10**9) for b in map(lambda x: x, range(10**9)) if b < 0]",
		"def g():\n  while True: pass\n  yield\nfor _ in g(): pass",
		"def g(): yield from range(10**15)\nfor _ in g(): pass",
		"def spin(_):\n  while True: pass\nparallel_map(spin, range(3), 3)",
		"def f(n): return f(n - 1) + f(n - 1) if n else 0\nf(100)",
	} {
		t.Run(source, func(t *testing.T) {
			out, failure := runToDeadline(t, "started()\n"+source+"\nprint('went on')")
			if out != "" || failure == nil || failure.Kind != fault.Timeout || failure.ExitCode() != fault.ExitTimeout || failure.Line < 2 {
				t.Errorf("printed %q and gave %+v", out, failure)
			}
		})
	}
}

func TestDeadlineRunsCleanUpBriefly(t *testing.T) {
	t.Chdir(t.TempDir())
	out, failure := runToDeadline(t, `try:
    try:
        with open("rows.txt", "w") as f:
            started()
            hang()
    except Exception: print("caught")
    finally:
        try: 1 / 0
        except ZeroDivisionError: print("inner", f.closed, alive())
finally:
    print("outer")
    while True: pass`)
	if out != "inner True True\nouter\n" || failure.ExitCode() != fault.ExitTimeout || failure.Line != 5 {
		t.Errorf("printed %q and gave %+v", out, failure)
	}
}

func TestCancellationInterrupts(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stop := builtin(func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) {
		cancel()
		return starlark.None, nil
	})
	out, failure := runUnder(ctx, t, "try:\n  stop()\n  while True: pass\nfinally: print('tidy')", runtime.Options{Globals: helpers{"stop": stop}})
	if out != "tidy\n" || failure.Kind != fault.Interrupted || failure.ExitCode() != fault.ExitInterrupted {
		t.Errorf("printed %q and gave %+v", out, failure)
	}
}

func TestLimitsRaise(t *testing.T) {
	const nested = "a, b = [], []\nfor _ in range(5000): a, b = [a], [b]\n"
	for source, want := range map[string]fault.Kind{
		"'ab' * 10**12": "MemoryError", "[0] * 10**10": "MemoryError", "'a'.center(10**11)": "MemoryError", "bytes(10**11)": "MemoryError",
		"('a' * 10**6).replace('a', 'b' * 10**6)": "MemoryError", "('a' * 10**6).join(['b'] * 10**6)": "MemoryError",
		"2 ** 10**10": "OverflowError", "1 << 10**10": "OverflowError", "n = 3\nwhile True: n *= n": "OverflowError",
		"f'{1:9999999999}'": "ValueError", "int('9' * 10**6)": "ValueError",
		"def f(): f()\nf()": "RecursionError", "def g(): yield from g()\nlist(g())": "RecursionError",
		nested + "a == b": "RecursionError", "json.loads('[' * 10**6)": "RecursionError",
	} {
		if _, failure := run(t, source, runtime.Options{}); failure == nil || failure.Kind != want || strings.Count(failure.Traceback, "\n") > 60 {
			t.Errorf("%s gave %+v, want a %s", source, failure, want)
		}
	}
	mustPrint(t, nested+"print(len(repr(a)) < 3000)", runtime.Options{}, "True\n")
}

func TestMemoryLimit(t *testing.T) {
	_, failure := run(t, "rows = []\nwhile True:\n  try: rows.append('x' * 10000)\n  except MemoryError: pass", runtime.Options{MaxMemory: pyvalue.HeapSize() + 30<<20})
	if failure == nil || failure.Kind != "MemoryError" || failure.ExitCode() != fault.ExitRaised {
		t.Errorf("gave %+v", failure)
	}
}

// Each of these would take hours if its loop were quadratic.
func TestLongStringsStayLinear(t *testing.T) {
	mustPrint(t, `s = "aé日😀," * 500_000
hits = 0
for i in range(0, len(s), 25):
    hits += s[i] == "a" and s[i:i + 2] == "aé" and s[-i - 1] == "," and s.find("日", i) == i + 2 and len(s[i:]) == len(s) - i
out = ""
while len(out) < 5_000_000:
    out += "twenty-five characters: é"
print(hits, len(out), out[-1])`, runtime.Options{}, "100000 5000000 é\n")
}

type blockedWriter chan struct{}

func (w blockedWriter) Write(data []byte) (int, error) {
	w <- struct{}{}
	<-w
	return len(data), nil
}

func TestThreadThatCannotStopIsLeftBehind(t *testing.T) {
	t.Parallel()
	ctx, expire := context.WithCancel(t.Context())
	out := make(blockedWriter)
	defer close(out)
	go func() {
		<-out
		expire()
	}()
	in := runtime.New(runtime.Options{Source: []byte("print(1)"), Stdout: out})
	if failure := asFault(t, in.Run(expiring{ctx})); failure == nil || failure.ExitCode() != fault.ExitTimeout {
		t.Errorf("gave %+v", failure)
	}
	if in.Close() == nil {
		t.Error("Close claims to have closed the files")
	}
}

func TestValuesThatHoldThemselvesPrint(t *testing.T) {
	mustPrint(t, `import collections
q = collections.deque(); q.append(q)
d = {}; d[1] = d.values()
rows = []; s = struct(rows=rows, name="s"); rows.append(s)
e = ValueError("v"); e.args = (e,)
print(len(repr(q)) < 99, d, s, e)`, runtime.Options{}, "True {1: dict_values([...])} struct(name = 's', rows = [struct(name = 's', rows = [...])]) v\n")
}

func TestLongScriptsCompileInProportion(t *testing.T) {
	allocated := func(lines int) uint64 {
		source := "n = 0\n" + strings.Repeat("n = len(str(n)) + 1\n", lines)
		var before, after goruntime.MemStats
		goruntime.ReadMemStats(&before)
		if err := runtime.Check(runtime.Options{Name: "long.py", Source: []byte(source)}); err != nil {
			t.Fatal(err)
		}
		goruntime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if short, long := allocated(2_000), allocated(20_000); long > 20*short {
		t.Errorf("ten times the lines took %d times the memory", long/short)
	}
}
