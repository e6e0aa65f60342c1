package page

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/lenient"
	"bexec/internal/page/locator"
	"bexec/internal/page/outline"
)

// waitSlice is the longest that a page waits for an element in one call, so that it soon stops when the caller has gone.
const waitSlice = time.Second

// ElementCall is a page function to run on a target.
type ElementCall struct {
	// Fn is the function's source, or its name in Library. It gets the element
	// and then Args, and may be async. It returns notYet(reason) to be run again,
	// on whatever the target then names, when the page has changed.
	Fn      string
	Args    []any
	Library *Library
	// Timeout is how long to wait for the element, and for Fn to be satisfied. Zero tries once.
	Timeout time.Duration
}

// Element is one element of one document.
type Element struct {
	World  *World
	number int
}

// Ref is the element's ref, such as "@e3".
func (e Element) Ref() string { return outline.Ref(e.World.refOf(e.number)) }

// Target names this very element.
func (e Element) Target() Target {
	return Target{e.Ref(), []locator.Step{{By: "ref", N: e.World.refOf(e.number)}}}
}

// Send starts fn(element, args...) and returns at once. The element may have
// left its document since it was found; once the page has freed it, fn gets undefined.
func (e Element) Send(fn string, args ...any) Pending {
	return e.World.Send("(n, ...args) => ("+fn+"\n)(numbered[n - 1].el.deref(), ...args)", append([]any{e.number}, args...)...)
}

// Handle returns a handle to the element, for protocol commands that take one.
func (e Element) Handle(ctx context.Context) (Handle, error) {
	return e.World.Handle(ctx, "(n) => numbered[n - 1].el.deref()", e.number)
}

// outcome is the Outcome of lib/resolve.js.
type outcome struct {
	Value    jsontext.Value `json:"value"`
	Number   int            `json:"id"`
	Miss     Miss           `json:"miss"`
	Reason   string         `json:"reason"`
	Hint     string         `json:"hint"`
	Count    int            `json:"count"`
	Mentions []mention      `json:"mentions"`
}

// onElement runs a function on the one element that the target names: its only
// match, which may be hidden, or else its only visible match. That takes one
// round trip. The function's value is decoded into result, which may be nil.
func (f *Frame) onElement(ctx context.Context, t Target, call ElementCall, result any) (Element, error) {
	deadline := time.Now().Add(call.Timeout)
	fn := "(steps, ms, ...args) => onElement(steps, ms, (" + call.Fn + "\n), args)"
	for {
		slice := min(max(time.Until(deadline), 0), waitSlice)
		w, out, err := f.runOn(ctx, t, call.Library, fn, append([]any{slice.Milliseconds()}, call.Args...))
		switch {
		case err != nil:
			return Element{}, err
		case out.Miss == "":
			return Element{w, out.Number}, out.decode(result)
		case slice < waitSlice || out.Miss != MissNone && out.Miss != MissNotYet:
			return Element{}, w.explainMiss(ctx, t, out, call.Timeout)
		}
	}
}

// OnElements runs a function on the list of all that the target matches now,
// hidden or not, which may be empty. It does not wait.
func (f *Frame) OnElements(ctx context.Context, t Target, call ElementCall, result any) (*World, error) {
	w, out, err := f.runOn(ctx, t, call.Library, "(steps, ...args) => onElements(steps, ("+call.Fn+"\n), args)", call.Args)
	if err != nil {
		return nil, err
	} else if out.Miss != "" {
		return nil, w.explainMiss(ctx, t, out, 0)
	}
	return w, out.decode(result)
}

// runOn calls fn with the target's steps and args. If the document goes away it starts again in the next.
func (f *Frame) runOn(ctx context.Context, t Target, lib *Library, fn string, args []any) (w *World, out outcome, err error) {
	for {
		var steps []locator.Step
		if w, steps, err = f.locate(ctx, t); err == nil {
			if lib != nil {
				w.Install(lib)
			}
			err = w.Call(ctx, fn, &out, append([]any{steps}, args...)...)
		}
		if !errors.Is(err, ErrNavigated) {
			return w, out, err
		} else if t.is("ref") && !w.Gone() {
			return w, out, errStale(t.steps[0].N, "the page navigated")
		}
	}
}

func (o outcome) decode(result any) error {
	if result == nil || o.Value == nil {
		return nil
	}
	return lenient.Unmarshal(o.Value, result)
}
