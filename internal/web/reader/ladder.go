package reader

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"bexec/internal/fault"
	"bexec/internal/web/fetch"
	"bexec/internal/web/markdown"
)

// The rungs, as Result.Source names them.
const (
	sourceMarkdown = "markdown"
	sourceLLMs     = "llms.txt"
	sourceEndpoint = "public_endpoint"
	sourceFetch    = "fetch"
	sourceFeed     = "feed"
	sourceEmbedded = "embedded_json"
	sourceReader   = "third_party_reader"
	sourceBrowser  = "browser"
	sourceSession  = "browser_user"
	sourcePerson   = "human"
	sourceLive     = "live"
)

// maxForwards bounds a chain of refresh tags and frames.
const maxForwards = 3

// Reader reads pages. It is safe for concurrent use, and remembers what sites offer.
type Reader struct {
	Client *fetch.Client
	Sites  Sites

	offers offerCache
}

// climb is one read.
type climb struct {
	Options
	reader  *Reader
	browser Browser
	url     *url.URL
	jar     http.CookieJar
	zone    fetch.Zone
	result  Result
	best    *finding
	// stop is a failure that no other rung may work around.
	stop error
}

// Read climbs the ladder for address. A page that cannot be read is a Result
// that is not OK. The error is for bad options, a guard's refusal, a missing
// browser or person, and the end of ctx.
func (r *Reader) Read(ctx context.Context, address string, o Options, browser Browser) (*Result, error) {
	u, err := fetch.ParseURL(withScheme(address))
	if err := cmp.Or(err, o.check(), o.checkSelector()); err != nil {
		return nil, err
	}
	c := &climb{Options: o, reader: r, browser: browser, url: u, jar: fetch.NewJar(), result: Result{URL: fetch.Show(u)}}
	switch {
	case o.LLMs != "":
		c.readLLMs(ctx)
	case o.Render == "required":
		c.browserRungs(ctx)
	default:
		if c.plainRungs(ctx); c.wantsBrowser() {
			c.browserRungs(ctx)
		}
	}
	if err := cmp.Or(context.Cause(ctx), c.stop); err != nil {
		return nil, err
	}
	return c.finish(), nil
}

// ReadView reads a page that is already open.
func ReadView(view *View, o Options) (*Result, error) {
	if o.RequireMarkdown || o.LLMs != "" {
		return nil, fault.New(fault.Usage, "the site's own Markdown is read by URL").WithHint(`pass page_info()["url"]`)
	}
	if err := o.check(); err != nil {
		return nil, err
	}
	c := &climb{Options: o, result: Result{URL: view.URL, ChromeUsed: true}}
	c.consider(c.judgeView(sourceLive, view))
	return c.finish(), nil
}

// withScheme lets "example.com/page" and "localhost:3000" stand for their URLs.
func withScheme(address string) string {
	address = strings.TrimSpace(address)
	u, err := url.Parse("//" + address)
	if strings.Contains(strings.SplitN(address, "?", 2)[0], "://") || err != nil || u.User != nil {
		return address
	}
	switch host := u.Hostname(); {
	case host == "localhost" || strings.HasSuffix(host, ".localhost") || strings.HasPrefix(host, "127.") || host == "::1":
		return "http://" + address
	case strings.Contains(strings.Trim(host, "."), "."):
		return "https://" + address
	}
	return address
}

// consider records a finding, keeps it if it says more than the best so far,
// and reports whether the climb is over.
func (c *climb) consider(f *finding) bool {
	if f != nil {
		c.result.Attempts = append(c.result.Attempts, f.Attempt)
		if c.best == nil || f.good() || f.Verdict.OK() && len(f.content) > len(c.best.content) {
			c.best = f
		}
	}
	return c.best.good() || c.stop != nil
}

// plainRungs tries everything that needs no browser.
func (c *climb) plainRungs(ctx context.Context) {
	if c.consider(c.rewritten(ctx, true)) {
		return
	}
	page := c.page(ctx)
	if page.err != nil && page.Status == 0 || page.Source == sourceMarkdown {
		c.consider(page)
		return
	}
	if c.consider(c.offered(ctx, page)) {
		return
	}
	if c.RequireMarkdown && !page.Verdict.IsWall() && page.err == nil {
		page.refuse(Failed, "the site offers no Markdown for this page")
	}
	// What a site holds back from visitors is not ours to dig out of its feeds or data.
	if c.consider(page) || c.RequireMarkdown || c.needsHTML() || page.Verdict == AuthRequired || page.Verdict == Paywall {
		return
	}
	_ = c.consider(c.folderIndex(ctx)) || c.consider(c.embedded(page)) || c.consider(c.fromFeed(ctx, page)) ||
		c.consider(c.rewritten(ctx, false)) || c.consider(c.thirdParty(ctx))
}

