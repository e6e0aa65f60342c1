// Package runtime runs one script: its globals, imports, threads, limits and tracebacks.
package runtime

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
	"bexec/internal/textfile"
	"bexec/runtime/dialect"
	"bexec/runtime/dialect/parse"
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
	// Bundled, if set, holds the modules that come with the program.
	Bundled Bundle
	// Fork derives the context of each thread that the script starts.
	Fork func(context.Context) (context.Context, func())
	// Permit decides whether the script may use class ("files" or "env") for detail.
	Permit func(class, detail string) error
	// MaxMemory, if set, replaces pyvalue.MaxMemory as the most bytes that the script may hold.
	MaxMemory uint64
}

// Interpreter holds the globals of one script. Its errors are *fault.Error.
type Interpreter struct {
	opts    Options
	run     *pyvalue.Run
	machine *dialect.Machine
	// stuck counts the threads that did not stop when told to, and may hold the lock for good.
	stuck atomic.Int32

	// The run's lock guards the rest.
	main *file
	// preloaded is the user's helpers file, if there is one.
	preloaded *file
	prepared  bool
	// files holds what was loaded or imported, by absolute path; paths lists every file that was read.
	files map[string]*file
	paths []string
	// sources holds the text of each file and of each evaluated piece, by its name in tracebacks.
	sources map[string]string
}

// New returns an interpreter for opts. Close it when done.
func New(opts Options) *Interpreter {
	opts.Name = cmp.Or(opts.Name, "<script>")
	in := &Interpreter{opts: opts, files: map[string]*file{}, sources: map[string]string{}}
	in.run = &pyvalue.Run{
		Args:  append([]string{opts.Name}, opts.Args...),
		Stdin: opts.Stdin, Stdout: cmp.Or(opts.Stdout, io.Discard), Stderr: cmp.Or(opts.Stderr, io.Discard),
		Fork: opts.Fork, Permit: opts.Permit, Traceback: in.traceback,
	}
	if opts.Stdin == nil {
		in.run.Stdin = strings.NewReader("")
	}
	if opts.Globals != nil {
		in.run.Helper = opts.Globals.Lookup
	}
	in.machine = dialect.NewMachine(in.run)
	in.main = in.newFile(opts.Name, "__main__")
	return in
}

// source is the script's text. If that cannot be decoded, the parser says where.
func (in *Interpreter) source() string {
	if text, err := textfile.Decode(in.opts.Source); err == nil {
		return string(text)
	}
	return string(in.opts.Source)
}

// Check compiles the script and what it imports, and runs nothing.
func Check(opts Options) error {
	in := New(opts)
	_, err := in.attempt(context.Background(), func(thread *starlark.Thread) (starlark.Value, error) {
		_, err := in.compileMain(thread, in.opts.Name, in.source())
		return nil, err
	})
	return err
}

// Run compiles the script, runs it, and waits for its threads.
func (in *Interpreter) Run(ctx context.Context) error {
	_, err := in.do(ctx, func(thread *starlark.Thread) (starlark.Value, error) {
		_, err := in.execute(thread, in.opts.Name, in.source())
		if pyvalue.Join(thread, err != nil && !pyvalue.Raised(err, pyvalue.SystemExit)) && err == nil {
			err = pyvalue.Stopped(thread)
		}
		return nil, err
	})
	return err
}

// Eval runs one more piece of source on the same globals, and returns the value
// of its last statement if that is an expression, or else None.
func (in *Interpreter) Eval(ctx context.Context, source string) (starlark.Value, error) {
	return in.do(ctx, func(thread *starlark.Thread) (starlark.Value, error) {
		return in.execute(thread, inputName(len(in.sources)+1), source)
	})
}

func (in *Interpreter) execute(thread *starlark.Thread, name, source string) (starlark.Value, error) {
	program, err := in.compileMain(thread, name, source)
	if err != nil {
		return nil, err
	}
	if in.preloaded != nil {
		if _, err := in.preloaded.module(thread); err != nil {
			return nil, err
		}
	}
	return program.Run(thread)
}

// Incomplete reports whether a REPL should read more lines before it evaluates
// source: a bracket or a string is open, or a block has not ended with an empty line.
func Incomplete(source string) bool {
	source = parse.Normalize(source)
	stmts, err := parse.File(source)
	if refusal, ok := errors.AsType[*parse.Error](err); ok {
		return refusal.Incomplete
	}
	if len(stmts) == 0 {
		return false
	}
	switch stmts[len(stmts)-1].(type) {
	case *parse.If, *parse.Loop, *parse.Try, *parse.With, *parse.Def:
		source = strings.TrimSuffix(source, "\n")
		return strings.TrimSpace(source[strings.LastIndexByte(source, '\n')+1:]) != ""
	}
	return false
}

// Global returns the value of one of the script's variables.
func (in *Interpreter) Global(name string) (v starlark.Value, found bool) {
	_ = in.locked(func(*starlark.Thread) error {
		v = in.main.ns.Lookup(name)
		return nil
	})
	return v, v != nil
}

// Call calls a function of the script on a new thread that ctx bounds. Many
// goroutines may call at once. ctx is used as it is, without Options.Fork.
func (in *Interpreter) Call(ctx context.Context, fn starlark.Value, args ...starlark.Value) (starlark.Value, error) {
	return in.do(ctx, func(thread *starlark.Thread) (starlark.Value, error) { return pyvalue.Call(thread, fn, args...) })
}

// Files lists the files that the script has loaded or imported, including any that failed to compile.
func (in *Interpreter) Files() (paths []string) {
	_ = in.locked(func(*starlark.Thread) error {
		paths = slices.Clone(in.paths)
		return nil
	})
	return paths
}

// Close stops what still runs, and flushes and closes the script's files. Its
// error means that something the script wrote may be lost.
func (in *Interpreter) Close() error {
	err := in.locked(func(thread *starlark.Thread) error {
		pyvalue.Join(thread, true)
		pyvalue.CloseGenerators(thread)
		return in.run.Finish()
	})
	if err != nil {
		return fault.From(err, fault.OS)
	}
	return nil
}
