package commands

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"bexec/builtins"
	"bexec/internal/bundled"
	"bexec/internal/guard"
	"bexec/internal/research"
	"bexec/internal/web/reader"
)

func searchCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "search", Usage: "find pages for a question, read them, and report the evidence", ArgsUsage: "QUESTION",
		Description: "Candidates come from --stdin-results, or from a SearXNG or Brave endpoint (see docs/search.md).\n" +
			"The status is sufficient, partial, browse-needed or insufficient.",
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "stdin-results", Usage: "take candidates from Exa, Tavily, Perplexity, Brave or SearXNG JSON on standard input"},
			&cli.StringFlag{Name: "results", Usage: "take them from `FILE`"},
			&cli.StringFlag{Name: "backend", Usage: "the `PROVIDER` to ask: searxng or brave"},
			&cli.StringFlag{Name: "endpoint", Usage: "the provider's `URL`"},
			&cli.StringFlag{Name: "verify", Usage: "read this one `URL`: against the question, or with none, to see that it can be read"},
			&cli.BoolFlag{Name: "deep", Usage: "ask a chat site, through web-ai, about what stays open"},
			&cli.StringFlag{Name: "vendor", Value: "grok", Usage: "the chat `SITE` for --deep: grok, chatgpt or gemini"},
			maxResultsFlag(),
		}, ladderFlags("auto")...),
		Action: searchAction,
	}}
}

func maxResultsFlag() cli.Flag {
	return &cli.IntFlag{Name: "max-results", Value: research.DefaultResults, Usage: "read at most `N` candidates"}
}

func searchAction(c *cli.Context) error {
	a, err := readArgs(c)
	if err != nil {
		return err
	}
	if c.IsSet("verify") && c.NArg() == 0 {
		return verifyAction(c, a)
	}
	if !slices.Contains(bundled.Vendors, c.String("vendor")) {
		return lineOf(c).usageError("--vendor takes one of %s, not %q", strings.Join(bundled.Vendors, ", "), c.String("vendor"))
	}
	if err := research.CheckLimit(c.Int("max-results")); err != nil { // before a provider is paid for a query
		return err
	}
	settings, in, err := searchInputs(c)
	if err != nil {
		return err
	}
	var report *research.Report
	printed, err := runLogged(c, func(ctx context.Context, e *builtins.Env, out io.Writer) (err error) {
		if in.Results == nil {
			if in.Results, err = settings.Find(ctx, in.Plan, e.Get); err != nil {
				return err
			}
		}
		enrichment, err := research.Enrich(ctx, in.Plan, in.Results.Rows, c.Int("max-results"), e.Reader(a))
		if err != nil {
			return err
		}
		var deep *research.Deep
		if c.Bool("deep") && !enrichment.Summary.Ready {
			deep = askChatSite(ctx, c, c.String("vendor"), research.DeepPrompt(enrichment))
		}
		if report = research.NewReport(enrichment, deep); !settingsOf(c).JSON {
			_, err = fmt.Fprintln(out, guard.Printable(report.String()))
		}
		return err
	})
	if err != nil || !settingsOf(c).JSON {
		return err
	}
	return printJSON(struct {
		*research.Report
		asides
	}{report, asides{printed.Notices, printed.Boundary}})
}

// searchInputs plans the question, and gathers the candidates that the command line gives.
func searchInputs(c *cli.Context) (settings research.Settings, in research.Inputs, err error) {
	if settings, err = research.LoadSettings(settingsOf(c).Home); err != nil {
		return settings, in, err
	}
	listed := c.Bool("stdin-results") || c.IsSet("results")
	switch {
	case c.IsSet("verify") && listed:
		err = lineOf(c).usageError("--verify reads one page, so it takes no list of results")
	case c.IsSet("verify"):
		in.Results = &research.Results{Rows: []research.Row{{Rank: 1, URL: cmp.Or(c.String("verify"), "://")}}}
	case listed:
		if err = readInput(&in, cmp.Or(c.String("results"), "-")); err == nil && in.Results == nil {
			err = lineOf(c).usageError("the input holds no search results")
		}
	}
	if err == nil {
		err = planInto(c, &in, settings)
	}
	return settings.Over(c.String("backend"), c.String("endpoint")), in, err
}

func verifyAction(c *cli.Context, a builtins.ReadArgs) error {
	url := strings.TrimSpace(c.String("verify"))
	if url == "" {
		return lineOf(c).usageError("--verify needs a URL")
	}
	var result *reader.Result
	printed, err := runLogged(c, func(ctx context.Context, e *builtins.Env, out io.Writer) (err error) {
		if result, err = e.Reader(a)(ctx, url); err == nil && result.OK && !settingsOf(c).JSON {
			_, err = fmt.Fprintln(out, guard.Printable(fmt.Sprintf("[%s] %s %s\n%s", result.Verdict, result.FinalURL, result.Title, research.Brief(result).Excerpt)))
		}
		return err
	})
	if err == nil && settingsOf(c).JSON {
		err = printJSON(struct {
			URL string `json:"url"`
			research.Fetched
			asides
		}{result.URL, research.Brief(result), asides{printed.Notices, printed.Boundary}})
	}
	if err != nil {
		return err
	}
	return readFailure(c, result)
}

// askChatSite runs `bexec web-ai query` in this command's session. Its failure
// is reported beside the evidence, which stands without it.
func askChatSite(ctx context.Context, c *cli.Context, vendor, prompt string) *research.Deep {
	line, deep := lineOf(c), &research.Deep{Vendor: vendor}
	self, err := os.Executable()
	if err != nil {
		deep.Error = err.Error()
		return deep
	}
	args := []string{"web-ai", "query", "--vendor=" + vendor, "--prompt=" + prompt}
	for name, values := range line.globals {
		for _, value := range values {
			args = append(args, "--"+name+"="+value)
		}
	}
	var complaint strings.Builder
	query := exec.CommandContext(ctx, self, append(args, "--json=false")...)
	query.Stderr = &complaint
	if answer, err := query.Output(); err != nil {
		deep.Error = cmp.Or(strings.TrimSpace(complaint.String()), err.Error())
	} else {
		deep.Text = strings.TrimSpace(string(answer))
	}
	return deep
}
