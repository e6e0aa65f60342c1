package reader

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"bexec/internal/fault"
	"bexec/internal/web/fetch"
)

var prose = "<p>" + strings.Repeat("The harbour froze in January and the ferries stayed in port. ", 8) + "</p>"

// site serves bodies by path. A body may start with "STATUS TYPE\n"; {} stands for the site's URL.
type site map[string]string

func (s site) serve(t *testing.T, requests *atomic.Int32) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		body, found := s[r.URL.Path]
		if !found {
			if body, found = s["*"]; !found {
				http.NotFound(w, r)
				return
			}
		}
		status, kind := 200, "text/html"
		if n, _ := fmt.Sscanf(body, "%d %s\n", &status, &kind); n == 2 {
			_, body, _ = strings.Cut(body, "\n")
		}
		w.Header().Set("Content-Type", kind)
		w.Header().Set("Location", kind)
		w.WriteHeader(status)
		fmt.Fprint(w, strings.ReplaceAll(body, "{}", "http://"+r.Host))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func newReader() *Reader {
	client, _ := fetch.New(fetch.Options{})
	return &Reader{Client: client}
}

func (s site) read(t *testing.T, path string, o Options) *Result {
	t.Helper()
	o.Render = "never"
	result, err := newReader().Read(t.Context(), s.serve(t, new(atomic.Int32))+path, o, nil)
	if err != nil {
		t.Fatal(err)
	}
	if !result.OK && (result.Content != "" || result.Error == nil) {
		t.Errorf("a failure has the content %q and the error %v", result.Content, result.Error)
	}
	return result
}

func TestVerdicts(t *testing.T) {
	const form = `<form><label>Email <input name=e></label><input type=password><button>Go</button></form>`
	for page, want := range map[string]Verdict{
		"<h1>Ice</h1>" + prose: Strong,
		"<p>Closed today.</p>": Weak,
		"<h1>Hours</h1><p>Closed today.</p><script src=/stats.js></script>": Weak,

		"<h1>Welcome back</h1>" + form:                                                    AuthRequired,
		"<title>Sign in to Acme</title>" + form + prose + prose + prose:                   AuthRequired,
		"<title>Log in</title><form><input type=email><button>Next</button></form>":       AuthRequired,
		"<h1>Ice</h1>" + prose + "<p>Sign in to continue reading.</p><a href=/j>Join</a>": AuthRequired,
		"<h1>Report</h1><p>You must be logged in to view this page.</p>":                  AuthRequired,
		"<p>로그인이 필요한 서비스입니다.</p>":                                                         AuthRequired,
		"401 text/plain\nno": AuthRequired,
		"<header>" + form + "</header><main><h1>Ice</h1>" + prose + "</main>":                           Strong,
		"<div>" + form + "</div><h1>Ice</h1>" + prose:                                                   Strong,
		"<h1>Ice</h1>" + prose + "<p>Please log in to view comments.</p>":                               Strong,
		`<h1>How to log in safely</h1><p>Pages that say "Sign in to continue" may be fake.</p>` + prose: Strong,
		"<h1>Paywalls</h1><p>Subscribe to continue reading, they say.</p>" + prose + prose:              Strong,

		"<article><h1>Ice</h1>" + prose + "</article><div role=dialog>Subscribe to continue reading</div>":                                             Paywall,
		"<h1>Ice</h1>" + prose + `<div class="paywall">Become a member for $5</div>`:                                                                   Paywall,
		"<h1>Ice</h1>" + prose + "<p>This article is for subscribers only.</p>":                                                                        Paywall,
		`<script type="application/ld+json">{"isAccessibleForFree": "False", "articleBody": "` + prose + prose + `"}</script><h1>Ice</h1><p>It began.`: Paywall,
		"<h1>Ice</h1>" + prose + "<footer>Subscribe to our newsletter</footer>":                                                                        Strong,

		"<h1>Ice</h1>" + strings.Repeat(prose, 9) + "<h3>Subscribe to keep reading</h3><p>" + strings.Repeat("Plans start low. ", 20): Paywall,
		"<h1>Ice</h1><p>" + prose[3:300] + "… Become a member to read the rest.</p>":                                                  Paywall,
		"<h1>Orders</h1>" + prose + prose + "<p>Sign in to see your orders.</p>":                                                      Strong,

		"<title>Just a moment...</title><p>One second</p>":                          Challenge,
		"503 text/html\n<script>window._cf_chl_opt={}</script>":                     Challenge,
		"<h1>example.com</h1><p>Verify you are human by completing this.</p>":       Challenge,
		`<form><div class="g-recaptcha"></div></form>`:                              Challenge,
		`<h1>Contact</h1>` + prose + `<form><div class="g-recaptcha"></div></form>`: Strong,

		"403 text/html\n<h1>Forbidden</h1>" + prose: Blocked,
		"404 text/html\n<h1>Lost</h1>" + prose:      Failed,
		"<body></body>":                             Failed,
		"200 application/pdf\n%PDF-1.7":             Unsupported,

		`<nav><a href=/>Home</a></nav><div id=root></div><script src=/a.js></script>`:      NeedsBrowser,
		`<h1>Shop</h1><p>Loading…</p><script src=/a.js></script>`:                          NeedsBrowser,
		`<h1>Shop</h1>` + prose + `<ul id=list></ul><script>list.innerHTML=""</script>`:    Weak,
		`<h1>Ice</h1>` + prose + prose + `<div id=likes></div><script src=/a.js></script>`: Strong,
	} {
		if r := (site{"/p": page}).read(t, "/p", Options{}); r.Verdict != want {
			t.Errorf("%.150s\n got %s %v, want %s", page, r.Verdict, r.Evidence, want)
		}
	}
}

