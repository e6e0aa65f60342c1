package page

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/input"

	"bexec/cdpconn"
)

// PressKey presses and releases a key or a chord such as "Control+A".
func (t *Tab) PressKey(ctx context.Context, chord string, modifiers int) error {
	k, modifiers, err := parseChord(chord, modifiers)
	if err != nil {
		return err
	}
	f, err := t.focusedFrame(ctx)
	if err != nil {
		return err
	}
	return f.act(ctx, func() error { return t.acknowledged(ctx, sendChord(t.Session, k, modifiers)...) })
}

// sendChord holds the modifier keys down around one stroke.
func sendChord(s *cdpconn.Session, k key, modifiers int) (replies []*cdpconn.Reply) {
	var held []key
	var state int
	for _, modifier := range namedKeys {
		if modifier.modifier&modifiers != 0 {
			held, state = append(held, modifier), state|modifier.modifier
			replies = append(replies, sendKey(s, input.DispatchKeyEventTypeKeyDown, modifier, state))
		}
	}
	replies = append(replies, sendStroke(s, k, state)...)
	for _, modifier := range slices.Backward(held) {
		state &^= modifier.modifier
		replies = append(replies, sendKey(s, input.DispatchKeyEventTypeKeyUp, modifier, state))
	}
	return replies
}

func sendStroke(s *cdpconn.Session, k key, modifiers int) []*cdpconn.Reply {
	if k.shifted {
		modifiers |= modShift
	}
	return []*cdpconn.Reply{
		sendKey(s, input.DispatchKeyEventTypeKeyDown, k, modifiers|k.modifier),
		sendKey(s, input.DispatchKeyEventTypeKeyUp, k, modifiers),
	}
}

func sendKey(s *cdpconn.Session, kind input.DispatchKeyEventType, k key, modifiers int) *cdpconn.Reply {
	event := input.DispatchKeyEventParams{Type: kind, Key: k.name, Code: k.code, WindowsVirtualKeyCode: int64(k.number), Modifiers: int64(modifiers)}
	if k.modifier != 0 {
		event.Location = 1 // the left one
	}
	if kind == input.DispatchKeyEventTypeKeyDown {
		event.Commands = k.editingCommands(modifiers)
		if k.text == "" || modifiers&^modShift != 0 { // a shortcut types nothing
			event.Type = input.DispatchKeyEventTypeRawKeyDown
		} else {
			event.Text, event.UnmodifiedText = k.text, k.text
		}
	}
	return s.Send(input.CommandDispatchKeyEvent, event)
}
