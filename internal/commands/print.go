package commands

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/script"
)

func printJSON(value any) error {
	data, err := lenient.Marshal(value)
	if err == nil {
		_, err = os.Stdout.Write(append(data, '\n'))
	}
	return err
}

// show prints value under --json, and otherwise text.
func show(c *cli.Context, value any, text string) error {
	if settingsOf(c).JSON {
		return printJSON(value)
	}
	_, err := fmt.Println(guard.Printable(text))
	return err
}

// withEnv gives a command the session's helpers, under --timeout. Notices go to
// standard error. It is not logged as a script.
func withEnv(c *cli.Context, work func(ctx context.Context, e *builtins.Env) error) error {
	settings := settingsOf(c)
	r, err := script.Open(c.Context, settings, script.Script{Name: "<" + c.Command.Name + ">"}, script.Stream(os.Stdout, os.Stderr))
	if err != nil {
		return err
	}
	defer r.Close()
	ctx, cancel := context.WithTimeout(r.Context(), settings.Timeout.Duration())
	defer cancel()
	return work(ctx, r.Env)
}

// newReporter collects under --json, and otherwise streams.
func newReporter(c *cli.Context) *script.Reporter {
	if settingsOf(c).JSON {
		return script.Collect(os.Stderr)
	}
	return script.Stream(os.Stdout, os.Stderr)
}

// withReporter runs a script, or work like one, and prints its outcome as exec does.
func withReporter(c *cli.Context, run func(*script.Reporter) error) error {
	reporter := newReporter(c)
	err := run(reporter)
	if !settingsOf(c).JSON {
		return err
	}
	if failed := printJSON(reporter.Result(err)); failed != nil {
		return failed
	}
	return alreadyShown(err)
}
