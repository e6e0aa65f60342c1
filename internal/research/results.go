package research

import (
	"cmp"
	"html"
	"strings"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/web/fetch"
)

const maxSnippet = 500

// Results are a provider's rows as candidates to read. Their snippets are never evidence.
type Results struct {
	Schema  string    `json:"schemaVersion"`
	Backend string    `json:"backend"`
	Query   string    `json:"query"`
	Rows    []Row     `json:"results"`
	Dropped []Dropped `json:"dropped"`
	// Plan travels along a pipe.
	Plan *Plan `json:"plan,omitzero"`

	seen map[string]bool
}

// Row is one candidate.
type Row struct {
	Rank    int    `json:"rank"`
	URL     string `json:"url"`
	Title   string `json:"title"`
	Snippet string `json:"snippet"`
	Date    string `json:"date,omitzero"`
}

// Dropped is a row that gave no new candidate. Rank is its place in the input.
type Dropped struct {
	Rank   int    `json:"rank"`
	Reason string `json:"reason"`
	URL    string `json:"url"`
}

// add takes in one decoded answer of Exa, Tavily, Perplexity, Brave or SearXNG, a list of rows, or one row.
func (r *Results) add(answer any) error {
	object, _ := answer.(map[string]any)
	if _, judged := object["ok"].(bool); judged && object["input"] != nil { // a line of a batch's output
		answer = []any{cmp.Or(pick(object, "input"), pick(child(object, "input"), urlKeys...))}
		if pick(child(object, "value"), urlKeys...) != "" {
			answer = []any{object["value"]}
		}
	}
	rows, backend, found := rowsOf(answer)
	if complaint := complaintOf(answer); len(rows) == 0 && complaint != "" {
		return fault.New(fault.Usage, "the search provider sent an error, not results: %s", complaint).WithHint("repeat the search")
	}
	if !found {
		return fault.New(fault.Usage, "the JSON holds no list of search results").
			WithHint(`pass a provider's whole answer, or a list such as [{"url": "https://…", "title": "…"}]`)
	}
	r.Schema = resultsSchema
	r.Backend = cmp.Or(r.Backend, pick(object, "backend"), backend)
	r.Query = cmp.Or(r.Query, pick(object, "query"), pick(child(object, "query"), "original"))
	for _, row := range rows {
		r.addRow(row)
	}
	return nil
}

func (r *Results) addRow(row any) {
	object, _ := row.(map[string]any)
	address, _ := row.(string)
	address = cmp.Or(address, pick(object, urlKeys...))
	place := len(r.Rows) + len(r.Dropped) + 1
	u, err := fetch.ParseURL(address)
	if err != nil {
		r.Dropped = append(r.Dropped, Dropped{place, "missing-or-invalid-url", excerpt(address, maxSnippet)})
		return
	}
	if !strings.HasPrefix(u.Fragment, "/") && !strings.HasPrefix(u.Fragment, "!") { // those name an application's page
		u.Fragment = ""
	}
	if address = fetch.Show(u); r.seen[address] {
		r.Dropped = append(r.Dropped, Dropped{place, "duplicate-url", address})
		return
	}
	if r.seen == nil {
		r.seen = map[string]bool{}
	}
	r.seen[address] = true
	r.Rows = append(r.Rows, Row{
		Rank: len(r.Rows) + 1, URL: address, Title: withoutEmphasis(pick(object, "title", "name")),
		Snippet: excerpt(withoutEmphasis(pick(object, "snippet", "description", "summary", "content", "highlights", "text")), maxSnippet),
		Date:    pick(object, "date", "publishedDate", "published_date", "publishedAt", "published_at", "page_age", "last_updated", "age"),
	})
}

func withoutEmphasis(text string) string {
	return html.UnescapeString(strings.ReplaceAll(strings.ReplaceAll(text, "<strong>", ""), "</strong>", ""))
}

// excerpt puts text on one line, and cuts it after limit characters.
func excerpt(text string, limit int) string {
	return clip.Chars(clip.OneLine(clip.Head(text, 8*limit)), limit)
}
