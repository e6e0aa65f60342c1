package research

import (
	"cmp"
	"slices"

	"bexec/internal/research/terms"
)

// How well a constraint is met.
const (
	supported = "supported"
	related   = "related"
	pending   = "pending"
)

const (
	// A passage supports a constraint with this share of its terms, and is related with half.
	supportShare = 0.75
	relatedShare = 0.5
	// maxEvidence is how many passages are kept for a constraint, on a page and over all.
	maxEvidence = 3
)

// Passage is text from a page that was read.
type Passage struct {
	URL     string `json:"url,omitzero"`
	Heading string `json:"heading,omitzero"`
	Text    string `json:"text"`
	// Score is its BM25 score.
	Score float64 `json:"score"`
	// Supports lists the constraints that it meets. With none, it is only related.
	Supports []string `json:"supports"`
}

// Finding is the evidence for one constraint.
type Finding struct {
	Constraint
	// Status is supported, related or pending.
	Status   string    `json:"status"`
	Evidence []Passage `json:"evidence"`
	// Missing lists the terms that no page has.
	Missing []string `json:"missingTerms"`
}

// demand is a constraint as terms.
type demand struct{ own, subject []terms.Term }

func newDemand(c Constraint) demand { return demand{terms.Of(c.Text), terms.Of(c.Subject)} }

// grade says how well a passage of page meets the demand.
func (d demand) grade(page *document, p *passage) string {
	if slices.ContainsFunc(d.subject, func(t terms.Term) bool { return t.Share(page.has) < relatedShare }) {
		return pending
	}
	var all, found, topical float64
	says, onlyNames := false, true
	for _, t := range d.own {
		share := t.Share(p.has)
		if t.Name && !isNumber(t) {
			share = t.Share(page.has) // a page says "it" after naming its subject once
		}
		if t.Name && share < 1 {
			return pending
		}
		all, found = all+t.Weight(), found+t.Weight()*share
		if !t.Name {
			onlyNames, topical = false, topical+t.Weight()*share
		}
		says = says || t.Share(func(token string) bool { return p.own[token] > 0 }) > 0
	}
	switch {
	case !says || topical == 0 && !onlyNames:
		return pending
	case found >= supportShare*all && (onlyNames || topical >= relatedShare*(all-d.names())):
		return supported
	case found >= relatedShare*all:
		return related
	}
	return pending
}

func (d demand) names() (n float64) {
	for _, t := range d.own {
		if t.Name {
			n++
		}
	}
	return n
}

func isNumber(t terms.Term) bool { return t.Text[0] >= '0' && t.Text[0] <= '9' }

// match is a passage that bears on a constraint.
type match struct {
	candidate *Candidate
	passage   *passage
	grade     string
	score     float64
}

// weigh fills in each candidate's passages, and returns each constraint's evidence.
func weigh(constraints []Constraint, candidates []*Candidate) []Finding {
	wanted := map[string]bool{}
	for _, c := range constraints {
		for _, t := range slices.Concat(terms.Of(c.Text), terms.Of(c.Subject)) {
			for _, token := range t.Tokens() {
				wanted[token] = true
			}
		}
	}
	documents := make([]*document, len(candidates))
	for i, c := range candidates {
		documents[i] = cut(c.Fetch.Title, c.content, wanted)
	}
	rank := newRanking(documents)
	findings := make([]Finding, len(constraints))
	for i, constraint := range constraints {
		d := newDemand(constraint)
		var matches []match
		for j, page := range documents {
			best := d.bestOn(page, candidates[j], rank)
			for _, m := range best {
				m.candidate.cite(m, constraint.ID)
			}
			matches = append(matches, best...)
		}
		findings[i] = newFinding(constraint, strongest(matches))
		for _, t := range slices.Concat(d.subject, d.own) {
			if !slices.ContainsFunc(documents, func(page *document) bool { return t.Share(page.has) >= supportShare }) {
				findings[i].Missing = append(findings[i].Missing, t.Text)
			}
		}
	}
	return findings
}

func (d demand) bestOn(page *document, c *Candidate, rank *ranking) []match {
	var matches []match
	for _, p := range page.passages {
		if grade := d.grade(page, p); grade != pending {
			matches = append(matches, match{c, p, grade, rank.score(p, slices.Concat(d.own, d.subject))})
		}
	}
	return strongest(matches)
}

// strongest keeps the best few, and related ones only where none supports.
func strongest(matches []match) []match {
	if slices.ContainsFunc(matches, func(m match) bool { return m.grade == supported }) {
		matches = slices.DeleteFunc(matches, func(m match) bool { return m.grade != supported })
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return matches[:min(len(matches), maxEvidence)]
}

func newFinding(c Constraint, matches []match) Finding {
	f := Finding{Constraint: c, Status: pending}
	for _, m := range matches {
		p := Passage{URL: m.candidate.Fetch.FinalURL, Heading: m.passage.heading, Text: m.passage.text, Score: m.score}
		if f.Status = m.grade; m.grade == supported {
			p.Supports = []string{c.ID}
		}
		f.Evidence = append(f.Evidence, p)
	}
	return f
}

// cite adds a passage to the candidate's, which stay best first.
func (c *Candidate) cite(m match, id string) {
	i := slices.IndexFunc(c.Passages, func(p Passage) bool { return p.Text == m.passage.text })
	if i < 0 {
		i, c.Passages = len(c.Passages), append(c.Passages, Passage{Heading: m.passage.heading, Text: m.passage.text})
	}
	p := &c.Passages[i]
	p.Score, c.Score = max(p.Score, m.score), max(c.Score, m.score)
	if m.grade == supported && !slices.Contains(p.Supports, id) {
		p.Supports = append(p.Supports, id)
		if !slices.Contains(c.ConstraintIDs, id) {
			c.ConstraintIDs = append(c.ConstraintIDs, id)
		}
	}
	slices.SortStableFunc(c.Passages, func(a, b Passage) int {
		return cmp.Or(len(b.Supports)-len(a.Supports), cmp.Compare(b.Score, a.Score))
	})
}
