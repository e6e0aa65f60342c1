package commands

import (
	"cmp"
	"fmt"
	"math"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"bexec/internal/batch"
	"bexec/internal/batch/input"
	"bexec/internal/batch/natsq"
	"bexec/internal/batch/program"
	"bexec/internal/batch/progress"
	"bexec/internal/fault"
	"bexec/internal/tabpool"
)

func batchCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "batch", Usage: "call a script's run(item) for many items; run it again to resume", ArgsUsage: "SCRIPT --input FILE --output FILE [-- ARG…]",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "input", Aliases: []string{"i"}, Value: "-", Usage: "the items: a `FILE` of lines, CSV or JSON Lines; - is standard input"},
			&cli.StringFlag{Name: "input-format", Usage: "read the input as `FORMAT`: lines, csv, jsonl or json"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "-", Usage: "the results: a .jsonl or .csv `FILE`; - is standard output, with no resume"},
			&cli.IntFlag{Name: "retries", Usage: "try a failed item `N` more times", DefaultText: "2, and only after a 429, a 5xx or a network failure"},
			&cli.Float64Flag{Name: "rate", Usage: "send each host at most `N` requests a second", DefaultText: "no limit"},
			&cli.StringSliceFlag{Name: "block", Usage: "do not load these `KINDS`: images,fonts,media,stylesheets,scripts"},
			&cli.BoolFlag{Name: "ignore-robots", Usage: "fetch what robots.txt disallows"},
		}, queueFlags()...),
		Action: batchAction,
	}, {
		Name: "worker", Usage: "run the items that batches put on a NATS queue", ArgsUsage: "--queue URL",
		Flags: queueFlags(), Action: workerAction,
	}}
}

func queueFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "workers", Value: 4, Usage: "run `N` items at once, each in its own tab"},
		&cli.StringFlag{Name: "queue", EnvVars: []string{"BEXEC_QUEUE"}, Usage: "the queue's `URL`: nats://[USER:PASSWORD@]HOST[:PORT][/NAME], or tls://…"},
		&cli.StringFlag{Name: "queue-creds", EnvVars: []string{"BEXEC_QUEUE_CREDS"}, Usage: "a NATS credentials `FILE`"},
		&cli.StringFlag{Name: "queue-ca", EnvVars: []string{"BEXEC_QUEUE_CA"}, Usage: "trust the server's certificate if the authority in `FILE` signed it"},
		&cli.StringFlag{Name: "queue-cert", EnvVars: []string{"BEXEC_QUEUE_CERT"}, Usage: "this machine's TLS certificate `FILE`"},
		&cli.StringFlag{Name: "queue-key", EnvVars: []string{"BEXEC_QUEUE_KEY"}, Usage: "the key `FILE` of that certificate"},
	}
}

func queueOf(c *cli.Context) natsq.Address {
	return natsq.Address{URL: c.String("queue"), Creds: c.String("queue-creds"), CA: c.String("queue-ca"), Cert: c.String("queue-cert"), Key: c.String("queue-key")}
}

func machineOf(c *cli.Context) program.Machine {
	return program.Machine{Settings: settingsOf(c), Stdout: os.Stdout, Stderr: os.Stderr}
}

func checkWorkers(c *cli.Context) error {
	if n := c.Int("workers"); n < 1 || n > batch.MaxWorkers {
		return lineOf(c).usageError("--workers takes 1 to %d, not %d", batch.MaxWorkers, n)
	}
	return nil
}

func batchOptions(c *cli.Context) (o batch.Options, err error) {
	o = batch.Options{Machine: machineOf(c), Output: c.String("output"), Workers: c.Int("workers"), Queue: queueOf(c)}
	o.Input = input.Source{Path: c.String("input"), Stdin: os.Stdin}
	o.Spec = program.Spec{Args: c.Args().Tail(), Rate: c.Float64("rate"), IgnoreRobots: c.Bool("ignore-robots")}
	if o.Spec.Timeout = float64(o.Settings.Timeout); c.IsSet("retries") {
		o.Spec.Retries = new(c.Int("retries"))
	}
	if o.Output == "/dev/stdout" {
		o.Output = "-"
	}
	usage := lineOf(c).usageError
	switch path := c.Args().First(); {
	case o.Input.Path == "-" && (path == "" || path == "-"):
		return o, usage("name the script's file, or the input's: standard input cannot be both")
	case !c.IsSet("input") && len(o.Spec.Args) > 0 && !lineOf(c).dashed:
		return o, usage("for the items, write --input %s; the script's own arguments go after --", o.Spec.Args[0])
	case o.Input.Path == "-" && !c.IsSet("input") && term.IsTerminal(int(os.Stdin.Fd())):
		return o, usage("no items: give --input FILE, or pipe them in")
	case path == "" && term.IsTerminal(int(os.Stdin.Fd())):
		return o, usage("no script: give a file that defines run(item)")
	case o.Output == "" || o.Output == "-" && o.Settings.JSON:
		return o, usage("give --output FILE")
	case c.Int("retries") < 0:
		return o, usage("--retries takes 0 or more")
	case !(o.Spec.Rate >= 0) || math.IsInf(o.Spec.Rate, 0):
		return o, usage("--rate takes a number of requests a second, such as 2 or 0.5")
	}
	if o.Input.Format, err = input.ParseFormat(c.String("input-format")); err != nil {
		return o, err
	}
	if o.Spec.Block, err = tabpool.ParseKinds(c.StringSlice("block")); err != nil {
		return o, err
	}
	source, err := readScript(c.Args().First())
	if o.Spec.Name, o.Spec.Source = source.Name, source.Source; err != nil {
		return o, err
	}
	return o, checkWorkers(c)
}

type batchReport struct {
	OK                bool         `json:"ok"`
	Error             *fault.Error `json:"error"`
	*progress.Summary `json:",inline"`
}

func batchAction(c *cli.Context) error {
	o, err := batchOptions(c)
	if err != nil {
		return err
	}
	summary, err := batch.Run(c.Context, o)
	if summary == nil {
		return err
	}
	report := batchReport{Summary: summary}
	if err != nil {
		report.Error = fault.From(err, fault.Runtime)
	} else if summary.Failed > 0 {
		report.Error = fault.New(fault.Runtime, "%d of %d items failed", summary.Failed, summary.Total)
	}
	if report.OK = report.Error == nil; o.Settings.JSON {
		if err := printJSON(report); err != nil || report.OK {
			return err
		}
		return alreadyShown(report.Error)
	}
	summary.Print(os.Stderr)
	if !report.OK && o.Output != "-" && !fault.Is(err, fault.OS) {
		fmt.Fprintln(os.Stderr, "Run the same command again to do what is left and try the failures again.")
	}
	if !report.OK && (err == nil || report.Error.Kind == fault.Interrupted) {
		return alreadyShown(report.Error)
	}
	return err
}

func workerAction(c *cli.Context) error {
	if c.String("queue") == "" {
		return lineOf(c).usageError("give --queue nats://HOST:PORT")
	}
	if err := cmp.Or(needArgs(c, 0, 0), checkWorkers(c)); err != nil {
		return err
	}
	return batch.Work(c.Context, queueOf(c), c.Int("workers"), machineOf(c))
}
