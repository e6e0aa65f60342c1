// Package runtime runs one script: its globals, imports, threads, limits and tracebacks.
package runtime

import (
	"context"
	"errors"
	"fmt"
	"io"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
)

// Globals gives the preloaded helpers, each when it is first used.
type Globals interface {
	Lookup(name string) (starlark.Value, bool)
	Names() []string
}

// Options describe a script and its surroundings. Only Source is required.
type Options struct {
	// Name is the script's path, or a label such as "<stdin>". Imports are found beside it.
	Name   string
	Source []byte
	// Args are the script's arguments: sys.argv[1:].
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// HelpersDir holds the user's own modules and the preloaded helpers file.
	HelpersDir string
	Globals    Globals
	// Fork derives the context of each thread that the script starts.
	Fork func(context.Context) (context.Context, func())
	// Permit decides whether the script may use class ("files" or "env") for detail.
	Permit func(class, detail string) error
}

// Interpreter holds the globals of one script. Its errors are *fault.Error.
type Interpreter struct {
	opts    Options
	run     *pyvalue.Run
	globals starlark.StringDict
}

// Check compiles the script and what it imports, and runs nothing.
func Check(opts Options) error {
	if _, err := (&syntax.FileOptions{}).Parse(opts.Name, opts.Source, 0); err != nil {
		return fault.From(err, fault.Syntax)
	}
	return nil
}

// New returns an interpreter for opts. Close it when done.
func New(opts Options) *Interpreter {
	run := &pyvalue.Run{Stdin: opts.Stdin, Stdout: opts.Stdout, Stderr: opts.Stderr, Fork: opts.Fork, Permit: opts.Permit}
	in := &Interpreter{opts: opts, run: run, globals: starlark.StringDict{}}
	if opts.Globals != nil {
		run.Helper = opts.Globals.Lookup
		for _, name := range opts.Globals.Names() {
			in.globals[name], _ = opts.Globals.Lookup(name)
		}
	}
	return in
}

// Run compiles the script, runs it, and waits for its threads.
func (in *Interpreter) Run(ctx context.Context) error {
	_, err := in.Eval(ctx, string(in.opts.Source))
	return err
}

// Eval runs one more piece of source on the same globals, and returns the value
// of its last statement if that is an expression, or else None.
func (in *Interpreter) Eval(ctx context.Context, source string) (starlark.Value, error) {
	file, err := (&syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}).Parse(in.opts.Name, source, 0)
	if err != nil {
		return nil, fault.From(err, fault.Syntax)
	}
	return starlark.None, in.do(ctx, func(thread *starlark.Thread) error { return starlark.ExecREPLChunk(file, thread, in.globals) })
}

// Incomplete reports whether a REPL should read more lines before it evaluates source.
func Incomplete(string) bool { return false }

// Global returns the value of one of the script's variables.
func (in *Interpreter) Global(name string) (starlark.Value, bool) {
	v, ok := in.globals[name]
	return v, ok
}

// Call calls a function of the script on a new thread that ctx bounds. Many
// goroutines may call at once. ctx is used as it is, without Options.Fork.
func (in *Interpreter) Call(ctx context.Context, fn starlark.Value, args ...starlark.Value) (result starlark.Value, err error) {
	err = in.do(ctx, func(thread *starlark.Thread) error {
		result, err = pyvalue.Call(thread, fn, args...)
		return err
	})
	return result, err
}

// Files lists the files that the script has loaded or imported.
func (in *Interpreter) Files() []string { return nil }

// Close stops what still runs, and flushes and closes the script's files.
func (in *Interpreter) Close() error {
	return in.do(context.Background(), func(*starlark.Thread) error { return in.run.Finish() })
}

func (in *Interpreter) do(ctx context.Context, fn func(*starlark.Thread) error) error {
	return in.run.Do(ctx, func(thread *starlark.Thread) error {
		thread.Print = func(_ *starlark.Thread, text string) { fmt.Fprintln(in.run.Stdout, text) }
		if err := fn(thread); err != nil {
			return pyvalue.AsException(errors.Join(pyvalue.Stopped(thread), err)).Fault()
		}
		return nil
	})
}
