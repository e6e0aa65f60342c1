package markup

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// RawText joins every text node below n, shown or not.
func RawText(n *html.Node) string {
	var b strings.Builder
	for c := range n.Descendants() {
		if c.Type == html.TextNode {
			b.WriteString(c.Data)
		}
	}
	return b.String()
}

// Text is what a reader would see of n, a block to a line. With no style sheet
// to go by, only the markup itself hides things. n counts as shown, and a
// script or style gives its source.
func Text(n *html.Node) string {
	if holdsSource(n) {
		return strings.TrimSpace(RawText(n))
	}
	var w textWriter
	w.children(n, keepsSpacing(n))
	if keepsSpacing(n) {
		return strings.TrimRightFunc(strings.TrimLeft(w.String(), "\n"), unicode.IsSpace)
	}
	return strings.TrimSpace(w.String())
}

func holdsSource(n *html.Node) bool {
	return n.Type == html.ElementNode && (n.Data == "script" || n.Data == "style" || n.Data == "noscript")
}

func keepsSpacing(n *html.Node) bool { return n.Data == "pre" || n.Data == "textarea" }

// IsUnseen reports whether the element n is never drawn, by its kind or its own attributes.
func IsUnseen(n *html.Node) bool {
	switch n.Data {
	case "script", "style", "noscript", "head", "title", "iframe", "datalist", "noframes", "noembed", "rp":
		return true
	case "template":
		return isInertTemplate(n)
	case "dialog":
		if !HasAttr(n, "open") {
			return true
		}
	}
	if value, hidden := lookupAttr(n, "hidden"); hidden && value != "until-found" {
		return true
	}
	for rule := range strings.SplitSeq(Attr(n, "style"), ";") {
		switch strings.TrimSuffix(strings.ToLower(strings.Join(strings.Fields(rule), "")), "!important") {
		case "display:none", "visibility:hidden":
			return true
		}
	}
	return false
}

// isBlock reports whether an element with this tag starts a line by default.
func isBlock(tag string) bool {
	switch tag {
	case "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div", "dl", "dt",
		"fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup", "hr",
		"legend", "li", "main", "menu", "nav", "ol", "option", "p", "pre", "section", "summary", "table", "tr", "ul":
		return true
	}
	return false
}

// textWriter holds back a separator until more text follows, so that runs of them merge.
type textWriter struct {
	strings.Builder
	pending byte
}

func (w *textWriter) separate(with byte) {
	if strings.IndexByte(" \t\n", with) > strings.IndexByte(" \t\n", w.pending) {
		w.pending = with
	}
}

func (w *textWriter) write(text string) {
	atLineStart := w.Len() == 0 || strings.HasSuffix(w.String(), "\n")
	if w.pending != 0 && !atLineStart {
		w.WriteByte(w.pending)
	}
	w.pending = 0
	w.WriteString(text)
}

func (w *textWriter) words(text string) {
	for text != "" {
		end := strings.IndexFunc(text, isGap)
		switch {
		case end < 0:
			end = len(text)
			fallthrough
		case end > 0:
			w.write(text[:end])
			text = text[end:]
		default:
			w.separate(' ')
			text = strings.TrimLeftFunc(text, isGap)
		}
	}
}

func isGap(r rune) bool {
	return r == ' ' || r == '\n' || r == '\t' || r == '\r' || r == '\f' || r == '\u00a0'
}

func (w *textWriter) children(n *html.Node, verbatim bool) {
	for c := range n.ChildNodes() {
		switch {
		case c.Type == html.TextNode && verbatim:
			w.write(c.Data)
		case c.Type == html.TextNode:
			w.words(c.Data)
		case c.Type != html.ElementNode || IsUnseen(c):
		case c.Data == "br":
			w.pending = 0
			w.write("\n")
		case isBlock(c.Data):
			w.separate('\n')
			w.children(c, verbatim || keepsSpacing(c))
			w.separate('\n')
		default:
			w.children(c, verbatim)
			if c.Data == "td" || c.Data == "th" {
				w.separate('\t')
			}
		}
	}
}
