package batch

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"bexec/internal/batch/input"
	"bexec/internal/batch/item"
	"bexec/internal/batch/ledger"
	"bexec/internal/batch/natsq"
	"bexec/internal/batch/program"
	"bexec/internal/batch/progress"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/script"
)

// MaxWorkers bounds --workers.
const MaxWorkers = 1024

// Options describe one run of a batch.
type Options struct {
	program.Machine
	Spec  program.Spec
	Input input.Source
	// Output names a file, or is "-" for Stdout. The script then prints to Stderr.
	Output  string
	Workers int
	// Queue, if it has a URL, is where the items go in place of running here.
	Queue natsq.Address
}

// Run runs the batch, or resumes it. The summary is nil if it never started.
// Failed items are no error.
func Run(ctx context.Context, o Options) (*progress.Summary, error) {
	start := time.Now()
	if err := script.Check(o.Settings, o.Spec.Script()); err != nil {
		return nil, err
	}
	book, err := o.openLedger()
	if err != nil {
		return nil, err
	}
	j := &job{ledger: book, meter: progress.NewMeter(o.Stderr)}
	if o.Output == "-" || o.Settings.JSON {
		o.Stdout = o.Stderr
	}
	o.Stdout, o.Stderr = j.meter.Around(o.Stdout), j.meter.Around(o.Stderr)
	o.Input.Notice = notifier(o.Stderr)
	execute := o.runHere
	if o.Queue.URL != "" {
		execute = o.submit(book.ID())
	}
	err = j.run(ctx, o.Input, execute)
	if closeErr := book.Close(); closeErr != nil {
		err = cmp.Or(err, unstored(closeErr))
	}
	summary := &progress.Summary{Counts: book.Counts(), Seconds: time.Since(start).Seconds(), Errors: j.errors.Commonest()}
	if err != nil && summary.OK+summary.Failed == 0 {
		return nil, err
	}
	if summary.Total == 0 {
		o.Input.Notice("The input holds no items.")
	}
	return summary, err
}

func notifier(w io.Writer) func(string) {
	return func(text string) { _, _ = io.WriteString(w, guard.Printable(text)+"\n") }
}

func (o *Options) openLedger() (*ledger.Ledger, error) {
	if o.Output == "-" {
		return ledger.Stream(o.Stdout)
	}
	from, err := os.Stat(o.Input.Path)
	if err != nil && o.Input.Path != "-" {
		return nil, fault.New(fault.Usage, "cannot read the input: %v", err).WithHint("check the path")
	}
	if to, err := os.Stat(o.Output); err == nil && os.SameFile(from, to) {
		return nil, fault.New(fault.Usage, "%s is both the input and the output", o.Output).WithHint("choose another --output")
	}
	return ledger.Open(o.Output)
}

// runHere is the Executor for this machine.
func (o *Options) runHere(ctx context.Context, items <-chan item.Item, outcomes chan<- item.Outcome) error {
	// With nothing left to do, not even the script's top level runs.
	var first item.Item
	select {
	case first = <-items:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	p, err := program.Open(ctx, &o.Spec, o.Machine)
	if err != nil {
		return err
	}
	defer p.Close()
	group, ctx := errgroup.WithContext(ctx)
	run := func(it item.Item) error {
		outcome, err := p.Do(ctx, it)
		if err == nil {
			outcomes <- outcome
		}
		return err
	}
	for n := range o.Workers {
		group.Go(func() (err error) {
			if n == 0 {
				err = run(first)
			}
			for err == nil {
				select {
				case it := <-items:
					err = run(it)
				case <-ctx.Done():
					err = context.Cause(ctx)
				}
			}
			return err
		})
	}
	return group.Wait()
}

// submit returns the Executor for workers elsewhere.
func (o *Options) submit(job string) Executor {
	return func(ctx context.Context, items <-chan item.Item, outcomes chan<- item.Outcome) error {
		spec, err := lenient.Marshal(&o.Spec)
		if err != nil {
			return err
		}
		queue, err := natsq.Connect(ctx, o.Queue, notifier(o.Stderr))
		if err != nil {
			return err
		}
		defer queue.Close()
		return queue.Submit(ctx, job, spec, items, outcomes)
	}
}
