package http_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// api serves a few fixed answers, and /echo, which describes the request.
func api(t *testing.T) *testkit.Server {
	s := testkit.Serve(t, testkit.Pages{"/": "<title>Home</title>", "/a.json": `{"name": "é", "n": [1]}`, "/dot.png": "\x89PNG\r\n\x1a\n\xff"})
	s.Handle("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s ?%s [%s] %s", r.Method, r.URL.RawQuery, r.Header.Get("Content-Type"), body)
	})
	s.Handle("/sjis", func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"], w.Header()["Content-Encoding"], w.Header()["X-Many"] = []string{"text/html; charset=Shift_JIS"}, []string{"gzip"}, []string{"a", "b"}
		z := gzip.NewWriter(w)
		_, _ = z.Write([]byte("\x93\xfa\x96\x7b"))
		z.Close()
	})
	s.Handle("/gone", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "it left", http.StatusGone) })
	s.Handle("/cut", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	s.Handle("/stall", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	s.Handle("/go", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("to"), http.StatusFound) })
	return s
}

func at(s *testkit.Server, script string) string { return fmt.Sprintf("U = %q\n%s", s.URL, script) }

func TestAResponseIsAStrThatKnowsItsAnswer(t *testing.T) {
	b := testkit.Alone(t)
	b.Prints(at(api(t), `
import json, re
r = http_get(U + "/go?to=/sjis")
print(r, len(r), r == "日本", "本" in r, r[:1], r + "!", r.upper(), isinstance(r, str), re.findall("日", r), f"{r}", {r: 1}["日本"], "-".join([r, r]))
print(r.status_code, r.status, r.ok, r.url == U + "/sjis", r.text, r.content, r.raise_for_status() is not None)
h = r.headers
print(h["content-type"], h.get("X-MANY"), h.get_all("x-many"), "CONTENT-TYPE" in h, "no" in h, h.get("no", 0), h.get_content_charset(), dict(h)["X-Many"])
j = http_get(U + "/a.json")
print(j.json(), json.loads(j)["n"], json.dumps({"body": r}))
p = http_get(U + "/dot.png")
print(isinstance(p, bytes), p[:4], len(p), isinstance(http_get(U + "/", binary=True), bytes))
`), `日本 2 True True 日 日本! 日本 True ['日'] 日本 1 日本-日本
200 200 True True 日本 b'\x93\xfa\x96{' True
text/html; charset=Shift_JIS a, b ['a', 'b'] True False 0 shift_jis a, b
{'name': 'é', 'n': [1]} [1] {"body": "\u65e5\u672c"}
True b'\x89PNG' 9 True`)
	if _, err := os.Stat(filepath.Join(b.Home, "run", "daemon.sock")); err == nil {
		t.Error("plain HTTP started the daemon")
	}
}

func TestFailuresRaiseWhatUrllibDoes(t *testing.T) {
	b, s := testkit.New(t), api(t)
	b.Prints(at(s, `
from urllib.error import HTTPError, URLError
try:
    http_get(U + "/gone")
except HTTPError as e:
    print(e.code, e.reason, e.read(), e.headers["content-type"])
for call in [lambda: http_get(U + "/cut"), lambda: http_get(U + "/stall", timeout=0.05), lambda: http_get("page.html"), lambda: http_get(U + "/").json(), lambda: http_get(U + "/", max_bytes=3)]:
    try:
        call()
    except Exception as e:
        print(type(e).__name__)
`), "410 Gone b'it left\\n' text/plain; charset=utf-8\nURLError\nTimeoutError\nValueError\nJSONDecodeError\nURLError")
	b.Run(at(s, `http_get(U + "/gone")`)).Exit(1).Err("HTTP Error 410", s.URL+"/gone")
	b.Run(at(s, `http_get_many([U + "/stall"])`), "--timeout", "0.2").Exit(124)
}

