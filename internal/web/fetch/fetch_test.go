package fetch

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/andybalholm/brotli"
	"pgregory.net/rapid"

	"bexec/internal/fault"
)

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func do(t testing.TB, o Options, r Request) (*Response, error) {
	client, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	return client.Do(t.Context(), r)
}

func mustDo(t testing.TB, r Request) *Response {
	t.Helper()
	response, err := do(t, Options{}, r)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func compress(how string, data []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch how {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "zlib":
		w = zlib.NewWriter(&out)
	case "flate":
		w, _ = flate.NewWriter(&out, 1)
	default:
		w = brotli.NewWriterLevel(&out, 1)
	}
	_, _ = w.Write(data)
	w.Close()
	return out.Bytes()
}

func serveEncoded(t testing.TB, encoding string, body []byte) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", encoding)
		_, _ = w.Write(body)
	})
}

func TestCompression(t *testing.T) {
	text := []byte(strings.Repeat("héllo ", 500))
	for encoding, body := range map[string][]byte{
		"gzip": compress("gzip", text), "deflate": compress("zlib", text), "Deflate": compress("flate", text),
		"br": compress("br", text), "gzip, br": compress("br", compress("gzip", text)), "utf-8": text,
	} {
		r := mustDo(t, Request{URL: serveEncoded(t, encoding, body)})
		if !bytes.Equal(r.Body, text) || r.Header.Get("Content-Encoding") != "" {
			t.Errorf("%s: got %.40q with headers %v", encoding, r.Body, r.Header)
		}
	}
	if r := mustDo(t, Request{URL: serveEncoded(t, "gzip", nil)}); len(r.Body) != 0 {
		t.Errorf("empty body became %q", r.Body)
	}
	packed := compress("gzip", text)
	if r := mustDo(t, Request{URL: serveEncoded(t, "gzip", packed), Raw: true}); !bytes.Equal(r.Body, packed) {
		t.Error("Raw changed the body")
	}
}

func TestBrokenBodiesAreErrors(t *testing.T) {
	text := []byte(strings.Repeat("some words and numbers 12345 ", 900))
	addresses := map[string]string{
		"zstd": serveEncoded(t, "zstd", text), "not gzip": serveEncoded(t, "gzip", text),
		"short": serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			_, _ = w.Write([]byte("half"))
		}),
	}
	for encoding, how := range map[string]string{"gzip": "gzip", "br": "br", "deflate": "flate"} {
		packed := compress(how, text)
		addresses["cut "+encoding] = serveEncoded(t, encoding, packed[:len(packed)/2])
	}
	for name, address := range addresses {
		if _, err := do(t, Options{}, Request{URL: address}); !fault.Is(err, NetworkError) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSizeIsBoundedAfterDecompression(t *testing.T) {
	address := serveEncoded(t, "gzip", compress("gzip", make([]byte, 4<<20)))
	if _, err := do(t, Options{}, Request{URL: address, MaxBytes: 1 << 20}); err == nil || !strings.Contains(err.Error(), "larger than") {
		t.Errorf("got %v", err)
	}
	if r := mustDo(t, Request{URL: address, MaxBytes: 10, Truncate: true}); len(r.Body) != 10 || !r.Truncated {
		t.Errorf("got %d bytes, truncated %v", len(r.Body), r.Truncated)
	}
	if r := mustDo(t, Request{URL: address, MaxBytes: 4 << 20}); r.Truncated {
		t.Error("a body of exactly the limit was cut")
	}
}

func TestDecode(t *testing.T) {
	padding := strings.Repeat(" ", 2000)
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html; charset=Shift_JIS", "\x93\xfa\x96\x7b", "日本"},
		{"text/html; charset=ISO-8859-1", "\x80 caf\xe9", "€ café"},
		{"text/html", "<meta charset=euc-kr>\xc7\xd1", "한"},
		{"text/html", "<html>" + padding + `<meta http-equiv="Content-Type" content="text/html; charset=gb2312">` + "\xd6\xd0", "中"},
		{"text/html", "<!-- <meta charset=koi8-r> --><meta charset=windows-1251>\xdf", "Я"},
		{"text/html", "<meta charset=iso-2022-jp>\x1b$BF|\x1b(B", "日"},
		{"application/xml", `<?xml version="1.0" encoding="windows-1251"?>` + "\xdf", "Я"},
		{"text/html", "<p>" + padding + "é", " é"},
		{"text/plain", "caf\xe9", "café"},
		{"text/plain", "日本"[:5], "日\ufffd"},
		{"text/plain; charset=latin1", "\xff\xfeh\x00\xe9\x00", "hé"},
		{"application/json", `"<meta charset=koi8-r>é"`, `é"`},
		{"text/plain; charset=utf-8", "a\xffb", "a\ufffdb"},
	} {
		if got := Decode([]byte(c.body), c.contentType); !strings.HasSuffix(got, c.want) || strings.HasPrefix(got, "\ufeff") {
			t.Errorf("%s %.50q: got %.80q, want the ending %q", c.contentType, c.body, got, c.want)
		}
	}
}

