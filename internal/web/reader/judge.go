package reader

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"strings"

	"golang.org/x/net/html"

	"bexec/internal/web/fetch"
	"bexec/internal/web/markdown"
	"bexec/internal/web/markup"
)

// Sizes of text, as markdown.Size counts them.
const (
	scant  = 80   // a line or two
	enough = 200  // a paragraph: from here a verdict is strong
	brief  = 1000 // a screenful
	teaser = 2500 // the most that a wall shows of an article
)

// judgeResponse makes a finding of whatever a server sent.
func (c *climb) judgeResponse(source string, r *fetch.Response) *finding {
	f := &finding{Attempt: Attempt{Source: source, URL: r.URL, Status: r.Status}, truncated: r.Truncated}
	mediaType := r.MediaType()
	if mediaType == "application/octet-stream" { // what servers call any file that they do not know
		mediaType, _, _ = strings.Cut(http.DetectContentType(r.Body), ";")
	}
	if r.IsText() || strings.HasPrefix(mediaType, "text/") {
		c.judgeText(f, mediaType, r.Text(), nil)
	} else {
		f.refuse(Unsupported, "it is "+mediaType+", not text")
	}
	if name := challengeHeader(r.Header); name != "" {
		return f.refuse(Challenge, "its "+name+" header announces a challenge")
	}
	return f.byStatus()
}

func (c *climb) judgeView(source string, view *View) *finding {
	f := &finding{Attempt: Attempt{Source: source, URL: view.URL, Status: view.Status}}
	c.judgeText(f, view.Type, view.HTML, view)
	if source == sourceLive && f.Verdict.OK() { // the user asked for what is on show, whatever its status
		if f.unfinished = false; f.Status >= http.StatusBadRequest {
			c.result.Warnings = append(c.result.Warnings, fmt.Sprintf("this page came with HTTP status %d", f.Status))
		}
		return f
	}
	return f.byStatus()
}

// byStatus keeps an error page from passing as content.
func (f *finding) byStatus() *finding {
	if f.Status < http.StatusBadRequest || f.Verdict.IsWall() {
		return f
	}
	f.unfinished = false
	if f.leads != nil {
		f.leads = &leads{}
	}
	reason := fmt.Sprintf("the server answered %d %s", f.Status, http.StatusText(f.Status))
	switch f.Status {
	case http.StatusUnauthorized:
		return f.refuse(AuthRequired, reason)
	case http.StatusPaymentRequired:
		return f.refuse(Paywall, reason)
	case http.StatusForbidden, http.StatusTooManyRequests, http.StatusUnavailableForLegalReasons:
		return f.refuse(Blocked, reason)
	}
	f.err = (&fetch.Response{URL: f.URL, Status: f.Status}).Err()
	return f.refuse(Failed, reason)
}

// judgeText fills f from a body of any textual type. view is set if a browser drew it.
func (c *climb) judgeText(f *finding, mediaType, text string, view *View) {
	asked := f.Source == sourceFetch
	switch {
	case isFeed(text) && c.Selector == "":
		if parsed, err := parseFeed(text, f.URL); err == nil {
			f.title, f.content = parsed.title, parsed.markdown()
		} else {
			f.content = fenced("xml", text)
		}
		if asked {
			f.Source = sourceFeed
		}
	case strings.HasSuffix(mediaType, "html") || mediaType == "application/xhtml+xml" || startsAsHTML(text):
		c.judgeHTML(f, text, view)
	case c.Selector != "":
		f.refuse(Failed, "it is "+mediaType+", which has no elements to select")
		return
	case strings.HasSuffix(mediaType, "json"):
		f.content = fenced("json", text)
	case strings.HasSuffix(mediaType, "xml"):
		f.content = fenced("xml", text)
	default:
		if asked && (strings.Contains(mediaType, "markdown") || path.Ext(strings.SplitN(f.URL, "?", 2)[0]) == ".md") {
			f.Source = sourceMarkdown
		}
		f.title, f.content = markdown.Title(text), strings.TrimSpace(text)
		if !c.Raw {
			f.content = markdown.AbsoluteLinks(f.content, f.URL)
		}
		if verdict, reason := wallInWords(f.content, ""); verdict != "" {
			f.refuse(verdict, reason)
		}
	}
	if f.Verdict == "" {
		f.Verdict = grade(f.content)
	}
	if c.Raw && c.Selector == "" && !f.Verdict.IsWall() && text != "" {
		f.Verdict, f.content, f.unfinished = grade(text), text, f.unfinished && view != nil
	}
	if f.Verdict == Failed && f.Reason == "" {
		f.Reason = "it has no text"
	}
}

