package research

import (
	"slices"
	"strings"

	"bexec/internal/web/fetch"
	"bexec/internal/web/reader"
)

// BrowsePlan proposes what a browser could still find. It runs nothing.
type BrowsePlan struct {
	Schema      string   `json:"schemaVersion"`
	Query       string   `json:"query"`
	NeedsBrowse bool     `json:"needsBrowse"`
	Pending     []string `json:"pending"`
	Actions     []Action `json:"actions"`
}

// Action is a page to open, and the shell commands that do so.
type Action struct {
	URL      string   `json:"url"`
	Reasons  []string `json:"reasons"`
	Commands []string `json:"commands"`
}

// searchReason marks an action that looks for new candidates rather than reads a known one.
const searchReason = "constraints-pending"

// PlanBrowsing lists the candidates that a browser may read better, then the
// searches that bear on open constraints. plan may be nil.
func PlanBrowsing(plan *Plan, e *Enrichment) *BrowsePlan {
	b := &BrowsePlan{Schema: browseSchema, Query: e.Query, Pending: e.Summary.Pending}
	if e.Summary.Ready {
		return b
	}
	for _, c := range e.Candidates {
		if c == nil {
			continue
		}
		if flags := flagsFor(c.Fetch); flags != "" {
			b.propose(c.URL, string(c.Fetch.Verdict), "bexec read "+flags+" ")
		}
	}
	if plan != nil {
		for _, q := range plan.Queries {
			if slices.ContainsFunc(q.ConstraintIDs, func(id string) bool { return slices.Contains(b.Pending, id) }) {
				b.propose(q.URL, searchReason, "bexec call goto_url ", "bexec call snapshot --urls")
			}
		}
	}
	return b
}

// propose adds an action whose first command ends with the address.
func (b *BrowsePlan) propose(address, reason, opening string, then ...string) {
	if u, err := fetch.ParseURL(address); err == nil {
		quoted := "'" + strings.ReplaceAll(u.String(), "'", `'\''`) + "'"
		b.Actions = append(b.Actions, Action{u.String(), []string{reason}, append([]string{opening + quoted}, then...)})
		b.NeedsBrowse = true
	}
}

// flagsFor gives the next rung of the ladder, or "" if none would help.
func flagsFor(f Fetched) string {
	switch {
	case f.Refused:
		return ""
	case f.Verdict == reader.AuthRequired || f.Verdict == reader.Paywall:
		return "--browser-session user"
	case f.ChromeUsed && (f.Verdict == reader.Challenge || f.Verdict == reader.Blocked):
		return "--headed --browser-session interactive"
	case f.Verdict == reader.NeedsBrowser || f.Verdict == reader.Challenge || f.Verdict == reader.Blocked:
		return "--render required"
	case f.Verdict == reader.Weak && !f.ChromeUsed && len(f.Warnings) > 0:
		return "--render required"
	}
	return ""
}
