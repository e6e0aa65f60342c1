// Package commands is bexec's command line: flags, subcommands, printing and
// exit codes, with no logic of its own.
package commands

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"bexec/cdpconn/cloud"
	"bexec/internal/daemon"
	"bexec/internal/fault"
	"bexec/internal/script"
	"bexec/internal/wire"
)

// exitGrace is how long interrupted or timed-out work gets to clean up.
const exitGrace = 10 * time.Second

// commandGroups lists each file's commands in the order that help shows them.
func commandGroups() []func() []*cli.Command {
	return []func() []*cli.Command{
		execCommands, callCommands, helpCommands, interactiveCommands, completionCommands,
		controlCommands, sessionCommands, logCommands, installCommands,
		connectCommands, localCommands, confirmCommands, secretCommands, authCommands, emailCommands,
		readCommands, searchCommands, researchCommands, batchCommands, agentCommands, manualCommands, viewCommands, webAICommands, runwayCommands,
	}
}

// subcommands builds the commands as it goes, so that a script's start pays only for the first group.
func subcommands(yield func(*cli.Command) bool) {
	for _, group := range commandGroups() {
		for _, command := range group() {
			if !yield(command) {
				return
			}
		}
	}
}

// Main runs the command line and returns the exit code.
func Main(args []string) int {
	if len(args) == 1 && args[0] == wire.DaemonArg {
		return daemon.Main()
	}
	if len(args) == 1 && args[0] == cloud.KeeperArg {
		return cloud.Keep(os.Stdin, os.Stdout)
	}
	line := &commandLine{globals: map[string][]string{}}
	err := line.parse(args)
	if err == nil {
		err = line.run()
	}
	if err == nil {
		return 0
	}
	showError(line, err)
	return fault.From(err, fault.Runtime).ExitCode()
}

func showError(line *commandLine, err error) {
	if _, shown := errors.AsType[reported](err); shown || err == nil {
		return
	}
	if line.wantsJSON() {
		_ = printJSON(script.Collect(nil).Result(err))
	} else if text := script.Describe(err); text != "" {
		fmt.Fprintln(os.Stderr, text)
	}
}

func (line *commandLine) run() error {
	if err := line.loadSettings(); err != nil && !line.path[0].HideHelp {
		return err
	}
	usage := func(_ *cli.Context, err error, _ bool) error { return line.usageError("%v", err) }
	for _, command := range line.path {
		command.OnUsageError, command.HideHelpCommand = usage, true
	}
	app := &cli.App{
		Name: "bexec", HelpName: "bexec", Commands: line.path[:1], HideHelp: true, HideVersion: true,
		DisableSliceFlagSeparator: true, ExitErrHandler: func(*cli.Context, error) {}, Compiled: time.Unix(0, 0),
	}
	ctx := context.Background()
	if line.path[0].Name != "repl" { // there Ctrl-C ends one statement
		ctx = interruptible()
	}
	return app.RunContext(context.WithValue(ctx, lineKey{}, line), line.ordered())
}

// interruptible returns a context that Ctrl-C cancels. A second Ctrl-C, or work
// that does not end by itself, ends the process.
func interruptible() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		signals := make(chan os.Signal, 2)
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
		<-signals
		cancel()
		select {
		case <-signals:
		case <-time.After(exitGrace):
		}
		os.Exit(fault.ExitInterrupted)
	}()
	return ctx
}

// reported wraps an error that the command has already shown.
type reported struct{ error }

func (r reported) Unwrap() error { return r.error }

// alreadyShown makes err set the exit code and print nothing more.
func alreadyShown(err error) error {
	if err == nil {
		return nil
	}
	return reported{err}
}
