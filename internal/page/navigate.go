package page

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/notice"
)

const (
	// navigationLimit is how long a page may take to arrive and be parsed, unless told otherwise.
	navigationLimit = 30 * time.Second
	// loadGrace is how much longer its pictures and frames are waited for.
	loadGrace = 3 * time.Second
	// startGrace is how long a navigation that a page asked for may take to start; some never do.
	startGrace = time.Second
)

// Arrival describes the page that a navigation ended on.
type Arrival struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	// Status is the HTTP status, or 0 where there is none.
	Status   int    `json:"status"`
	FrameID  string `json:"frameId"`
	LoaderID string `json:"loaderId"`
}

// NormalizeURL gives an address without a scheme the one that an address bar would.
func NormalizeURL(address string) (string, error) {
	address = strings.TrimSpace(address)
	scheme, rest, _ := strings.Cut(address, ":")
	port, _, _ := strings.Cut(rest, "/")
	hasPort := port != "" && strings.Trim(port, "0123456789") == ""
	if strings.Contains(address, ":") && !hasPort && !strings.ContainsAny(scheme, "/?#[") {
		return address, nil
	}
	parsed, err := url.Parse("//" + address)
	if err != nil || parsed.Hostname() == "" || strings.HasPrefix(address, ".") {
		return "", fault.New(fault.Navigation, "%q is not a URL", clip.Chars(address, maxQuoted)).
			WithHint("give a whole address, such as https://example.com/ or file:///path/page.html")
	}
	if host := parsed.Hostname(); host == "localhost" || strings.HasSuffix(host, ".localhost") || strings.Trim(host, "0123456789.:") == "" {
		return "http://" + address, nil
	}
	return "https://" + address, nil
}

// CheckURL completes an address and asks the guard about it.
func (c *Context) CheckURL(address string) (string, error) {
	address, err := NormalizeURL(address)
	if err == nil && c.Hooks.CheckURL != nil {
		err = c.Hooks.CheckURL(address)
	}
	// Any other scheme would have the browser start a program, or ask whether to.
	shown := []string{"http", "https", "file", "data", "blob", "about", "view-source", "devtools", "edge", "brave"}
	if scheme, _, _ := strings.Cut(strings.ToLower(address), ":"); err == nil && !slices.Contains(shown, scheme) && !strings.HasPrefix(scheme, "chrome") {
		err = fault.New(fault.Navigation, "%s is not the address of a page", clip.Chars(address, maxQuoted)).WithHint("an address begins with https://, http:// or file://; js(…) runs code")
	}
	return address, err
}

// Goto loads a page and waits for it. A zero limit is navigationLimit. An HTTP
// error status is a result; a network failure is an error.
func (t *Tab) Goto(ctx context.Context, address string, limit time.Duration) (Arrival, error) {
	address, err := t.Context.CheckURL(address)
	if err != nil {
		return Arrival{}, err
	}
	return t.navigate(ctx, address, limit, page.CommandNavigate, page.NavigateParams{URL: address})
}

// Reload loads the tab's page again.
func (t *Tab) Reload(ctx context.Context, limit time.Duration) (Arrival, error) {
	return t.navigate(ctx, t.URL(), limit, page.CommandReload, nil)
}

// Traverse moves through the tab's history: -1 is back and 1 is forward.
func (t *Tab) Traverse(ctx context.Context, step int, limit time.Duration) (Arrival, error) {
	history, err := Do(ctx, t, t.Session, page.GetNavigationHistory, struct{}{})
	if err != nil {
		return Arrival{}, err
	}
	index := int(history.CurrentIndex) + step
	if index < 0 || index >= len(history.Entries) {
		which := "earlier"
		if step > 0 {
			which = "later"
		}
		return Arrival{}, fault.New(fault.Navigation, "tab %s has no %s page in its history", t.Alias, which)
	}
	entry := history.Entries[index]
	if _, err := t.Context.CheckURL(entry.URL); err != nil {
		return Arrival{}, err
	}
	return t.navigate(ctx, entry.URL, limit, page.CommandNavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: entry.ID})
}

func (t *Tab) navigate(ctx context.Context, address string, limit time.Duration, method string, params any) (Arrival, error) {
	limit = cmp.Or(limit, navigationLimit)
	t.spare.Store(false)
	t.update(func() { t.crashed = false }) // a navigation brings a new process
	if err := cmp.Or(t.Err(), t.until(ctx, func() bool { return t.resumed })); err != nil {
		return Arrival{}, err
	}
	bounded, cancel := withLimit(ctx, limit)
	defer cancel()
	f := t.main
	before, moves, busy := 0, 0, false
	t.update(func() { before, moves, busy = f.commits, t.moves, f.loading.url != "" })
	if !busy {
		go t.unblockDeparture(bounded, probe(t.Session))
	}
	var started page.NavigateResult
	err := t.awaitPatiently(bounded, t.Session.Send(method, params), &started)
	if isRefusal(err) {
		return Arrival{}, fault.New(fault.Navigation, "cannot open %s: %v", clip.Chars(address, maxQuoted), err)
	}
	if err == nil && (started.IsDownload || started.ErrorText == "net::ERR_ABORTED") {
		return Arrival{}, notAPage(address, started.IsDownload)
	}
	if err == nil {
		err = t.until(bounded, func() bool {
			// A step through the history may concern an iframe alone.
			inFrame := method == page.CommandNavigateToHistoryEntry && f.url == address && f.loading.url == "" && t.moves != moves
			return f.commits != before || inFrame
		})
	}
	var title string
	if err == nil {
		title, err = t.awaitLastPage(bounded)
	}
	if err != nil && bounded.Err() != nil {
		return Arrival{}, t.abandonLoad(bounded, address, limit, before)
	}
	if err != nil && !IsDialog(err) {
		return Arrival{}, err
	}
	if err := f.loadFailure(); err != nil {
		return Arrival{}, err
	}
	return locked(t, func() Arrival {
		return Arrival{URL: f.url, Title: title, Status: f.document.status, FrameID: f.ID, LoaderID: f.document.loader}
	}), nil
}

