package natsq

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// maxAge clears away what an abandoned job leaves.
	maxAge = 30 * 24 * time.Hour
	// maxBody and maxPulled keep what one pull brings to half of what a server, by
	// default, buffers for a client before it cuts that client off.
	maxBody   = 256 << 10
	maxPulled = 128
	// headerRoom is what a message needs beside its body.
	headerRoom = 1024
	// paceBytes is the most that the bucket of hosts reserves.
	paceBytes = 16 << 20
)

// parts are the queue's objects on the server.
type parts struct {
	items, results jetstream.Stream
	workers        jetstream.Consumer
	blobs          jetstream.ObjectStore
	pace           jetstream.KeyValue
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
		p.blobs, err = q.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: q.name + "_blobs", TTL: maxAge, MaxBytes: q.share(ctx)})
	}
	if err != nil {
		return err
	}
	if p.pace, err = q.js.KeyValue(ctx, q.name+"_pace"); errors.Is(err, jetstream.ErrBucketNotFound) {
		p.pace, err = q.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: q.name + "_pace", TTL: time.Hour, MaxBytes: min(q.share(ctx), paceBytes)})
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
		MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, DiscardNewPerSubject: true, MaxBytes: q.share(ctx),
	})
}

// share is the size to give each part, where the account demands one: a fifth
// of its storage, up to 1 GB. Elsewhere it is 0, which sets no limit.
func (q *Queue) share(ctx context.Context) int64 {
	info, err := q.js.AccountInfo(ctx)
	if err != nil {
		return 0 // creating the part says what is wrong
	}
	limits := info.Limits
	if tier, tiered := info.Tiers["R1"]; tiered {
		limits = tier.Limits
	}
	if !limits.MaxBytesRequired {
		return 0
	}
	share := int64(1 << 30)
	for _, limit := range []int64{limits.MaxStore / 5, limits.StoreMaxStreamBytes} {
		if limit > 0 {
			share = min(share, limit)
		}
	}
	return share
}

// bodyLimit is the largest body that goes in one message.
func (q *Queue) bodyLimit() int { return min(maxBody, int(q.conn.MaxPayload())-headerRoom) }

// putBlob stores data in pieces that the server takes.
func (q *Queue) putBlob(ctx context.Context, p *parts, name string, data []byte) error {
	meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(q.bodyLimit())}}
	_, err := p.blobs.Put(ctx, meta, bytes.NewReader(data))
	return err
}
