package markdown

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"bexec/internal/web/markup"
)

// Size measures text in a way that is fair across scripts: white space counts
// for nothing, and a Chinese, Japanese or Korean character for two letters.
func Size(text string) int {
	size := 0
	for _, r := range text {
		switch {
		case r >= 0x2e80:
			size += 2
		case !unicode.IsSpace(r):
			size++
		}
	}
	return size
}

// weight is the Size of an element's text outside links and inside them.
type weight struct{ prose, links int }

func (w weight) total() int { return w.prose + w.links }

func (w weight) mostlyLinks() bool { return w.links > w.prose }

// page is a body that is being reduced to its main content.
type page struct {
	weights map[*html.Node]weight
	// keep holds the main landmark, the headline and their ancestors.
	keep    map[*html.Node]bool
	root    *html.Node
	hasMain bool
}

// MainContent strips navigation, banners and the like from doc, and returns
// the element that holds the rest. In doubt it keeps: a listing, a reference
// page and a short note come through whole.
func MainContent(doc *markup.Document) *html.Node {
	body := markup.First(doc.Root, "body")
	if body == nil { // a frameset
		return &html.Node{Type: html.ElementNode, Data: "body"}
	}
	dropUnseen(body)
	p := &page{weights: map[*html.Node]weight{}, keep: map[*html.Node]bool{}, root: body}
	p.weigh(body, false)
	p.protect(p.landmark())
	p.hasMain = len(p.keep) > 0
	p.protect(p.headline(body))
	prune(body, p.isFurniture)
	p.weigh(body, false)
	if main := p.landmark(); main != nil && p.weights[main].total()*5 >= p.weights[body].prose {
		if h1 := p.headline(body); h1 != nil && !isWithin(h1, main) && !isWithin(main, h1) {
			h1.Parent.RemoveChild(h1)
			main.InsertBefore(h1, main.FirstChild)
		}
		return main
	}
	p.dropLinksAroundProse()
	return body
}

func (p *page) weigh(n *html.Node, inLink bool) weight {
	var w weight
	inLink = inLink || n.Data == "a" && markup.HasAttr(n, "href") && (n.Parent == nil || headingLevel(n.Parent) == 0)
	for c := range n.ChildNodes() {
		switch {
		case c.Type == html.ElementNode:
			inner := p.weigh(c, inLink)
			w.prose, w.links = w.prose+inner.prose, w.links+inner.links
		case c.Type == html.TextNode && inLink:
			w.links += Size(c.Data)
		case c.Type == html.TextNode:
			w.prose += Size(c.Data)
		}
	}
	p.weights[n] = w
	return w
}

func (p *page) protect(n *html.Node) {
	for ; n != nil; n = n.Parent {
		p.keep[n] = true
	}
}

// landmark is the fullest element that the page itself marks as main, or nil.
func (p *page) landmark() (main *html.Node) {
	for n := range markup.Elements(p.root) {
		if (n.Data == "main" || markup.Attr(n, "role") == "main") && p.weights[n].total() > p.weights[main].total() {
			main = n
		}
	}
	return main
}

// headline is the <h1> of the content, as opposed to the one with the site's logo.
func (p *page) headline(body *html.Node) (found *html.Node) {
	for n := range markup.Elements(body) {
		if n.Data != "h1" || p.weights[n].total() == 0 {
			continue
		}
		if hasAncestor(n, "main", "article") {
			return n
		}
		inFurniture := hasAncestor(n, "nav", "aside", "footer", "a") || hasAncestor(n, "header") && markup.First(n, "a") != nil
		if !inFurniture && (found == nil || hasAncestor(found, "header")) {
			found = n
		}
	}
	return found
}

func hasAncestor(n *html.Node, tags ...string) bool {
	for a := range n.Ancestors() {
		if slices.Contains(tags, a.Data) || markup.Attr(a, "role") == "main" && slices.Contains(tags, "main") {
			return true
		}
	}
	return false
}

// isFurniture recognises what surrounds the content on every page of a site.
func (p *page) isFurniture(n *html.Node) bool {
	if p.keep[n] {
		return false
	}
	w, whole := p.weights[n], p.weights[p.root]
	kind := furnitureKind(n)
	if kind == content || hasAncestor(n, "pre", "code") {
		return false
	}
	inside := hasAncestor(n, "main", "article")
	declared := kind == marked && n.Data != "aside" || !inside && (n.Data == "aside" || n.Data == "footer" || n.Data == "header")
	switch {
	case declared && (w.total()*10 <= whole.total()*9 || p.hasMain && !inside):
		return true
	case w.prose*2 > whole.prose && !w.mostlyLinks() || w.total()*10 > whole.total()*9:
		// Wrappers carry names such as "sidebar-layout", so a name never costs the bulk of the text.
		return kind == advertising && p.hasMain && !inside
	case kind == advertising || kind == named && !inside:
		return true
	}
	return w.links*2 > w.prose || kind == named && w.total() < 40 || markup.First(n, "form") != nil
}

// dropLinksAroundProse handles a page without landmarks. If one element holds
// most of a long text, the lists of links outside it are navigation.
func (p *page) dropLinksAroundProse() {
	whole := p.weights[p.root]
	if whole.prose < 300 {
		return
	}
	for n := p.root; ; {
		var core *html.Node
		for c := range n.ChildNodes() {
			if w := p.weights[c]; w.prose*10 >= whole.prose*6 && isContainer(c) {
				core = c
			}
		}
		if core == nil {
			return
		}
		for _, c := range slices.Collect(n.ChildNodes()) {
			if w := p.weights[c]; c != core && !p.keep[c] && w.mostlyLinks() && w.links < whole.prose*2 && (isContainer(c) || n == p.root) {
				n.RemoveChild(c)
			}
		}
		if n = core; n.Data == "article" {
			return
		}
	}
}

func isContainer(n *html.Node) bool {
	switch n.Data {
	case "div", "article", "form", "center", "table", "tbody", "tr", "td", "header", "footer", "aside":
		return true
	}
	return strings.Contains(n.Data, "-")
}
