package reader

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/web/markup"
)

// Options say how to read. The zero value climbs as far as an isolated browser.
type Options struct {
	Outline  bool
	Filter   string
	Selector string
	// Render is auto, never or required.
	Render string
	// Session is none, isolated, existing, user or interactive.
	Session string
	// Identity is auto, minimal or chrome.
	Identity string
	// Raw gives the body as it came, in place of Markdown.
	Raw bool
	// RequireMarkdown accepts only Markdown that the site itself offers.
	RequireMarkdown bool
	// LLMs is "index" or "full", to read the nearest llms.txt or llms-full.txt.
	LLMs string
	// ThirdParty allows sending the URL to Sites.Reader.
	ThirdParty bool
	NoRewrites bool
	// MaxBytes and Timeout bound each attempt.
	MaxBytes int64
	Timeout  time.Duration
}

// The defaults of Options.
const (
	DefaultMaxBytes = 8 << 20
	DefaultTimeout  = 15 * time.Second
)

// check fills in defaults and refuses options that contradict each other.
func (o *Options) check() error {
	o.MaxBytes, o.Timeout = cmp.Or(o.MaxBytes, DefaultMaxBytes), cmp.Or(o.Timeout, DefaultTimeout)
	conflict := ""
	switch {
	case o.MaxBytes < 0 || o.Timeout < 0:
		conflict = "the size and time limits must be above 0"
	case o.Render == "required" && o.Session == "none":
		conflict = "render is required, but the browser session is none"
	case o.Render == "never" && o.loggedIn():
		conflict = "the browser session " + o.Session + " needs a browser, but render is never"
	case o.Raw && (o.Outline || o.Filter != ""):
		conflict = "an outline or filter needs Markdown, but raw was asked for"
	case (o.RequireMarkdown || o.LLMs != "") && (o.Selector != "" || o.Render == "required"):
		conflict = "the site's own Markdown has no elements to select or render"
	}
	if conflict != "" {
		return fault.New(fault.Usage, "%s", conflict).WithHint("change or drop one of those options")
	}
	return nil
}

// checkSelector refuses a selector that fetched HTML could not be searched with.
func (o *Options) checkSelector() error {
	empty, _ := markup.Parse("", "")
	_, err := empty.SelectOne(empty.Root, cmp.Or(o.Selector, "*"))
	return err
}

func (o *Options) loggedIn() bool {
	return o.Session == "existing" || o.Session == "user" || o.Session == "interactive"
}

func (o *Options) mayRender() bool { return o.Render != "never" && o.Session != "none" }

// needsHTML reports whether only the page's own markup will do.
func (o *Options) needsHTML() bool { return o.Selector != "" || o.Raw && !o.RequireMarkdown }

// header is what a plain request says about itself.
func (o *Options) header(asChrome bool) http.Header {
	header := http.Header{"Accept": {"text/html, application/xhtml+xml;q=0.9, */*;q=0.8"}}
	if !o.needsHTML() {
		header.Set("Accept", "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8")
	}
	if asChrome {
		header.Set("User-Agent", "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36")
		header.Set("Accept-Language", "en-US,en;q=0.9")
	}
	return header
}

// Browser is how the ladder reaches its upper rungs.
type Browser interface {
	// Visit loads a page in a tab of its own, and returns what Settle makes of it.
	Visit(ctx context.Context, v Visit) (*View, error)
	// Ask shows url in the session to a person, and returns when they are done.
	Ask(ctx context.Context, url, prompt string) error
}

// Visit is one load of a page in a browser.
type Visit struct {
	URL string `json:"url"`
	// LoggedIn uses the session's cookies and storage. Otherwise the page gets none.
	LoggedIn bool    `json:"logged_in"`
	Selector string  `json:"selector"`
	Seconds  float64 `json:"seconds"`
}

// Timeout bounds the load, and again the wait for its scripts.
func (v Visit) Timeout() time.Duration { return config.Seconds(v.Seconds).Duration() }

// View is a page as the browser shows it.
type View struct {
	URL    string `json:"url"`
	Status int    `json:"status"`
	// Type is the document's content type. For any type but HTML, HTML holds its text.
	Type string `json:"type"`
	// HTML has shadow trees and frames in place, and nothing that is hidden.
	HTML string `json:"html"`
	// Selected is the HTML of what Options.Selector matches.
	Selected []string `json:"selected"`
	// Busy says that requests were still in flight.
	Busy bool `json:"busy"`
}
