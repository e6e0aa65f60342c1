package reader

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bexec/internal/lenient"
	"bexec/internal/web/markdown"
)

// The keys under which JSON-LD and frameworks' page data hold an article.
var (
	bodyKeys  = []string{"articleBody", "body", "content", "contentHtml", "bodyHtml", "body_html", "html", "markdown", "text"}
	titleKeys = []string{"headline", "title", "name"}
)

// story is an object of a page's data that has a body, and perhaps a title.
type story struct{ title, body string }

// embedded takes an article from the JSON that the page's scripts would draw it from.
func (c *climb) embedded(page *finding) *finding {
	if page.leads == nil {
		return nil
	}
	var stories []story
	for _, text := range page.leads.data {
		var data any
		if lenient.Unmarshal([]byte(text), &data) == nil {
			stories = findStories(data, stories)
		}
	}
	if len(stories) == 0 {
		return nil
	}
	s := slices.MaxFunc(stories, func(a, b story) int { return len(a.body) - len(b.body) })
	f := &finding{Attempt: Attempt{Source: sourceEmbedded, URL: page.URL, Status: page.Status}, title: cmp.Or(s.title, page.title), content: s.body}
	if strings.Contains(s.body, "</") {
		f.content, _ = markdown.FromHTML(s.body, page.URL) // what cannot be converted is no finding
	}
	if verdict, _ := wallInWords(f.content, ""); verdict != "" || f.content == "" {
		return nil
	}
	// With rivals, this story is only a part of the page; a browser would show all of it.
	rivals := slices.ContainsFunc(stories, func(other story) bool { return other.title != s.title && len(other.body)*3 > len(s.body) })
	f.Verdict = grade(f.content)
	f.unfinished = rivals || s.title == "" && markdown.Size(f.content) < brief || f.Verdict != Strong
	if f.title != "" && markdown.Title(f.content) == "" {
		f.content = "# " + f.title + "\n\n" + f.content
	}
	return f
}

func findStories(data any, found []story) []story {
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			found = findStories(item, found)
		}
	case map[string]any:
		if body := firstText(data, bodyKeys, scant/2); body != "" {
			found = append(found, story{firstText(data, titleKeys, 1), body})
		}
		for _, key := range slices.Sorted(maps.Keys(data)) {
			found = findStories(data[key], found)
		}
	}
	return found
}

func firstText(object map[string]any, keys []string, least int) string {
	for _, key := range keys {
		if text, _ := object[key].(string); markdown.Size(text) >= least {
			return strings.TrimSpace(text)
		}
	}
	return ""
}
