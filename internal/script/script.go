// Package script runs scripts with the helpers bound, and records each run in
// its session. exec, call, the REPL, batches and MCP all go through it.
package script

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"bexec/artifacts"
	"bexec/builtins"
	"bexec/internal/bundled"
	"bexec/internal/client"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/safefile"
	"bexec/runtime"
)

// traceWait bounds the gathering of a failure's evidence from a page that may be stuck.
const traceWait = 3 * time.Second

// Script is a program and its input.
type Script struct {
	// Name is its path, or a word in angle brackets such as <stdin>.
	Name   string
	Source []byte
	Args   []string
	Stdin  io.Reader
}

// Runner is a fresh interpreter joined to a session.
type Runner struct {
	Env *builtins.Env

	script   Script
	reporter *Reporter
	daemon   *client.Client
	// attached carries the main thread's current tab from one step to the next.
	attached    context.Context
	interpreter *runtime.Interpreter
}

// Open prepares a run. Nothing is started until a helper needs it. Cancelling
// ctx interrupts whatever the Runner is doing.
func Open(ctx context.Context, settings *config.Settings, script Script, reporter *Reporter) (*Runner, error) {
	r := &Runner{script: script, reporter: reporter, daemon: client.New(settings.Home)}
	host := &builtins.Host{Daemon: r.daemon, Notify: reporter.Notify, Emit: reporter.emit}
	var err error
	if r.Env, err = builtins.NewEnv(ctx, host, settings, guard.Rules{}); err != nil {
		return nil, err
	}
	reporter.guard(host, r.Env.Settings.Guards)
	r.attached = r.Env.Attach(ctx)
	return r, nil
}

// Context is the main thread's context, with no deadline. builtins.Fork derives
// a worker's from it.
func (r *Runner) Context() context.Context { return r.attached }

// Interpreter returns the run's interpreter.
func (r *Runner) Interpreter() *runtime.Interpreter {
	if r.interpreter == nil {
		options := runtimeOptions(r.Env.Settings, r.script)
		options.Stdout, options.Stderr, options.Fork = r.reporter, r.reporter.stderr, builtins.Fork
		options.Permit = func(class, detail string) error { return r.Env.Permit(r.attached, detail, guard.Class(class)) }
		r.interpreter = runtime.New(options)
	}
	return r.interpreter
}

func runtimeOptions(settings *config.Settings, script Script) runtime.Options {
	return runtime.Options{
		Name: script.Name, Source: script.Source, Args: script.Args, Stdin: script.Stdin,
		HelpersDir: settings.Home.HelpersDir(), Globals: builtins.Globals{}, Bundled: bundled.Modules{},
	}
}

// Check compiles a script without running it.
func Check(settings *config.Settings, script Script) error {
	return runtime.Check(runtimeOptions(settings, script))
}

// Run runs one script from start to end. Its error is a *fault.Error.
func Run(ctx context.Context, settings *config.Settings, script Script, reporter *Reporter) error {
	r, err := Open(ctx, settings, script, reporter)
	if err != nil {
		return err
	}
	defer r.Close()
	return r.RunToEnd()
}

// Run runs the script, and leaves its functions and files for later calls.
func (r *Runner) Run() error { return r.Step(string(r.script.Source), r.Interpreter().Run) }

// RunToEnd runs the script and closes the files that it left open. It fails if one cannot be written.
func (r *Runner) RunToEnd() error {
	return r.Step(string(r.script.Source), func(ctx context.Context) error {
		err := r.Interpreter().Run(ctx)
		if unwritten := r.Interpreter().Close(); unwritten != nil && r.classify(ctx, err) == nil {
			return unwritten
		}
		return err
	})
}

// Step does work as one script of the session: under --timeout and --lock,
// logged with this source, and with a trace if it fails.
func (r *Runner) Step(source string, work func(context.Context) error) error {
	settings := r.Env.Settings
	ctx, cancel := context.WithTimeout(r.attached, settings.Timeout.Duration())
	defer cancel()
	unlock, err := r.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	start := time.Now()
	r.Env.Log.Append(artifacts.Event{Type: artifacts.ScriptStart, Name: r.script.Name})
	failure := r.classify(ctx, work(ctx))
	r.Trace(ctx, failure)
	r.Env.Log.Append(artifacts.Event{Type: artifacts.ScriptEnd, Name: r.script.Name, Source: source}.Finished(start, failure))
	if failure == nil {
		return nil
	}
	return failure
}

// Lock waits, under --lock, until no other script runs in the session.
func (r *Runner) Lock(ctx context.Context) (unlock func(), err error) {
	if !r.Env.Settings.Lock {
		return func() {}, nil
	}
	if unlock, err = safefile.Lock(ctx, filepath.Join(r.Env.Dir.Path, ".script.lock")); err != nil {
		return nil, r.classify(ctx, err).WithHint("another script holds the session's --lock; wait for it, or use another --session")
	}
	return unlock, nil
}

// classify returns nil for success, which sys.exit(0) is too.
func (r *Runner) classify(ctx context.Context, err error) *fault.Error {
	if err == nil {
		return nil
	}
	failure := fault.From(err, fault.Runtime)
	switch {
	case failure.Kind == fault.SystemExit && failure.Exit == 0:
		return nil
	case failure.Kind == fault.Timeout && errors.Is(ctx.Err(), context.DeadlineExceeded):
		failure.Exit = fault.ExitTimeout
		failure.Message = "stopped at the time limit of " + r.Env.Settings.Timeout.Duration().String()
		failure.Hint = "raise --timeout if the work needs longer"
	}
	return failure
}

// Trace saves the evidence of a failure, from the tab of ctx's thread, and
// names the folder in it. Without evidence the failure still stands.
func (r *Runner) Trace(ctx context.Context, failure *fault.Error) {
	if failure == nil {
		return
	}
	switch failure.Kind {
	case fault.SystemExit, fault.Interrupted, fault.Usage:
		return
	}
	if failure.ExitCode() == fault.ExitUsage {
		return
	}
	dir, err := r.Env.Dir.NewTrace()
	if err != nil || os.WriteFile(filepath.Join(dir, "error.txt"), []byte(r.Env.Log.Mask(Describe(failure))+"\n"), 0o600) != nil {
		return
	}
	failure.Trace = dir
	if r.Env.UsedDaemon() && r.daemon.Running() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), traceWait)
		defer cancel()
		r.Env.SaveEvidence(ctx, dir)
	}
}

// Close ends the run: it closes the script's files and its connections.
func (r *Runner) Close() {
	if r.interpreter != nil {
		if err := r.interpreter.Close(); err != nil {
			r.reporter.Notify(notice.Note{Text: "A file that the script left open could not be written: " + err.Error()})
		}
	}
	if r.reporter.guarded != nil {
		_ = r.reporter.guarded.Close() // an output that has failed has already failed the script
	}
	r.daemon.Close()
	r.Env.Dir.Close()
}
