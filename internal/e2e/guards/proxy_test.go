package guards

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"bexec/internal/testkit"
)

const password = "p@ss:w0rd"

// toLoopback is how the test's proxies resolve every name.
func toLoopback(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return "127.0.0.1:" + port
}

func relay(client net.Conn, address string) {
	defer client.Close()
	if server, err := net.Dial("tcp", toLoopback(address)); err == nil {
		go func() { _, _ = io.Copy(server, client); server.Close() }()
		_, _ = io.Copy(client, server)
	}
}

// httpProxy demands the password, and returns its address. It marks the plain requests that it passes on.
func httpProxy(t *testing.T) string {
	forward := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Host = toLoopback(r.In.URL.Host)
		r.Out.Header.Set("Via", "proxy")
	}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("me:"+password)):
			w.Header().Set("Proxy-Authenticate", `Basic realm="proxy"`)
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			client, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
			relay(client, r.Host)
		default:
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() { _ = server.Config.Close() })
	return server.Listener.Addr().String()
}

// socksProxy demands the password as RFC 1929 says, and returns its address.
func socksProxy(t *testing.T) string {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	serve := func(client net.Conn) {
		defer client.Close()
		take := func(n int) []byte { data := make([]byte, n); _, _ = io.ReadFull(client, data); return data }
		counted := func(skip int) string { return string(take(int(take(skip + 1)[skip]))) }
		counted(1)
		_, _ = client.Write([]byte{5, 2})
		if user, given := counted(1), counted(0); user != "me" || given != password {
			_, _ = client.Write([]byte{1, 1})
			return
		}
		_, _ = client.Write([]byte{1, 0})
		counted(4)
		port := take(2)
		_, _ = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		relay(client, fmt.Sprint(":", int(port[0])<<8|int(port[1])))
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return listener.Addr().String()
}

func TestProxyWithAPasswordLoadsPagesAndNewTabs(t *testing.T) {
	for name, proxy := range map[string]string{
		"http":         "http://me:" + password + "@" + httpProxy(t),
		"http escaped": "http://" + url.UserPassword("me", password).String() + "@" + httpProxy(t),
		"socks5":       "socks5://me:" + password + "@" + socksProxy(t),
	} {
		t.Run(name, func(t *testing.T) {
			site := testkit.Serve(t, testkit.Pages{"/": "<title>plain</title>"})
			site.Handle("/socket", func(w http.ResponseWriter, r *http.Request) {
				if socket, err := websocket.Accept(w, r, nil); err == nil {
					_ = socket.Write(r.Context(), websocket.MessageText, []byte("hello"))
					socket.Close(websocket.StatusNormalClosure, "")
				}
			})
			secure := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<title>secure</title>") }))
			secure.Config.ErrorLog = log.New(io.Discard, "", 0) // Chrome drops its first handshake with a bad certificate.
			secure.StartTLS()
			defer secure.Config.Close()
			b := testkit.New(t)
			b.Env = []string{"BEXEC_BROWSER_ARG=--host-resolver-rules=MAP * 127.0.0.9, EXCLUDE 127.0.0.1"} // Only the proxy knows the way.
			b.Prints(fmt.Sprintf(`
print(goto_url(%[1]q)["title"])
print(js("fetch('/', {method: 'POST', body: 'sent'}).then(r => r.status)"))
print(js("new Promise(done => new WebSocket('/socket').onmessage = e => done(e.data))"))
new_tab(%[2]q)
print(page_info()["title"], http_get(%[1]q).status)`, site.At("far.localhost"), strings.Replace(secure.URL, "127.0.0.1", "far.localhost", 1)),
				"plain\n200\nhello\nsecure 200", "--proxy", proxy, "--ignore-https-errors")
			post := site.Requests("/")[1]
			if post.Body != "sent" || post.Header.Get("Proxy-Authorization") != "" || (post.Header.Get("Via") == "") != (name == "socks5") {
				t.Errorf("the site got %+v", post)
			}
			b.Cmd("status", "--json").Exit(0).Lacks("w0rd")
		})
	}
}

func TestWrongProxyPasswordIsNamedAndHidden(t *testing.T) {
	site := testkit.Serve(t, testkit.Pages{"/": "hi"})
	plain := site.At("far.localhost")
	for _, proxy := range []string{"http://me:wr@ng:guess@" + httpProxy(t), "socks5://me:wr@ng:guess@" + socksProxy(t)} {
		b := testkit.New(t)
		for _, address := range []string{plain, strings.Replace(plain, "http", "https", 1)} {
			b.Run(fmt.Sprintf("goto_url(%q)", address), "--proxy", proxy).Exit(1).Err("refused the user name and password").Lacks("guess")
		}
		if strings.Contains(b.Read(b.SessionDir()+"/events.jsonl"), "guess") {
			t.Error("the event log holds the password")
		}
	}
	testkit.New(t).Run(fmt.Sprintf("goto_url(%q)", plain), "--proxy", httpProxy(t)).Exit(1).Err("wants a user name and password")
	if len(site.Requests("")) > 0 {
		t.Error("a request went past the proxy")
	}
}

func TestABadProxyAddressDoesNotStayWithTheSession(t *testing.T) {
	b := testkit.New(t)
	b.Run(`js("1")`, "--proxy", "ftp://me:guess@127.0.0.1:1").Exit(2).Err("not a proxy address").Lacks("guess")
	b.OK(`js("1")`)
}

func TestTheAllowlistHoldsInFrontOfAProxy(t *testing.T) {
	nothingLeaks(t, testkit.New(t), "--proxy", "me:"+password+"@"+httpProxy(t))
}
