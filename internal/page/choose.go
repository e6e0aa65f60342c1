package page

import (
	"cmp"
	"context"
	"slices"
	"time"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/lenient"
)

const (
	// effectGrace is how long a page may take to show that it took a click.
	effectGrace = 1500 * time.Millisecond
	// optionsGrace is how long a combobox may take to list an option before its text is typed.
	optionsGrace = 400 * time.Millisecond
)

// SetChecked clicks a checkbox, radio button or switch unless it is as wanted, and reads its state back.
func (a Aim) SetChecked(ctx context.Context, on bool) error {
	end, err := a.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	var box struct {
		Mixed bool `json:"mixed"`
		OK    bool `json:"reached"`
		Gone  bool `json:"replaced"`
	}
	for range 2 { // a box that is neither on nor off may take two clicks
		el, pressed, err := a.press(ctx, leftClick, "aimAtBox", on)
		if err != nil || !pressed || a.Frame.Tab.Err() != nil || el.World.Gone() {
			return err
		}
		answered, err := el.Send("boxBecomes", on, effectGrace.Milliseconds()).unlessLeaving(ctx, &box)
		if answered && !box.OK && box.Gone && !a.Target.is("ref") {
			call := ElementCall{Fn: "boxBecomes", Args: []any{on, effectGrace.Milliseconds()}, Library: actionLibrary()}
			_, err = a.Frame.onElement(ctx, a.Target, call, &box)
			answered = err == nil
		}
		if !answered || box.OK || box.Gone {
			if missOf(err) != "" || IsDialog(err) {
				return nil // it left the page, or asked a question, because it was clicked
			}
			return err
		}
		if !box.Mixed {
			return el.failure(ctx, "was clicked, but the page left it %s", map[bool]string{true: "unchecked", false: "checked"}[on])
		}
	}
	return fault.New(fault.Element, "%s was clicked twice, but the page did not change it as wanted", a.Target)
}

// Option names an option of a list. One field is set; Text is a label or a value.
type Option struct {
	Text  *string `json:"text,omitzero"`
	Label *string `json:"label,omitzero"`
	Value *string `json:"value,omitzero"`
	Index *int    `json:"index,omitzero"`
}

// UnmarshalJSON reads a string, a number as its text, or a dict with label, value or index.
func (o *Option) UnmarshalJSON(data []byte) error {
	type fields Option
	var number float64
	switch {
	case lenient.Unmarshal(data, &number) == nil && string(data) != "null":
		*o = Option{Text: new(string(data))}
	case lenient.Unmarshal(data, &o.Text) != nil:
		*o = Option{}
		_ = lenient.Unmarshal(data, (*fields)(o))
	}
	if *o == (Option{}) {
		return fault.New(fault.Type, `an option is a string or a dict with "label", "value" or "index", not %s`, clip.Chars(string(data), maxQuoted))
	}
	return nil
}

type optionList struct {
	finding
	Native  bool     `json:"native"`
	Indexes []int    `json:"indexes"`
	Values  []string `json:"values"`
	Typable bool     `json:"typable"`
}

// Select chooses options of a native or ARIA list, and returns their values.
func (a Aim) Select(ctx context.Context, options []Option) ([]string, error) {
	end, err := a.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	var list optionList
	el, err := a.prepare(ctx, "readyList", &list, options)
	if err != nil {
		return nil, err
	} else if list.Native {
		return list.Values, el.choose(ctx, list)
	} else if len(options) == 0 {
		return nil, el.failure(ctx, "needs an option to choose")
	}
	for _, option := range options {
		value, err := a.at(el.Target()).chooseByMouse(ctx, el, option, list.Typable)
		if err != nil {
			return nil, err
		}
		list.Values = append(list.Values, value)
	}
	return list.Values, nil
}

func (e Element) choose(ctx context.Context, list optionList) error {
	f := e.World.Frame
	return f.attempt(ctx, func() error {
		var held []string
		answered, err := e.Send("chooseOptions", list.Indexes).unlessLeaving(ctx, &held)
		lost := slices.ContainsFunc(list.Values, func(value string) bool { return !slices.Contains(held, value) })
		if answered && lost && !locked(f.Tab, func() bool { return f.loading.url != "" }) {
			return e.failure(ctx, "did not keep the choice: the page set it to %q", held)
		}
		return err
	})
}

type foundOption struct {
	finding
	Label string `json:"label"`
	Value string `json:"value"`
	Done  bool   `json:"done"`
}

// chooseByMouse opens an ARIA list, clicks an option and looks for the effect.
func (a Aim) chooseByMouse(ctx context.Context, list Element, option Option, typable bool) (string, error) {
	t := a.Frame.Tab
	var open bool
	err := list.Send("isListOpen").Wait(ctx, &open)
	if err == nil && !open {
		err = a.click(ctx, leftClick)
	}
	if err != nil {
		return "", err
	}
	el, found, err := a.findOption(ctx, option, typable)
	if err != nil {
		if !open && t.Err() == nil {
			_ = t.acknowledged(ctx, sendStroke(list.World.Session, namedKey("Escape"), 0)...) // closes what we opened
		}
		return "", err
	}
	for !found.Done {
		// Suggestions are drawn again for each key's answer, so the option may be replaced before it is clicked.
		if err = a.at(el.Target()).click(ctx, leftClick); missOf(err) != MissStale || time.Now().After(a.deadline) {
			break
		}
		if el, err = a.prepare(ctx, "findOption", &found, option); err != nil {
			return "", err
		}
	}
	if err != nil || t.Err() != nil || list.World.Gone() {
		return found.Value, err
	}
	var taken bool
	answered, err := list.Send("listTakes", el.number, found.Label, effectGrace.Milliseconds()).unlessLeaving(ctx, &taken)
	if answered && !taken {
		return "", list.failure(ctx, "does not show %q as chosen, though that option was clicked", found.Label)
	}
	return found.Value, err
}

// findOption types the option's text into a combobox that does not list it unasked.
func (a Aim) findOption(ctx context.Context, option Option, typable bool) (el Element, found foundOption, err error) {
	text := cmp.Or(option.Text, option.Label)
	if !typable || text == nil {
		el, err = a.prepare(ctx, "findOption", &found, option)
		return el, found, err
	}
	brief := a
	brief.Timeout, brief.deadline = optionsGrace, time.Now().Add(optionsGrace)
	if el, err = brief.prepare(ctx, "findOption", &found, option); missOf(err) != MissNotYet {
		return el, found, err
	}
	f, failed := a.field(ctx, false, false)
	if failed != nil || f.enter(ctx, *text, entry{keyed: true}) != nil {
		return el, found, err
	}
	if el, err = a.prepare(ctx, "findOption", &found, option); err != nil {
		_ = f.replace(ctx, f.Value) // the first failure is the one to report
	}
	return el, found, err
}