func TestRungs(t *testing.T) {
	const shell = `<title>T</title><div id=app></div><script src=/a.js></script>`
	const feedLink = `<link rel=alternate type=application/rss+xml href=/feed>`
	rss := "200 application/rss+xml\n<rss><channel><title>News</title><link>{}/blog</link><item><title>One</title><link>{}/one</link>" +
		"<description>Short&nbsp;one</description></item><item><title>Two</title><link>/two</link><content:encoded><![CDATA[" + prose + "]]></content:encoded></item></channel></rss>"
	for name, c := range map[string]struct {
		site                      site
		path, source, has, hasNot string
	}{
		"markdown":     {site{"/p": "200 text/markdown\n# A\n[b](../b) `[c](d)`"}, "/p", "markdown", "/b) `[c](d)`", "../"},
		"beside":       {site{"/p": prose, "/p.md": "200 text/plain\n# Twin"}, "/p", "markdown", "# Twin", "harbour"},
		"linked":       {site{"/p": `<link rel=alternate type=text/markdown href=/x.txt>` + prose, "/x.txt": "200 text/markdown\nlinked"}, "/p", "markdown", "linked", "harbour"},
		"catch-all":    {site{"/p": prose, "*": "200 text/plain\n<!DOCTYPE html><h1># Home</h1>"}, "/p", "fetch", "harbour", "Home"},
		"query":        {site{"/p": prose, "/p.md": "200 text/markdown\n# Other"}, "/p?id=2", "fetch", "harbour", "Other"},
		"listed":       {site{"/d/p.html": shell, "/llms.txt": "200 text/plain\n- [P](/d/p.md)", "/d/p.md": "200 text/markdown\nlisted"}, "/d/p.html", "llms.txt", "listed", "[P]"},
		"not listed":   {site{"/p": prose, "/llms.txt": "200 text/plain\n# Index\n- [Q](/q.md)"}, "/p", "fetch", "harbour", "Index"},
		"front page":   {site{"/": shell, "/llms.txt": "200 text/plain\n# Index\n- [Q](/q.md)"}, "/", "llms.txt", "# Index", "](/q"},
		"refresh":      {site{"/p": `<meta http-equiv=refresh content="0; URL='/q'">Moved`, "/q": prose}, "/p", "fetch", "harbour", "Moved"},
		"frame":        {site{"/p": `<iframe src=/q></iframe>`, "/q": prose}, "/p", "fetch", "harbour", "iframe"},
		"feed itself":  {site{"/feed": rss}, "/feed", "feed", "/one)\n\nShort\u00a0one", "<item>"},
		"feed's page":  {site{"/blog/": feedLink + shell, "/feed": rss}, "/blog/", "feed", "# News", "<item>"},
		"feed's entry": {site{"/two": feedLink + shell, "/feed": rss}, "/two", "feed", "harbour", "Short"},
		"atom":         {site{"/f": "200 text/xml\n" + `<feed xmlns="x"><title>A</title><entry><title>E</title><link href="/e"/><content type="xhtml"><div><b>hi</b></div></content></entry></feed>`}, "/f", "feed", "/e)\n\n**hi**", "<"},
		"json feed":    {site{"/f": "200 application/json\n" + `{"version": "https://jsonfeed.org/version/1", "items": [{"title": "E", "content_text": "hi"}]}`}, "/f", "feed", "## E\n\nhi", "{"},
		"page data":    {site{"/p": shell + `<script type=application/json>{"props": {"post": {"title": "Ice", "body": "` + prose + `"}}}</script>`}, "/p", "embedded_json", "# Ice\n\nThe harbour", "<p>"},
		"json":         {site{"/p": "200 application/json\n{\"a\": \"```\"}"}, "/p", "fetch", "``````json\n{", "\x00"},
	} {
		if r := c.site.read(t, c.path, Options{}); !r.OK || r.Source != c.source || !strings.Contains(r.Content, c.has) || strings.Contains(r.Content, c.hasNot) {
			t.Errorf("%s: got %s from %s: %q\n%v", name, r.Verdict, r.Source, r.Content, r.Attempts)
		}
	}
	if r := (site{"/three": feedLink + shell, "/feed": rss}).read(t, "/three", Options{}); r.Verdict != NeedsBrowser {
		t.Errorf("other pages' entries passed for this one: %q", r.Content)
	}
	if r := (site{"/p": "302 /account/login\n", "/account/login": "<h1>Hello</h1><a href=/g>Google</a>"}).read(t, "/p", Options{}); r.Verdict != AuthRequired {
		t.Errorf("a redirect to a login page gave %s", r.Verdict)
	}
	if r := (site{"/p": `<meta http-equiv=refresh content="0;/p">`}).read(t, "/p", Options{}); r.OK {
		t.Error("a loop of refreshes was read")
	}
}

