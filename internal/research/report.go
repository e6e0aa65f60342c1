package research

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The statuses of a search.
const (
	Sufficient   = "sufficient"
	Partial      = "partial"
	BrowseNeeded = "browse-needed"
	Insufficient = "insufficient"
)

// Report is the outcome of a search.
type Report struct {
	Schema string `json:"schemaVersion"`
	Query  string `json:"query"`
	Status string `json:"status"`
	// EvidenceStatus repeats Status under the name that agbrowse gives it.
	EvidenceStatus string `json:"evidenceStatus"`
	// Results are best first. Each one's Rank is still the provider's.
	Results  []*Candidate `json:"results"`
	Unread   int          `json:"unread,omitzero"`
	Findings []Finding    `json:"constraints"`
	Next     []Action     `json:"next"`
	Deep     *Deep        `json:"deep"`
}

// Deep is a chat site's answer about the open constraints. It is not evidence.
type Deep struct {
	Vendor string `json:"vendor"`
	Text   string `json:"text"`
	Error  string `json:"error,omitzero"`
}

// NewReport orders the candidates and settles the status. deep may be nil.
func NewReport(e *Enrichment, deep *Deep) *Report {
	r := &Report{Schema: searchSchema, Query: e.Query, Results: slices.Clone(e.Candidates), Unread: e.Unread, Findings: e.Findings, Next: PlanBrowsing(e.Plan, e).Actions, Deep: deep}
	slices.SortStableFunc(r.Results, func(a, b *Candidate) int {
		return cmp.Or(len(b.ConstraintIDs)-len(a.ConstraintIDs), cmp.Compare(b.Score, a.Score), min(1, len(b.content))-min(1, len(a.content)))
	})
	switch {
	case e.Summary.Ready:
		r.Status = Sufficient
	case len(e.Summary.Supported) > 0 || deep != nil && deep.Text != "":
		r.Status = Partial
	case slices.ContainsFunc(r.Next, func(a Action) bool { return a.Reasons[0] != searchReason }):
		r.Status = BrowseNeeded
	default:
		r.Status = Insufficient
	}
	r.EvidenceStatus = r.Status
	return r
}

// DeepPrompt asks about the open constraints. It holds nothing from the pages
// that were read, which may be private, or written to steer a model.
func DeepPrompt(e *Enrichment) string {
	var b strings.Builder
	fmt.Fprintf(&b, "I am researching this question: %s\n\nI have found no source yet for:\n", e.Query)
	for _, f := range e.Findings {
		if f.Status != supported {
			fmt.Fprintf(&b, "- %s\n", strings.TrimSpace(f.Subject+" "+f.Text))
		}
	}
	return b.String() + "\nAnswer each point with the URL of a primary source, and say so where you have none."
}

// String words the report for a terminal.
func (r *Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Evidence: %s\n", r.Status)
	for _, f := range r.Findings {
		fmt.Fprintf(&b, "\n%s %s: %s\n", f.ID, f.Status, f.Text)
		if f.Status != supported && len(f.Missing) > 0 {
			fmt.Fprintf(&b, "   no page mentions: %s\n", strings.Join(f.Missing, ", "))
		}
		for _, p := range f.Evidence {
			fmt.Fprintf(&b, "   > %s\n     %s\n", strings.TrimPrefix(p.Heading+": "+p.Text, ": "), p.URL)
		}
	}
	fmt.Fprintf(&b, "\nResults: %d\n", len(r.Results))
	for i, c := range r.Results {
		fmt.Fprintf(&b, "%d. [%s] %s\n", i+1, c.Fetch.Verdict, strings.TrimSpace(c.URL+" "+excerpt(c.Title, 120)))
		if c.Fetch.Error != "" {
			fmt.Fprintf(&b, "   %s\n", excerpt(c.Fetch.Error, 200))
		}
	}
	if r.Unread > 0 {
		fmt.Fprintf(&b, "%d more were not read; --max-results takes up to %d.\n", r.Unread, maxResults)
	}
	if len(r.Next) > 0 {
		b.WriteString("\nTo look further:\n")
	}
	for _, a := range r.Next {
		fmt.Fprintf(&b, "   %s\n", strings.Join(a.Commands, " && "))
	}
	if r.Deep != nil {
		fmt.Fprintf(&b, "\nFrom %s (not checked):\n%s\n", r.Deep.Vendor, cmp.Or(r.Deep.Text, "no answer: "+r.Deep.Error))
	}
	return strings.TrimSpace(b.String())
}
