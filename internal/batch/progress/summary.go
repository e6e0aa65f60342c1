package progress

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"bexec/internal/batch/item"
	"bexec/internal/batch/ledger"
	"bexec/internal/fault"
	"bexec/internal/guard"
)

// How many different errors are counted, and how many of those are shown.
const (
	maxGroups   = 1000
	shownGroups = 5
)

// Group is the failures that differ only in their particulars.
type Group struct {
	Count int `json:"count"`
	// Input and Error are those of one of them: one with a trace, if any has one.
	Input item.Item    `json:"input"`
	Error *fault.Error `json:"error"`
}

// Errors counts a run's failures by cause. Its zero value is ready for use.
type Errors struct{ groups map[string]*Group }

// Add counts a failed result.
func (e *Errors) Add(result item.Result) {
	if e.groups == nil {
		e.groups = map[string]*Group{}
	}
	cause := Cause(result.Error)
	if e.groups[cause] == nil && len(e.groups) >= maxGroups {
		cause = fmt.Sprint(result.Error.Kind, result.Error.Line)
	}
	group := e.groups[cause]
	if group == nil {
		group = &Group{}
		e.groups[cause] = group
	}
	if group.Count++; group.Error == nil || group.Error.Trace == "" && result.Error.Trace != "" {
		group.Input, group.Error = result.Input, result.Error
	}
}

// Commonest returns the largest groups, largest first.
func (e *Errors) Commonest() []*Group {
	groups := slices.SortedFunc(maps.Values(e.groups), func(a, b *Group) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Error.Message, b.Error.Message))
	})
	return groups[:min(len(groups), shownGroups)]
}

// Cause is what failures have in common when they are the same problem: the
// kind, the line, and the message without its addresses and numbers.
func Cause(err *fault.Error) string {
	first, _, _ := strings.Cut(err.Message, "\n")
	words := strings.Fields(first[:min(len(first), 300)])
	for i, word := range words {
		isStatus := i > 0 && (words[i-1] == "Error" || words[i-1] == "answered")
		if strings.Contains(word, "/") || strings.ContainsFunc(word, unicode.IsDigit) && !isStatus {
			words[i] = "_"
		}
	}
	return fmt.Sprint(err.Kind, err.Line, words)
}

// Summary is how a run went.
type Summary struct {
	ledger.Counts `json:",inline"`
	Seconds       float64  `json:"seconds"`
	Errors        []*Group `json:"errors"`
}

// Print writes s for a person.
func (s *Summary) Print(w io.Writer) {
	text := fmt.Sprintf("%d succeeded, %d failed", s.OK, s.Failed)
	for _, part := range []struct {
		count int
		what  string
	}{{s.Skipped, "skipped (done earlier)"}, {s.Repeats, "dropped (repeats)"}, {s.Left(), "not run yet"}} {
		if part.count > 0 {
			text += fmt.Sprintf(", %d %s", part.count, part.what)
		}
	}
	text += fmt.Sprintf(" in %.1f s", s.Seconds)
	if ran := s.OK + s.Failed; ran > 0 && s.Seconds > 0 {
		text += " (" + perSecond(float64(ran)/s.Seconds) + ")"
	}
	fmt.Fprintln(w, text)
	if len(s.Errors) > 0 {
		fmt.Fprintln(w, "Commonest errors:")
	}
	for _, group := range s.Errors {
		fmt.Fprintln(w, guard.Printable(group.describe()))
	}
}

func (g *Group) describe() string {
	text := fmt.Sprintf("%d × %s: %.500s\nitem: %.200s", g.Count, g.Error.Kind, g.Error.Message, g.Input.JSON)
	if g.Error.Traceback != "" {
		text += "\n" + strings.TrimRight(g.Error.Traceback, "\n")
	}
	if g.Error.Hint != "" {
		text += "\nhint: " + g.Error.Hint
	}
	if g.Error.Trace != "" {
		text += "\ntrace: " + g.Error.Trace
	}
	return "  " + strings.ReplaceAll(text, "\n", "\n      ")
}