func TestDecodeAlwaysGivesValidText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		label := rapid.SampledFrom([]string{"", "utf-8", "utf-16", "shift_jis", "gbk", "nonsense"}).Draw(t, "charset")
		if text := Decode(rapid.SliceOf(rapid.Byte()).Draw(t, "body"), "text/html; charset="+label); !utf8.ValidString(text) {
			t.Fatalf("got %q", text)
		}
	})
}

func echo(w http.ResponseWriter, r *http.Request) {
	if to := r.URL.Query().Get("to"); to != "" {
		status := http.StatusFound
		_, _ = fmt.Sscan(r.URL.Query().Get("status"), &status)
		w.Header().Set("Set-Cookie", "hop=1")
		http.Redirect(w, r, to, status)
		return
	}
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s [%s] [%s] [%s] [%s]", r.Method, r.RequestURI, r.Header.Get("Authorization"), r.Header.Get("X-Key"), r.Header.Get("Cookie"), body)
}

func TestRedirects(t *testing.T) {
	home := serve(t, echo)
	away := strings.Replace(serve(t, echo), "127.0.0.1", "away.localhost", 1)
	for path, want := range map[string]string{
		"/?to=/b":            "GET /b [token] [key] [hop=1; own=1] []",
		"/?to=/b&status=307": "POST /b [token] [key] [hop=1; own=1] [data]",
		"/?to=" + away:       "GET / [] [] [] []",
		"/?to=" + url.QueryEscape(away+"/?to="+home): "GET / [] [] [hop=1] []",
		"/a b/é?q=日 %": "POST /a%20b/%C3%A9?q=%E6%97%A5%20%25 [token] [key] [own=1] [data]",
	} {
		header := http.Header{"authorization": {"token"}, "X-Key": {"key"}, "Cookie": {"own=1"}}
		if got := mustDo(t, Request{Method: "post", URL: home + path, Header: header, Body: []byte("data")}).Text(); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
	r := mustDo(t, Request{URL: strings.Replace(home, "//", "//ann:pw@", 1)})
	if !strings.Contains(r.Text(), "Basic YW5uOnB3") || r.URL != home+"/" {
		t.Errorf("got %s from %s", r.Text(), r.URL)
	}
	loop := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) })
	for _, address := range []string{loop, home + "/?to=mailto:a@b.test"} {
		if _, err := do(t, Options{}, Request{URL: address}); !fault.Is(err, NetworkError) {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestCheckURLSeesEveryHop(t *testing.T) {
	var reached atomic.Bool
	away := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	blocked := errors.New("blocked")
	check := func(address string) error {
		if strings.HasPrefix(address, away+"/") {
			return blocked
		}
		return nil
	}
	if _, err := do(t, Options{CheckURL: check}, Request{URL: serve(t, echo) + "/?to=" + away}); !errors.Is(err, blocked) || reached.Load() {
		t.Errorf("got %v, reached %v", err, reached.Load())
	}
}

type recorder struct{ seen []string }

func (r *recorder) Before(_ context.Context, u *url.URL) error {
	r.seen = append(r.seen, u.Path)
	return nil
}

func (r *recorder) After(_ context.Context, _ *url.URL, status int, wait time.Duration) error {
	r.seen = append(r.seen, fmt.Sprint(status, " ", wait))
	return nil
}

func TestRetryAfter(t *testing.T) {
	var calls atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 {
			w.Header().Set("Retry-After", r.URL.Path[1:])
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	client, _ := New(Options{})
	for _, c := range []struct{ method, path, want string }{
		{"GET", "/0.05", "/0.05|429 50ms|/0.05|200 0s"},
		{"POST", "/0.05", "/0.05|429 50ms"},
		{"GET", "/3600", "/3600|429 1h0m0s"},
	} {
		calls.Store(0)
		hook := &recorder{}
		_, err := client.Do(WithHook(t.Context(), hook), Request{Method: c.method, URL: address + c.path})
		if got := strings.Join(hook.seen, "|"); err != nil || got != c.want {
			t.Errorf("%s %s: got %s, %v", c.method, c.path, got, err)
		}
	}
}

func TestTimeoutCoversTheBody(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	if _, err := do(t, Options{}, Request{URL: address, Timeout: 50 * time.Millisecond}); !fault.Is(err, fault.Timeout) {
		t.Errorf("got %v", err)
	}
}

func TestBadRequestsSendNothing(t *testing.T) {
	address := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request arrived") })
	for _, r := range []Request{{URL: "page.html"}, {URL: "http://"}, {URL: address, Method: "GE T"}, {URL: address, Header: http.Header{"A": {"b\r\nC: d"}}}} {
		if _, err := do(t, Options{}, r); !fault.Is(err, fault.Value) {
			t.Errorf("%+v: got %v", r, err)
		}
	}
}

func TestProxy(t *testing.T) {
	proxy := strings.TrimPrefix(serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("ann:p@s:s/#")) {
			w.WriteHeader(http.StatusProxyAuthRequired)
		}
		_, _ = io.WriteString(w, r.RequestURI)
	}), "http://")
	if r, err := do(t, Options{Proxy: "ann:p@s:s/#@" + proxy}, Request{URL: "http://site.localhost/x"}); err != nil || r.Text() != "http://site.localhost/x" {
		t.Errorf("got %v, %v", r, err)
	}
	for _, address := range []string{"http://site.localhost/", "https://site.localhost/"} {
		_, err := do(t, Options{Proxy: "http://ann:wrong@" + proxy}, Request{URL: address})
		if err == nil || !strings.Contains(err.Error(), "407") || strings.Contains(err.Error(), "wrong") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestProxyVariables(t *testing.T) {
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) })
	t.Setenv("HTTP_PROXY", proxy)
	t.Setenv("NO_PROXY", "inner.test")
	if r := mustDo(t, Request{URL: "http://site.test/x"}); r.Text() != "http://site.test/x" {
		t.Errorf("got %q", r.Text())
	}
	choose, _ := proxyChooser("")
	for _, address := range []string{"http://a.inner.test/", "http://127.0.0.1:1/", "http://localhost/", "http://site.localhost/"} {
		if u, _ := ParseURL(address); choose(u) != nil {
			t.Errorf("%s would go through the proxy", address)
		}
	}
	if r, err := do(t, Options{Proxy: serve(t, http.NotFound)}, Request{URL: "http://inner.test/"}); err != nil || r.Status != http.StatusNotFound {
		t.Errorf("a named proxy did not outrank the variables: %v, %v", r, err)
	}
}

