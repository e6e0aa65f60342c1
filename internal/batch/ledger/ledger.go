// Package ledger is a batch's durable record: which items are finished, with
// what result, and which the script has added. A run that is killed at any
// point resumes from it.
//
// Results are appended to a journal of JSON Lines. That is the output itself,
// or, for a CSV output, a side file from which the table is derived.
package ledger

import (
	"errors"
	"io"
	"sync"

	"bexec/internal/batch/item"
	"bexec/internal/fault"
)

// state is where an item stands. The zero state is an item not yet heard of.
type state uint8

const (
	unknown     state = iota
	doneEarlier       // succeeded in an earlier run; not yet met in this one
	waiting
	running
	finished
)

// Counts are the figures of one run.
type Counts struct {
	// Total is the number of different items met so far.
	Total  int `json:"total"`
	OK     int `json:"succeeded"`
	Failed int `json:"failed"`
	// Skipped items had succeeded in an earlier run.
	Skipped int `json:"skipped"`
	// Repeats are the input's items that were equal to an earlier one.
	Repeats int `json:"repeats"`
}

// Left is the number of items that have no result yet.
func (c Counts) Left() int { return c.Total - c.OK - c.Failed - c.Skipped }

// Ledger is safe for concurrent use.
type Ledger struct {
	side    *sideFolder
	journal *journal
	table   *table // nil unless the output is CSV
	queue   *queue

	mu      sync.Mutex
	states  map[item.Key]state
	counts  Counts
	running int
}

// Open takes the output at path for this run, and reads what earlier runs left.
func Open(path string) (_ *Ledger, err error) {
	l := &Ledger{states: map[item.Key]state{}}
	defer func() {
		if err != nil {
			l.release()
			err = fault.From(err, fault.OS)
		}
	}()
	if l.side, err = openSide(path); err != nil {
		return nil, err
	}
	sep, isTable := tableSeparator(path)
	journalPath := l.side.output
	if isTable {
		journalPath = l.side.file(journalName)
	}
	if l.journal, err = openJournal(journalPath, l.states); err != nil {
		return nil, err
	}
	if isTable {
		if l.table, err = openTable(l.side, sep, l.journal); err != nil {
			return nil, err
		}
	}
	return l, l.openQueue()
}

// Stream returns a ledger that writes JSON Lines to w and cannot be resumed.
func Stream(w io.Writer) (_ *Ledger, err error) {
	l := &Ledger{states: map[item.Key]state{}, journal: &journal{stream: w}}
	if l.side, err = temporarySide(); err != nil {
		return nil, err
	}
	// Where an open file can be removed, a reader that hangs up then leaves nothing behind.
	defer l.side.release()
	return l, l.openQueue()
}

func (l *Ledger) openQueue() (err error) {
	// With no result on record, the items that added to the queue will all run again.
	l.queue, err = openQueue(l.side.file(queueName), l.journal.isEmpty(), func(it item.Item) { l.admit(it.Key) })
	return err
}

// ID names this job, and stays the same when it is resumed.
func (l *Ledger) ID() string { return l.side.id }

// Counts returns the figures so far.
func (l *Ledger) Counts() Counts {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.counts
}

// Running is the number of items that were taken and have no result yet.
func (l *Ledger) Running() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.running
}

// Admit counts an item of the input.
func (l *Ledger) Admit(key item.Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.admit(key) {
		l.counts.Repeats++
	}
}

// admit reports whether this run meets key for the first time.
func (l *Ledger) admit(key item.Key) bool {
	switch l.states[key] {
	case unknown:
		l.states[key] = waiting
	case doneEarlier:
		l.states[key] = finished
		l.counts.Skipped++
	default:
		return false
	}
	l.counts.Total++
	return true
}

// Take reports whether the item still has to run, and if so marks it as running.
func (l *Ledger) Take(key item.Key) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.admit(key); l.states[key] != waiting {
		return false
	}
	l.states[key] = running
	l.running++
	return true
}

// NextQueued takes the oldest enqueued item that still has to run, if any.
func (l *Ledger) NextQueued() (item.Item, bool, error) {
	for {
		it, ok, err := l.queue.next()
		if !ok || l.Take(it.Key) {
			return it, ok, err
		}
	}
}

// Record stores the outcomes, and returns the results that were news: a second
// result for an item is dropped. After an error, only Close may be called.
// Record, NextQueued and Sync belong to one goroutine.
func (l *Ledger) Record(outcomes []item.Outcome) ([]item.Result, error) {
	results, added := l.sift(outcomes)
	// A finished item never runs again, so what it added must be safe first.
	if err := l.queue.append(added); err != nil {
		return nil, err
	}
	written, err := l.journal.append(results)
	results = results[:written]
	l.mu.Lock()
	for _, result := range results {
		if result.OK {
			l.counts.OK++
		} else {
			l.counts.Failed++
		}
	}
	l.mu.Unlock()
	if err == nil && l.table != nil {
		err = l.table.append(results)
	}
	return results, err
}

func (l *Ledger) sift(outcomes []item.Outcome) (results []item.Result, added []item.Item) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, outcome := range outcomes {
		key := outcome.Result.Input.Key
		if l.states[key] == unknown {
			l.admit(key)
		}
		if l.states[key] == running {
			l.running--
		} else if l.states[key] != waiting {
			continue
		}
		l.states[key] = finished
		results = append(results, outcome.Result)
		for _, it := range outcome.Enqueued {
			if l.admit(it.Key) {
				added = append(added, it)
			}
		}
	}
	return results, added
}

// Sync makes what was recorded outlast a power cut, and brings a table's
// header up to date if that is due.
func (l *Ledger) Sync() error {
	if err := l.journal.sync(); err != nil || l.table == nil {
		return err
	}
	return l.table.catchUp(false)
}

// Close leaves the output with one line for each item, and frees it for the next run.
func (l *Ledger) Close() error {
	defer l.release()
	err := l.journal.sync()
	if l.table != nil {
		err = errors.Join(err, l.table.catchUp(true))
	}
	return errors.Join(err, l.journal.compact(l.side))
}

func (l *Ledger) release() {
	if l.journal != nil {
		l.journal.file.close()
	}
	if l.table != nil {
		l.table.file.close()
	}
	if l.queue != nil {
		l.queue.file.close()
	}
	if l.side != nil {
		l.side.release()
	}
}
