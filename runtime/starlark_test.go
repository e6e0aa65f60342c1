package runtime_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.starlark.net/syntax"

	"bexec/runtime"
)

// assertModule stands in for the suite's own, whose failures are worded for Starlark's messages.
const assertModule = `
def _eq(x, y):
    close = isinstance(x, float) and isinstance(y, (int, float)) and abs(x - y) <= abs(x) * 3e-16
    assert x == y or close, f"{x!r} != {y!r}"
def _true(cond, msg=""):
    assert cond, msg
def _fails(f, pattern):
    try: f()
    except Exception: return
    fail("no error")
assert = struct(eq=_eq, true=_true, fails=_fails, fail=fail, ne=lambda x, y: _true(x != y), lt=lambda x, y: _true(x < y), contains=lambda x, y: _true(y in x))
def freeze(x): return x
`

// TestStarlarkSuite runs go.starlark.net's own test scripts, one top-level statement
// at a time. Exactly the ones listed in testdata/starlark_differences.txt may fail.
func TestStarlarkSuite(t *testing.T) {
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "go.starlark.net").Output()
	if err != nil {
		t.Fatal(err)
	}
	differences := knownDifferences(t)
	opts := runtime.Options{HelpersDir: writeFiles(t, "assert.star", assertModule)}
	total, failed := 0, 0
	for _, name := range strings.Fields("assign bool builtins bytes control dict float function int list misc paths recursion set string tuple while") {
		source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "starlark", "testdata", name+".star"))
		if err != nil {
			t.Fatal(err)
		}
		offset := 0
		for chunk := range strings.SplitSeq(string(source), "\n---\n") {
			in := runtime.New(opts)
			for line, statement := range statements(chunk) {
				place := fmt.Sprintf("%s:%d", name, offset+line)
				limit := patience
				if differences[place] { // some never end, as they append to the list that they loop over
					limit = 100 * time.Millisecond
				}
				ctx, cancel := context.WithTimeout(t.Context(), limit)
				_, err := in.Eval(ctx, statement)
				cancel()
				if total++; err != nil {
					failed++
				}
				if (err != nil) != differences[place] {
					t.Errorf("%s: %.150s => %.100v", place, strings.Join(strings.Fields(statement), " "), err)
				}
			}
			in.Close()
			offset += strings.Count(chunk, "\n") + 2
		}
	}
	t.Logf("%d of %d statements run as in Starlark", total-failed, total)
}

// statements yields a chunk's top-level statements by line, or none if it tests for an error ("###").
func statements(chunk string) func(yield func(line int, statement string) bool) {
	return func(yield func(int, string) bool) {
		file, err := (&syntax.FileOptions{}).Parse("", chunk, 0)
		if err != nil || strings.Contains(chunk, "###") {
			return
		}
		lines, done := strings.Split(chunk, "\n"), int32(0)
		for i, stmt := range file.Stmts {
			start, end := syntax.Start(stmt).Line, int32(len(lines))
			if i+1 < len(file.Stmts) {
				end = max(start, syntax.Start(file.Stmts[i+1]).Line-1)
			}
			if start > done && !yield(int(start), strings.Join(lines[start-1:end], "\n")) {
				return
			}
			done = end
		}
	}
}

// knownDifferences reads lines of "file: line line…", under comments that give the reason.
func knownDifferences(t *testing.T) map[string]bool {
	list, err := os.ReadFile(filepath.Join("testdata", "starlark_differences.txt"))
	if err != nil {
		t.Fatal(err)
	}
	places := map[string]bool{}
	for row := range strings.Lines(string(list)) {
		if name, lines, ok := strings.Cut(row, ": "); ok && !strings.HasPrefix(row, "#") {
			for _, line := range strings.Fields(lines) {
				places[name+":"+line] = true
			}
		}
	}
	return places
}
