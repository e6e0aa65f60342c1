package commands

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/internal/control"
	"bexec/internal/repl"
	"bexec/internal/scaffold"
	"bexec/internal/script"
	"bexec/internal/watch"
)

func interactiveCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "repl", Usage: "run statements as you type them",
		Action: func(c *cli.Context) error { return repl.Run(c.Context, settingsOf(c)) },
	}, {
		Name: "init", Usage: "write a starter script and a bexec.json", ArgsUsage: "[DIR]",
		Action: initAction,
	}}
}

func initAction(c *cli.Context) error {
	if err := needArgs(c, 0, 1); err != nil {
		return err
	}
	dir := cmp.Or(c.Args().First(), ".")
	session, err := control.SessionID(dir, "cwd", "project")
	if err != nil {
		return err
	}
	result, err := scaffold.Write(dir, session)
	if err != nil {
		return err
	}
	var lines []string
	for _, name := range result.Created {
		lines = append(lines, "created "+name)
	}
	for _, name := range result.Kept {
		lines = append(lines, "kept "+name)
	}
	return show(c, result, strings.Join(append(lines, "Next: bexec script.py"), "\n"))
}

// watchAction is exec --watch. A run that fails is shown, and the watch goes on.
func watchAction(c *cli.Context) error {
	path := c.Args().First()
	if c.IsSet("c") || path == "" || path == "-" {
		return lineOf(c).usageError("--watch needs a script file")
	}
	if _, err := scriptOf(c); err != nil {
		return err
	}
	return alreadyShown(watch.Run(c.Context, path, func(ctx context.Context) (files []string) {
		showError(lineOf(c), withReporter(c, func(reporter *script.Reporter) error {
			source, err := scriptOf(c)
			if err != nil {
				return err
			}
			r, err := script.Open(ctx, settingsOf(c), source, reporter)
			if err != nil {
				return err
			}
			defer r.Close()
			defer func() { files = r.Interpreter().Files() }()
			return r.RunToEnd()
		}))
		if ctx.Err() == nil {
			fmt.Fprintf(os.Stderr, "Watching %s; Ctrl-C stops.\n", path)
		}
		return files
	}))
}
