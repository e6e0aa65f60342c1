// Package repl runs a script a statement at a time, as it is typed.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"go.starlark.net/starlark"

	"bexec/builtins"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/manual"
	"bexec/internal/pyvalue"
	"bexec/internal/script"
	"bexec/runtime"
)

// Run reads from standard input until it ends. Ctrl-C stops the statement that
// runs, or drops the one being typed. Without a terminal, the result is the last error.
func Run(ctx context.Context, settings *config.Settings) error {
	reporter := script.Stream(os.Stdout, os.Stderr)
	r, err := script.Open(ctx, settings, script.Script{Name: "<repl>", Stdin: os.Stdin}, reporter)
	if err != nil {
		return err
	}
	defer r.Close()
	in := newInput(settings.Home.Path("history"), r.Env.Log.Mask)
	defer in.close()
	var last error
	for {
		source, err := in.statement()
		if errors.Is(err, io.EOF) && source == "" {
			if in.terminal != nil {
				return nil
			}
			return last
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if err := step(r, reporter, source); fault.Is(err, fault.SystemExit) {
			return err
		} else if err != nil {
			fmt.Fprintln(os.Stderr, script.Describe(err))
			last = &fault.Error{Kind: fault.SystemExit, Exit: fault.From(err, fault.Runtime).ExitCode()}
		}
	}
}

func step(r *script.Runner, out io.Writer, source string) (failure error) {
	switch word := strings.TrimSpace(source); {
	case word == "":
		return nil
	case word == "exit" || word == "quit" || word == "exit()" || word == "quit()":
		return &fault.Error{Kind: fault.SystemExit}
	case strings.HasPrefix(word, "help"):
		if h := builtins.Lookup(strings.Trim(word[len("help"):], `() "'`)); h != nil {
			fmt.Print(manual.Helper(h))
			return nil
		}
	}
	var raw error
	failure = r.Step(source, func(ctx context.Context) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
		defer stop()
		var value starlark.Value
		if value, raw = r.Interpreter().Eval(ctx, source); raw != nil || value == nil || value == starlark.None {
			return raw
		}
		text := pyvalue.Repr(value)
		if lines, ok := value.(starlark.String); ok && strings.Contains(string(lines), "\n") {
			text = string(lines) // a snapshot is for reading
		}
		_, err := fmt.Fprintln(out, text)
		return err
	})
	if fault.Is(raw, fault.SystemExit) {
		return raw
	}
	return failure
}

// statement reads lines until they are a whole statement.
func (in *input) statement() (source string, err error) {
	for prompt := ">>> "; ; prompt = "... " {
		line, err := in.line(prompt)
		if errors.Is(err, errDropped) {
			return "", nil
		}
		if err != nil {
			return source + line, err
		}
		if source += line + "\n"; !runtime.Incomplete(source) {
			return source, nil
		}
	}
}
