// Package markup reads fetched HTML: CSS selection, visible text, fields and tables.
package markup

import (
	"iter"
	"net/url"
	"strings"

	"golang.org/x/net/html"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/web/fetch"
)

// maxSource bounds the HTML to parse. Its tree takes about ten times as much memory.
const maxSource = 64 << 20

// Document is a parsed page. It is not safe for concurrent use.
type Document struct {
	Root *html.Node
	// Base is what links are relative to, or nil if that is unknown.
	Base *url.URL

	selectors map[string]*selector
}

// Parse builds the tree that a browser would. address may be empty.
func Parse(source, address string) (*Document, error) {
	if len(source) > maxSource {
		return nil, fault.New(fault.Value, "the HTML is larger than %d MiB", maxSource>>20).WithHint("parse a part of it")
	}
	root, err := parseTree(source)
	if err != nil {
		return nil, fault.New(fault.Value, "cannot parse the HTML: %v", err).WithHint("open the page in the browser instead")
	}
	d := &Document{Root: root}
	if address != "" {
		if d.Base, err = fetch.Resolve(nil, address); err != nil || !d.Base.IsAbs() {
			return nil, fault.New(fault.Value, "the base %.200q is not an absolute URL", address).WithHint("pass the page's whole address")
		}
	}
	if base := First(root, "base"); base != nil && HasAttr(base, "href") {
		if u, err := fetch.Resolve(d.Base, Attr(base, "href")); err == nil && u.Host != "" {
			d.Base = u
		}
	}
	return d, nil
}

// parseTree keeps the rows and cells of a fragment, which a document would drop.
func parseTree(source string) (*html.Node, error) {
	source = strings.TrimPrefix(source, "\ufeff")
	if start := strings.TrimSpace(source); strings.HasPrefix(start, "<") {
		name := start[1:max(1, strings.IndexAny(start, " \t\r\n>"))]
		switch strings.ToLower(name) {
		case "tr", "td", "th", "thead", "tbody", "tfoot":
			source = "<table>" + source
		}
	}
	return html.Parse(strings.NewReader(source))
}

// Absolute resolves a link against the base. It stays as written if it cannot be.
func (d *Document) Absolute(link string) string {
	if d.Base == nil {
		return link
	}
	u, err := fetch.Resolve(d.Base, link)
	if err != nil || u.Opaque != "" {
		return link
	}
	return u.String()
}

// Title is the text of the page's <title>.
func (d *Document) Title() string {
	for n := range Elements(d.Root) {
		if n.Data == "title" && n.Namespace == "" {
			return clip.OneLine(RawText(n))
		}
	}
	return ""
}

// Elements yields the elements below n in document order. As on a live page,
// what a <template> holds is not among them, unless it is a shadow root.
func Elements(n *html.Node) iter.Seq[*html.Node] {
	return func(yield func(*html.Node) bool) { walkElements(n, yield) }
}

func walkElements(n *html.Node, yield func(*html.Node) bool) bool {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.ElementNode && (!yield(c) || !isInertTemplate(c) && !walkElements(c, yield)) {
			return false
		}
	}
	return true
}

func isInertTemplate(n *html.Node) bool { return n.Data == "template" && !HasAttr(n, "shadowrootmode") }

// First returns the first element below n that has this tag, or nil.
func First(n *html.Node, tag string) *html.Node {
	for c := range Elements(n) {
		if c.Data == tag {
			return c
		}
	}
	return nil
}

// lookupAttr returns an attribute as written, and whether n has it.
func lookupAttr(n *html.Node, name string) (string, bool) {
	for _, a := range n.Attr {
		if strings.EqualFold(AttrName(a), name) {
			return a.Val, true
		}
	}
	return "", false
}

// AttrName is the attribute's name with its prefix, as in "xlink:href".
func AttrName(a html.Attribute) string {
	if a.Namespace != "" {
		return a.Namespace + ":" + a.Key
	}
	return a.Key
}

// Attr returns an attribute as written, or "".
func Attr(n *html.Node, name string) string {
	value, _ := lookupAttr(n, name)
	return value
}

// HasAttr reports whether n has the attribute.
func HasAttr(n *html.Node, name string) bool {
	_, has := lookupAttr(n, name)
	return has
}

// Read is lookupAttr, with href and src made absolute.
func (d *Document) Read(n *html.Node, name string) (string, bool) {
	value, has := lookupAttr(n, name)
	if has && (strings.EqualFold(name, "href") || strings.EqualFold(name, "src")) {
		value = d.Absolute(value)
	}
	return value, has
}

// OuterHTML writes n with its own tags.
func OuterHTML(n *html.Node) string {
	var b strings.Builder
	_ = html.Render(&b, n) // a Builder does not fail, and a parsed tree is well formed
	return b.String()
}

// InnerHTML writes what is inside n.
func InnerHTML(n *html.Node) string {
	if holdsSource(n) {
		return RawText(n)
	}
	var b strings.Builder
	for c := range n.ChildNodes() {
		b.WriteString(OuterHTML(c))
	}
	return b.String()
}
