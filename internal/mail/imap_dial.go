package mail

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2/imapclient"

	"bexec/internal/fault"
	"bexec/internal/weburl"
)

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
