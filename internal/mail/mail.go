// Package mail reads the inbox that sites send codes and links to, over IMAP
// or from AgentMail. It never changes or sends a message.
package mail

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"bexec/internal/clip"
	"bexec/internal/fault"
)

// maxList is the most messages that one listing gives.
const maxList = 50

// maxWaited is how far back a wait looks, in messages.
const maxWaited = 16 * maxList

const (
	requestWait  = 30 * time.Second
	pollInterval = time.Second // where the server cannot announce new mail
	maxMessage   = 10 << 20
)

// The kinds of Account.
const (
	IMAP      = "imap"
	AgentMail = "agentmail"
)

// Account is an inbox and how to get into it.
type Account struct {
	Kind    string `json:"kind"`
	Address string `json:"address"`
	// Server is imaps://HOST, imap://HOST, or the address of AgentMail's API.
	Server   string `json:"server"`
	Username string `json:"username,omitzero"`
	// Password is the IMAP password or AgentMail's API key.
	Password string `json:"password"`
	Folder   string `json:"folder,omitzero"`
}

// Summary is a message as a listing shows it.
type Summary struct {
	ID      string    `json:"message_id"`
	From    string    `json:"from"`
	To      []string  `json:"to"`
	Subject string    `json:"subject"`
	Preview string    `json:"preview"`
	Arrived time.Time `json:"timestamp"`
}

// Message is a whole message. Text is taken from HTML when it has no plain part.
type Message struct {
	Summary `json:",inline"`
	Text    string `json:"text"`
	HTML    string `json:"html"`
}

// inbox is one provider's side of an Inbox.
type inbox interface {
	// list gives up to limit messages that arrived at or after since, the latest ones, in any order.
	list(ctx context.Context, limit int, since time.Time) ([]Summary, error)
	get(ctx context.Context, id string) (*Message, error)
	// pause returns when there may be new mail.
	pause(ctx context.Context) error
	close()
}

// Inbox is an open inbox.
type Inbox struct{ inbox }

// Open connects to the account's inbox. The connection ends with ctx.
func (a Account) Open(ctx context.Context, route Route) (*Inbox, error) {
	var box inbox
	var err error
	if a.Kind == AgentMail {
		box, err = openAgentMail(a, route)
	} else {
		box, err = openIMAP(ctx, a, route)
	}
	if err != nil {
		return nil, err
	}
	return &Inbox{box}, nil
}

// Try checks that the inbox can be read. An AgentMail account without an address gets one.
func (a *Account) Try(ctx context.Context, route Route) (err error) {
	if a.Kind == AgentMail && a.Address == "" {
		if a.Address, err = a.createInbox(ctx, route); err != nil {
			return err
		}
	}
	box, err := a.Open(ctx, route)
	if err != nil {
		return err
	}
	defer box.Close()
	_, err = box.List(ctx, 1, time.Now())
	return err
}

// Close ends the connection.
func (b *Inbox) Close() { b.close() }

// List returns the latest messages that arrived at or after since, newest first.
func (b *Inbox) List(ctx context.Context, limit int, since time.Time) ([]Summary, error) {
	if limit < 1 || limit > maxList {
		return nil, fault.New(fault.Value, "limit is %d; it must be from 1 to %d", limit, maxList)
	}
	return b.latest(ctx, limit, since)
}

func (b *Inbox) latest(ctx context.Context, limit int, since time.Time) ([]Summary, error) {
	since = since.Truncate(time.Second) // servers keep whole seconds
	messages, err := b.list(ctx, limit, since)
	messages = slices.DeleteFunc(messages, func(m Summary) bool { return m.Arrived.Before(since) })
	slices.SortStableFunc(messages, func(a, b Summary) int { return b.Arrived.Compare(a.Arrived) })
	return messages, err
}

// Get returns the message with an id from List.
func (b *Inbox) Get(ctx context.Context, id string) (*Message, error) {
	m, err := b.get(ctx, id)
	if errors.Is(err, errGone) {
		return nil, fault.New(fault.Value, "there is no message with the id %q", id).WithHint("take message_id from email_inbox()")
	}
	return m, err
}

// errGone is what get gives for an id that names no message.
var errGone = errors.New("no such message")

// ErrNoMatch ends a Wait that reached its limit.
var ErrNoMatch = errors.New("no message matched")

// Wait returns the newest message since the given time that accept takes,
// waiting up to limit for one to arrive.
func (b *Inbox) Wait(ctx context.Context, since time.Time, limit time.Duration, accept func(*Message) bool) (*Message, error) {
	patience, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	seen := map[string]bool{}
	for {
		if m, err := b.find(ctx, since, seen, accept); m != nil || err != nil {
			return m, err
		}
		if patience.Err() != nil {
			return nil, cmp.Or(ctx.Err(), ErrNoMatch)
		}
		if err := b.pause(patience); err != nil && patience.Err() == nil {
			return nil, err
		}
	}
}

// find offers accept each message that is not in seen, newest first, and adds it there.
func (b *Inbox) find(ctx context.Context, since time.Time, seen map[string]bool, accept func(*Message) bool) (*Message, error) {
	for limit, more := maxList, true; more && limit <= maxWaited; limit *= 2 {
		summaries, err := b.latest(ctx, limit, since)
		if err != nil {
			return nil, err
		}
		more = len(summaries) == limit && !seen[summaries[limit-1].ID]
		for _, s := range summaries {
			if seen[s.ID] {
				continue
			}
			seen[s.ID] = true
			m, err := b.get(ctx, s.ID)
			if errors.Is(err, errGone) { // another client has moved or deleted it
				continue
			}
			if err != nil || accept(m) {
				return m, err
			}
		}
	}
	return nil, nil
}

// Searchable is the sender, the subject and the text, each starting a line.
func (m *Message) Searchable() string { return m.From + "\n" + m.Subject + "\n" + m.Text }

// Matches reports whether text holds pattern, as plain text or as a regular
// expression. Letter case is ignored.
func Matches(pattern, text string) bool {
	if strings.Contains(strings.ToLower(clip.OneLine(text)), strings.ToLower(clip.OneLine(pattern))) {
		return true
	}
	re, err := regexp.Compile("(?im)" + pattern)
	return err == nil && re.MatchString(text)
}

func sleep(ctx context.Context, wake <-chan struct{}, d time.Duration) error {
	select {
	case <-wake:
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
