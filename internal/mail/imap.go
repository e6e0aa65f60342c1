package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"

	"bexec/internal/fault"
	"bexec/internal/weburl"
)

const (
	previewBytes = 64 << 10
	// idleWait bounds the wait for an announcement, which some servers send late.
	idleWait = 10 * time.Second
)

type imapInbox struct {
	client   *imapclient.Client
	server   string
	validity uint32
	arrived  chan struct{}
	release  func() bool
	// summaries keeps what a wait has already fetched.
	summaries map[imap.UID]Summary
}

func openIMAP(ctx context.Context, a Account, route Route) (*imapInbox, error) {
	b := &imapInbox{server: a.Server, arrived: make(chan struct{}, 1), summaries: map[imap.UID]Summary{}}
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
	selected, err := b.client.Select(folder, &imap.SelectOptions{ReadOnly: true}).Wait()
	if err != nil {
		b.close()
		return nil, b.failed("opening the folder "+folder, err)
	}
	b.validity = selected.UIDValidity
	return b, nil
}

// dial connects with TLS, from the start or by STARTTLS. Only what stays on this machine may go without.
func (b *imapInbox) dial(ctx context.Context, route Route) error {
	u, err := parseServer(b.server)
	if err == nil {
		err = route.check(u)
	}
	if err != nil {
		return err
	}
	conn, err := route.dial(ctx, u)
	if err != nil && route.Proxy != "" {
		return b.failed("connecting", err).WithHint("mail goes through the session's proxy, which must allow port %s; or read it in a session without one", u.Port())
	} else if err != nil {
		return b.failed("connecting", err)
	}
	b.release = context.AfterFunc(ctx, func() { _ = conn.Close() })
	options := &imapclient.Options{
		TLSConfig:             &tls.Config{ServerName: u.Hostname()},
		UnilateralDataHandler: &imapclient.UnilateralDataHandler{Mailbox: func(*imapclient.UnilateralDataMailbox) { b.announce() }},
	}
	switch {
	case u.Scheme == "imaps":
		b.client = imapclient.New(tls.Client(conn, options.TLSConfig), options)
	case weburl.IsLoopback(u.Hostname()) && route.staysHere():
		b.client = imapclient.New(conn, options)
	default:
		defer time.AfterFunc(requestWait, func() { _ = conn.Close() }).Stop()
		if b.client, err = imapclient.NewStartTLS(conn, options); err != nil {
			b.release()
			return b.failed("starting TLS", err).WithHint("the password is never sent unencrypted; try imaps://%s", u.Hostname())
		}
	}
	return nil
}

// parseServer fills in the scheme and the port.
func parseServer(server string) (*url.URL, error) {
	address := server
	if !strings.Contains(address, "://") {
		if address = "imaps://" + server; strings.HasSuffix(server, ":143") {
			address = "imap://" + server
		}
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "imap" && u.Scheme != "imaps" {
		return nil, fault.New(fault.Usage, "the IMAP server's address is not valid").
			WithHint("write it like imap.example.com, imaps://HOST:993 or imap://HOST:143, without a user name")
	}
	u.Host = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"imap": "143", "imaps": "993"}[u.Scheme]))
	return u, nil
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
	criteria := &imap.SearchCriteria{NotFlag: []imap.Flag{imap.FlagDeleted}}
	if !since.IsZero() {
		criteria.Since = since.AddDate(0, 0, -2) // the server compares dates in its own time zone
	}
	found, err := b.client.UIDSearch(criteria, nil).Wait()
	if err != nil {
		return nil, b.failed("listing messages", err)
	}
	uids := found.AllUIDs()
	slices.Sort(uids)
	slices.Reverse(uids)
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

func (b *imapInbox) get(_ context.Context, id string) (*Message, error) {
	defer b.bound()()
	var validity uint32
	var uid imap.UID
	if _, err := fmt.Sscanf(id, "%d-%d", &validity, &uid); err != nil || validity != b.validity || uid == 0 {
		return nil, noMessage(id)
	}
	messages, err := b.fetch(maxMessage, uid)
	if err != nil {
		return nil, err
	}
	if len(messages) == 0 {
		return nil, noMessage(id)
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
