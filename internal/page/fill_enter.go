package page

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"

	"bexec/internal/fault"
	"bexec/internal/pause"
)

// entry says how text goes into a field.
type entry struct {
	// keyed presses a key for each character, delay apart.
	keyed bool
	delay time.Duration
	// last means that nothing follows the selection.
	last bool
}

// enter sends text to the field's own process. Empty text deletes the selection.
func (f *textField) enter(ctx context.Context, text string, how entry) error {
	switch {
	case text == "":
		return f.World.Frame.Tab.acknowledged(ctx, sendStroke(f.World.Session, namedKey("Delete"), 0)...)
	case f.expanded && (!how.keyed || f.MaxLength != 1):
		return f.insertSecret(ctx, text)
	case how.keyed:
		return f.pressKeys(ctx, text, how.delay)
	case strings.Contains(text, "\n") && (how.last || f.Type == "editable"):
		return f.insertLines(ctx, text, how.last)
	}
	return f.insert(ctx, text)
}

func (f *textField) insert(ctx context.Context, text string) error {
	return f.World.Frame.Tab.acknowledged(ctx, f.World.Session.Send(input.CommandInsertText, input.InsertTextParams{Text: text}))
}

func (f *textField) insertSecret(ctx context.Context, text string) error {
	var inserted bool
	err := f.Send("insertInto", text).Wait(ctx, &inserted)
	if err == nil && !inserted {
		return f.failure(ctx, "lost the focus, so the secret was not typed")
	}
	return err
}

// pressKeys waits for each key, so that the page can move the caret or the focus between them.
func (f *textField) pressKeys(ctx context.Context, text string, delay time.Duration) error {
	frame := f.World.Frame
	for i, r := range text {
		if i > 0 && delay > 0 {
			_ = pause.For(ctx, delay) // the next key reports a cancellation
		}
		if i > 0 && (f.World.Gone() || frame.leaving()) {
			return fault.New(fault.Element, "the page navigated before all of the text was typed")
		}
		var err error
		if f.expanded { // one character to a box, wherever in this document the focus has gone
			err = f.World.Call(ctx, "(text) => insertInto(focusedElement(), text)", nil, string(r))
		} else {
			err = frame.Tab.acknowledged(ctx, sendStroke(f.World.Session, keyFor(r), 0)...)
		}
		if IsDialog(err) && i+len(string(r)) < len(text) {
			return fault.From(err, fault.Browser).WithHint("the rest of the text was not typed; %s", dialogHint)
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
