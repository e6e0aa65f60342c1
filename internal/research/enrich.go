package research

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"bexec/internal/fault"
	"bexec/internal/web/reader"
)

const (
	// DefaultResults is how many candidates are read, unless told otherwise.
	DefaultResults = 5
	maxResults     = 200
	readsAtOnce    = 8
	excerptChars   = 800
)

// ReadFunc reads one URL through the ladder.
type ReadFunc func(ctx context.Context, url string) (*reader.Result, error)

// Enrichment is what reading the candidates showed.
type Enrichment struct {
	Schema     string       `json:"schemaVersion"`
	Query      string       `json:"query"`
	Candidates []*Candidate `json:"candidates"`
	// Unread counts the rows past the limit.
	Unread   int       `json:"unread,omitzero"`
	Findings []Finding `json:"constraints"`
	Summary  Summary   `json:"summary"`
	Plan     *Plan     `json:"plan,omitzero"`
}

// Candidate is a provider's row, once read.
type Candidate struct {
	Row
	Fetch Fetched `json:"fetch"`
	// ConstraintIDs are the constraints that the page supports, and Score is its best passage's.
	ConstraintIDs []string  `json:"constraintIds"`
	Score         float64   `json:"score"`
	Passages      []Passage `json:"passages"`

	content string
}

// Fetched is a read in brief.
type Fetched struct {
	OK         bool           `json:"ok"`
	Verdict    reader.Verdict `json:"verdict"`
	Source     string         `json:"source"`
	FinalURL   string         `json:"finalUrl"`
	Title      string         `json:"title"`
	Excerpt    string         `json:"textExcerpt"`
	Warnings   []string       `json:"warnings"`
	ChromeUsed bool           `json:"chromeUsed"`
	// Error says why there is no text. Refused says that the cause is the user's own guards.
	Error   string `json:"error,omitzero"`
	Refused bool   `json:"refused,omitzero"`
}

// Summary says which constraints are met. It is ready when every mandatory one is.
type Summary struct {
	Ready     bool     `json:"ready"`
	Status    string   `json:"status"`
	Supported []string `json:"supported"`
	Pending   []string `json:"pending"`
}

// CheckLimit refuses a number of candidates that Enrich would.
func CheckLimit(limit int) error {
	if limit < 1 || limit > maxResults {
		return fault.New(fault.Usage, "cannot read %d results", limit).WithHint("pass --max-results from 1 to %d", maxResults)
	}
	return nil
}

// Enrich reads the first limit rows at once, and weighs their text against the plan.
func Enrich(ctx context.Context, plan *Plan, rows []Row, limit int, read ReadFunc) (*Enrichment, error) {
	if err := CheckLimit(limit); err != nil {
		return nil, err
	}
	if len(plan.Constraints) == 0 {
		return nil, fault.New(fault.Usage, "the plan has no constraints").WithHint("make one with `bexec research plan QUESTION`")
	}
	e := &Enrichment{Schema: enrichmentSchema, Query: plan.Problem, Plan: plan, Unread: max(0, len(rows)-limit)}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(readsAtOnce)
	for _, row := range rows[:min(limit, len(rows))] {
		c := &Candidate{Row: row}
		e.Candidates = append(e.Candidates, c)
		group.Go(func() error { return c.read(ctx, read) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	e.Findings = weigh(plan.Constraints, e.Candidates)
	e.Summary = summarize(e.Findings)
	return e, nil
}

// read fails only for what would fail every candidate.
func (c *Candidate) read(ctx context.Context, read ReadFunc) error {
	r, err := read(ctx, c.URL)
	switch {
	case err == nil:
		c.Fetch, c.content, c.Title = Brief(r), r.Content, cmp.Or(c.Title, r.Title)
	case ctx.Err() != nil || fault.Is(err, fault.Usage) || fault.Is(err, fault.NeedsUser):
		return err
	case fault.Is(err, fault.Policy):
		c.Fetch = Fetched{Verdict: reader.Blocked, FinalURL: c.URL, Error: err.Error(), Refused: true}
	case fault.Is(err, fault.Lost):
		c.Fetch = Fetched{Verdict: reader.NeedsBrowser, FinalURL: c.URL, Error: err.Error()}
	default:
		c.Fetch = Fetched{Verdict: reader.Failed, FinalURL: c.URL, Error: err.Error()}
	}
	return nil
}

// Brief shortens a read to its verdict and the start of its text.
func Brief(r *reader.Result) Fetched {
	f := Fetched{
		OK: r.OK, Verdict: r.Verdict, Source: r.Source, FinalURL: r.FinalURL, Title: r.Title,
		Excerpt: excerpt(r.Content, excerptChars), Warnings: r.Warnings, ChromeUsed: r.ChromeUsed,
	}
	if r.Error != nil {
		f.Error = r.Error.Message
	}
	return f
}

func summarize(findings []Finding) Summary {
	s := Summary{Status: "insufficient-evidence"}
	for _, f := range findings {
		if f.Status == supported {
			s.Supported = append(s.Supported, f.ID)
		} else {
			s.Pending = append(s.Pending, f.ID)
		}
	}
	if len(s.Supported) > 0 && !slices.ContainsFunc(findings, func(f Finding) bool { return f.Status != supported && f.mandatory() }) {
		s.Ready, s.Status = true, "complete"
	}
	return s
}