func TestAPublicSiteCannotLeadToAPrivateOne(t *testing.T) {
	var reached atomic.Int32
	inner := serve(t, func(http.ResponseWriter, *http.Request) { reached.Add(1) })
	proxy := serve(t, echo) // it answers for every name
	if _, err := do(t, Options{Proxy: proxy}, Request{URL: "http://public.test/?to=" + inner, Zone: &Zone{}}); !fault.Is(err, fault.Policy) {
		t.Errorf("got %v", err)
	}
	public := &Zone{}
	public.decide("public.test")
	ctx, _ := public.enter(t.Context(), "public.test", false) // as if that name resolved to inner
	if _, err := dial(ctx, "tcp", strings.TrimPrefix(inner, "http://")); !fault.Is(err, fault.Policy) || reached.Load() > 0 {
		t.Errorf("got %v", err)
	}
	if mustDo(t, Request{URL: proxy + "/?to=" + inner, Zone: &Zone{}}); reached.Load() != 1 {
		t.Error("a private site could not lead to another")
	}
}

func TestCertificates(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	if _, err := do(t, Options{}, Request{URL: server.URL}); err == nil || !strings.Contains(fault.From(err, "").Hint, "--ignore-https-errors") {
		t.Errorf("got %v", err)
	}
	if _, err := do(t, Options{IgnoreHTTPSErrors: true}, Request{URL: server.URL}); err != nil {
		t.Error(err)
	}
}

func getMany(t testing.TB, client *Client, address string, each int) {
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range each {
				if r, err := client.Do(t.Context(), Request{URL: address}); err != nil || r.Text() == "" {
					t.Error(r, err)
				}
			}
		})
	}
	group.Wait()
}

func TestConnectionsAreReused(t *testing.T) {
	var opened atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	client, _ := New(Options{})
	if getMany(t, client, server.URL+"/?to=/b", 50); opened.Load() > 50 {
		t.Errorf("800 requests opened %d connections", opened.Load())
	}
}

func Benchmark2000Gets(b *testing.B) {
	page := []byte("<html>" + strings.Repeat("<p>text</p>", 1000))
	address := serve(b, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		_, _ = w.Write(page)
	})
	client, _ := New(Options{})
	for b.Loop() {
		getMany(b, client, address, 250)
	}
}
