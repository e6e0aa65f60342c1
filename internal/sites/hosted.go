package sites

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"bexec/internal/fault"
	"bexec/internal/web/fetch"
)

// Hosted is Actionbook's service of manuals, which answers in Markdown.
type Hosted struct {
	Client *fetch.Client
	// URL is empty for the public service. Key is optional.
	URL, Key string
}

func (h Hosted) base() string {
	return strings.TrimSuffix(cmp.Or(h.URL, "https://api.actionbook.dev"), "/")
}

// Search returns the service's matches, in its order.
func (h Hosted) Search(ctx context.Context, q Query) ([]Summary, error) {
	values := url.Values{"query": {q.Words}, "page_size": {strconv.Itoa(q.Limit)}}
	if q.Domain != "" {
		values.Set("domain", Host(q.Domain))
	}
	if u := parseLoosely(q.URL); q.URL != "" && u != nil {
		values.Set("url", (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()) // the rest may hold secrets
	}
	text, err := h.get(ctx, "/api/search_actions", values)
	var found []Summary
	for line := range strings.Lines(text) {
		key, value := property(line)
		if key == "id" {
			found = append(found, Summary{Source: h.base()})
		}
		if found != nil {
			found[len(found)-1].note(key, value)
		}
	}
	return found, err
}

// Get returns one manual.
func (h Hosted) Get(ctx context.Context, id string) (Manual, error) {
	text, err := h.get(ctx, "/api/get_action_by_area_id", url.Values{"area_id": {id}})
	if err != nil {
		return Manual{}, err
	}
	m, err := parseManual(text, h.base())
	m.ID = id
	return m, err
}

func (h Hosted) get(ctx context.Context, path string, values url.Values) (string, error) {
	header := http.Header{"Accept": {"text/plain"}}
	if h.Key != "" {
		header.Set("X-API-Key", h.Key)
	}
	response, err := h.Client.Do(ctx, fetch.Request{URL: h.base() + path + "?" + values.Encode(), Header: header, MaxBytes: maxManual})
	switch {
	case err != nil:
		return "", err
	case response.Status == http.StatusNotFound && values.Has("area_id"):
		return "", fault.New(fault.Value, "there is no manual %q, here or at %s", values.Get("area_id"), h.base())
	case response.Status == http.StatusUnauthorized || response.Status == http.StatusForbidden:
		return "", fault.New(fault.Permission, "%s refused the request (HTTP %d)", h.base(), response.Status).WithHint("check ACTIONBOOK_API_KEY")
	case !response.OK():
		return "", response.Err()
	case response.MediaType() == "text/html" || response.MediaType() == "application/json":
		return "", fault.New(fault.Value, "%s answered with %s, not with manuals", h.base(), response.MediaType()).WithHint("check ACTIONBOOK_API_URL")
	}
	return response.Text(), nil
}
