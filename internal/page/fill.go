package page

import (
	"context"
	"strconv"
	"strings"
	"unicode/utf16"

	"bexec/internal/clip"
	"bexec/internal/fault"
	"bexec/internal/notice"
)

// maxKeyed is the longest text that a fill types key by key.
const maxKeyed = 256

// FillOptions says how text gets into a field.
type FillOptions struct {
	// Append keeps what the field holds.
	Append bool
	// LikeUser clicks the field and presses a key for each character, for pages that listen to those.
	LikeUser bool
}

// textField is a focused element, as readyField describes it.
type textField struct {
	finding
	// Type is the control's, "editable", or "other" for an element that shows no value.
	Type string `json:"type"`
	// Example is set for a value that is picked rather than typed, such as a date.
	Example   string `json:"example"`
	MaxLength int    `json:"maxLength"`
	Secret    bool   `json:"secret"`
	Value     string `json:"value"`

	Element `json:"-"`
	// expanded is set when the text came from a secret's tag.
	expanded bool
}

// reading is what readBack gives.
type reading struct {
	Value   string `json:"value"`
	Secret  bool   `json:"secret"`
	Focused bool   `json:"focused"`
}

// Fill makes the target hold the text, and returns what it then holds, masked
// if it is secret. A page may reformat the text; if it loses some, the old
// value is put back and Fill fails.
func (a Aim) Fill(ctx context.Context, text string, o FillOptions) (string, error) {
	end, err := a.begin(ctx)
	if err != nil {
		return "", err
	}
	defer end()
	f, err := a.field(ctx, o.Append, false)
	if err == nil && o.LikeUser && f.Example == "" {
		if err = a.at(f.Target()).click(ctx, leftClick); err == nil {
			f, err = a.field(ctx, o.Append, false)
		}
	}
	if err == nil {
		text, err = f.expand(ctx, text)
	}
	if err != nil {
		return "", err
	}
	if f.Example != "" {
		return f.pick(ctx, text)
	}
	text, want := strings.ReplaceAll(text, "\r\n", "\n"), ""
	if want = text; o.Append {
		want = f.Value + text
	}
	if err := f.canHold(ctx, want); err != nil {
		return "", err
	}
	got := want
	err = f.World.Frame.attempt(ctx, func() (err error) {
		got, err = f.write(ctx, text, want, o.LikeUser)
		return err
	})
	return f.masked(got), err
}

// field waits until the target can be typed into, and focuses it.
func (a Aim) field(ctx context.Context, atEnd, anyFocusable bool) (*textField, error) {
	f := &textField{}
	el, err := a.prepare(ctx, "readyField", f, atEnd, anyFocusable)
	if f.Element = el; err != nil || el.World.Frame.Parent() == nil {
		return f, err
	}
	// What covers the frame covers the field.
	_, _, err = a.at(el.Target()).spot(ctx, "aimAt", "drop")
	return f, err
}

// expand replaces secret tags for the origin of the field's own document.
func (f *textField) expand(ctx context.Context, text string) (string, error) {
	if f.Secret {
		notice.Sensitive(ctx, text)
	}
	hook := f.World.Frame.Tab.Context.Hooks.Expand
	if hook == nil {
		return text, nil
	}
	origin := f.World.Frame.Origin()
	if f.World.Gone() { // the origin would be the next document's
		return "", fault.New(fault.Element, "the page navigated before anything was typed")
	}
	expanded, err := hook(ctx, text, origin)
	f.expanded = expanded != text
	return expanded, err
}

// masked is a value as a script may see it.
func (f *textField) masked(value string) string {
	if value != "" && (f.Secret || f.expanded) {
		return "********"
	}
	return value
}

func (f *textField) quoted(value string) string {
	return strconv.Quote(clip.Chars(f.masked(value), maxQuoted))
}

