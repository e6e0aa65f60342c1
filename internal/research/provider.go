package research

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/web/fetch"
)

// Sender makes an HTTP request.
type Sender func(ctx context.Context, url string, header http.Header) (*fetch.Response, error)

// Find asks the configured provider each of the plan's queries, and takes rows from the answers in turn.
func (s Settings) Find(ctx context.Context, plan *Plan, send Sender) (*Results, error) {
	answers := make([][]any, len(plan.Queries))
	group, ctx := errgroup.WithContext(ctx)
	if s.Backend == "brave" {
		group.SetLimit(1) // its plans limit requests per second
	}
	for i, q := range plan.Queries {
		group.Go(func() (err error) {
			answers[i], err = s.ask(ctx, q, send)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	results := &Results{Schema: resultsSchema, Backend: cmp.Or(s.Backend, "searxng"), Query: plan.Problem}
	for place := 0; slices.ContainsFunc(answers, func(rows []any) bool { return place < len(rows) }); place++ {
		for _, rows := range answers {
			if place < len(rows) {
				results.addRow(rows[place])
			}
		}
	}
	return results, nil
}

func (s Settings) ask(ctx context.Context, q Query, send Sender) ([]any, error) {
	address, header, err := s.request(q)
	if err != nil {
		return nil, err
	}
	response, err := send(ctx, address, header)
	for retries := 0; err == nil && retries < braveRetries && waitForBrave(ctx, response); retries++ {
		response, err = send(ctx, address, header)
	}
	if err != nil {
		return nil, err
	}
	var answer any
	err = lenient.Unmarshal(response.Body, &answer)
	rows, _, found := rowsOf(answer)
	if complaint := complaintOf(answer); err != nil || !response.OK() || !found || len(rows) == 0 && complaint != "" {
		if key := header.Get(braveKeyHeader); key != "" {
			complaint = strings.ReplaceAll(complaint, key, "***")
		}
		return nil, fault.New(fault.Runtime, "the search provider at %s answered %d: %s", config.Redact(response.URL), response.Status, cmp.Or(complaint, "no list of results")).
			WithHint("%s", s.hintFor(response.Status))
	}
	return rows, nil
}

func (s Settings) hintFor(status int) string {
	switch {
	case s.Backend == "brave":
		return "check the key and the plan's limits"
	case status == http.StatusTooManyRequests:
		return "SearXNG's limiter turns programs away; use an instance of your own, with server.limiter off"
	}
	return "check search.endpoint, that SearXNG lists json under search.formats, and that its engines answer"
}

func (s Settings) request(q Query) (address string, header http.Header, err error) {
	header = http.Header{"Accept": {"application/json"}}
	switch {
	case s.Backend == "brave":
		key := strings.TrimSpace(cmp.Or(s.Key, os.Getenv("BRAVE_API_KEY"), os.Getenv("BRAVE_SEARCH_API_KEY")))
		if key == "" {
			return "", nil, fault.New(fault.Usage, "Brave's search needs a key").WithHint("set BRAVE_API_KEY, or search.key in the config")
		}
		header.Set(braveKeyHeader, key)
		q.Query = fitForBrave(q.Query)
	case s.Backend != "" && s.Backend != "searxng":
		return "", nil, fault.New(fault.Usage, "%q is not a search backend", s.Backend).WithHint("use searxng or brave; pipe any other provider's JSON to --stdin-results")
	case s.Endpoint == "":
		return "", nil, fault.New(fault.Usage, "no search provider is configured").
			WithHint("pipe a provider's JSON to --stdin-results, or pass --endpoint SEARXNG_URL or --backend brave; by hand, open %s", q.URL)
	}
	u, err := fetch.ParseURL(cmp.Or(s.Endpoint, braveEndpoint))
	if err != nil {
		return "", nil, err
	}
	query := u.Query()
	if query.Set("q", q.Query); s.Backend != "brave" {
		query.Set("format", "json")
		u.Path = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), "/search") + "/search"
	}
	u.RawQuery = query.Encode()
	return u.String(), header, nil
}
