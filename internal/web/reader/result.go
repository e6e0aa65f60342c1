// Package reader reads any URL as Markdown. It climbs from the cheapest way of
// getting a page to the dearest, and stops at the first that gives its content.
package reader

import (
	"fmt"
	"strings"

	"bexec/internal/fault"
)

// Verdict says what a read came to.
type Verdict string

// The verdicts. Only Strong and Weak come with content.
const (
	Strong       Verdict = "strong_ok"
	Weak         Verdict = "weak_ok" // short, cut, or possibly incomplete
	AuthRequired Verdict = "auth_required"
	Paywall      Verdict = "paywall"
	Challenge    Verdict = "challenge"
	Blocked      Verdict = "blocked"
	NeedsBrowser Verdict = "browser_required"
	Unsupported  Verdict = "unsupported"
	Failed       Verdict = "error"
)

// OK reports whether there is content.
func (v Verdict) OK() bool { return v == Strong || v == Weak }

// IsWall reports whether the site showed something else in place of the content.
func (v Verdict) IsWall() bool { return v == AuthRequired || v == Paywall || v == Challenge }

// Result is the outcome of a read.
type Result struct {
	OK      bool    `json:"ok"`
	Verdict Verdict `json:"verdict"`
	// Source names the rung that the verdict comes from.
	Source   string `json:"source"`
	URL      string `json:"url"`
	FinalURL string `json:"finalUrl"`
	Status   int    `json:"httpStatus,omitzero"`
	Title    string `json:"title"`
	// Content is empty unless OK.
	Content    string    `json:"content"`
	Truncated  bool      `json:"truncated"`
	Attempts   []Attempt `json:"attempts"`
	Evidence   []string  `json:"evidence"`
	Warnings   []string  `json:"warnings"`
	ChromeUsed bool      `json:"chromeUsed"`
	// Error says why there is no content.
	Error *fault.Error `json:"error,omitzero"`
}

// Attempt is one rung that was tried.
type Attempt struct {
	Source  string  `json:"source"`
	URL     string  `json:"url"`
	Status  int     `json:"httpStatus,omitzero"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason,omitzero"`
}

func (a Attempt) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s: %s", a.Source, a.URL, a.Verdict, a.Reason), ": ")
}

// finding is what one rung made of a page.
type finding struct {
	Attempt
	title, content string
	// unfinished marks a page that its scripts would add to.
	unfinished bool
	truncated  bool
	// err is the failure of the request itself, if that is the reason.
	err error
	// leads is set for HTML.
	leads *leads
}

// good reports whether the climb can stop here.
func (f *finding) good() bool { return f != nil && f.Verdict.OK() && !f.unfinished }

// refuse makes f a finding without content.
func (f *finding) refuse(verdict Verdict, reason string) *finding {
	f.Verdict, f.Reason, f.content = verdict, reason, ""
	return f
}

func failure(source, url string, err error) *finding {
	return &finding{Attempt: Attempt{Source: source, URL: url, Verdict: Failed, Reason: err.Error()}, err: err}
}

// explain words a finding without content as an error.
func (f *finding) explain(live bool) *fault.Error {
	if f.err != nil && f.Verdict == Failed {
		return fault.From(f.err, fault.Runtime)
	}
	err := fault.New(fault.Browser, "cannot read %s: %s (%s)", f.URL, f.Reason, f.Verdict)
	switch {
	case live && f.Verdict.IsWall():
		return err.WithHint("snapshot() and get_text() show what the page asks for")
	case f.Verdict.IsWall() && f.Source == sourceSession:
		return err.WithHint("log in with this session first, or let a person do it: --headed --browser-session interactive")
	case f.Verdict.IsWall() || f.Verdict == Blocked:
		return err.WithHint(`to read it with the session's logins, pass --browser-session user (in a script, browser_session="user")`)
	case f.Verdict == NeedsBrowser:
		return err.WithHint(`allow a browser with --render auto (in a script, render="auto")`)
	case f.Verdict == Unsupported:
		return err.WithHint("save it with download(url), or take its bytes with http_get(url)")
	}
	return err
}
