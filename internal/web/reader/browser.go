package reader

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"bexec/internal/fault"
)

const (
	// drawPatience is how long a challenge, or a page that shows nothing yet, gets to change by itself.
	drawPatience = 6 * time.Second
	// growthPatience is how long a page with some text gets to fill its empty parts.
	growthPatience = 2 * time.Second
)

// wantsBrowser reports whether a browser could do better than plain HTTP did.
func (c *climb) wantsBrowser() bool {
	f := c.best
	switch {
	case f.good() || c.stop != nil || !c.mayRender() || c.RequireMarkdown:
		return false
	case c.loggedIn(): // some sites answer 404 to strangers
		return f.Status != 0 && f.Verdict != Unsupported
	case c.Raw:
		return false
	}
	return f.unfinished || f.Verdict == NeedsBrowser || f.Verdict == Challenge || f.Verdict == Blocked && f.Status == http.StatusForbidden
}

// browserRungs tries an isolated browser, or what the user allowed in its
// place: the logged-in session, and then a person.
func (c *climb) browserRungs(ctx context.Context) {
	source := sourceBrowser
	if c.loggedIn() {
		source = sourceSession
	}
	if !c.visit(ctx, source) || c.Session != "interactive" || !c.best.Verdict.IsWall() {
		return
	}
	prompt := fmt.Sprintf("%s cannot be read yet: %s. Deal with that in the browser's current tab.", c.result.URL, c.best.Reason)
	if c.stop = c.browser.Ask(ctx, c.url.String(), prompt); c.stop == nil {
		c.visit(ctx, sourcePerson)
	}
}

// visit reports whether the browser showed the page. What it shows outranks plain HTTP.
func (c *climb) visit(ctx context.Context, source string) bool {
	view, err := c.browser.Visit(ctx, Visit{URL: c.url.String(), LoggedIn: c.loggedIn(), Selector: c.Selector, Seconds: c.Timeout.Seconds()})
	if err != nil {
		c.browserFailed(source, err)
		return false
	}
	f := c.judgeView(source, view)
	c.result.Attempts, c.result.ChromeUsed = append(c.result.Attempts, f.Attempt), true
	if f.Verdict != Failed || c.best == nil || !c.best.Verdict.OK() {
		f.unfinished, c.best = f.unfinished && view.Busy, f
	}
	return true
}

// Settle looks at a page until it shows something final, or has had its time.
// Given patience, look first waits that long for the page to change.
func Settle(v Visit, look func(patience time.Duration) (*View, error)) (*View, error) {
	c := &climb{Options: Options{Selector: v.Selector}}
	start := time.Now()
	for patience := time.Duration(0); ; {
		view, err := look(patience)
		if err != nil {
			return nil, err
		}
		switch f := c.judgeView(sourceBrowser, view); {
		case f.Verdict != Challenge && !f.unfinished:
			return view, nil
		case view.Busy && !f.Verdict.OK():
			patience = v.Timeout()
		case f.Verdict.OK() && !view.Busy:
			patience = growthPatience
		default:
			patience = drawPatience
		}
		if patience = min(patience, v.Timeout()) - time.Since(start); patience <= 0 {
			return view, nil
		}
	}
}

// browserFailed ends the read, unless plain HTTP already gave an answer to stand on.
func (c *climb) browserFailed(source string, err error) {
	f := failure(source, c.result.URL, err)
	c.result.Attempts = append(c.result.Attempts, f.Attempt)
	switch nothingElse := c.best == nil || c.best.Verdict == NeedsBrowser || c.loggedIn(); {
	case nothingElse && (fault.Is(err, fault.Navigation) || fault.Is(err, fault.Timeout)):
		c.best = f
	case nothingElse:
		c.stop = err
	default:
		c.result.Warnings = append(c.result.Warnings, "the browser failed: "+err.Error())
	}
}
