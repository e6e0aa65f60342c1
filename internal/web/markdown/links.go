package markdown

import (
	"regexp"
	"strings"
	"sync"

	"bexec/internal/web/fetch"
	"bexec/internal/web/markup"
)

// linkTarget matches code too, so that what looks like a link inside it is passed over.
var linkTarget = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?ms)^[ \t]*```.*?^[ \t]*```|^[ \t]*~~~.*?^[ \t]*~~~|`[^`\n]+`|" + `\]\(([^()\s<>]+)[ )]|^\[[^\]\n^]+\]: +([^\s<>]+)`)
})

// eachLink calls visit with the start and end of each link's target.
func eachLink(text string, visit func(start, end int)) {
	for _, at := range linkTarget().FindAllStringSubmatchIndex(text, -1) {
		if start, end := max(at[2], at[4]), max(at[3], at[5]); start >= 0 {
			visit(start, end)
		}
	}
}

// Links lists the targets of the links in Markdown.
func Links(text string) (links []string) {
	eachLink(text, func(start, end int) { links = append(links, text[start:end]) })
	return links
}

// AbsoluteLinks resolves the links in Markdown that came from address.
func AbsoluteLinks(text, address string) string {
	base, err := fetch.ParseURL(address)
	if err != nil || !strings.Contains(text, "](") && !strings.Contains(text, "]: ") {
		return text
	}
	doc := markup.Document{Base: base}
	var b strings.Builder
	done := 0
	eachLink(text, func(start, end int) {
		if link := text[start:end]; !strings.Contains(link, "://") && (text[start-1] == '(' || strings.ContainsAny(link, "/#")) {
			b.WriteString(text[done:start] + doc.Absolute(link))
			done = end
		}
	})
	return b.String() + text[done:]
}
