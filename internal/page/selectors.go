package page

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"bexec/internal/fault"
	"bexec/internal/page/locator"
	"bexec/internal/page/outline"
)

var selectorLibrary = embedded("selectors.js", "see/selectors.js")

// Control is an element and a target for it that should outlast the document.
type Control struct {
	Role, Name, Selector string
}

// Controls lists up to limit controls of the frame's own document, below root unless that is zero.
// Fields and buttons come before links, and of many that look alike it keeps the first few.
// It also returns how many it left out.
func (f *Frame) Controls(ctx context.Context, root Target, limit int) (controls []Control, left int, err error) {
	s, err := f.surveyAll(ctx, SnapshotOptions{Interactive: true, Root: root, Timeout: f.Tab.Context.ActionTimeout})
	if err != nil {
		return nil, 0, err
	}
	nodes := slices.DeleteFunc(s.nodes, func(n outline.Node) bool { return !n.IsOperable() || n.Role == "option" })
	total, twins := len(nodes), map[[2]string]int{}
	const twinsKept = 3
	nodes = slices.DeleteFunc(nodes, func(n outline.Node) bool {
		twins[[2]string{n.Role, n.Name}]++
		return n.Name != "" && twins[[2]string{n.Role, n.Name}] > twinsKept
	})
	slices.SortStableFunc(nodes, func(a, b outline.Node) int {
		return cmp.Compare(strings.Count(a.Role, "link"), strings.Count(b.Role, "link"))
	})
	nodes = nodes[:min(len(nodes), limit)]
	numbers := make([]int, len(nodes))
	for i, n := range nodes {
		numbers[i] = n.Ref
	}
	var found []struct {
		Stable string `json:"stable"`
		Path   string `json:"path"`
	}
	s.world.Install(selectorLibrary())
	if err := s.world.Call(ctx, "selectorsFor", &found, numbers); err != nil {
		return nil, 0, err
	}
	single := slices.DeleteFunc(slices.Clone(nodes), func(n outline.Node) bool { return twins[[2]string{n.Role, n.Name}] > 1 })
	byRole, err := s.world.roleSelectors(ctx, single)
	for i, n := range nodes {
		if selector := cmp.Or(found[i].Stable, byRole[n.Ref], found[i].Path); selector != "" {
			controls = append(controls, Control{n.Role, n.Name, selector})
		}
	}
	return controls, total - len(controls), err
}

// roleSelectors gives a getByRole target, by number, for each node that one would name alone.
func (w *World) roleSelectors(ctx context.Context, nodes []outline.Node) (map[int]string, error) {
	type question struct {
		Steps  []locator.Step `json:"steps"`
		Number int            `json:"number"`
	}
	asked, selectors := []question{}, map[int]string{}
	for _, n := range nodes {
		selector := fmt.Sprintf("getByRole('%s', { name: '%s' })", strings.ToLower(n.Role), strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(n.Name))
		if steps, err := locator.Parse(selector); err == nil && n.Name != "" && n.Role != "clickable" && len(n.Name) <= 80 {
			asked, selectors[n.Ref] = append(asked, question{steps, n.Ref}), selector
		}
	}
	var alone []bool
	err := w.Call(ctx, "namedAlone", &alone, asked)
	for i, is := range alone {
		if !is {
			delete(selectors, asked[i].Number)
		}
	}
	return selectors, err
}

// TrySelector says whether a selector is ok, hidden, missing, ambiguous or invalid, and for the last three what is wrong.
func (f *Frame) TrySelector(ctx context.Context, selector string, timeout time.Duration) (status, problem string, err error) {
	var visible bool
	target, err := ParseTarget(selector)
	if err == nil {
		_, err = f.onElement(ctx, target, ElementCall{Fn: "isVisible", Timeout: timeout}, &visible)
	}
	switch {
	case err == nil && visible:
		return "ok", "", nil
	case err == nil:
		return "hidden", "", nil
	case fault.Is(err, fault.Value):
		return "invalid", err.Error(), nil
	case missOf(err) == MissSeveral:
		return "ambiguous", err.Error(), nil
	case fault.Is(err, fault.Element):
		return "missing", err.Error(), nil
	}
	return "", "", err
}