func TestOptions(t *testing.T) {
	s := site{
		"/d/p":      "<nav>Menu</nav><h1>Ice</h1>" + prose + "<h2>Fares</h2><p>Ten crowns.</p>",
		"/llms.txt": "200 text/plain\n# Index\n- [One](/1.md)\n- [Two](/2.md)", "/d/llms-full.txt": "200 text/plain\n# Everything",
	}
	for want, o := range map[string]Options{
		"# Ice\n## Fares": {Outline: true}, "# Ice\n\n## Fares\n\nTen crowns.": {Filter: "crowns"}, "Menu": {Selector: "nav"},
		"<h2>Fares</h2>": {Selector: "h2", Raw: true}, s["/d/p"]: {Raw: true}, "# Everything": {LLMs: "full"},
		"# Ice\n\nThe harbour\n\n[truncated: only the first 41 bytes were read]": {MaxBytes: 41},
	} {
		if got := s.read(t, "/d/p", o).Content; got != want {
			t.Errorf("%+v: got %q", o, got)
		}
	}
	if got := s.read(t, "/d/p", Options{LLMs: "index", Filter: "two"}).Content; !strings.HasPrefix(got, "- [Two](http") {
		t.Errorf("got %q", got)
	}
	for _, o := range []Options{{Selector: "table"}, {RequireMarkdown: true}} {
		if r := s.read(t, "/d/p", o); r.OK {
			t.Errorf("%+v gave %q", o, r.Content)
		}
	}
	if _, err := newReader().Read(t.Context(), "localhost:1", Options{Render: "never", Session: "user"}, nil); !fault.Is(err, fault.Usage) {
		t.Errorf("got %v", err)
	}
}

func TestStandInsAreUsedOnlyAsTheDataAndOptionsSay(t *testing.T) {
	var asked atomic.Int32
	page := site{"/p": "403 text/html\nno", "/api/p": "200 text/plain\nplain copy"}.serve(t, new(atomic.Int32))
	r := newReader()
	r.Sites.Reader = site{"*": "200 text/plain\nreader's copy"}.serve(t, &asked) + "/{url}"
	read := func(o Options) string {
		o.Render = "never"
		result, _ := r.Read(t.Context(), page+"/p", o, nil)
		return result.Content
	}
	if got := read(Options{}); got != "" || asked.Load() > 0 {
		t.Errorf("unasked, got %q", got)
	}
	if got := read(Options{ThirdParty: true}); got != "reader's copy" {
		t.Errorf("got %q", got)
	}
	r.Sites.Rewrites = []Rewrite{{Match: `(.*)/(p)`, To: "${1}/api/${2}"}}
	if got := read(Options{}) + "|" + read(Options{NoRewrites: true}); got != "plain copy|" {
		t.Errorf("got %q", got)
	}
}

func TestASiteIsNotAskedForTheSameMissingFilesForever(t *testing.T) {
	var requests atomic.Int32
	pages := site{}
	for i := range 40 {
		pages[fmt.Sprint("/p", i)] = prose
	}
	address, r := pages.serve(t, &requests), newReader()
	for path := range pages {
		if result, err := r.Read(t.Context(), address+path, Options{}, nil); err != nil || !result.OK {
			t.Fatal(result, err)
		}
	}
	if got := requests.Load(); got != 40+maxGuesses+1 {
		t.Errorf("40 pages took %d requests", got)
	}
}

func FuzzJudge(f *testing.F) {
	f.Add(`<title>Log in</title><meta http-equiv=refresh content="1,url=x"><div class=paywall role=dialog><input type=password></div>`)
	f.Add(`<rss><channel><item><title>a</title><link>b</link></item></channel></rss>`)
	f.Fuzz(func(t *testing.T, body string) {
		c := &climb{}
		found := c.judgeResponse(sourceFetch, &fetch.Response{URL: "http://a.test/", Status: 200, Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte(body)})
		if c.embedded(found); found.Verdict.OK() == (strings.TrimSpace(found.content) == "") {
			t.Errorf("%s with the content %q", found.Verdict, found.content)
		}
	})
}
