// Package mailtest runs go-imap's server on loopback for tests.
package mailtest

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
)

// The one account on the server.
const (
	User     = "me@inbox.test"
	Password = "mail-pass-7731"
)

// Server is an IMAP server that stops when its test ends.
type Server struct {
	// URL is its imap:// address.
	URL  string
	t    testing.TB
	user *imapmemserver.User
}

// Start runs a server with an empty inbox.
func Start(t testing.TB) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	user, backend := imapmemserver.NewUser(User, Password), imapmemserver.New()
	if err := user.Create("INBOX", nil); err != nil {
		t.Fatal(err)
	}
	backend.AddUser(user)
	server := imapserver.New(&imapserver.Options{
		InsecureAuth: true,
		Logger:       quiet{},
		NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
			return backend.NewSession(), nil, nil
		},
	})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return &Server{"imap://" + listener.Addr().String(), t, user}
}

// Deliver adds a raw message, written with \n line ends, to the inbox.
func (s *Server) Deliver(arrived time.Time, raw string) {
	body := strings.NewReader(strings.ReplaceAll(raw, "\n", "\r\n"))
	if _, err := s.user.Append("INBOX", body, &imap.AppendOptions{Time: arrived}); err != nil {
		s.t.Error(err)
	}
}

type quiet struct{}

func (quiet) Printf(string, ...any) {}