func TestManyKeepsOrderAndRecordsFailures(t *testing.T) {
	b, s := testkit.New(t), api(t)
	var arrived sync.WaitGroup
	arrived.Add(3)
	s.Handle("/meet", func(w http.ResponseWriter, r *http.Request) { // answers only once three are in flight
		arrived.Done()
		arrived.Wait()
		_, _ = io.WriteString(w, r.URL.RawQuery+r.Header.Get("X-A")+r.Header.Get("X-B"))
	})
	b.Prints(at(s, `
rs = http_get_many([U + "/meet?1", U + "/gone", {"url": U + "/meet?2", "headers": {"X-B": 7}}, U + "/cut", "nonsense", U + "/meet?3"], headers={"X-A": "a"})
print([r.text for r in rs], [r.ok for r in rs], [r.status_code for r in rs])
f = rs[1]
print(isinstance(f, dict), bool(f), f["ok"], f.get("status"), f.url == U + "/gone", "410" in f.error, sorted(f))
`), `['1a', '', '2a7', '', '', '3a'] [True, False, True, False, False, True] [200, 410, 200, None, None, 200]
True False False 410 True True ['error', 'headers', 'ok', 'status', 'status_code', 'url']`)
	b.Run(at(s, `http_get_many([U + "/gone"], return_errors=False)`)).Exit(1).Err("HTTPError")
	b.Run(at(s, `http_get_many([{"url": U, "method": "POST", "body": "s3cret"}])`)).Exit(1).Err("keys body, method, url")
}

func TestRequestBodies(t *testing.T) {
	testkit.New(t).Prints(at(api(t), `
E = U + "/echo"
print(http_request(E, json={"a": [1, None]}))
print(http_request(E + "?x=1", method="put", data={"q": "é &", "k": [1, 2]}, params={"y": "a b"}))
print(http_request(E, body=b"\x00".hex().encode(), headers={"content-type": "x/y"}))
print(http_request(U + "/gone").status, http_request(U + "/go?to=/", follow_redirects=False).headers["location"])
`), `POST ? [application/json] {"a":[1,null]}
PUT ?x=1&y=a+b [application/x-www-form-urlencoded] q=%C3%A9+%26&k=1&k=2
POST ? [x/y] 00
410 /`)
}

func TestGuardsAndProxyCoverPlainHTTP(t *testing.T) {
	s, other := api(t), api(t)
	testkit.New(t).Run(at(s, `http_get(U + "/go?to=`+other.At("other.localhost")+`/")`), "--allowed-domains", "127.0.0.1").Exit(4)
	if len(other.Requests("")) > 0 {
		t.Error("a redirect left the allowlist")
	}
	b := testkit.New(t)
	b.OK(`http_get("http://far.localhost/echo")`, "--proxy", other.URL)
	b.OK(`http_get("http://far.localhost/echo")`)
	if got := other.Requests("/echo"); len(got) != 2 || got[1].Host != "far.localhost" {
		t.Errorf("the proxy saw %v", got)
	}
	secure := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "private") }))
	defer secure.Close()
	testkit.New(t).Cmd("call", "http_get", secure.URL, "--ignore-https-errors").Exit(0).Out("private")
}

// loggedIn has the browser hold an HttpOnly cookie of the server, on its front page.
func loggedIn(t *testing.T) (*testkit.User, *testkit.Server) {
	b, s := testkit.New(t), api(t)
	s.Handle("/login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: r.FormValue("as"), HttpOnly: true})
		_, _ = io.WriteString(w, "<p>in</p>")
	})
	b.OK(at(s, `goto_url(U + "/login?as=first-ticket")`))
	return b, s
}

func TestBrowserFetch(t *testing.T) {
	b, s := loggedIn(t)
	b.Prints(at(s, `
js("window.fetch = null")
print(browser_fetch("/echo", json={"a": "é"}), browser_fetch("/sjis"), browser_fetch("dot.png").content[-1], browser_fetch("/gone").status)
for r in browser_fetch_many(["/a.json", {"url": "/echo", "method": "PUT", "body": {"b": 1}}, "/cut", {"url": "/stall", "timeout": 0.05}]):
    print(r.ok, r.text)
print("CORS" in browser_fetch("`+s.At("b.test")+`/").error)
`), `POST ? [application/json] {"a":"é"} 日本 255 410
True {"name": "é", "n": [1]}
True PUT ? [application/json] {"b":1}
False 
False 
True`)
	if got := s.Requests("/echo"); len(got) != 2 || got[0].Header.Get("Cookie") != "sid=first-ticket" {
		t.Errorf("the server saw %v", got)
	}
	b.Run(`browser_fetch("/cut", return_error=False)`).Exit(1).Err("URLError")
}

