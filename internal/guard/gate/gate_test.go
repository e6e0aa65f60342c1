package gate

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/proxy"

	"bexec/internal/fault"
	"bexec/internal/guard"
)

// echoPort starts a server that sends back what it gets.
func echoPort(t *testing.T) string {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go io.Copy(conn, conn) //nolint:errcheck // It ends with the connection.
		}
	}()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return ":" + port
}

func open(t *testing.T, options Options) (*Gate, proxy.Dialer) {
	g, err := Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	dialer, _ := proxy.SOCKS5("tcp", strings.TrimPrefix(g.URL(), "socks5://"), nil, nil)
	return g, dialer
}

func echoes(conn net.Conn) bool {
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	_, _ = conn.Write([]byte("x"))
	_, err := io.ReadFull(conn, make([]byte, 1))
	return err == nil
}

func TestRefusesAndReportsHostsOffTheList(t *testing.T) {
	port, failures := echoPort(t), make(chan error, 1)
	_, dialer := open(t, Options{Rules: guard.Rules{Allow: [][]string{{"a.localhost"}}}, Failed: func(_ string, err error) { failures <- err }})
	if conn, err := dialer.Dial("tcp", "a.localhost"+port); err != nil || !echoes(conn) {
		t.Fatalf("the allowed host: %v", err)
	}
	for _, host := range []string{"b.localhost", "127.0.0.1", "[::1]"} {
		if _, err := dialer.Dial("tcp", host+port); err == nil || !fault.Is(<-failures, fault.Policy) {
			t.Errorf("%s was not blocked", host)
		}
	}
}

func TestTightenCutsOnlyTheConnectionsThatItForbids(t *testing.T) {
	port := echoPort(t)
	g, dialer := open(t, Options{})
	kept, _ := dialer.Dial("tcp", "a.localhost"+port)
	cut, _ := dialer.Dial("tcp", "b.localhost"+port)
	g.Tighten(guard.Rules{Deny: []string{"b.localhost"}})
	_ = cut.SetDeadline(time.Now().Add(30 * time.Second))
	if _, err := cut.Read(make([]byte, 1)); !errors.Is(err, io.EOF) || !echoes(kept) {
		t.Errorf("the forbidden connection read %v", err)
	}
}

func TestGoesThroughASOCKSProxy(t *testing.T) {
	port := echoPort(t)
	outer, _ := open(t, Options{HostRules: "MAP only-there.localhost 127.0.0.1" + port})
	upstream, _ := url.Parse(outer.URL())
	upstream.User = url.UserPassword("me", "pw")
	_, dialer := open(t, Options{Upstream: upstream})
	if conn, err := dialer.Dial("tcp", "only-there.localhost:1"); err != nil || !echoes(conn) {
		t.Fatal(err)
	}
}

func TestMapHost(t *testing.T) {
	const rules = "MAP *.test 127.0.0.2:81, map * [::1] , EXCLUDE keep.test"
	for host, want := range map[string]string{"a.b.test": "127.0.0.2:81", "keep.test": "keep.test:80", "other": "[::1]:80"} {
		if got := mapHost(rules, target{host, 80}).String(); got != want {
			t.Errorf("%s: got %s, want %s", host, got, want)
		}
	}
}

func FuzzReadRequest(f *testing.F) {
	f.Add([]byte("\x05\x01\x00\x05\x01\x00\x03\x01a\x00\x50"))
	f.Fuzz(func(t *testing.T, data []byte) {
		to, err := readRequest(struct {
			io.Reader
			io.Writer
		}{bytes.NewReader(data), io.Discard})
		if err == nil && (to.host == "" || strings.ContainsAny(to.host, "\r\n ")) {
			t.Errorf("accepted the host %q", to.host)
		}
	})
}
