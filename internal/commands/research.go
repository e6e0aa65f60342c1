package commands

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"bexec/builtins"
	"bexec/internal/fault"
	"bexec/internal/research"
)

// pipeGrace is how long a stage that has its files waits to see whether an earlier stage feeds it too.
const pipeGrace = time.Second

func researchCommands() []*cli.Command {
	query := &cli.StringFlag{Name: "query", Usage: "the `QUESTION`"}
	plan := &cli.StringFlag{Name: "plan", Usage: "a `FILE` that plan wrote"}
	return []*cli.Command{{
		Name: "research", Usage: "run the stages of a search one at a time",
		Description: "Each stage prints JSON, and takes what its flags leave out from standard input:\n" +
			"  bexec research plan QUESTION | bexec research normalize-results --file F | bexec research enrich-fetch | bexec research browse-plan",
		Subcommands: []*cli.Command{{
			Name: "plan", Usage: "split a question into constraints and queries", ArgsUsage: "QUESTION",
			Flags:  []cli.Flag{query, &cli.IntFlag{Name: "max-queries", Value: research.DefaultQueries, Usage: "plan at most `N` queries"}},
			Action: planAction,
		}, {
			Name: "normalize-results", Usage: "turn a search provider's JSON into a list of candidates",
			Flags: []cli.Flag{
				&cli.StringFlag{Name: "results", Aliases: []string{"file"}, Usage: "the provider's answer, in `FILE`"},
				&cli.StringFlag{Name: "backend", Usage: "the provider's `NAME`, as a label"}, query, plan,
			},
			Action: normalizeAction,
		}, {
			Name: "enrich-fetch", Usage: "read the candidates, and find the evidence for each constraint",
			Flags:  append([]cli.Flag{&cli.StringFlag{Name: "results", Usage: "the candidates, in `FILE`"}, query, plan, maxResultsFlag()}, ladderFlags("never")...),
			Action: enrichAction,
		}, {
			Name: "browse-plan", Usage: "propose browser commands for what stays open",
			Flags:  []cli.Flag{&cli.StringFlag{Name: "enrichment", Usage: "a `FILE` that enrich-fetch wrote"}, plan},
			Action: browsePlanAction,
		}},
	}}
}

// readInput reads a file, or standard input for "-".
func readInput(in *research.Inputs, path string) error {
	if path == "-" {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return fault.New(fault.Usage, "standard input is a terminal").WithHint("pipe the JSON in, or name its file")
		}
		return in.Read("standard input", os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return fault.New(fault.Usage, "%v", err).WithHint("name a JSON file, or - for standard input")
	}
	defer file.Close()
	return in.Read(path, file)
}

// stageInputs reads the files that a stage's flags name, and standard input for the rest.
// main is the flag of the document that the stage cannot do without.
func stageInputs(c *cli.Context, main string) (in research.Inputs, err error) {
	if err := needArgs(c, 0, 0); err != nil {
		return in, err
	}
	if c.IsSet("plan") {
		if err = readInput(&in, c.String("plan")); err == nil && in.Plan == nil {
			err = lineOf(c).usageError("%s holds no plan", c.String("plan"))
		}
	}
	if path := cmp.Or(c.String(main), "-"); err == nil {
		if err = readInput(&in, path); err == nil && path != "-" && in.Plan == nil && !c.IsSet("query") {
			err = readIfPiped(&in)
		}
	}
	if err == nil && (main == "results" && in.Results == nil || main == "enrichment" && in.Enrichment == nil) {
		err = lineOf(c).usageError("%s got no %s: pipe it in, or pass --%s FILE", c.Command.Name, main, main)
	}
	return in, err
}

// readIfPiped does not hang on a standard input that a parent process merely left open.
func readIfPiped(in *research.Inputs) error {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return nil
	}
	stdin, started := bufio.NewReader(os.Stdin), make(chan struct{})
	go func() {
		_, _ = stdin.Peek(1) // Read reports any error
		close(started)
	}()
	select {
	case <-started:
		return in.Read("standard input", stdin)
	case <-time.After(pipeGrace):
		return nil
	}
}

// planInto plans the question on the command line, or else sees that the inputs have a plan.
func planInto(c *cli.Context, in *research.Inputs, settings research.Settings) (err error) {
	question := strings.TrimSpace(c.String("query") + " " + strings.Join(c.Args().Slice(), " "))
	if question == "" && in.Plan != nil {
		return nil
	}
	if question = cmp.Or(question, in.Question()); question == "" {
		return lineOf(c).usageError("%s needs a question", c.Command.Name)
	}
	if c.IsSet("max-queries") && c.Int("max-queries") < 1 {
		return lineOf(c).usageError("--max-queries must be above 0")
	}
	in.Plan, err = research.NewPlan(question, cmp.Or(c.Int("max-queries"), research.DefaultQueries), settings)
	return err
}

func ensurePlan(c *cli.Context, in *research.Inputs) error {
	settings, err := research.LoadSettings(settingsOf(c).Home)
	if err != nil {
		return err
	}
	return planInto(c, in, settings)
}

func planAction(c *cli.Context) error {
	var in research.Inputs
	if err := ensurePlan(c, &in); err != nil {
		return err
	}
	return printJSON(in.Plan)
}

func normalizeAction(c *cli.Context) error {
	in, err := stageInputs(c, "results")
	if err != nil {
		return err
	}
	r := in.Results
	r.Plan, r.Backend, r.Query = in.Plan, cmp.Or(c.String("backend"), r.Backend), cmp.Or(c.String("query"), in.Question())
	return printJSON(r)
}

func enrichAction(c *cli.Context) error {
	a, err := readArgs(c)
	if err != nil {
		return err
	}
	in, err := stageInputs(c, "results")
	if err == nil {
		err = ensurePlan(c, &in)
	}
	if err != nil {
		return err
	}
	var enrichment *research.Enrichment
	_, err = runLogged(c, func(ctx context.Context, e *builtins.Env, _ io.Writer) (err error) {
		enrichment, err = research.Enrich(ctx, in.Plan, in.Results.Rows, c.Int("max-results"), e.Reader(a))
		return err
	})
	if err != nil {
		return err
	}
	return printJSON(enrichment)
}

func browsePlanAction(c *cli.Context) error {
	in, err := stageInputs(c, "enrichment")
	if err != nil {
		return err
	}
	return printJSON(research.PlanBrowsing(in.Plan, in.Enrichment))
}
