// Package batch runs a script's run function over many items, here or on
// workers elsewhere, and keeps every result.
package batch

import (
	"cmp"
	"context"
	"errors"
	"time"

	"bexec/internal/batch/input"
	"bexec/internal/batch/item"
	"bexec/internal/batch/ledger"
	"bexec/internal/batch/progress"
	"bexec/internal/fault"
)

// Limits of what is under way at once.
const (
	maxRunning  = 10000
	maxRecorded = 512
	tickEvery   = 200 * time.Millisecond
	syncEvery   = time.Second
)

// Executor turns items into outcomes, in any order, until ctx ends or it meets
// an error that ends the job. It may give an item's outcome more than once.
type Executor func(ctx context.Context, items <-chan item.Item, outcomes chan<- item.Outcome) error

// job hands the items that still have to run to an Executor, and records what
// comes back. All its methods run on one goroutine.
type job struct {
	ledger *ledger.Ledger
	meter  *progress.Meter
	errors progress.Errors
	// unsynced are the Stored functions of the results that a power cut could still lose.
	unsynced []func()
	synced   time.Time
}

// run ends when the input and the queue are empty, and every item has a result.
func (j *job) run(ctx context.Context, source input.Source, execute Executor) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	feed, err := startFeed(running, source, j.ledger)
	if err != nil {
		return err
	}
	items, outcomes, ended := make(chan item.Item, 64), make(chan item.Outcome, 64), make(chan error, 1)
	go func() { ended <- execute(running, items, outcomes) }()

	err = j.dispatch(ctx, feed, items, outcomes, ended)
	_, unwritable := errors.AsType[storeError](err)
	if !unwritable {
		err = cmp.Or(j.sync(), err)
	}
	stop()
	for {
		select {
		case outcome := <-outcomes:
			if !unwritable { // keep what finished at the last moment
				unwritable = j.record(outcome, outcomes) != nil
			}
		case <-ended: //nolint:errcheck // the run has its own error already
			if len(outcomes) > 0 && !unwritable {
				_ = j.record(<-outcomes, outcomes) // it runs again if this fails
			}
			return cmp.Or(err, feed.err())
		}
	}
}

func (j *job) dispatch(ctx context.Context, feed *feed, items chan<- item.Item, outcomes <-chan item.Outcome, ended chan error) error {
	tick := time.NewTicker(tickEvery)
	defer tick.Stop()
	j.meter.Update(j.ledger.Counts(), feed.growing())
	defer j.meter.Clear()
	var next item.Item
	var err error
	for have, fed := false, feed.items; err == nil; {
		room := !have && j.ledger.Running() < maxRunning
		if room && len(fed) == 0 {
			if next, have, err = j.ledger.NextQueued(); err != nil {
				return err
			}
		}
		if fed == nil && !have && j.ledger.Running() == 0 {
			return nil
		}
		var to chan<- item.Item
		var from <-chan item.Item
		if have {
			to = items
		} else if room {
			from = fed
		}
		select {
		case to <- next:
			have = false
		case it, open := <-from:
			if !open {
				fed = nil
				continue
			}
			feed.taken(it)
			next, have = it, j.ledger.Take(it.Key)
		case outcome := <-outcomes:
			err = j.record(outcome, outcomes)
		case <-tick.C:
			j.meter.Update(j.ledger.Counts(), feed.growing())
			if time.Since(j.synced) >= syncEvery || len(j.unsynced) > 0 {
				err = j.sync()
			}
		case err = <-ended:
			ended <- err
			return cmp.Or(context.Cause(ctx), err)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return err
}

// record stores an outcome, and those that wait behind it, in one write.
func (j *job) record(first item.Outcome, more <-chan item.Outcome) error {
	group := []item.Outcome{first}
	for len(more) > 0 && len(group) < maxRecorded {
		group = append(group, <-more)
	}
	results, err := j.ledger.Record(group)
	for _, result := range results {
		if !result.OK {
			j.errors.Add(result)
		}
	}
	if err != nil {
		return unstored(err)
	}
	for _, outcome := range group {
		if outcome.Stored != nil {
			j.unsynced = append(j.unsynced, outcome.Stored)
		}
	}
	return nil
}

func (j *job) sync() error {
	if err := j.ledger.Sync(); err != nil {
		return unstored(err)
	}
	for _, stored := range j.unsynced {
		stored()
	}
	j.unsynced, j.synced = nil, time.Now()
	return nil
}

// storeError is a failure to write the results.
type storeError struct{ error }

func (s storeError) Unwrap() error { return s.error }

func unstored(err error) error {
	if fault.Is(err, fault.Value) {
		return storeError{err}
	}
	return storeError{fault.New(fault.OS, "cannot write the results: %v", err).
		WithHint("what was written is kept; make room and run the same command again")}
}