func TestCookiesGoToTheirOriginUnseen(t *testing.T) {
	b, s := loggedIn(t)
	other := api(t)
	b.Run(at(s, `
http_request(U + "/echo")
http_request(U + "/go?to=`+other.URL+`/echo", cookies=True)
r = http_request(U + "/login", params={"as": "second" + "-ticket"}, cookies=True)
print(r, dict(r.headers))
browser_fetch("/echo")
`)).Exit(0).Out("<p>in</p>").Lacks("ticket")
	var got []string
	for _, r := range [][]testkit.Request{s.Requests("/go"), other.Requests("/echo"), s.Requests("/echo")} {
		for _, one := range r {
			got = append(got, one.Header.Get("Cookie"))
		}
	}
	if want := "sid=first-ticket|||sid=second-ticket"; strings.Join(got, "|") != want {
		t.Errorf("the cookies sent were %q, want %s", got, want)
	}
}

func TestLikeReplaysALoggedRequestsHeaders(t *testing.T) {
	b, s := loggedIn(t)
	other := api(t)
	s.Handle("/app", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<script>fetch("/echo?1", {method: "POST", body: "x", headers: {Authorization: "Bearer page-token", "X-App": "7"}}).then(() => document.title = "done")</script>`)
	})
	b.Run(at(s, `
goto_url(U + "/app")
wait_for_js("document.title == 'done'")
call = network_log("/echo")[-1]
print(call, http_request(U + "/echo?2", like=call), http_request(U + "/go?to=`+other.URL+`/echo", like=call["id"], headers={"X-App": "8"}))
http_request("`+other.URL+`/direct", like=call)
`)).Exit(1).Out("GET ?2 [] ").Err("did not go to").Lacks("page-token", "first-ticket")
	var got []string
	for _, r := range slices.Concat(s.Requests("/echo")[1:], s.Requests("/go"), other.Requests("")) {
		got = append(got, r.Header.Get("Authorization")+","+r.Header.Get("X-App")+","+r.Header.Get("Cookie"))
	}
	if want := "Bearer page-token,7,sid=first-ticket|Bearer page-token,8,sid=first-ticket|,,"; strings.Join(got, "|") != want {
		t.Errorf("the servers saw %q", got)
	}
}

func TestParseHTML(t *testing.T) {
	s := testkit.Serve(t, testkit.Pages{"/shop/list": `<title>Shop</title><ul><li class=p data-id=1><h2> Red
		mug </h2><a href="mug?c=é">more</a><li class=p data-id=2><h2>Cup<span hidden>x</span></h2></ul>
		<table><tr><th rowspan=2>City<th colspan=2>Sales<tr><th>Q1<th>Q2<tr><td>Oslo<td colspan=2>3</table>`})
	b := testkit.New(t)
	b.Prints(at(s, `
doc = parse_html(http_get(U + "/shop/list"))
fields = {"name": "h2", "link": "a@href", "id": "@data-id", "all": ""}
rows = doc.extract("li.p", fields)
print(str(rows).replace(U, ""))
print(doc.extract_table(), doc.extract("li", "h2"), len(doc.tables()))
li = doc.select("li")[1]
print(doc.title, li.tag, li["data-id"], li.attr("no"), li.attrs, li.select_one("a"), li.parent.children[1] == li, doc.get_text("h2"), doc.count("li"))
goto_url(U + "/shop/list")
print(extract("li.p", fields) == rows, extract_table("table") == doc.extract_table())
`), `[{'name': 'Red mug', 'link': '/shop/mug?c=%C3%A9', 'id': '1', 'all': 'Red mug more'}, {'name': 'Cup', 'link': None, 'id': '2', 'all': 'Cup'}]
[{'City': 'Oslo', 'Sales Q1': '3', 'Sales Q2': '3'}] ['Red mug', 'Cup'] 1
Shop li 2 None {'class': 'p', 'data-id': '2'} None True Red mug 2
True True`)
	b.Run(`parse_html("<p>").select("p[")`).Exit(1).Err("not a CSS selector")
	b.Run(`parse_html("http://a.localhost/")`).Exit(1).Err("http_get(url)")
}
