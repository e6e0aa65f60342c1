package page

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bexec/internal/fault"
	"bexec/internal/page/locator"
	"bexec/internal/page/outline"
	"bexec/internal/regex"
)

// findPause is the longest that Find waits for a change in its frame before it looks in the frames below again.
const findPause = 50 * time.Millisecond

// Criteria are what an element must have. An empty one is not asked for.
type Criteria struct {
	Role, Name, Text, Label, Placeholder, TestID string
	// Exact makes texts match whole and in the same letter case.
	Exact bool
	// Regexes holds, by a criterion's name in lower case, the source of a RegExp that stands in for its text.
	Regexes map[string]string
}

// target is the query that each criterion narrows in turn.
func (c Criteria) target() (Target, error) {
	var t Target
	var words []string
	for _, pair := range [][2]string{{"role", c.Role}, {"testid", c.TestID}, {"label", c.Label}, {"placeholder", c.Placeholder}, {"name", c.Name}, {"text", c.Text}} {
		by, text := pair[0], pair[1]
		if strings.TrimSpace(text) == "" {
			continue
		}
		step := locator.Step{By: by, Match: locator.Match{Text: text, Exact: c.Exact}, Narrow: !t.IsZero()}
		if by == "role" {
			step = locator.ByRole(text)
		} else if source := c.Regexes[by]; source != "" {
			step.Match = locator.Match{Text: source, Regex: true, Flags: regex.JavaScriptFlags}
		}
		t.steps, words = append(t.steps, step), append(words, fmt.Sprintf("%s='%s'", by, text))
	}
	if t.IsZero() {
		return t, fault.New(fault.Type, "there is nothing to look for").WithHint("give role=, name=, text=, label=, placeholder= or testid=")
	}
	t.source = strings.Join(words, ", ")
	return t, nil
}

// match is an element that a search has found.
type match struct {
	world *World
	mention
}

func (m match) ref() string { return outline.Ref(m.world.refOf(m.Number)) }

// FindAll returns the refs of the visible elements that meet the criteria, in this frame and then in those below it.
func (f *Frame) FindAll(ctx context.Context, c Criteria) ([]string, error) {
	t, err := c.target()
	if err != nil {
		return nil, err
	}
	matches, err := f.search(ctx, t, true)
	refs := make([]string, len(matches))
	for i, m := range matches {
		refs[i] = m.ref()
	}
	return refs, err
}

// Find waits for the one element that FindAll would give, or with nth for the one at that index.
func (f *Frame) Find(ctx context.Context, c Criteria, nth *int, timeout time.Duration) (string, error) {
	t, err := c.target()
	if err != nil {
		return "", err
	}
	deadline := time.Now().Add(timeout)
	for first := true; ; first = false {
		began := time.Now()
		matches, err := f.search(ctx, t, first || began.After(deadline))
		if err != nil {
			return "", err
		}
		if found, err := pick(t, matches, nth); found != "" || err != nil {
			return found, err
		} else if began.After(deadline) || timeout == 0 {
			return "", f.explainNotFound(ctx, t, len(matches), nth, timeout)
		}
		err = f.InWorld(ctx, func(w *World) error {
			w.Install(elementLibrary())
			return w.Call(ctx, "pageChange", nil, findPause.Milliseconds(), time.Since(began).Milliseconds())
		})
		if err != nil {
			return "", err
		}
	}
}

// pick returns the ref of the match that is meant, or "" if there is none yet.
func pick(t Target, matches []match, nth *int) (string, error) {
	if nth != nil {
		if i := *nth; i >= 0 && i < len(matches) {
			return matches[i].ref(), nil
		} else if i < 0 && -i <= len(matches) {
			return matches[len(matches)+i].ref(), nil
		}
		return "", nil
	}
	if visible := slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return m.Hidden }); len(visible) > 0 {
		matches = visible
	}
	switch len(matches) {
	case 0:
		return "", nil
	case 1:
		return matches[0].ref(), nil
	}
	var words []string
	for _, m := range matches[:min(len(matches), 8)] {
		words = append(words, m.world.list([]mention{m.mention}))
	}
	return "", missError{MissSeveral, fault.New(fault.Element, "%s is ambiguous: %d elements match: %s", t, len(matches), strings.Join(words, ", ")).
		WithHint("use one of these refs, pass nth=, or call find_all()")}
}

func (f *Frame) explainNotFound(ctx context.Context, t Target, count int, nth *int, waited time.Duration) error {
	if count > 0 {
		return missError{MissNone, fault.New(fault.Element, "%s matches %d elements, so there is no nth=%d", t, count, *nth).WithHint("nth counts from 0")}
	}
	w, err := f.elementWorld(ctx)
	if err != nil {
		return err
	}
	return w.explainMiss(ctx, t, outcome{Miss: MissNone}, waited)
}

// search looks in the frame and in the visible frames below it. With thorough it first looks for new closed shadow roots.
func (f *Frame) search(ctx context.Context, t Target, thorough bool) (matches []match, err error) {
	var found struct {
		Mentions []mention `json:"mentions"`
		Frames   []string  `json:"frames"`
	}
	var world *World
	err = f.InWorld(ctx, func(w *World) error {
		world = w
		w.Install(elementLibrary())
		w.Install(readLibrary())
		w.nameFrames(ctx)
		if thorough {
			document, err := w.documentHandle(ctx)
			if err == nil {
				_, err = w.countClosedRoots(document).adopt(ctx)
			}
			if err != nil {
				return err
			}
		}
		return w.Call(ctx, "findInDocument", &found, t.steps, len(f.Children()) > 0)
	})
	for _, m := range found.Mentions {
		matches = append(matches, match{world, m})
	}
	for _, id := range found.Frames {
		child, gone := f.Tab.Frame(id)
		if gone != nil {
			continue
		}
		below, err := child.search(ctx, t, thorough)
		if err != nil && !child.Detached() {
			return nil, err
		}
		matches = append(matches, below...)
	}
	return matches, err
}
