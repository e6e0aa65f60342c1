package mail

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"bexec/internal/fault"
)

const (
	previewBytes = 64 << 10
	// maxDated is how many of the last messages added to the folder a listing looks at.
	maxDated = 2000
	// maxNamed keeps a command within the 8 KB that servers are asked to take.
	maxNamed = 700
	// idleWait bounds the wait for an announcement, which some servers send late.
	idleWait = 10 * time.Second
)

type imapInbox struct {
	client   *imapclient.Client
	server   string
	validity uint32
	arrived  chan struct{}
	release  func() bool
	// These keep what a wait has already fetched.
	dates     map[imap.UID]time.Time
	summaries map[imap.UID]Summary
}

func openIMAP(ctx context.Context, a Account, route Route) (*imapInbox, error) {
	b := &imapInbox{server: a.Server, arrived: make(chan struct{}, 1), dates: map[imap.UID]time.Time{}, summaries: map[imap.UID]Summary{}}
	if err := b.dial(ctx, route); err != nil {
		return nil, err
	}
	defer b.bound()()
	if b.client.Caps().Has(imap.CapLoginDisabled) {
		b.close()
		return nil, fault.New(fault.Runtime, "the mail server %s takes no password on this connection", b.server).
			WithHint("try imaps://; if it accepts only OAuth, forward the mail to another inbox")
	}
	if err := b.client.Login(a.Username, a.Password).Wait(); err != nil {
		b.close()
		return nil, b.failed("signing in as "+a.Username, err).
			WithHint("run `bexec email setup` again; many providers want an app password here, not the account's own")
	}
	folder := cmp.Or(a.Folder, "INBOX")
	selected, err := b.examine(folder)
	if err != nil {
		b.close()
		return nil, b.failed("opening the folder "+folder, err)
	}
	b.validity = selected.UIDValidity
	return b, nil
}

// examine opens a folder for reading only.
func (b *imapInbox) examine(folder string) (*imap.SelectData, error) {
	options := &imap.SelectOptions{ReadOnly: true}
	selected, err := b.client.Select(folder, options).Wait()
	if err != nil && b.client.Caps().Has(imap.CapID) { // NetEase's servers refuse a client that has not named itself
		if _, refused := b.client.ID(&imap.IDData{Name: "bexec"}).Wait(); refused == nil {
			return b.client.Select(folder, options).Wait()
		}
	}
	return selected, err
}

func (b *imapInbox) announce() {
	select {
	case b.arrived <- struct{}{}:
	default:
	}
}

// bound drops the connection unless the function that it returns is called in time.
func (b *imapInbox) bound() func() bool {
	return time.AfterFunc(requestWait, func() { _ = b.client.Close() }).Stop
}

func (b *imapInbox) list(_ context.Context, limit int, since time.Time) ([]Summary, error) {
	defer b.bound()()
	uids, err := b.arrivals(since)
	if err != nil {
		return nil, b.failed("listing messages", err)
	}
	uids = uids[:min(limit, len(uids))]
	unread := slices.DeleteFunc(slices.Clone(uids), func(uid imap.UID) bool { return b.summaries[uid].ID != "" })
	if _, err := b.fetch(previewBytes, unread...); err != nil {
		return nil, err
	}
	var summaries []Summary
	for _, uid := range uids {
		if s, ok := b.summaries[uid]; ok {
			summaries = append(summaries, s)
		}
	}
	return summaries, nil
}

// arrivals lists the messages that arrived at or after since, newest first. That is
// not the order of their UIDs: old mail that is moved into the folder gets new ones.
func (b *imapInbox) arrivals(since time.Time) ([]imap.UID, error) {
	criteria := &imap.SearchCriteria{NotFlag: []imap.Flag{imap.FlagDeleted}}
	if !since.IsZero() {
		criteria.Since = since.AddDate(0, 0, -2) // the server compares days, each in the message's own time zone
	}
	found, err := b.client.UIDSearch(criteria, nil).Wait()
	if err != nil {
		return nil, err
	}
	uids := found.AllUIDs()
	slices.Sort(uids)
	uids = uids[max(0, len(uids)-maxDated):]
	undated := slices.DeleteFunc(slices.Clone(uids), func(uid imap.UID) bool { return !b.dates[uid].IsZero() })
	for some := range slices.Chunk(undated, maxNamed) {
		fetched, err := b.client.Fetch(imap.UIDSetNum(some...), &imap.FetchOptions{UID: true, InternalDate: true}).Collect()
		if err != nil {
			return nil, err
		}
		for _, f := range fetched {
			if !f.InternalDate.IsZero() { // as it is in a change of flags that came in between
				b.dates[f.UID] = f.InternalDate
			}
		}
	}
	uids = slices.DeleteFunc(uids, func(uid imap.UID) bool { return b.dates[uid].Before(since) })
	slices.SortFunc(uids, func(x, y imap.UID) int { return cmp.Or(b.dates[y].Compare(b.dates[x]), cmp.Compare(y, x)) })
	return uids, nil
}

func (b *imapInbox) get(_ context.Context, id string) (*Message, error) {
	defer b.bound()()
	var validity uint32
	var uid imap.UID
	if _, err := fmt.Sscanf(id, "%d-%d", &validity, &uid); err != nil || validity != b.validity || uid == 0 {
		return nil, errGone
	}
	messages, err := b.fetch(maxMessage, uid)
	if err != nil {
		return nil, err
	}
	if len(messages) == 0 {
		return nil, errGone
	}
	return messages[0], nil
}

// fetch reads the first size bytes of each message without marking it as seen.
func (b *imapInbox) fetch(size int64, uids ...imap.UID) ([]*Message, error) {
	if len(uids) == 0 {
		return nil, nil
	}
	body := &imap.FetchItemBodySection{Peek: true, Partial: &imap.SectionPartial{Size: size}}
	options := &imap.FetchOptions{UID: true, InternalDate: true, BodySection: []*imap.FetchItemBodySection{body}}
	fetched, err := b.client.Fetch(imap.UIDSetNum(uids...), options).Collect()
	if err != nil {
		return nil, b.failed("reading messages", err)
	}
	var messages []*Message
	for _, f := range fetched {
		if len(f.BodySection) == 0 {
			continue // a change of flags that came in between
		}
		m := parseMessage(f.BodySection[0].Bytes)
		m.ID, m.Arrived = fmt.Sprintf("%d-%d", b.validity, f.UID), f.InternalDate.UTC()
		b.summaries[f.UID] = m.Summary
		messages = append(messages, m)
	}
	return messages, nil
}

func (b *imapInbox) pause(ctx context.Context) error {
	defer b.bound()()
	// NOOP collects what arrived since the listing, which IDLE need not announce.
	if err := b.client.Noop().Wait(); err != nil {
		return b.failed("waiting for mail", err)
	}
	if !b.client.Caps().Has(imap.CapIdle) {
		return sleep(ctx, b.arrived, pollInterval)
	}
	idle, err := b.client.Idle()
	if err == nil {
		err = cmp.Or(sleep(ctx, b.arrived, idleWait), idle.Close(), idle.Wait())
	}
	if err != nil {
		return b.failed("waiting for mail", err)
	}
	return nil
}

func (b *imapInbox) close() {
	b.client.Logout() // its answer changes nothing
	b.release()
	_ = b.client.Close()
}

func (b *imapInbox) failed(doing string, err error) *fault.Error {
	return fault.New(fault.Runtime, "the mail server %s: %s failed: %v", b.server, doing, err).
		WithHint("check the connection, or run `bexec email setup` again")
}
