package commands

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/internal/fault"
	"bexec/internal/sites"
)

func manualCommands() []*cli.Command {
	hosted := &cli.BoolFlag{Name: "hosted", Usage: "ask Actionbook's service too"}
	return []*cli.Command{{
		Name: "manuals", Usage: "search, read, record and verify the selectors of sites' pages",
		Subcommands: []*cli.Command{
			{Name: "search", Usage: "list the manuals that match, best first", ArgsUsage: "[WORDS…]", Action: manualSearchAction, Flags: []cli.Flag{
				&cli.StringFlag{Name: "domain", Usage: "only the manuals of `HOST`"},
				&cli.StringFlag{Name: "url", Usage: "only that site's, and those of the page at `URL` first"},
				&cli.IntFlag{Name: "limit", Value: 10, Usage: "show at most `N`"}, hosted,
			}},
			{Name: "get", Usage: "print a manual", ArgsUsage: "ID", Action: manualGetAction, Flags: []cli.Flag{hosted}},
			{Name: "record", Usage: "write a manual from a live page, by default the current one", ArgsUsage: "[URL]", Action: manualRecordAction, Flags: []cli.Flag{
				&cli.StringFlag{Name: "area", Value: "default", Usage: "end its id with `NAME`"},
				&cli.StringFlag{Name: "selector", Usage: "record only what is in `TARGET`"},
				&cli.StringFlag{Name: "description", Usage: "say what the page is for, in `TEXT`"},
				&cli.StringFlag{Name: "output", Usage: "write it to `FILE`"},
				&cli.BoolFlag{Name: "force", Usage: "replace the file if it is there"},
			}},
			{Name: "verify", Usage: "say which of a manual's selectors have gone stale", ArgsUsage: "ID", Action: manualVerifyAction, Flags: []cli.Flag{
				&cli.StringFlag{Name: "url", Usage: "try them on the page at `URL`"}, hosted,
			}},
		},
	}}
}

// callManualHelper runs a helper for a command that takes from least to most arguments.
func callManualHelper(c *cli.Context, least, most int, name string, args map[string]any, result any) error {
	if err := needArgs(c, least, most); err != nil {
		return err
	}
	return withEnv(c, func(ctx context.Context, e *builtins.Env) error { return e.Call(ctx, name, args, result) })
}

type manualList struct {
	Results []sites.Summary `json:"results"`
}

func manualSearchAction(c *cli.Context) error {
	var list manualList
	args := map[string]any{
		"query": strings.Join(c.Args().Slice(), " "), "domain": c.String("domain"), "url": c.String("url"), "limit": c.Int("limit"), "hosted": c.Bool("hosted"),
	}
	if err := callManualHelper(c, 0, -1, "search_manuals", args, &list.Results); err != nil {
		return err
	}
	var entries []string
	for _, s := range list.Results {
		entries = append(entries, fmt.Sprintf("### %s\n- ID: %[1]s\n- Description: %s\n- URL: %s\n- Updated: %s", s.ID, s.Description, s.URL, s.Updated))
	}
	return show(c, list, cmp.Or(strings.Join(entries, "\n\n"), "no manual matches; `bexec manuals record URL` writes one"))
}

func manualGetAction(c *cli.Context) error {
	var manual sites.Manual
	if err := callManualHelper(c, 1, 1, "get_manual", map[string]any{"id": c.Args().First(), "hosted": c.Bool("hosted")}, &manual); err != nil {
		return err
	}
	return show(c, manual, strings.TrimSpace(manual.Text))
}

func manualRecordAction(c *cli.Context) error {
	var manual sites.Manual
	args := map[string]any{
		"url": c.Args().First(), "area": c.String("area"), "description": c.String("description"), "path": c.String("output"), "overwrite": c.Bool("force"),
	}
	if c.IsSet("selector") {
		args["selector"] = c.String("selector")
	}
	if err := callManualHelper(c, 0, 1, "record_manual", args, &manual); err != nil {
		return err
	}
	return show(c, manual, fmt.Sprintf("recorded %s, with %d elements", manual.ID, len(manual.Elements)))
}

func manualVerifyAction(c *cli.Context) error {
	var v builtins.Verification
	if err := callManualHelper(c, 1, 1, "verify_manual", map[string]any{"id": c.Args().First(), "url": c.String("url"), "hosted": c.Bool("hosted")}, &v); err != nil {
		return err
	}
	var text strings.Builder
	for _, e := range v.Elements {
		fmt.Fprintf(&text, "%-9s %s: %s\n", e.Status, e.Name, cmp.Or(e.Problem, e.Selector))
	}
	fmt.Fprintf(&text, "%d of %d selectors are stale on %s", len(v.Stale), len(v.Elements), v.URL)
	if err := show(c, v, text.String()); err != nil || v.OK {
		return err
	}
	return alreadyShown(fault.New(fault.Element, "the manual has stale selectors"))
}
