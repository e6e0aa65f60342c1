package natsq

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"bexec/internal/batch/item"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/pause"
)

// quietWait is how long the submitter goes without a result before it checks on its items.
const quietWait = 3 * time.Second

// submission is one run of a job's submitter.
type submission struct {
	*Queue
	job, run string
	spec     []byte
	digest   string
	// heard is set by each result.
	heard    atomic.Bool
	consumer atomic.Pointer[jetstream.Consumer]

	mu sync.Mutex
	// out holds the items that were handed over and have no outcome yet.
	out map[item.Key]item.Item
}

func digestOf(spec []byte) string {
	sum := sha256.Sum256(spec)
	return hex.EncodeToString(sum[:16])
}

// Submit has workers run the items as spec says, until ctx ends. It takes up
// the items and results that an earlier submitter of this job left in the queue.
func (q *Queue) Submit(ctx context.Context, job string, spec []byte, items <-chan item.Item, outcomes chan<- item.Outcome) error {
	s := &submission{Queue: q, job: job, run: rand.Text(), spec: spec, digest: digestOf(spec), out: map[item.Key]item.Item{}}
	var queued map[string]bool
	err := q.persist(ctx, func(ctx context.Context, p *parts) (err error) {
		// A new consumer gets at once the results that the last one never acknowledged.
		if err := p.results.DeleteConsumer(ctx, job); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return err
		}
		queued, err = s.survey(ctx, p)
		return err
	})
	if err != nil {
		return err
	}
	defer s.withdraw(context.WithoutCancel(ctx))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.send(ctx, items, queued) })
	group.Go(func() error { return s.collect(ctx, outcomes) })
	group.Go(func() error { return s.watch(ctx) })
	return group.Wait()
}

// survey makes sure that the job is set up, and returns the keys that are under way.
func (s *submission) survey(ctx context.Context, p *parts) (map[string]bool, error) {
	if err := s.storeSpec(ctx, p); err != nil {
		return nil, err
	}
	consumer, err := p.results.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: s.job, FilterSubject: s.subject("result", s.job, "*"), AckWait: ackWait, MaxAckPending: -1, InactiveThreshold: time.Hour,
	})
	if err != nil {
		return nil, err
	}
	s.consumer.Store(&consumer)
	// Items first: a key moves from there to the results, and never back.
	keys := map[string]bool{}
	for _, kind := range []string{"item", "result"} {
		stream, err := s.js.Stream(ctx, s.name+"_"+kind+"s") // Info is not safe on a shared handle
		if err != nil {
			return nil, err
		}
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(s.subject(kind, s.job, "*")))
		if err != nil {
			return nil, err
		}
		for subject := range info.State.Subjects {
			keys[subject[strings.LastIndexByte(subject, '.')+1:]] = true
		}
	}
	return keys, nil
}

// storeSpec also drops the items that were queued for another script or other options.
func (s *submission) storeSpec(ctx context.Context, p *parts) error {
	stored, err := p.blobs.GetBytes(ctx, s.job)
	if err == nil && digestOf(stored) == s.digest {
		return nil
	} else if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
		return err
	}
	if err := p.items.Purge(ctx, jetstream.WithPurgeSubject(s.subject("item", s.job, "*"))); err != nil {
		return err
	}
	return s.putBlob(ctx, p, s.job, s.spec)
}

func (s *submission) message(it item.Item) *nats.Msg {
	header := nats.Header{versionHeader: {version}, specHeader: {s.digest}, runHeader: {s.run}}
	return &nats.Msg{Subject: s.subject("item", s.job, it.Key.String()), Header: header, Data: it.JSON}
}

