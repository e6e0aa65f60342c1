package research

import (
	"cmp"
	"fmt"
	"strings"
)

// Providers give the same things different names and types, so their answers are searched as plain JSON values.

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

// rowsOf finds the list of results in an answer, and names the provider whose shape that is.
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
