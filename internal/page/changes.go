package page

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/page/outline"
)

// takenSnapshot is what a tab keeps of its last snapshot, to compare the next with.
type takenSnapshot struct {
	frame   *Frame
	options SnapshotOptions
	nodes   []outline.Node
	texts   []Pending
}

type lastSnapshot struct{ atomic.Pointer[takenSnapshot] }

// Snapshot is Elements, and becomes what Changes compares with.
func (f *Frame) Snapshot(ctx context.Context, o SnapshotOptions) ([]outline.Node, error) {
	taken, err := f.takeSnapshot(ctx, o)
	if err != nil {
		return nil, err
	}
	return taken.nodes, nil
}

func (f *Frame) takeSnapshot(ctx context.Context, o SnapshotOptions) (*takenSnapshot, error) {
	o.withText = o.Interactive // otherwise the text is among the nodes
	s, err := f.surveyAll(ctx, o)
	if err != nil {
		return nil, err
	}
	taken := &takenSnapshot{frame: f, options: o, nodes: s.flatten(nil, 0)}
	if o.withText {
		taken.texts = s.texts()
	}
	Local[lastSnapshot](&f.Tab.Locals).Store(taken)
	return taken, nil
}

func (s *survey) texts() []Pending {
	texts := []Pending{s.text}
	for i := range s.nodes {
		if inner := s.frames[i]; inner != nil && inner.err == nil {
			texts = append(texts, inner.texts()...)
		}
	}
	return texts
}

// Changes takes the tab's last snapshot again, and returns the lines that differ, marked - and +.
// After an interactive snapshot, which lists no text, changes of text follow those of elements.
func (t *Tab) Changes(ctx context.Context) ([]string, error) {
	before := Local[lastSnapshot](&t.Locals).Load()
	if before == nil {
		return nil, fault.New(fault.Browser, "tab %s has no snapshot to compare with", t.Alias).WithHint("call snapshot() before the change")
	}
	after, err := before.frame.takeSnapshot(ctx, before.options)
	if err != nil {
		return nil, err
	}
	changes := outline.Diff(outline.Lines(before.nodes), outline.Lines(after.nodes))
	return append(changes, outline.Diff(before.textLines(ctx), after.textLines(ctx))...), ctx.Err()
}

// textLines gives the visible text as lines, without those that only repeat the names of elements.
func (s *takenSnapshot) textLines(ctx context.Context) []string {
	names := map[string]bool{"": true}
	for _, n := range s.nodes {
		names[n.Name], names[n.Text], names[n.Value] = true, true, true
	}
	var nodes []outline.Node
	for _, pending := range s.texts {
		var text string
		_ = pending.Wait(ctx, &text) // a document that went away at once has no text
		for line := range strings.Lines(text) {
			nodes = append(nodes, outline.Node{Role: "text", Text: clip.OneLine(line)})
		}
	}
	return outline.Lines(slices.DeleteFunc(nodes, func(n outline.Node) bool { return names[n.Text] }))
}
