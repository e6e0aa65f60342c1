package commands

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"bexec/internal/fault"
	"bexec/internal/script"
)

// maxSourceBytes keeps an endless standard input from filling memory. The
// compiler has its own, lower limit.
const maxSourceBytes = 64 << 20

func execCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "exec", Usage: "run a script (the default command)", ArgsUsage: "[FILE|-] [-- ARG…]",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "c", Usage: "run `CODE` instead of a file"},
			&cli.BoolFlag{Name: "watch", Usage: "run again whenever the script, or a file that it loads, is saved"},
		},
		Action: execAction,
	}, {
		Name: "check", Usage: "compile scripts without running them", ArgsUsage: "FILE…",
		Action: checkAction,
	}}
}

func execAction(c *cli.Context) error {
	if c.Bool("watch") {
		return watchAction(c)
	}
	if c.NArg() == 0 && !c.IsSet("c") && term.IsTerminal(int(os.Stdin.Fd())) {
		return lineOf(c).usageError("no script: give a file, -c CODE or a heredoc").WithHint("`bexec help` shows how; `bexec repl` is interactive")
	}
	source, err := scriptOf(c)
	if err != nil {
		return err
	}
	// A script that is blocked on a pipe cannot be stopped from inside.
	watchdog := time.AfterFunc(settingsOf(c).Timeout.Duration()+exitGrace, func() { os.Exit(fault.ExitTimeout) })
	defer watchdog.Stop()
	return withReporter(c, func(reporter *script.Reporter) error {
		return script.Run(c.Context, settingsOf(c), source, reporter)
	})
}

func scriptOf(c *cli.Context) (s script.Script, err error) {
	args := c.Args().Slice()
	if c.IsSet("c") {
		if len(args) > 0 && args[0] == "" {
			args = args[1:]
		}
		return script.Script{Name: "<string>", Source: []byte(c.String("c")), Args: args, Stdin: os.Stdin}, nil
	}
	s, err = readScript(c.Args().First())
	s.Args = c.Args().Tail()
	return s, err
}

// readScript reads the file at path; "" and "-" are standard input.
func readScript(path string) (script.Script, error) {
	s, file := script.Script{Name: "<stdin>", Stdin: os.Stdin}, os.Stdin
	var err error
	if path != "" && path != "-" {
		if file, err = os.Open(path); err != nil {
			hint := "check the path"
			if strings.ContainsAny(path, "(\n") {
				hint = "to run code, pass it with -c or as a heredoc"
			}
			return s, fault.New(fault.Usage, "cannot read the script: %v", err).WithHint("%s", hint)
		}
		defer file.Close()
		s.Name = path
	}
	if s.Source, err = io.ReadAll(io.LimitReader(file, maxSourceBytes)); err != nil {
		return s, fault.New(fault.Usage, "cannot read the script: %v", err).WithHint("give a readable file")
	}
	return s, nil
}

type checked struct {
	File  string       `json:"file"`
	OK    bool         `json:"ok"`
	Error *fault.Error `json:"error,omitzero"`
}

type checkReport struct {
	OK bool `json:"ok"`
	// Error is the first file's that has one.
	Error *fault.Error `json:"error"`
	Files []checked    `json:"files"`
}

func checkAction(c *cli.Context) error {
	paths := c.Args().Slice()
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	report := checkReport{OK: true}
	for _, path := range paths {
		s, err := readScript(path)
		if err == nil {
			err = script.Check(settingsOf(c), s)
		}
		file := checked{File: path, OK: err == nil}
		if err != nil {
			file.Error = fault.From(err, fault.Syntax)
			if report.OK {
				report.OK, report.Error = false, file.Error
			}
			if !settingsOf(c).JSON {
				fmt.Fprintln(os.Stderr, script.Describe(err))
			}
		}
		report.Files = append(report.Files, file)
	}
	var err error
	if settingsOf(c).JSON {
		err = printJSON(report)
	}
	if !report.OK {
		return alreadyShown(errors.Join(fault.New(fault.Syntax, "a script does not compile"), err))
	}
	return err
}
