package page

import (
	"cmp"
	"context"
	"strings"
	"time"

	"bexec/internal/fault"
	"bexec/internal/notice"
)

// TypeInto presses a key for each character at the end of the target's text. A line break is Enter.
func (a Aim) TypeInto(ctx context.Context, text string, delay time.Duration) error {
	end, err := a.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	f, err := a.field(ctx, true, true)
	if err != nil {
		return err
	}
	return f.add(ctx, text, true, delay)
}

// TypeText inserts text where the focus is, as a paste would.
func (t *Tab) TypeText(ctx context.Context, text string) error {
	frame, err := t.focusedFrame(ctx)
	if err != nil {
		return err
	}
	f := &textField{}
	err = frame.InWorld(ctx, func(w *World) error {
		w.Install(actionLibrary())
		f.World = w
		return cmp.Or(w.Call(ctx, "() => focusedField() ?? {}", f), f.refusal(w))
	})
	if err != nil {
		return err
	} else if f.number = f.Number; f.number == 0 {
		return fault.New(fault.Element, "no field has the focus, so the text would go nowhere").
			WithHint("use fill(target, text), or click the field first; press_key sends keys to the page itself")
	}
	return f.add(ctx, text, false, 0)
}

// add enters text at the caret, and fails if the field is still there to show that it lost some.
func (f *textField) add(ctx context.Context, text string, keyed bool, delay time.Duration) error {
	text, err := f.expand(ctx, strings.ReplaceAll(text, "\r\n", "\n"))
	if err != nil || text == "" {
		return err
	}
	return f.World.Frame.attempt(ctx, func() error {
		if err := f.enter(ctx, text, entry{keyed: keyed, delay: delay}); err != nil {
			return err
		} else if f.Type == "other" {
			return f.World.Frame.flush(ctx)
		}
		now, answered, err := f.read(ctx)
		if f.Secret {
			notice.Sensitive(ctx, text)
		}
		// Enter and Tab hand a field's text on, and a code editor keeps none in its textarea.
		handedOn := !now.Focused || strings.ContainsAny(text, "\n\t") || now.Value == "" && f.Type == "textarea"
		if !answered || handedOn || keyed && f.Example != "" || holdsText(now.Value, text) {
			return err
		}
		return f.failure(ctx, "did not keep the text: it holds %s after %s was typed", f.quoted(now.Value), f.quoted(text))
	})
}
