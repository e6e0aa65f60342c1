package natsq

import (
	"context"
	"encoding/hex"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Reserve books the next moment at which any worker may send to host, gap
// after the last one booked. It trusts the workers' clocks to agree.
func (q *Queue) Reserve(ctx context.Context, host string, gap time.Duration) (moment time.Time, err error) {
	key := hex.EncodeToString([]byte(host))
	err = q.persist(ctx, func(ctx context.Context, p *parts) error {
		ctx, cancel := context.WithTimeout(ctx, ackWait/2)
		defer cancel()
		for {
			moment = time.Now()
			var revision uint64
			if entry, err := p.pace.Get(ctx, key); err == nil {
				last, _ := strconv.ParseInt(string(entry.Value()), 10, 64)
				if free := time.Unix(0, last).Add(gap); free.After(moment) {
					moment = free
				}
				revision = entry.Revision()
			} else if !errors.Is(err, jetstream.ErrKeyNotFound) {
				return err
			}
			// The revision is wrong if another worker booked first.
			_, err := p.pace.Update(ctx, key, strconv.AppendInt(nil, moment.UnixNano(), 10), revision)
			if !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
				return err
			}
		}
	})
	return moment, err
}