// page fetches the URL itself, and what it forwards to by a refresh tag or a frame.
func (c *climb) page(ctx context.Context) *finding {
	asChrome := c.Identity == "chrome"
	f := c.get(ctx, sourceFetch, c.url.String(), asChrome)
	if f.Verdict == Blocked && f.Status == http.StatusForbidden && cmp.Or(c.Identity, "auto") == "auto" {
		c.result.Attempts = append(c.result.Attempts, f.Attempt)
		asChrome = true
		f = c.get(ctx, sourceFetch, c.url.String(), asChrome)
	}
	for hops := 0; f.leads != nil && f.leads.forward != "" && !c.Raw; hops++ {
		if hops == maxForwards {
			return f.refuse(Failed, "it keeps forwarding to another page")
		}
		f.refuse(Failed, "it forwards to "+f.leads.forward)
		c.result.Attempts = append(c.result.Attempts, f.Attempt)
		f = c.get(ctx, sourceFetch, f.leads.forward, asChrome)
	}
	if f.err != nil && f.Status == 0 && fault.Is(f.err, fault.Policy) {
		c.stop = f.err
	}
	return f
}

func (c *climb) request(address string, asChrome bool) fetch.Request {
	return fetch.Request{URL: address, Header: c.header(asChrome), Timeout: c.Timeout, MaxBytes: c.MaxBytes, Truncate: true, Jar: c.jar, Zone: &c.zone}
}

// probe asks for a file that the read can do without.
func (c *climb) probe(ctx context.Context, address string, timeout time.Duration) (*fetch.Response, error) {
	request := c.request(address, c.Identity == "chrome")
	request.Timeout, request.NoRetry = min(timeout, c.Timeout), true
	return c.reader.Client.Do(ctx, request)
}

func (c *climb) get(ctx context.Context, source, address string, asChrome bool) *finding {
	request := c.request(address, asChrome)
	if source != sourceFetch { // the user's own data names these addresses, not the page
		request.Zone = nil
	}
	response, err := c.reader.Client.Do(ctx, request)
	if err != nil {
		if u, bad := fetch.ParseURL(address); bad == nil {
			address = fetch.Show(u)
		}
		return failure(source, address, err)
	}
	return c.judgeResponse(source, response)
}

// finish turns the best finding into the result.
func (c *climb) finish() *Result {
	f, r := c.best, &c.result
	if f.Verdict.OK() {
		c.narrow(f)
	}
	r.OK, r.Verdict, r.Source, r.FinalURL = f.Verdict.OK(), f.Verdict, f.Source, f.URL
	r.Status, r.Title, r.Content, r.Truncated = f.Status, f.title, f.content, f.truncated
	if f.Status != 0 {
		r.Evidence = append(r.Evidence, fmt.Sprintf("HTTP %d", f.Status))
	}
	if f.Reason != "" {
		r.Evidence = append(r.Evidence, f.Reason)
	}
	if !r.OK {
		r.Error = f.explain(f.Source == sourceLive)
		return r
	}
	if f.unfinished {
		r.Verdict = Weak
		r.Warnings = append(r.Warnings, "this text may be incomplete: the page's scripts did not run, or had not finished")
	}
	if f.truncated {
		r.Verdict = Weak
		r.Content += fmt.Sprintf("\n\n[truncated: only the first %d bytes were read]", c.MaxBytes)
		r.Warnings = append(r.Warnings, fmt.Sprintf("the page was cut at %d bytes; raise --max-bytes (in a script, max_bytes=)", c.MaxBytes))
	}
	return r
}

// narrow applies the filter and the outline.
func (c *climb) narrow(f *finding) {
	if c.Filter != "" {
		filter := markdown.Filter
		if c.LLMs == "index" {
			filter = filterLines
		}
		if f.content = filter(f.content, c.Filter); f.content == "" {
			c.result.Warnings = append(c.result.Warnings, fmt.Sprintf("nothing on the page mentions %q", c.Filter))
			return
		}
	}
	if c.Outline {
		if f.content = markdown.Outline(f.content); f.content == "" {
			c.result.Warnings = append(c.result.Warnings, "the page has no headings")
		}
	}
}
