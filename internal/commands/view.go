package commands

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/safefile"
	"bexec/internal/viewer"
)

func viewCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "report", Usage: "save the session's timeline as one HTML file", ArgsUsage: "[FILE]", Action: reportAction,
		Flags: []cli.Flag{&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "save it as `FILE` (default: report.html in the session's folder)"}},
	}, {
		Name: "view", Usage: "watch the session live, and take over its page", Action: viewAction,
		Flags: []cli.Flag{&cli.IntFlag{Name: "port", Usage: "listen on this loopback `PORT` (default: any free one)"}},
	}, {
		Name: "inspect", Usage: "open DevTools on the current tab", Action: inspectAction,
		Flags: []cli.Flag{&cli.BoolFlag{Name: "no-open", Usage: "only print the address, to paste into Chrome"}},
	}}
}

type savedFile struct {
	Path string `json:"path"`
}

func reportAction(c *cli.Context) error {
	if err := needArgs(c, 0, 1); err != nil {
		return err
	}
	if _, err := os.Stat(sessionDir(c).Path); err != nil {
		return fault.New(fault.Usage, "session %q has run nothing yet", settingsOf(c).Session).WithHint("`bexec session list` shows the sessions")
	}
	return withEnv(c, func(ctx context.Context, e *builtins.Env) error {
		path, err := config.AbsPath(cmp.Or(c.String("output"), c.Args().First(), filepath.Join(e.Dir.Path, "report.html")))
		if err != nil {
			return err
		}
		if old, err := os.Stat(path); err == nil && (old.IsDir() || old.Size() > 0) && !strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".htm") {
			return fault.New(fault.Usage, "the report would replace %s", path).WithHint("name the file to write, such as report.html; --session chooses what it covers")
		}
		html, err := viewer.Report(ctx, e)
		if err == nil {
			err = safefile.Write(path, html)
		}
		if err != nil {
			return err
		}
		return show(c, savedFile{path}, path)
	})
}

type servedURL struct {
	URL string `json:"url"`
}

// untilInterrupted lifts --timeout from a command that a person ends.
func untilInterrupted(c *cli.Context, work func(context.Context, *builtins.Env) error) error {
	return withEnv(c, func(ctx context.Context, e *builtins.Env) error {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(c.Context, cancel)()
		return work(ctx, e)
	})
}

func viewAction(c *cli.Context) error {
	return untilInterrupted(c, func(ctx context.Context, e *builtins.Env) error {
		return viewer.Serve(ctx, e, c.Int("port"), func(url string) {
			_ = show(c, servedURL{url}, url)
			fmt.Fprintln(os.Stderr, "Open that address in a browser; whoever has it can drive the page. Ctrl-C stops.")
		})
	})
}

func inspectAction(c *cli.Context) error {
	return untilInterrupted(c, func(ctx context.Context, e *builtins.Env) error {
		return viewer.Inspect(ctx, e, !c.Bool("no-open"), func(url string, unopened error) {
			_ = show(c, servedURL{url}, url)
			if unopened != nil {
				fmt.Fprintln(os.Stderr, "No window could be opened:", unopened)
			}
			fmt.Fprintln(os.Stderr, "That address opens DevTools in any Chrome on this machine. Ctrl-C stops.")
		})
	})
}