// send does not wait for the server's word: watch sends again whatever was lost.
func (s *submission) send(ctx context.Context, items <-chan item.Item, queued map[string]bool) error {
	for {
		select {
		case it := <-items:
			s.mu.Lock()
			s.out[it.Key] = it
			s.mu.Unlock()
			if queued[it.Key.String()] {
				continue
			}
			_, err := s.js.PublishMsgAsync(s.message(it), jetstream.WithStallWait(pullWait))
			if errors.Is(err, nats.ErrMaxPayload) {
				return fault.New(fault.OS, "an item of %d bytes is too large for the server", len(it.JSON)).WithHint("raise its max_payload")
			} else if err != nil {
				s.unsure.Store(true)
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *submission) collect(ctx context.Context, outcomes chan<- item.Outcome) error {
	for {
		err := s.persist(ctx, func(ctx context.Context, p *parts) error {
			pull, cancel := context.WithTimeout(ctx, pullWait)
			defer cancel()
			consumer := *s.consumer.Load()
			allowed := cmp.Or(consumer.CachedInfo().Config.MaxRequestBatch, maxPulled) // a server refuses a larger pull whole
			messages, err := consumer.Fetch(min(maxPulled, allowed), jetstream.FetchContext(pull))
			if err != nil {
				return err
			}
			for msg := range messages.Messages() {
				if err := s.deliver(ctx, p, msg, outcomes); err != nil {
					return err
				}
			}
			if err := messages.Error(); !errors.Is(err, context.DeadlineExceeded) {
				return err
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

func (s *submission) deliver(ctx context.Context, p *parts, msg jetstream.Msg, outcomes chan<- item.Outcome) (err error) {
	body, blob := msg.Data(), msg.Headers().Get(blobHeader)
	if blob != "" {
		if body, err = p.blobs.GetBytes(ctx, blob); err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
			return err
		}
	}
	var outcome item.Outcome
	if lenient.Unmarshal(body, &outcome) != nil || outcome.Result.Input.JSON == nil || !outcome.Result.OK && outcome.Result.Error == nil {
		return msg.Term() // if its item still has no result, watch sends that again
	}
	outcome.Stored = func() {
		// If either is lost, the result comes again and is dropped as a repeat.
		if _ = msg.Ack(); blob != "" {
			_ = p.blobs.Delete(context.WithoutCancel(ctx), blob)
		}
	}
	s.heard.Store(true)
	s.mu.Lock()
	delete(s.out, outcome.Result.Input.Key)
	s.mu.Unlock()
	outcomes <- outcome
	return nil
}

// watch sends again the items that are in neither stream, and says so if no worker is there.
func (s *submission) watch(ctx context.Context) error {
	for alone := false; ; {
		if err := pause.For(ctx, quietWait); err != nil {
			return err
		}
		if heard, unsure := s.heard.Swap(false), s.unsure.Swap(false); heard && !unsure {
			alone = false
			continue
		}
		err := s.persist(ctx, func(ctx context.Context, p *parts) error {
			if err := s.resend(ctx, p); err != nil {
				return err
			}
			info, err := p.workers.Info(ctx)
			if err == nil && !alone && info.NumWaiting+info.NumAckPending == 0 && info.NumPending > 0 {
				s.notify("Waiting for a worker; start one with: bexec worker --queue " + s.shown)
				alone = true
			}
			return err
		})
		if err != nil {
			return err
		}
	}
}

func (s *submission) resend(ctx context.Context, p *parts) error {
	s.mu.Lock()
	expected := maps.Clone(s.out)
	s.mu.Unlock()
	queued, err := s.survey(ctx, p)
	if err != nil {
		return err
	}
	for key, it := range expected {
		s.mu.Lock()
		_, missing := s.out[key]
		s.mu.Unlock()
		if missing && !queued[key.String()] {
			if err := s.publish(ctx, s.message(it)); err != nil {
				return err
			}
		}
	}
	return nil
}

// withdraw stops the workers from taking more of this job's items. If none is
// left, it clears the job away. What it fails to remove ages out.
func (s *submission) withdraw(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	p := s.parts.Load()
	_ = p.items.Purge(ctx, jetstream.WithPurgeSubject(s.subject("item", s.job, "*")))
	_ = p.results.DeleteConsumer(ctx, s.job)
	_ = p.blobs.Delete(ctx, s.job)
	if len(s.out) == 0 {
		_ = p.results.Purge(ctx, jetstream.WithPurgeSubject(s.subject("result", s.job, "*")))
	}
}
