// Package natsq carries a batch's items to workers, and their outcomes back,
// over NATS JetStream.
//
// A queue named N is two work-queue streams and two buckets:
//
//	N_items    N.item.JOB.KEY     shared by all workers, through one consumer
//	N_results  N.result.JOB.KEY   read by the job's submitter
//	N_blobs    each job's script, and results too large for a message
//	N_pace     each host's next free moment, for rate limits
//
// A worker stores the result before it acknowledges the item, and the submitter
// acknowledges the result once it is on disk. So an item under way is always in
// one of the two streams, and any process may be killed at any moment.
package natsq

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/pause"
)

// The messages' headers. version covers subjects, headers and bodies.
const (
	versionHeader = "Bexec-Version"
	specHeader    = "Bexec-Spec"
	runHeader     = "Bexec-Run"
	blobHeader    = "Bexec-Blob"
	version       = "1"
)

const (
	// ackWait is how long a silent worker keeps an item.
	ackWait = 10 * time.Second
	// pullWait bounds a request for messages, which a server's restart forgets.
	pullWait  = 2 * time.Second
	retryWait = 250 * time.Millisecond
	// maxOutage is how long the server may stay out of reach.
	maxOutage = 10 * time.Minute
)

// Queue is a connection to one queue. It is safe for concurrent use.
type Queue struct {
	name   string
	shown  string
	conn   *nats.Conn
	js     jetstream.JetStream
	notify func(string)
	parts  atomic.Pointer[parts]
	// unsure is set when a published item may not have arrived.
	unsure atomic.Bool
}

// Connect reaches the queue, and creates whatever part of it is missing.
// notify is told when the connection goes and comes back.
func Connect(ctx context.Context, address Address, notify func(string)) (*Queue, error) {
	q := &Queue{shown: config.Redact(address.URL), notify: notify}
	server, err := q.parse(address.URL)
	if err != nil {
		return nil, err
	}
	if (address.Cert == "") != (address.Key == "") {
		return nil, fault.New(fault.Usage, "--queue-cert and --queue-key go together")
	}
	if q.conn, err = nats.Connect(server, q.options(address)...); err != nil {
		return nil, fault.New(fault.OS, "cannot connect to %s: %v", q.shown, err).WithHint("%s", connectHint(err))
	}
	q.js, err = jetstream.New(q.conn, jetstream.WithPublishAsyncMaxPending(512), jetstream.WithPublishAsyncTimeout(ackWait),
		jetstream.WithPublishAsyncErrHandler(func(jetstream.JetStream, *nats.Msg, error) { q.unsure.Store(true) }))
	if err == nil {
		err = q.ensure(ctx)
	}
	if err != nil {
		q.Close()
		return nil, fault.New(fault.OS, "cannot set up the queue at %s: %v", q.shown, err).
			WithHint("start nats-server 2.9 or later with --jetstream, and let this user manage the streams %s_*", q.name)
	}
	return q, nil
}

// String is the address without its credentials.
func (q *Queue) String() string { return q.shown }

// Close sends what is waiting, and hangs up.
func (q *Queue) Close() {
	if q.conn.IsConnected() {
		_ = q.conn.FlushTimeout(pullWait) // what is not sent is delivered again
	}
	q.conn.Close()
}

func (q *Queue) subject(kind, job, key string) string {
	return q.name + "." + kind + "." + job + "." + key
}

// publish returns once the server has stored the message, or one like it.
func (q *Queue) publish(ctx context.Context, msg *nats.Msg) error {
	_, err := q.js.PublishMsg(ctx, msg)
	if api, ok := errors.AsType[*jetstream.APIError](err); ok && strings.Contains(api.Description, "maximum messages per subject") {
		return nil
	}
	return err
}

// persist repeats work until it succeeds, through a restart of the server.
func (q *Queue) persist(ctx context.Context, work func(ctx context.Context, p *parts) error) error {
	for start, told := time.Now(), false; ; {
		try, cancel := context.WithTimeout(ctx, time.Minute)
		err := work(try, q.parts.Load())
		cancel()
		if err == nil {
			return nil
		}
		if time.Since(start) > maxOutage || q.conn.IsClosed() {
			return fault.New(fault.OS, "gave up on the queue at %s: %v", q.shown, err).WithHint("see to the server, then run the same command again")
		}
		if err := pause.For(ctx, retryWait); err != nil {
			return err
		}
		if q.conn.IsConnected() {
			if !told && time.Since(start) > ackWait {
				q.notify(fmt.Sprintf("%s: %v; trying again", q.shown, err))
				told = true
			}
			_ = q.ensure(ctx) // the server may have come back empty; work reports what is still wrong
		}
	}
}