// canHold refuses, before any key is pressed, text that the field is sure to lose.
func (f *textField) canHold(ctx context.Context, text string) error {
	units := utf16.Encode([]rune(text))
	switch _, notNumber := strconv.ParseFloat(strings.TrimSpace(text), 64); {
	case f.MaxLength >= 0 && len(units) > f.MaxLength && f.Type != "editable":
		return f.failure(ctx, "has maxlength %d and would hold only %s, so nothing was typed; its value is %s",
			f.MaxLength, f.quoted(string(utf16.Decode(units[:f.MaxLength]))), f.quoted(f.Value)).
			WithHint("shorten the text; for a row of one-character boxes, use type_into on the first")
	case f.Type == "number" && text != "" && notNumber != nil:
		return f.failure(ctx, "takes a number, not %s", f.quoted(text))
	case f.Type != "textarea" && f.Type != "editable" && strings.ContainsAny(text, "\r\n"):
		return f.failure(ctx, "holds one line, and the text has a line break").WithHint(`to submit, follow with press_key("Enter")`)
	}
	return nil
}

// pick sets a value that has no keys of its own in every locale.
func (f *textField) pick(ctx context.Context, text string) (string, error) {
	taken := &text
	err := f.World.Frame.attempt(ctx, func() error {
		if err := f.Send("pickValue", strings.TrimSpace(text)).Wait(ctx, &taken); err != nil {
			return err
		} else if taken == nil {
			taken = new("")
			return f.failure(ctx, "cannot take %s", f.quoted(text)).WithHint("a %s input takes a value like %s, within its own limits", f.Type, f.Example)
		}
		now, answered, err := f.read(ctx)
		if answered && now.Value != *taken {
			return f.failure(ctx, "holds %s: the page did not keep %s", f.quoted(now.Value), f.quoted(text))
		}
		return err
	})
	return f.masked(*taken), err
}

func (f *textField) read(ctx context.Context) (now reading, answered bool, err error) {
	if answered, err = f.Send("readBack").unlessLeaving(ctx, &now); now.Secret && !f.Secret {
		f.Secret = true // a card number is known by its digits
		notice.Sensitive(ctx, now.Value)
	}
	return now, answered, err
}

// write enters text over the selection, and returns the field's value if that is want in the page's own format.
func (f *textField) write(ctx context.Context, text, want string, keyed bool) (string, error) {
	canKey := len(text) <= maxKeyed && !strings.ContainsAny(text, "\n\t")
	keyed = keyed && canKey && !f.Secret // a page that logs each input event would spell it out
	for {
		if err := f.enter(ctx, text, entry{keyed: keyed, last: true}); err != nil {
			return want, err
		}
		now, answered, err := f.read(ctx)
		if f.Secret {
			notice.Sensitive(ctx, text)
		}
		switch {
		case !answered || now.Value == want:
			return want, err
		case keepsText(want, now.Value):
			if f.Type != "editable" {
				notice.Add(ctx, "the page reformatted the text: %s holds %s", f.name(ctx), f.quoted(now.Value))
			}
			return now.Value, nil
		case keyed || !canKey || !now.Focused:
			return "", f.undo(ctx, now, want)
		}
		// Some masks work only on key events.
		if err := f.replace(ctx, ""); err != nil {
			return want, err
		}
		text, keyed = want, true
	}
}

// replace puts text in place of all that the field holds.
func (f *textField) replace(ctx context.Context, text string) error {
	if err := f.Send("selectField", false).Wait(ctx, nil); err != nil {
		return err
	}
	return f.enter(ctx, text, entry{last: true})
}

// undo puts the old value back, and says what the page made of the new one.
func (f *textField) undo(ctx context.Context, now reading, want string) error {
	failure := f.failure(ctx, "did not keep the text: it held %s after %s was typed", f.quoted(now.Value), f.quoted(want))
	if now.Value != f.Value && now.Focused && f.replace(ctx, f.Value) == nil {
		if after, _, _ := f.read(ctx); after.Value == f.Value {
			failure.Message += "; its old value is back"
		}
	}
	return failure.WithHint("give the text in the form that the field accepts")
}
