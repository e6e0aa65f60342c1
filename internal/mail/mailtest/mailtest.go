// Package mailtest runs go-imap's server on loopback for tests.
package mailtest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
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

// Start runs a server with an empty inbox, which takes a password without TLS.
func Start(t testing.TB) *Server { return start(t, &imapserver.Options{InsecureAuth: true}) }

// StartSecure runs a server that takes a password only after STARTTLS, and returns
// its certificate, which is for host and signs itself.
func StartSecure(t testing.TB, host string) (_ *Server, certificatePEM string) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{host}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	return start(t, &imapserver.Options{TLSConfig: config}), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func start(t testing.TB, options *imapserver.Options) *Server {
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
	options.Logger = quiet{}
	options.NewSession = func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
		return backend.NewSession(), nil, nil
	}
	server := imapserver.New(options)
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

// Expunge removes a message, as another client would.
func (s *Server) Expunge(uid imap.UID) {
	session := imapmemserver.NewUserSession(s.user)
	defer session.Close()
	_, err := session.Select("INBOX", nil)
	if err == nil {
		err = session.Store(nil, imap.UIDSetNum(uid), &imap.StoreFlags{Op: imap.StoreFlagsAdd, Silent: true, Flags: []imap.Flag{imap.FlagDeleted}}, nil)
	}
	if err == nil {
		err = session.Expunge(nil, nil)
	}
	if err != nil {
		s.t.Error(err)
	}
}

type quiet struct{}

func (quiet) Printf(string, ...any) {}
