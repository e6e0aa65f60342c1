package natsq

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"bexec/internal/batch/item"
	"bexec/internal/fault"
	"bexec/internal/lenient"
)

// maxDeliveries ends an item that takes down every worker it reaches.
const maxDeliveries = 6

// Task is an item that this worker holds. The server gives it to another
// unless Finish or Release is called, or this process stays alive.
type Task struct {
	Item item.Item
	// Run is the same for the items that one submitter sent.
	Run string

	queue   *Queue
	msg     jetstream.Msg
	job     string
	settled atomic.Bool
}

// Take waits for the next item.
func (q *Queue) Take(ctx context.Context) (*Task, error) {
	for {
		var msg jetstream.Msg
		err := q.persist(ctx, func(ctx context.Context, p *parts) (err error) {
			pull, cancel := context.WithTimeout(ctx, pullWait)
			defer cancel()
			if msg, err = p.workers.Next(jetstream.FetchContext(pull)); errors.Is(err, nats.ErrTimeout) || errors.Is(err, context.DeadlineExceeded) {
				return nil
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if msg != nil {
			if task, err := q.accept(ctx, msg); task != nil || err != nil {
				return task, err
			}
		}
	}
}

// accept returns no task for a message that it has dealt with itself.
func (q *Queue) accept(ctx context.Context, msg jetstream.Msg) (*Task, error) {
	it, err := item.New(msg.Data())
	if theirs := msg.Headers().Get(versionHeader); theirs != version && theirs != "" {
		_ = msg.Nak()
		return nil, fault.New(fault.Usage, "the queue holds items in format %q, and this bexec reads format %q", theirs, version).
			WithHint("run the same version of bexec on every machine")
	} else if theirs == "" || err != nil {
		_ = msg.Term()
		return nil, nil
	}
	t := &Task{Item: it, Run: msg.Headers().Get(runHeader), queue: q, msg: msg, job: strings.Split(msg.Subject(), ".")[2]}
	t.keepAlive()
	if meta, err := msg.Metadata(); err == nil && meta.NumDelivered > maxDeliveries {
		failure := fault.New(fault.Runtime, "%d workers in turn stopped while they ran this item", maxDeliveries).
			WithHint("see whether it makes a worker run out of memory")
		return nil, t.Finish(ctx, item.Outcome{Result: item.Failed(it, failure)})
	}
	return t, nil
}

func (t *Task) keepAlive() {
	time.AfterFunc(ackWait/5, func() {
		if !t.settled.Load() {
			_ = t.msg.InProgress() // the next one may get through
			t.keepAlive()
		}
	})
}

// ErrWithdrawn means that the task's job has ended or has a new script, or that
// the server has lost the script and its submitter has yet to store it again.
var ErrWithdrawn = errors.New("the job was withdrawn")

// Spec returns what the submitter gave to Submit.
func (t *Task) Spec(ctx context.Context) (spec []byte, err error) {
	err = t.queue.persist(ctx, func(ctx context.Context, p *parts) (err error) {
		if spec, err = p.blobs.GetBytes(ctx, t.job); errors.Is(err, jetstream.ErrObjectNotFound) {
			return nil
		}
		return err
	})
	if err == nil && digestOf(spec) != t.msg.Headers().Get(specHeader) {
		return nil, ErrWithdrawn
	}
	return spec, err
}

// Finish stores the outcome for the submitter, and only then lets go of the item.
func (t *Task) Finish(ctx context.Context, outcome item.Outcome) error {
	defer t.settled.Store(true)
	body, err := lenient.Marshal(outcome)
	if err != nil {
		return err
	}
	q, blob := t.queue, t.job+"."+rand.Text()
	return q.persist(ctx, func(ctx context.Context, p *parts) error {
		msg := &nats.Msg{Subject: q.subject("result", t.job, t.Item.Key.String()), Header: nats.Header{versionHeader: {version}}, Data: body}
		if len(body) > q.bodyLimit() {
			if err := q.putBlob(ctx, p, blob, body); err != nil {
				return err
			}
			msg.Data, msg.Header[blobHeader] = nil, []string{blob}
		}
		ctx, cancel := context.WithTimeout(ctx, ackWait/2)
		defer cancel()
		if err := q.publish(ctx, msg); err != nil {
			return err
		}
		_ = t.msg.Ack() // if it is lost, the item runs again and its second result is dropped
		return nil
	})
}

// Release gives the item back at once, for another worker.
func (t *Task) Release() {
	t.settled.Store(true)
	_ = t.msg.Nak() // if it is lost, the item goes back after ackWait
}

// Drop removes the item with no result.
func (t *Task) Drop() {
	t.settled.Store(true)
	_ = t.msg.Term() // if it is lost, the item comes back and is dropped again
}
