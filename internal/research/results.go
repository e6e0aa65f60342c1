package research

import (
	"cmp"
	"fmt"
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

// complaintOf returns the error that an answer reports, or "". For SearXNG that is the engines that failed.
func complaintOf(answer any) string {
	object, _ := answer.(map[string]any)
	var engines []string
	failed, _ := object["unresponsive_engines"].([]any)
	for _, entry := range failed {
		if pair, _ := entry.([]any); len(pair) == 2 {
			engines = append(engines, fmt.Sprintf("%v (%v)", pair[0], pair[1]))
		}
	}
	if engines != nil {
		return excerpt("nothing was found, and these engines failed: "+strings.Join(engines, ", "), maxSnippet)
	}
	complaint := cmp.Or(pick(object, "error", "detail"), pick(child(object, "error"), "message", "detail"), pick(child(object, "detail"), "error"))
	if _, _, found := rowsOf(answer); !found {
		complaint = cmp.Or(complaint, pick(object, "message"))
	}
	return excerpt(complaint, maxSnippet)
}

// outputRows gathers the search results among the output items of Perplexity's Responses API, or returns nil.
func outputRows(object map[string]any) any {
	var rows []any
	items, _ := object["output"].([]any)
	for _, item := range items {
		if item, _ := item.(map[string]any); item["type"] == "search_results" {
			more, _ := item["results"].([]any)
			rows = append(rows, more...)
		}
	}
	if rows == nil {
		return nil
	}
	return rows
}

func rowsOf(answer any) (rows []any, backend string, found bool) {
	if rows, found = answer.([]any); found {
		return rows, "unknown", true
	}
	object, _ := answer.(map[string]any)
	for _, place := range []struct {
		list    any
		backend string
	}{
		{child(object, "web")["results"], "brave"}, {object["search_results"], "perplexity"}, {object["results"], backendOf(object)},
		{outputRows(object), "perplexity"}, {object["citations"], "perplexity"}, {object["organic"], "unknown"}, {object["organic_results"], "unknown"},
		{object["items"], "unknown"}, {object["data"], "unknown"}, {child(object, "data")["results"], "unknown"},
	} {
		list, isList := place.list.([]any)
		if found = found || isList; len(list) > 0 {
			return list, place.backend, true
		}
	}
	if pick(object, urlKeys...) != "" {
		return []any{object}, "unknown", true
	}
	// Brave leaves "web" out when it finds nothing.
	return nil, backendOf(object), found || object["type"] == "search"
}

func backendOf(object map[string]any) string {
	for _, sign := range [][2]string{{"requestId", "exa"}, {"response_time", "tavily"}, {"unresponsive_engines", "searxng"}} {
		if object[sign[0]] != nil {
			return sign[1]
		}
	}
	return "unknown"
}

var urlKeys = []string{"url", "link", "href", "sourceUrl", "source_url"}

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

func child(object map[string]any, key string) map[string]any {
	inner, _ := object[key].(map[string]any)
	return inner
}

// pick returns the first of the keys that holds text, or a list that starts with text.
func pick(object map[string]any, keys ...string) string {
	for _, key := range keys {
		value := object[key]
		if list, _ := value.([]any); len(list) > 0 {
			value = list[0]
		}
		if text, _ := value.(string); strings.TrimSpace(text) != "" {
			return strings.TrimSpace(text)
		}
	}
	return ""
}

func withoutEmphasis(text string) string {
	return html.UnescapeString(strings.ReplaceAll(strings.ReplaceAll(text, "<strong>", ""), "</strong>", ""))
}

// excerpt puts text on one line of at most limit characters.
func excerpt(text string, limit int) string {
	chars := []rune(clip.OneLine(clip.Head(text, 8*limit)))
	if len(chars) > limit {
		return string(chars[:limit-1]) + "…"
	}
	return string(chars)
}
