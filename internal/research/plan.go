// Package research answers a question with evidence: it plans queries, takes
// candidates from a search provider, reads them, and finds the passages that
// speak to each part of the question. It matches words, and uses no model.
package research

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/research/terms"
)

// The schemaVersion of each stage's output.
const (
	planSchema       = "research-plan-v1"
	resultsSchema    = "search-results-v1"
	enrichmentSchema = "research-fetch-enrichment-v1"
	browseSchema     = "research-browse-escalation-v1"
	searchSchema     = "bexec-search-v1"
)

const (
	maxQuestion    = 4000
	maxConstraints = 32
	// DefaultQueries is how many queries a plan holds at most, unless told otherwise.
	DefaultQueries = 3
)

// Plan splits a question into constraints and the queries that could find them.
type Plan struct {
	Schema      string       `json:"schemaVersion"`
	Problem     string       `json:"problem"`
	SourceHints []string     `json:"sourceHints"`
	Constraints []Constraint `json:"constraints"`
	Queries     []Query      `json:"atomicQueries"`
}

// Constraint is one part of a question.
type Constraint struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Subject is what a part such as "its weight" is about. A page must mention it.
	Subject string `json:"subject,omitzero"`
	// Mandatory is true unless set to false.
	Mandatory *bool `json:"mandatory"`
}

func (c Constraint) mandatory() bool { return c.Mandatory == nil || *c.Mandatory }

// Query is something to type into a search site.
type Query struct {
	Query         string   `json:"query"`
	ConstraintIDs []string `json:"constraintIds"`
	Purpose       string   `json:"purpose"`
	// Route names the site, and URL is the query's address there.
	Route string `json:"route"`
	URL   string `json:"url"`
}

// site is a place to search, and the words in a question that call for it.
type site struct {
	name, url string
	cues      []string
}

// sites ends with the one for any question. Settings.Sites replaces their URLs.
var sites = []site{
	{"namuwiki", "https://namu.wiki/Search?q={query}", []string{"나무위키", "namuwiki"}},
	{"kyobo", "https://search.kyobobook.co.kr/search?keyword={query}", []string{"교보문고", "목차", "출판사", "kyobo"}},
	{"scholar", "https://scholar.google.com/scholar?q={query}", []string{"논문", "학술", "論文", "论文", "peer-reviewed", "research paper", "journal article", "arxiv"}},
	{"naver", "https://search.naver.com/search.naver?query={query}", []string{"네이버", "블로그", "naver"}},
	{"google", "https://www.google.com/search?q={query}", nil},
}

// NewPlan plans a question with at most maxQueries queries.
func NewPlan(question string, maxQueries int, settings Settings) (*Plan, error) {
	p := &Plan{Schema: planSchema, Problem: clip.OneLine(question)}
	if len(p.Problem) > maxQuestion {
		return nil, fault.New(fault.Usage, "the question is longer than %d bytes", maxQuestion).WithHint("ask its parts one at a time")
	}
	clauses := terms.Clauses(p.Problem)
	if len(clauses) == 0 || len(clauses) > maxConstraints {
		return nil, fault.New(fault.Usage, "the question %.80q has %d parts to look for", p.Problem, len(clauses)).
			WithHint("ask for 1 to %d things, naming what they are about", maxConstraints)
	}
	var ids []string
	subject := ""
	for i, clause := range clauses {
		c := Constraint{ID: fmt.Sprintf("c%d", i+1), Text: clause, Mandatory: new(true)}
		c.Subject, subject = subjectOf(terms.Of(clause), subject)
		p.Constraints, ids = append(p.Constraints, c), append(ids, c.ID)
	}
	where := p.chooseSite()
	ask := func(text, purpose string, ids ...string) {
		if len(p.Queries) < maxQueries && !slices.ContainsFunc(p.Queries, func(q Query) bool { return q.Query == text }) {
			address := strings.ReplaceAll(cmp.Or(settings.Sites[where.name], where.url), "{query}", url.QueryEscape(text))
			p.Queries = append(p.Queries, Query{text, ids, purpose, where.name, address})
		}
	}
	ask(p.Problem, "discovery", ids...)
	if len(p.Constraints) > 1 {
		for _, c := range p.Constraints {
			ask(strings.TrimSpace(c.Subject+" "+c.Text), "verification", c.ID)
		}
	}
	return p, nil
}

// subjectOf returns the subject that a clause borrows, and the one that it leaves for the next.
func subjectOf(own []terms.Term, earlier string) (borrowed, next string) {
	var names []string
	for _, t := range own {
		if t.Name && strings.Trim(t.Text, "0123456789.") != "" {
			names = append(names, t.Text)
		}
	}
	named := earlier != strings.ToLower(earlier) || strings.ContainsAny(earlier, "0123456789")
	switch {
	case len(names) > 0:
		return "", strings.Join(names, " ")
	case earlier != "" && (named || len(own) == 1):
		return earlier, earlier
	}
	// Where nothing marks a name, the subject tends to come first.
	return "", own[0].Text
}

func (p *Plan) chooseSite() site {
	chosen := sites[len(sites)-1]
	for _, s := range slices.Backward(sites) {
		if slices.ContainsFunc(s.cues, func(cue string) bool { return strings.Contains(strings.ToLower(p.Problem), cue) }) {
			chosen, p.SourceHints = s, append(p.SourceHints, s.name)
		}
	}
	return chosen
}
