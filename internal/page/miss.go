package page

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/page/outline"
)

// Miss is the reason that a target gave no element to work on.
type Miss string

// The ways to miss.
const (
	MissNone    Miss = "none"    // nothing matches, or several do and all are hidden
	MissSeveral Miss = "several" // several visible elements match
	MissStale   Miss = "stale"   // the ref's element has gone
	MissNotYet  Miss = "notYet"  // the page function was never satisfied
	missInvalid Miss = "invalid"
)

// explainLimit bounds the search for what a target might have meant.
const explainLimit = 2 * time.Second

var nearestLibrary = embedded("nearest.js", "see/nearest.js")

type missError struct {
	miss  Miss
	cause *fault.Error
}

func (e missError) Error() string { return e.cause.Message }
func (e missError) Unwrap() error { return e.cause }

// missOf returns the Miss that err reports, or "" for any other error.
func missOf(err error) Miss {
	e, _ := errors.AsType[missError](err)
	return e.miss
}

// mention is the Mention of lib/refs.js.
type mention struct {
	Number int    `json:"id"`
	Role   string `json:"role"`
	Name   string `json:"name"`
	Tag    string `json:"tag"`
	Hidden bool   `json:"hidden"`
}

// list words elements as `@e3 button "Go" <button#go>`, with commas between.
func (w *World) list(mentions []mention) string {
	words := make([]string, len(mentions))
	for i, m := range mentions {
		node := outline.Node{Ref: w.refOf(m.Number), Role: m.Role, Name: m.Name}
		if m.Role == "" {
			node.Role = m.Tag
		} else if strings.ContainsAny(m.Tag, "#.") {
			node.States = m.Tag
		}
		if words[i] = node.String(); m.Hidden {
			words[i] += " (hidden)"
		}
	}
	return strings.Join(words, ", ")
}

// explainMiss words an outcome that has no value.
func (w *World) explainMiss(ctx context.Context, t Target, out outcome, waited time.Duration) error {
	var after string
	if waited > 0 {
		after = " after " + seconds(waited)
	}
	found := w.list(out.Mentions)
	if more := out.Count - len(out.Mentions); more > 0 {
		found += fmt.Sprintf(" and %d more", more)
	}
	err := fault.New(fault.Element, "no element matches %s%s", t, after).WithHint("snapshot() lists what is on the page")
	switch {
	case out.Miss == missInvalid:
		return fault.New(fault.Value, "cannot use the target %s: %s", t, out.Reason).
			WithHint(`to find an element by its text, write "text=Sign in" or "getByRole('button', { name: 'Sign in' })"`)
	case out.Miss == MissSeveral:
		err = fault.New(fault.Element, "%s is ambiguous: %d visible elements match: %s", t, out.Count, found).
			WithHint("use one of these refs, or a narrower target")
	case out.Miss == MissNotYet:
		err = fault.New(fault.Element, "%s %s", found, out.Reason).WithHint("%s", out.Hint)
		if waited > 0 {
			err.Message += " (waited " + seconds(waited) + ")"
		}
	case out.Miss == MissStale:
		err = w.explainRemoval(t, out.Mentions[0], out.Mentions[1:])
	case out.Count > 0:
		err.Message = fmt.Sprintf("%s matches %d elements, and none is visible%s: %s", t, out.Count, after, found)
	case t.is("point"):
		err = fault.New(fault.Element, "there is no element at %s", t).WithHint("a point must be inside the viewport; scroll first")
	default:
		w.addNearest(ctx, t, err)
	}
	return missError{out.Miss, err}
}

func (w *World) explainRemoval(t Target, was mention, twins []mention) *fault.Error {
	what := "its element"
	if was.Role != "" {
		what = outline.Node{Role: was.Role, Name: clip.Chars(was.Name, maxQuoted)}.String()
	}
	err := fault.New(fault.Element, "%s is stale: %s was removed from the page", t, what).WithHint("take a new snapshot()")
	if len(twins) > 0 {
		err.Message += ", or replaced; like it now: " + w.list(twins)
	}
	return err
}

// addNearest adds what the target may have meant: matches that are hidden or in other frames, or elements like it.
func (w *World) addNearest(ctx context.Context, t Target, err *fault.Error) {
	ctx, cancel := withLimit(ctx, explainLimit)
	defer cancel()
	for _, f := range w.Frame.Tab.Frames() {
		if f == w.Frame {
			continue
		}
		var found []mention
		var out outcome
		other, failed := f.elementWorld(ctx)
		if failed != nil || other.Call(ctx, "(steps) => onElements(steps, mentionVisible, [])", &out, t.steps) != nil || out.decode(&found) != nil || len(found) == 0 {
			continue
		}
		err.Message += fmt.Sprintf("; in the frame at %s: %s", clip.Chars(f.URL(), maxQuoted), other.list(found))
		err.Hint = "a ref works from any frame; for other targets, choose the frame with frame(…)"
		return
	}
	var nearest []mention
	w.Install(nearestLibrary())
	if w.Call(ctx, "nearestElements", &nearest, t.steps) == nil && len(nearest) > 0 {
		err.Message += "; nearest: " + w.list(nearest)
	}
}
