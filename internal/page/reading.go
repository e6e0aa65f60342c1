package page

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/notice"
)

var readLibrary = embedded("read.js", "see/read.js")

// Reader reads facts about the element that a target names, waiting up to Timeout for there to be one.
type Reader struct {
	Frame   *Frame
	Target  Target
	Timeout time.Duration
}

// Box is a rectangle in CSS pixels of the main frame's viewport.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

func readFact[T any](ctx context.Context, r Reader, lib *Library, fn string, args ...any) (value T, err error) {
	_, err = r.Frame.onElement(ctx, r.Target, ElementCall{Fn: fn, Args: args, Library: lib, Timeout: r.Timeout}, &value)
	return value, err
}

// Text is the element's visible text.
func (r Reader) Text(ctx context.Context) (string, error) {
	return readFact[string](ctx, r, nil, "visibleText")
}

// HTML is the element's content as markup, or with outer the element itself.
func (r Reader) HTML(ctx context.Context, outer bool) (string, error) {
	return readFact[string](ctx, r, readLibrary(), "readHTML", outer)
}

// Attribute is nil if the element has none of that name.
func (r Reader) Attribute(ctx context.Context, name string) (*string, error) {
	return readFact[*string](ctx, r, nil, "shownAttribute", name)
}

// Value is a field's value: a JSON string, or a list for a select that takes several.
func (r Reader) Value(ctx context.Context) (jsontext.Value, error) {
	value, err := readFact[jsontext.Value](ctx, r, readLibrary(), "readValue")
	if err == nil && value.Kind() == 'n' {
		err = fault.New(fault.Element, "%s is not a field, so it has no value", r.Target).WithHint("get_text() reads any element")
	}
	if string(value) == `"********"` {
		notice.Add(ctx, "%s holds a password, a code or a card number, so its value is masked", r.Target)
	}
	return value, err
}

// Checked reports whether a checkbox, radio button or switch is on.
func (r Reader) Checked(ctx context.Context) (bool, error) {
	checked, err := readFact[*bool](ctx, r, readLibrary(), "readChecked")
	if err == nil && checked == nil {
		err = fault.New(fault.Element, "%s is not a checkbox, a radio button or a switch", r.Target)
	}
	return checked != nil && *checked, err
}

// Enabled reports whether the element is not disabled.
func (r Reader) Enabled(ctx context.Context) (bool, error) {
	return readFact[bool](ctx, r, readLibrary(), `(el) => isEnabled(el) && isEnabled(fieldFor(el, "input, textarea, select, button"))`)
}

// Box is nil for an element that is not drawn.
func (r Reader) Box(ctx context.Context) (*Box, error) {
	var box []float64
	el, err := r.Frame.onElement(ctx, r.Target, ElementCall{Fn: "readBox", Library: readLibrary(), Timeout: r.Timeout}, &box)
	if err != nil || len(box) == 0 {
		return nil, err
	}
	place, err := el.World.Frame.Placement(ctx)
	return new(place.applyToBox(box)), err
}

// Highlight scrolls to the element and outlines it for a while, without waiting for that to end.
func (r Reader) Highlight(ctx context.Context, lasts time.Duration) error {
	_, err := readFact[any](ctx, r, readLibrary(), "highlight", lasts.Milliseconds())
	return err
}

// Count is the number of elements that the target matches now, or of the visible ones. A dead ref matches none.
func (f *Frame) Count(ctx context.Context, t Target, visible bool) (n int, err error) {
	call := ElementCall{Fn: "(all, visible) => (visible ? all.filter(isVisible) : all).length", Args: []any{visible}}
	w, err := f.OnElements(ctx, t, call, &n)
	if missOf(err) == MissStale {
		return 0, nil
	}
	// What is in a hidden frame cannot tell that it is.
	for err == nil && visible && n > 0 && w.Frame.Parent() != nil {
		owner, err := w.Frame.Owner(ctx)
		if err != nil {
			return 0, err
		}
		var shown bool
		w = owner.World
		w.Install(elementLibrary())
		if err := w.Call(ctx, "isVisible", &shown, owner); err != nil || !shown {
			return 0, err
		}
	}
	return n, err
}
