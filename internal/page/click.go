package page

import (
	"context"
	"time"

	"bexec/cdpconn"
	"bexec/internal/fault"
)

// minAttempts is how often a press is tried however short the timeout: scrolling a frame into view takes one.
const minAttempts = 3

// The functions of act/bindings.d.ts.
const (
	landingBinding   = "reportLanding"
	rejectionBinding = "reportRejection"
)

// aimed is what aimAt gives.
type aimed struct {
	finding
	At Point `json:"at"`
	// Done means that there is nothing to press for.
	Done bool `json:"done"`
}

// Click clicks the target once it is visible, enabled, still and uncovered,
// and waits for a page that the click loads. A point is clicked as it is.
func (a Aim) Click(ctx context.Context, p Press) error {
	if at, ok := a.Target.Point(); ok {
		return a.Frame.Tab.ClickAt(ctx, at, p)
	}
	end, err := a.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	return a.click(ctx, p)
}

func (a Aim) click(ctx context.Context, p Press) error {
	if err := p.check(); err != nil {
		return err
	}
	_, _, err := a.press(ctx, p, "aimAt", "click", p.Clicks)
	return err
}

// Hover moves the mouse onto the target.
func (a Aim) Hover(ctx context.Context) error {
	t := a.Frame.Tab
	if at, ok := a.Target.Point(); ok {
		if _, err := t.pointInView(ctx, &at.X, &at.Y); err != nil {
			return err
		}
		return t.MoveMouse(ctx, at, 1)
	}
	end, err := a.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	_, _, err = a.press(ctx, Press{}, "aimAt", "hover", 0)
	return err
}

// LinkAddress returns where the target, a link that could be clicked, leads.
func (a Aim) LinkAddress(ctx context.Context) (string, error) {
	var link struct {
		finding
		URL string `json:"url"`
	}
	a.deadline = time.Now().Add(a.Timeout)
	_, err := a.prepare(ctx, "linkAddress", &link)
	return link.URL, err
}

// press aims with an element function and presses there, until the page has
// seen the press land. One that would land elsewhere is stopped in the page.
func (a Aim) press(ctx context.Context, p Press, fn string, args ...any) (el Element, pressed bool, err error) {
	for attempt, unseen := 1, 0; ; attempt++ {
		var found aimed
		if el, err = a.prepare(ctx, fn, &found, args...); err != nil || found.Done {
			return el, false, err
		}
		missed, err := el.pressAt(ctx, found.At, p)
		if err != nil || missed == "" {
			return el, true, err
		}
		if missed == "unreleased" { // the page may have acted on the press, so it is not repeated
			return el, true, el.failure(ctx, "was pressed, but the release went to another frame, so there was no click").
				WithHint("look at the page before trying again")
		}
		// A press that nobody saw could not be stopped either, so it is not repeated for long.
		if missed == "unseen" {
			if unseen++; unseen == minAttempts {
				return el, false, el.failure(ctx, "did not get the mouse event").
					WithHint("a prompt of the browser's own may be blocking the tab; open the page in a new one")
			}
		} else if attempt >= minAttempts && time.Now().After(a.deadline) {
			return el, false, el.failure(ctx, "%s (waited %s)", missed, seconds(a.Timeout))
		}
		if err := el.regroup(ctx); err != nil {
			return el, false, err
		}
	}
}

// regroup lets the page draw before another attempt, with a framed element in the middle of the window.
func (e Element) regroup(ctx context.Context) error {
	if e.World.Frame.Parent() != nil {
		e.Send("bringIntoView")
	}
	return e.World.Frame.Tab.main.InWorld(ctx, func(w *World) error {
		w.Install(viewLibrary())
		return w.Call(ctx, "() => nextFrame().then(nextFrame)", nil)
	})
}

// pressAt presses at a point of the element's frame, and says why if that missed it.
func (e Element) pressAt(ctx context.Context, at Point, p Press) (missed string, err error) {
	f, t := e.World.Frame, e.World.Frame.Tab
	to, guarded, missed, err := f.outward(ctx, at, p.Clicks > 0)
	standDown := func() {
		for _, w := range guarded {
			w.Send("endGuard")
		}
		guarded = nil
	}
	defer standDown()
	if err == nil && missed == "" && p.Clicks > 0 {
		err = e.World.approach(ctx, to)
	}
	if err != nil || missed != "" {
		guarded = append(guarded, e.World)
		return missed, err
	}
	landings := t.landings.Load()
	err = f.attempt(ctx, func() error {
		sent := t.acknowledged(ctx, t.sendClick(to, p)...)
		standDown() // ahead of the call that is waited for, or the next press could overtake it
		ended := e.World.Send("endGuard")
		if sent != nil {
			return sent
		}
		answered, err := ended.unlessLeaving(ctx, &missed)
		if err == nil && !answered && t.landings.Load() == landings {
			return fault.New(fault.Element, "the page navigated just as the mouse came to %s, which may not have got it", e.Ref()).
				WithHint("look at the page before trying again")
		}
		return err
	})
	return missed, err
}

// outward takes a point of the frame to the main frame, checking at each level
// that nothing lies over it. With guard, it returns the worlds that now stop stray presses.
func (f *Frame) outward(ctx context.Context, at Point, guard bool) (to route, guarded []*World, blocked string, err error) {
	to, inProcess := route{at, f.Session(), at}, true
	for ; f.Parent() != nil; f = f.Parent() {
		owner, err := f.Owner(ctx)
		if err != nil {
			return to, guarded, "", err
		}
		var step struct {
			At      Point   `json:"at"`
			Scale   float64 `json:"scale"`
			Blocked string  `json:"blocked"`
		}
		owner.World.Install(actionLibrary())
		inProcess = inProcess && owner.World.Session == to.session
		if err = owner.World.Call(ctx, "aimThrough", &step, owner, to.at, guard && inProcess); err != nil || step.Blocked != "" {
			return to, guarded, step.Blocked, err
		}
		if to.at = step.At; inProcess {
			if to.local = step.At; guard {
				guarded = append(guarded, owner.World)
			}
		} else if f.Parent() == f.Tab.main { // the browser applies the top page's zoom to any process's events
			to.local = Point{to.local.X / step.Scale, to.local.Y / step.Scale}
		}
	}
	return to, guarded, "", nil
}

// sendClick sends the move and all presses together. Alone, a move waits for the next frame.
func (t *Tab) sendClick(to route, p Press) []*cdpconn.Reply {
	replies := []*cdpconn.Reply{t.sendMove(to)}
	held, _ := p.modifiers() // check has refused bad ones
	for count := 1; count <= p.Clicks; count++ {
		for _, kind := range []string{"mousePressed", "mouseReleased"} {
			replies = append(replies, t.sendMouse(to, mouseEvent{Type: kind, Button: p.Button, ClickCount: count, Modifiers: held}))
		}
	}
	return replies
}
