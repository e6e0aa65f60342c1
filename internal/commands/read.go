package commands

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/script"
	"bexec/internal/web/reader"
)

func readCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "read", Usage: "print a URL's main content, or the current page's, as Markdown", ArgsUsage: "[URL]",
		Description: "It tries the site's own Markdown, plain HTTP, feeds and embedded JSON, then an isolated browser.\n" +
			"A login wall, paywall or challenge is a failure that names its verdict.",
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "outline", Usage: "print only the headings"},
			&cli.StringFlag{Name: "filter", Usage: "print only the sections that mention `TEXT`"},
			&cli.StringFlag{Name: "selector", Usage: "read what `CSS` matches, in place of the main content"},
			&cli.BoolFlag{Name: "raw", Usage: "print the body as it came"},
			&cli.BoolFlag{Name: "require-md", Usage: "fail unless the site offers Markdown"},
			&cli.StringFlag{Name: "llms", Usage: "read the nearest llms.txt (`index`) or llms-full.txt (full)"},
			&cli.BoolFlag{Name: "trace", Usage: "list each attempt on standard error"},
			&cli.StringFlag{Name: "browser-session", Usage: "none, isolated, user (the session's logins; also existing) or interactive (a person too), as `MODE`"},
			&cli.BoolFlag{Name: "allow-third-party-reader", Usage: "allow sending the URL to a reader service"},
			&cli.BoolFlag{Name: "no-public-endpoints", Usage: "do not use a known site's plain endpoint"},
		}, ladderFlags("auto")...),
		Action: readAction,
	}}
}

// ladderFlags are those of every command that reads pages.
func ladderFlags(render string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "render", Value: render, Usage: "`WHEN` to use a browser: auto, never or required"},
		&cli.BoolFlag{Name: "no-browser", Usage: "the same as --render never"},
		&cli.StringFlag{Name: "identity", Usage: "`WHOSE` headers plain requests send: auto, minimal or chrome"},
		&cli.Int64Flag{Name: "max-bytes", Value: reader.DefaultMaxBytes, Usage: "cut each download at `N` bytes"},
		&cli.Int64Flag{Name: "timeout-ms", Value: reader.DefaultTimeout.Milliseconds(), Usage: "allow each attempt `N` milliseconds"},
	}
}

// readArgs gathers whichever of read's flags the command has.
func readArgs(c *cli.Context) (builtins.ReadArgs, error) {
	a := builtins.ReadArgs{
		Outline: c.Bool("outline"), Filter: c.String("filter"), Selector: c.String("selector"), Raw: c.Bool("raw"), RequireMD: c.Bool("require-md"),
		Render: c.String("render"), Session: c.String("browser-session"), Identity: c.String("identity"), LLMs: c.String("llms"),
		ThirdParty: c.Bool("allow-third-party-reader"), NoRewrites: c.Bool("no-public-endpoints"),
		MaxBytes: c.Int64("max-bytes"), Timeout: config.Seconds(c.Int64("timeout-ms")) / 1000, Details: true,
	}
	line, helper := lineOf(c), builtins.Lookup("read")
	if c.Bool("no-browser") {
		a.Render = "never"
	}
	for _, word := range line.globals["browser"] {
		if slices.Contains(helper.Param("render").Choices, word) {
			return a, fault.New(fault.Usage, "--browser names the browser's program").WithHint("write --render %s", word)
		}
	}
	for _, flag := range []string{"render", "browser-session", "identity", "llms"} {
		if choices := helper.Param(strings.ReplaceAll(flag, "-", "_")).Choices; c.IsSet(flag) && !slices.Contains(choices, c.String(flag)) {
			return a, line.usageError("--%s takes %s, not %q", flag, strings.Join(choices, ", "), c.String(flag))
		}
	}
	if a.MaxBytes <= 0 || a.Timeout <= 0 {
		return a, line.usageError("--max-bytes and --timeout-ms must be above 0")
	}
	return a, nil
}

// runLogged does a command's work as one script of the session. What it writes
// passes the output guards; under --json it is collected in the result.
func runLogged(c *cli.Context, work func(ctx context.Context, e *builtins.Env, out io.Writer) error) (*script.Result, error) {
	reporter := newReporter(c)
	r, err := script.Open(c.Context, settingsOf(c), script.Script{Name: "<" + c.Command.Name + ">"}, reporter)
	if err != nil {
		return nil, err
	}
	err = r.Step("", func(ctx context.Context) error { return work(ctx, r.Env, reporter) })
	r.Close()
	return reporter.Result(nil), err
}

// asides are what a command's JSON carries of a script's result.
type asides struct {
	Notices  []string        `json:"notices"`
	Boundary *guard.Boundary `json:"_boundary,omitzero"`
}

func readAction(c *cli.Context) error {
	a, err := readArgs(c)
	if err := cmp.Or(needArgs(c, 0, 1), err); err != nil {
		return err
	}
	if c.NArg() == 1 && c.Args().First() == "" {
		return lineOf(c).usageError("the URL is empty")
	}
	var result *reader.Result
	printed, err := runLogged(c, func(ctx context.Context, e *builtins.Env, out io.Writer) (err error) {
		if result, err = e.Reader(a)(ctx, c.Args().First()); err != nil {
			return err
		}
		if settingsOf(c).JSON {
			_, err = io.WriteString(out, result.Content)
			return err
		}
		return printRead(ctx, out, result, c.Bool("trace"))
	})
	switch {
	case err != nil:
		return err
	case settingsOf(c).JSON:
		result.Content = printed.Text
		err = printJSON(struct {
			*reader.Result
			asides
		}{result, asides{printed.Notices, printed.Boundary}})
	}
	return cmp.Or(err, readFailure(c, result))
}

func readFailure(c *cli.Context, result *reader.Result) error {
	switch {
	case result.OK:
		return nil
	case settingsOf(c).JSON:
		return alreadyShown(result.Error)
	}
	return result.Error
}

func printRead(ctx context.Context, out io.Writer, result *reader.Result, trace bool) error {
	if trace {
		for _, attempt := range result.Attempts {
			fmt.Fprintln(os.Stderr, guard.Printable(attempt.String()))
		}
	}
	for _, warning := range result.Warnings {
		notice.Add(ctx, "read: %s", warning)
	}
	if result.Content == "" {
		return nil
	}
	_, err := fmt.Fprintln(out, guard.Printable(result.Content))
	return err
}
