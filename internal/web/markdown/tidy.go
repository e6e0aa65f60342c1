package markdown

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"bexec/internal/web/markup"
)

// prune removes each element below n that unwanted picks, and does not look inside those.
func prune(n *html.Node, unwanted func(*html.Node) bool) {
	for c := n.FirstChild; c != nil; {
		next := c.NextSibling
		switch {
		case c.Type != html.ElementNode:
		case unwanted(c):
			n.RemoveChild(c)
		default:
			prune(c, unwanted)
		}
		c = next
	}
}

// dropUnseen removes what is not drawn, and controls that have nothing to read.
func dropUnseen(root *html.Node) {
	prune(root, func(n *html.Node) bool {
		switch n.Data {
		case "svg", "canvas", "select", "textarea", "object", "embed", "video", "audio", "annotation", "annotation-xml":
			return true
		}
		return markup.IsUnseen(n) && !isDeferred(n)
	})
}

// isDeferred recognises hidden markup that is content all the same: a tab that
// is not in front, or a part that React streams in and reveals by script.
func isDeferred(n *html.Node) bool {
	return markup.Attr(n, "role") == "tabpanel" || n.Data == "div" && strings.HasPrefix(markup.Attr(n, "id"), "S:")
}

// tidy makes links absolute and rewrites what the converter would misread.
func tidy(doc *markup.Document, root *html.Node) {
	prune(root, func(n *html.Node) bool {
		return isPermalink(n) || n.Data == "img" && imageSource(n) == "" || isCodeChrome(n)
	})
	for _, n := range slices.Collect(markup.Elements(root)) {
		switch n.Data {
		case "a":
			if link := doc.Absolute(markup.Attr(n, "href")); markup.HasAttr(n, "href") && isFollowable(link) {
				n.Attr = []html.Attribute{{Key: "href", Val: link}}
			} else {
				n.Data, n.DataAtom = "span", atom.Span
			}
		case "img":
			n.Attr = []html.Attribute{{Key: "src", Val: doc.Absolute(imageSource(n))}, {Key: "alt", Val: markup.Attr(n, "alt")}}
		case "pre":
			flattenCode(n)
		case "input":
			markCheckbox(n)
		case "button", "label":
			n.AppendChild(textNode(" "))
		case "sup":
			if text := markup.Text(n); text != "" && strings.Trim(text, "0123456789+-−") == "" && markup.First(n, "a") == nil {
				n.InsertBefore(textNode("^"), n.FirstChild) // or 10⁶ would read as 106
			}
		}
	}
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

func isFollowable(link string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(strings.Join(strings.Fields(link), "")), ":")
	return scheme != "javascript" && scheme != "vbscript" && scheme != "data"
}

// isPermalink recognises the "¶" or "#" that sites put beside a heading.
func isPermalink(n *html.Node) bool {
	return n.Data == "a" && strings.HasPrefix(markup.Attr(n, "href"), "#") && markup.First(n, "img") == nil &&
		strings.Trim(markup.RawText(n), "¶#§🔗\u200b \n") == ""
}

// isCodeChrome recognises a code block's line numbers and copy button.
func isCodeChrome(n *html.Node) bool {
	for class := range strings.FieldsSeq(markup.Attr(n, "class")) {
		if class == "linenos" || class == "lineno" || class == "line-numbers-rows" || class == "mw-editsection" {
			return true
		}
	}
	return n.Data == "button" && (n.Parent.Data == "pre" || strings.HasPrefix(strings.ToLower(markup.Text(n)), "copy"))
}

// imageSource looks past a lazy loader's placeholder. It is "" for a tracking pixel or inline data.
func imageSource(img *html.Node) string {
	source := cmp.Or(markup.Attr(img, "data-src"), markup.Attr(img, "data-lazy-src"), markup.Attr(img, "data-original"), markup.Attr(img, "src"))
	if markup.Attr(img, "width") == "1" || markup.Attr(img, "height") == "1" || !isFollowable(source) {
		return ""
	}
	return source
}

// flattenCode leaves a <pre> with its plain text and its language.
func flattenCode(pre *html.Node) {
	code := markup.Text(pre)
	pre.Attr = []html.Attribute{{Key: "class", Val: "language-" + codeLanguage(pre)}}
	for pre.FirstChild != nil {
		pre.RemoveChild(pre.FirstChild)
	}
	pre.AppendChild(textNode(code))
}

func codeLanguage(pre *html.Node) string {
	places := []*html.Node{markup.First(pre, "code"), pre}
	for n := pre.Parent; n != nil && len(places) < 4; n = n.Parent {
		places = append(places, n)
	}
	for _, n := range places {
		if n == nil {
			continue
		}
		for class := range strings.FieldsSeq(markup.Attr(n, "class") + " lang-" + cmp.Or(markup.Attr(n, "data-lang"), markup.Attr(n, "data-language"))) {
			for _, prefix := range []string{"language-", "lang-", "highlight-source-", "highlight-"} {
				if name, found := strings.CutPrefix(class, prefix); found && name != "" && name != "default" && !strings.Contains(name, "`") {
					return name
				}
			}
		}
	}
	return ""
}

// markCheckbox keeps the state of an item in a task list.
func markCheckbox(input *html.Node) {
	if markup.Attr(input, "type") != "checkbox" || input.Parent == nil || input.Parent.Data != "li" && input.Parent.Data != "td" {
		return
	}
	mark := "☐ "
	if markup.HasAttr(input, "checked") {
		mark = "☑ "
	}
	input.Parent.InsertBefore(textNode(mark), input)
}

func headingLevel(n *html.Node) int {
	if n.Type == html.ElementNode && len(n.Data) == 2 && n.Data[0] == 'h' && n.Data[1] >= '1' && n.Data[1] <= '6' {
		return int(n.Data[1] - '0')
	}
	return 0
}
