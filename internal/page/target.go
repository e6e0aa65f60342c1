package page

import (
	"context"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/page/locator"
)

// Target names an element: by ref, CSS, XPath, text=, a getBy… call, or a
// point of the viewport. The zero Target names nothing.
type Target struct {
	source string
	steps  []locator.Step
}

// ParseTarget reads any form of target but a point.
func ParseTarget(source string) (Target, error) {
	steps, err := locator.Parse(source)
	return Target{source, steps}, err
}

// PointTarget names the topmost element at a point of the main frame's viewport.
func PointTarget(at Point) Target {
	return Target{fmt.Sprintf("(%g, %g)", at.X, at.Y), []locator.Step{{By: "point", Point: []float64{at.X, at.Y}}}}
}

// IsZero reports whether no target was given.
func (t Target) IsZero() bool { return t.steps == nil }

// Point returns the place that an (x, y) target names.
func (t Target) Point() (Point, bool) {
	if !t.is("point") {
		return Point{}, false
	}
	return Point{t.steps[0].Point[0], t.steps[0].Point[1]}, true
}

func (t Target) is(form string) bool { return !t.IsZero() && t.steps[0].By == form }

// String is the target as a message shows it.
func (t Target) String() string {
	switch {
	case t.is("ref"):
		return "@e" + strconv.Itoa(t.steps[0].N)
	case t.is("point"):
		return t.source
	}
	return strconv.Quote(clip.Chars(t.source, maxQuoted))
}

// MarshalJSON writes what UnmarshalJSON reads.
func (t Target) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	} else if t.is("point") {
		return json.Marshal(t.steps[0].Point)
	}
	return json.Marshal(t.source)
}

// UnmarshalJSON reads a string, an [x, y] pair, or one of the dicts that elements() returns.
func (t *Target) UnmarshalJSON(data []byte) (err error) {
	var source string
	var pair []float64
	var element struct {
		Ref string `json:"ref"`
	}
	switch {
	case string(data) == "null":
		*t = Target{}
	case lenient.Unmarshal(data, &source) == nil:
		*t, err = ParseTarget(source)
	case lenient.Unmarshal(data, &pair) == nil && len(pair) == 2:
		*t = PointTarget(Point{pair[0], pair[1]})
	case lenient.Unmarshal(data, &element) == nil && element.Ref != "":
		*t, err = ParseTarget(element.Ref)
	default:
		err = fault.New(fault.Type, "a target is a string or an (x, y) pair, not %s", clip.Chars(string(data), maxQuoted))
	}
	return err
}

// locate returns the world to look for the target in, with the library
// installed, and the steps that find it there. A ref knows its own frame, a
// point is followed into frames, and any other target is looked for in f.
func (f *Frame) locate(ctx context.Context, t Target) (*World, []locator.Step, error) {
	if t.IsZero() {
		return nil, nil, fault.New(fault.Type, "the target is None").
			WithHint(`give a ref such as "@e3", a CSS selector or "text=…"`)
	}
	if t.is("ref") {
		w, number, err := f.Tab.lookUpRef(t.steps[0].N)
		return w, []locator.Step{{By: "ref", N: number}}, err
	}
	if at, ok := t.Point(); ok {
		return f.Tab.locatePoint(ctx, at)
	}
	w, err := f.elementWorld(ctx)
	return w, t.steps, err
}

// locatePoint descends through the frames under a point.
func (t *Tab) locatePoint(ctx context.Context, at Point) (*World, []locator.Step, error) {
	for f := t.Main(); ; {
		w, err := f.elementWorld(ctx)
		if err != nil {
			return nil, nil, err
		}
		place, err := f.Placement(ctx)
		if err != nil {
			return nil, nil, err
		}
		inside := place.undo(at)
		var child string
		if w.nameFrames(ctx) {
			err = w.Call(ctx, "(x, y) => frameIds.get(deepElementAt(x, y))", &child, inside.X, inside.Y)
		}
		if err != nil || child == "" {
			return w, PointTarget(inside).steps, err
		}
		if f, err = t.Frame(child); err != nil {
			return nil, nil, err
		}
	}
}

// nameFrames tells the library which element holds each child frame, and reports whether there are any.
func (w *World) nameFrames(ctx context.Context) bool {
	children := w.Frame.Children()
	for _, child := range children {
		if owner, err := child.Owner(ctx); err == nil && owner.World == w { // otherwise it has just gone
			w.Send("(el, id) => { frameIds.set(el, id) }", owner, child.ID)
		}
	}
	return len(children) > 0
}