func grade(content string) Verdict {
	switch size := markdown.Size(content[:min(len(content), 4*teaser)]); {
	case size >= enough:
		return Strong
	case size > 0:
		return Weak
	}
	return Failed
}

func startsAsHTML(text string) bool {
	start := strings.ToLower(strings.TrimSpace(text[:min(len(text), 200)]))
	return strings.HasPrefix(start, "<!doctype html") || strings.HasPrefix(start, "<html")
}

func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return fence + language + "\n" + text + "\n" + fence
}

func (c *climb) judgeHTML(f *finding, source string, view *View) {
	doc, err := markup.Parse(source, baseOf(f.URL))
	if err != nil {
		f.refuse(cmp.Or(only(view == nil, NeedsBrowser), Failed), err.Error())
		return
	}
	p := survey(doc, source)
	main := markdown.MainContent(doc)
	p.measure(main)
	f.title, f.leads = p.title, &p.leads
	if verdict, reason := p.wall(f.Status, c.divertedToLogin(f.URL)); verdict != "" {
		f.leads = &leads{feeds: p.feeds}
		f.refuse(verdict, reason)
		return
	}
	if c.Selector != "" {
		c.judgeSelection(f, p, source, view)
		return
	}
	f.unfinished = p.unfinished(view != nil)
	if p.isPlaceholder(view != nil) && p.runsScripts {
		if view == nil {
			f.refuse(NeedsBrowser, "scripts draw its content")
		} else {
			f.refuse(Failed, "it showed no content in time")
		}
		return
	}
	if f.content, err = markdown.Convert(doc, main); err != nil {
		f.refuse(Failed, err.Error())
	} else if f.content != "" && p.title != "" && p.headline == "" && !strings.Contains(p.text[:min(len(p.text), 300)], p.title) {
		f.content = "# " + p.title + "\n\n" + f.content
	}
	f.title = cmp.Or(f.title, p.headline)
}

// judgeSelection reads what the selector matches, furniture or not.
func (c *climb) judgeSelection(f *finding, p *pageFacts, source string, view *View) {
	var parts []string
	var err error
	if view != nil {
		parts, err = c.convertFragments(view.Selected, f.URL)
	} else {
		parts, err = c.convertMatches(source, f.URL)
	}
	f.content = strings.TrimSpace(strings.Join(parts, "\n\n"))
	waiting := f.content == "" || saysLoading(f.content)
	switch {
	case err != nil:
		f.refuse(Failed, err.Error())
	case waiting && p.runsScripts && view == nil:
		f.refuse(NeedsBrowser, fmt.Sprintf("%q has no content before the page's scripts run", c.Selector))
	case waiting:
		f.unfinished = p.runsScripts
		f.refuse(Failed, fmt.Sprintf("nothing with text matches %q", c.Selector))
	default:
		f.leads.forward = ""
	}
}

func (c *climb) convertMatches(source, address string) ([]string, error) {
	doc, err := markup.Parse(source, baseOf(address))
	if err != nil {
		return nil, err
	}
	nodes, err := doc.Select(doc.Root, c.Selector)
	if c.Raw || err != nil {
		return outerHTML(nodes), err
	}
	text, err := markdown.Convert(doc, nodes...)
	return []string{text}, err
}

func outerHTML(nodes []*html.Node) (parts []string) {
	for _, n := range nodes {
		parts = append(parts, markup.OuterHTML(n))
	}
	return parts
}

func (c *climb) convertFragments(fragments []string, address string) (parts []string, err error) {
	for _, fragment := range fragments {
		if !c.Raw {
			if fragment, err = markdown.FromHTML(fragment, baseOf(address)); err != nil {
				return nil, err
			}
		}
		parts = append(parts, fragment)
	}
	return parts, nil
}

// baseOf is "" for an address, such as about:blank, that links cannot be relative to.
func baseOf(address string) string {
	return only(strings.Contains(strings.SplitN(address, ",", 2)[0], "://"), address)
}

// only returns value if the condition holds, else the zero value.
func only[T any](condition bool, value T) (result T) {
	if condition {
		result = value
	}
	return result
}
