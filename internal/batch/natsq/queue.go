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
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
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
	defaultName = "bexec"
	// ackWait is how long a silent worker keeps an item.
	ackWait = 10 * time.Second
	// pullWait bounds a request for messages, which a server's restart forgets.
	pullWait  = 2 * time.Second
	retryWait = 250 * time.Millisecond
	// maxOutage is how long the server may stay out of reach.
	maxOutage = 10 * time.Minute
	// maxAge clears away what an abandoned job leaves.
	maxAge = 30 * 24 * time.Hour
)

// Address says how to reach a queue.
type Address struct {
	// URL is nats://[USER:PASSWORD@|TOKEN@]HOST[:PORT][/NAME], or tls://….
	URL string
	// Creds, CA, Cert and Key name files.
	Creds, CA, Cert, Key string
}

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

// parts are the queue's objects on the server.
type parts struct {
	items, results jetstream.Stream
	workers        jetstream.Consumer
	blobs          jetstream.ObjectStore
	pace           jetstream.KeyValue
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
			WithHint("start nats-server with --jetstream, and let this user manage the streams %s_*", q.name)
	}
	return q, nil
}

// parse takes the queue's name from the address, and returns the rest.
func (q *Queue) parse(address string) (server string, err error) {
	u, err := url.Parse(address)
	if err == nil && (u.Scheme == "nats" || u.Scheme == "tls") && u.Host != "" {
		q.name, u.Path = cmp.Or(strings.Trim(u.Path, "/"), defaultName), ""
		if len(q.name) <= 64 && strings.Trim(strings.ToLower(q.name), "abcdefghijklmnopqrstuvwxyz0123456789_-") == "" {
			return u.String(), nil
		}
	}
	return "", fault.New(fault.Usage, "%s is not a queue's address", q.shown).
		WithHint("write nats://[USER:PASSWORD@]HOST[:PORT][/NAME] or tls://…; NAME has letters, digits, - and _")
}

func (q *Queue) options(address Address) []nats.Option {
	options := []nats.Option{
		nats.Name("bexec"), nats.MaxReconnects(-1), nats.ReconnectWait(retryWait), nats.Timeout(ackWait),
		nats.PingInterval(ackWait), nats.ReconnectBufSize(-1), nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { q.notify("Lost the connection to " + q.shown + "; trying again") }),
		nats.ReconnectHandler(func(*nats.Conn) {
			q.unsure.Store(true)
			q.notify("Connected to " + q.shown + " again")
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { q.notify(q.shown + ": " + err.Error()) }),
	}
	if address.Creds != "" {
		options = append(options, nats.UserCredentials(address.Creds))
	}
	if address.CA != "" {
		options = append(options, nats.RootCAs(address.CA))
	}
	if address.Cert != "" {
		options = append(options, nats.ClientCert(address.Cert, address.Key))
	}
	return options
}

func connectHint(err error) string {
	switch text := strings.ToLower(err.Error()); {
	case strings.Contains(text, "authoriz"):
		return "put USER:PASSWORD@ or TOKEN@ in the address, or pass --queue-creds"
	case strings.Contains(text, "tls") || strings.Contains(text, "certificate"):
		return "pass the server's authority with --queue-ca, and yours with --queue-cert and --queue-key if it asks for one"
	}
	return "check the address; a server is started with: nats-server --jetstream --store_dir DIR"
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

// ensure leaves existing streams as they are: their owner may have given them replicas.
func (q *Queue) ensure(ctx context.Context) (err error) {
	var p parts
	if p.items, err = q.stream(ctx, "item"); err != nil {
		return err
	}
	if p.results, err = q.stream(ctx, "result"); err != nil {
		return err
	}
	workers := jetstream.ConsumerConfig{Durable: "workers", AckWait: ackWait, MaxAckPending: -1, MaxWaiting: 100_000}
	if p.workers, err = p.items.CreateOrUpdateConsumer(ctx, workers); err != nil {
		return err
	}
	if p.blobs, err = q.js.ObjectStore(ctx, q.name+"_blobs"); errors.Is(err, jetstream.ErrBucketNotFound) {
		p.blobs, err = q.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: q.name + "_blobs", TTL: maxAge})
	}
	if err != nil {
		return err
	}
	if p.pace, err = q.js.KeyValue(ctx, q.name+"_pace"); errors.Is(err, jetstream.ErrBucketNotFound) {
		p.pace, err = q.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: q.name + "_pace", TTL: time.Hour})
	}
	if err == nil {
		q.parts.Store(&p)
	}
	return err
}

func (q *Queue) stream(ctx context.Context, kind string) (jetstream.Stream, error) {
	name := q.name + "_" + kind + "s"
	stream, err := q.js.Stream(ctx, name)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	// One message a subject: what is sent twice is stored once.
	return q.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: name, Subjects: []string{q.subject(kind, "*", "*")}, Retention: jetstream.WorkQueuePolicy, MaxAge: maxAge,
		MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, DiscardNewPerSubject: true,
	})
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
