package runtime_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/runtime"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/python with python3's")

// helpers is a runtime.Globals.
type helpers starlark.StringDict

func (h helpers) Names() []string { return slices.Sorted(maps.Keys(h)) }

func (h helpers) Lookup(name string) (starlark.Value, bool) {
	v, ok := h[name]
	return v, ok
}

// patience is far above what any test script needs.
const patience = 2 * time.Minute

// run runs source and returns what it printed and how it failed.
func run(t testing.TB, source string, opts runtime.Options) (string, *fault.Error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	return runUnder(ctx, t, source, opts)
}

func runUnder(ctx context.Context, t testing.TB, source string, opts runtime.Options) (string, *fault.Error) {
	t.Helper()
	var out bytes.Buffer
	opts.Source, opts.Stdout = []byte(source), &out
	in := runtime.New(opts)
	err := in.Run(ctx)
	if closeErr := in.Close(); closeErr != nil {
		t.Errorf("Close: %v", closeErr)
	}
	return out.String(), asFault(t, err)
}

func asFault(t testing.TB, err error) *fault.Error {
	t.Helper()
	failure, ok := errors.AsType[*fault.Error](err)
	if err != nil && !ok {
		t.Fatalf("the error is a %T, not a *fault.Error: %v", err, err)
	}
	return failure
}

// mustPrint fails unless source succeeds with exactly this output.
func mustPrint(t *testing.T, source string, opts runtime.Options, want string) {
	t.Helper()
	got, failure := run(t, source, opts)
	if failure != nil {
		t.Fatalf("%s%s: %s (%s)", failure.Traceback, failure.Kind, failure.Message, failure.Hint)
	}
	if got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
}

// writeFiles makes a folder from alternating names and contents.
func writeFiles(t *testing.T, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(pair[1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mustContain(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s is %q, which lacks %q", what, got, want)
	}
}