// awaitLastPage follows pages that send the tab on as they load, and returns the title of the one that does not.
func (t *Tab) awaitLastPage(ctx context.Context) (string, error) {
	const maxHops = 10
	var title struct {
		Result struct {
			Value string `json:"value"`
		} `json:"result"`
	}
	for range maxHops {
		if err := t.main.awaitDocument(ctx); err != nil {
			return "", err
		} else if limitReached(ctx) {
			break
		}
		loader := locked(t, func() string { return t.main.document.loader })
		err := t.Await(ctx, t.Session.Send(runtime.CommandEvaluate, runtime.EvaluateParams{Expression: "String(document.title)"}), &title)
		if err != nil && !errors.Is(err, ErrNavigated) {
			return "", err
		}
		if locked(t, func() bool { return t.main.document.loader == loader && t.main.loading.url == "" }) {
			return title.Result.Value, nil
		}
	}
	info, err := t.Info(context.WithoutCancel(ctx)) // the browser's word, for a page that has had its time
	return info.Title, err
}

func notAPage(address string, download bool) error {
	if download {
		return fault.New(fault.Navigation, "%s is a file to download, not a page", clip.Chars(address, maxQuoted)).
			WithHint("download(url) waits for the file and returns its path")
	}
	return fault.New(fault.Navigation, "%s did not load: net::ERR_ABORTED", clip.Chars(address, maxQuoted)).
		WithHint("the server sent no content, or another navigation in this tab replaced this one")
}

// abandonLoad stops a load that has not arrived, since it would hold up every later command.
func (t *Tab) abandonLoad(ctx context.Context, address string, limit time.Duration, before int) error {
	what := "had not finished loading"
	if locked(t, func() bool { return t.main.commits == before || t.main.loading.url != "" }) {
		what = "did not answer"
		t.Session.Send(page.CommandStopLoading, nil)
	}
	go t.free(t.Session, stuckAfterCancel, false)
	if !limitReached(ctx) {
		return ctx.Err()
	}
	return fault.New(fault.Timeout, "%s %s within %s%s", clip.Chars(address, maxQuoted), what, seconds(limit), t.pendingNote()).
		WithHint("allow more with timeout=")
}

// awaitDocument waits until no navigation is on its way and the frame's
// document is parsed, and a little longer for the rest of it to load.
func (f *Frame) awaitDocument(ctx context.Context) error {
	t := f.Tab
	for {
		if err := t.until(ctx, func() bool { return f.detached || f.loading.loader == "" && f.document.parsed }); err != nil {
			return err
		}
		state := locked(t, func() loading { return f.loading })
		patience := loadGrace
		if state.url != "" {
			patience = startGrace
		}
		brief, cancel := withLimit(ctx, patience)
		var done bool
		err := t.until(brief, func() bool {
			done = f.detached || f.loading.url == "" && f.document.loaded
			return done || f.loading != state || !f.document.parsed
		})
		cancel()
		switch {
		case done:
			return nil
		case err == nil:
		case !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil && !limitReached(ctx):
			return err
		case state.url == "":
			notice.Add(ctx, "the page is usable but still loading%s", t.pendingNote())
			return nil
		default:
			t.update(func() {
				if f.loading == state {
					f.loading = loading{}
				}
			})
		}
	}
}

// loadFailure is the error for a frame that shows the browser's page for a network failure.
func (f *Frame) loadFailure() error {
	address, doc := f.URL(), locked(f.Tab, func() document { return f.document })
	if doc.status == http.StatusProxyAuthRequired {
		return fault.New(fault.Navigation, "%s did not load: the proxy wants a user name and password", clip.Chars(address, maxQuoted)).
			WithHint("give them as --proxy http://USER:PASSWORD@HOST:PORT")
	}
	if doc.failure == "" {
		return nil
	}
	if explain := f.Tab.Context.Hooks.ExplainFailure; explain != nil {
		if err := explain(address); err != nil {
			return err
		}
	}
	if doc.status >= 400 { // an error status with an empty body
		return nil
	}
	err := fault.New(fault.Navigation, "%s did not load: %s", clip.Chars(address, maxQuoted), doc.failure)
	switch {
	case strings.Contains(doc.failure, "ERR_CERT_"):
		err.Hint = "if you trust this server, start the session with --ignore-https-errors"
	case containsAny(doc.failure, "CONNECTION_REFUSED", "NAME_NOT_RESOLVED", "ADDRESS_UNREACHABLE"):
		err.Hint = "check the address, and that the server is running"
	case strings.Contains(doc.failure, "UNSAFE_PORT"):
		err.Hint = "browsers refuse this port; serve the page on another"
	}
	return err
}
