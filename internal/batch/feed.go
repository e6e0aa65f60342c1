package batch

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"bexec/internal/batch/input"
	"bexec/internal/batch/item"
	"bexec/internal/batch/ledger"
)

// How far ahead of the work a file and a pipe are read. A pipe's total, and so
// the time left, is known once its end is within reach.
const (
	fileAhead  = 256
	pipeAhead  = 100_000
	bytesAhead = 16 << 20
)

// feed reads the input in the background.
type feed struct {
	items   chan item.Item
	room    *semaphore.Weighted
	counted atomic.Bool
	failure atomic.Pointer[error]
}

// startFeed first reads a file to its end, so that a mistake in it is reported
// before anything runs. A pipe's items start as they come.
func startFeed(ctx context.Context, source input.Source, book *ledger.Ledger) (*feed, error) {
	f := &feed{room: semaphore.NewWeighted(bytesAhead)}
	ahead := pipeAhead
	if source.Rereadable() {
		err := source.Each(func(it item.Item) error {
			book.Admit(it.Key)
			return context.Cause(ctx)
		})
		if err != nil {
			return nil, err
		}
		f.counted.Store(true)
		source.Notice, ahead = nil, fileAhead
	}
	f.items = make(chan item.Item, ahead)
	go f.read(ctx, source, book)
	return f, nil
}

func (f *feed) read(ctx context.Context, source input.Source, book *ledger.Ledger) {
	defer close(f.items)
	defer f.counted.Store(true)
	err := source.Each(func(it item.Item) error {
		if f.growing() {
			book.Admit(it.Key)
		}
		if err := f.room.Acquire(ctx, int64(len(it.JSON))); err != nil {
			return err
		}
		select {
		case f.items <- it:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	if err != nil && ctx.Err() == nil {
		f.failure.Store(&err)
	}
}

// taken must follow each receive from items.
func (f *feed) taken(it item.Item) { f.room.Release(int64(len(it.JSON))) }

func (f *feed) growing() bool { return !f.counted.Load() }

// err is what cut the input short, if anything did.
func (f *feed) err() error {
	if err := f.failure.Load(); err != nil {
		return *err
	}
	return nil
}
