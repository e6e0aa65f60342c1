// Package markdown turns a page's main content into Markdown, and outlines and filters Markdown.
package markdown

import (
	"strings"
	"sync"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"golang.org/x/net/html"

	"bexec/internal/web/markup"
)

// rootTag wraps what is converted.
const rootTag = "bexec-root"

var theConverter = sync.OnceValue(func() *converter.Converter {
	c := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(
			commonmark.WithListEndComment(false),
			commonmark.WithHorizontalRule("---"),
			commonmark.WithLinkEmptyHrefBehavior(commonmark.LinkBehaviorSkip),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip),
		),
		strikethrough.NewStrikethroughPlugin(),
	))
	c.Register.RendererFor(rootTag, converter.TagTypeBlock, renderRoot, converter.PriorityEarly)
	c.Register.RendererFor("table", converter.TagTypeBlock, renderTable, converter.PriorityEarly)
	for _, tag := range []string{"tr", "td", "th", "caption", "dt", "dd", "summary", "figcaption", "legend", "center"} {
		c.Register.TagType(tag, converter.TagTypeBlock, converter.PriorityEarly)
	}
	c.Register.TextTransformer(plainAngles, converter.PriorityLate)
	return c
})

// Convert writes the given elements as Markdown with absolute links. It takes
// them out of the document.
func Convert(doc *markup.Document, nodes ...*html.Node) (string, error) {
	root := &html.Node{Type: html.ElementNode, Data: rootTag}
	top := &html.Node{Type: html.DocumentNode}
	top.AppendChild(root)
	for _, n := range nodes {
		if n.Parent != nil && !isWithin(n, root) {
			n.Parent.RemoveChild(n)
			block := &html.Node{Type: html.ElementNode, Data: "div"}
			block.AppendChild(n)
			root.AppendChild(block)
			dropUnseen(n)
		}
	}
	tidy(doc, root)
	text, err := theConverter().ConvertNode(top)
	return string(text), err
}

func isWithin(n, ancestor *html.Node) bool {
	for ; n != nil; n = n.Parent {
		if n == ancestor {
			return true
		}
	}
	return false
}

// exactLinks stops the converter from re-encoding queries, which breaks signed links.
type exactLinks struct{ converter.Context }

var linkEscaper = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", "\n", "", "\r", "", "\t", "")
})

func (exactLinks) AssembleAbsoluteURL(_ converter.Context, _, link string) string {
	return linkEscaper().Replace(strings.TrimSpace(link))
}

func (c exactLinks) WithValue(key, value any) converter.Context {
	return exactLinks{c.Context.WithValue(key, value)}
}

func renderRoot(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	ctx.RenderChildNodes(exactLinks{ctx}, w, n)
	return converter.RenderSuccess
}

// plainAngles undoes the converter's &lt; and &gt; where Markdown does not need them.
func plainAngles(_ converter.Context, text string) string {
	if !strings.Contains(text, "t;") {
		return text
	}
	if rest, quotes := strings.CutPrefix(strings.TrimLeft(text, " "), "&gt;"); quotes && text[0] != ' ' {
		text = `\>` + rest
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "&lt; ", "< "), "&lt;=", "<=")
	return strings.ReplaceAll(strings.ReplaceAll(text, "&lt;", `\<`), "&gt;", ">")
}

// FromHTML converts a fragment whole. address, which may be empty, is what its links are relative to.
func FromHTML(fragment, address string) (string, error) {
	doc, err := markup.Parse(fragment, address)
	if err != nil {
		return "", err
	}
	return Convert(doc, markup.First(doc.Root, "html"))
}
