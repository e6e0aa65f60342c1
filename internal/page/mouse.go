package page

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/chromedp/cdproto/input"

	"bexec/cdpconn"
	"bexec/internal/fault"
)

// maxClicks is a triple click with room to spare.
const maxClicks = 10

// pointer is where the mouse is and what it holds.
type pointer struct {
	at      Point
	buttons int
}

// route is the way of the mouse to a point of the main frame.
type route struct {
	at Point
	// session is the process that gets the events, and local the point in its top frame. Sent
	// to the tab, they would go by where the browser last drew its frames, which lags behind a scroll.
	session *cdpconn.Session
	local   Point
}

// toward is the route to whatever the browser finds at the point.
func (t *Tab) toward(at Point) route { return route{at, t.Session, at} }

// Button is "left", "right", "middle", "back" or "forward".
type Button string

// mouseButtons are in the order of their bits.
var mouseButtons = [...]Button{"left", "right", "middle", "back", "forward"}

func (b Button) bit() int {
	for i, name := range mouseButtons {
		if name == b {
			return 1 << i
		}
	}
	return 0
}

// Press says how to click.
type Press struct {
	Button Button
	// Clicks is 2 for a double click.
	Clicks int
	// Hold names the modifier keys that are down meanwhile, such as "Control+Shift".
	Hold string
}

var leftClick = Press{Button: "left", Clicks: 1}

func (p Press) check() error {
	if p.Button.bit() == 0 {
		return fault.New(fault.Value, "there is no mouse button %q", p.Button).WithHint("the buttons are left, right, middle, back and forward")
	}
	if _, err := p.modifiers(); err != nil {
		return err
	}
	if p.Clicks < 1 || p.Clicks > maxClicks {
		return fault.New(fault.Value, "clicks must be from 1 to %d, not %d", maxClicks, p.Clicks)
	}
	return nil
}

func (p Press) modifiers() (held int, err error) {
	if p.Hold != "" {
		_, held, err = parseChord(p.Hold+"+a", 0)
	}
	return held, err
}

// mouseEvent spells out its zeros, which the protocol requires of a wheel event.
type mouseEvent struct {
	Type       string  `json:"type"`
	X          float64 `json:"x"`
	Y          float64 `json:"y"`
	Button     Button  `json:"button"`
	Buttons    int     `json:"buttons"`
	ClickCount int     `json:"clickCount"`
	Modifiers  int     `json:"modifiers"`
	Force      float64 `json:"force"`
	DeltaX     float64 `json:"deltaX"`
	DeltaY     float64 `json:"deltaY"`
}

// sendMouse fills in the buttons that are held, and keeps track of the pointer.
func (t *Tab) sendMouse(to route, e mouseEvent) *cdpconn.Reply {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e.Type {
	case "mousePressed":
		t.pointer.buttons |= e.Button.bit()
	case "mouseReleased":
		t.pointer.buttons &^= e.Button.bit()
	default:
		e.Button = "none"
		for _, b := range mouseButtons {
			if e.Button == "none" && t.pointer.buttons&b.bit() != 0 {
				e.Button = b
			}
		}
	}
	if e.Buttons = t.pointer.buttons; e.Buttons != 0 {
		e.Force = 0.5
	}
	t.pointer.at, e.X, e.Y = to.at, to.local.X, to.local.Y
	return to.session.Send(input.CommandDispatchMouseEvent, e)
}

func (t *Tab) sendMove(to route) *cdpconn.Reply {
	return t.sendMouse(to, mouseEvent{Type: "mouseMoved"})
}

// Pointer is where the mouse was last sent.
func (t *Tab) Pointer() Point { return locked(t, func() Point { return t.pointer.at }) }

// ClickAt clicks whatever is at a point of the viewport.
func (t *Tab) ClickAt(ctx context.Context, at Point, p Press) error {
	if err := p.check(); err != nil {
		return err
	}
	if _, err := t.pointInView(ctx, &at.X, &at.Y); err != nil {
		return err
	}
	to, err := t.approachPoint(ctx, at)
	if err != nil {
		return err
	}
	return t.main.act(ctx, func() error { return t.acknowledged(ctx, t.sendClick(to, p)...) })
}

// pointInView refuses a point that no element could be at. Nil means the viewport's middle.
func (t *Tab) pointInView(ctx context.Context, x, y *float64) (Point, error) {
	view, err := t.main.View(ctx)
	if err != nil {
		return Point{}, err
	}
	at := Point{*cmp.Or(x, new(math.Floor(view.Width/2))), *cmp.Or(y, new(math.Floor(view.Height/2)))}
	if at.X < 0 || at.Y < 0 || at.X >= view.Width || at.Y >= view.Height {
		return at, fault.New(fault.Element, "the point (%g, %g) is outside the viewport, which is %g×%g", at.X, at.Y, view.Width, view.Height).
			WithHint("coordinates count from the corner of what is in view: scroll(dy=…) first, or name the element")
	}
	return at, nil
}

// MoveMouse moves the pointer in a straight line, in so many steps.
func (t *Tab) MoveMouse(ctx context.Context, to Point, steps int) error {
	if steps < 1 || steps > 1000 {
		return fault.New(fault.Value, "steps must be from 1 to 1000, not %d", steps)
	}
	return t.main.act(ctx, func() error { return t.glide(ctx, to, steps) })
}

// glide waits for each step, since the browser would merge those that it gets together.
func (t *Tab) glide(ctx context.Context, to Point, steps int) error {
	from := t.Pointer()
	for step := 1; step <= steps; step++ {
		left := float64(steps-step) / float64(steps)
		if err := t.acknowledged(ctx, t.sendMove(t.toward(Point{to.X + (from.X-to.X)*left, to.Y + (from.Y-to.Y)*left}))); err != nil {
			return err
		}
	}
	return nil
}

// MouseButton presses or releases a button where the pointer is.
func (t *Tab) MouseButton(ctx context.Context, b Button, down bool) error {
	return t.main.act(ctx, func() error { return t.acknowledged(ctx, t.sendButton(b, down)) })
}

func (t *Tab) sendButton(b Button, down bool) *cdpconn.Reply {
	kind := "mouseReleased"
	if down {
		kind = "mousePressed"
	}
	return t.sendMouse(t.toward(t.Pointer()), mouseEvent{Type: kind, Button: b, ClickCount: 1})
}

// Wheel turns the mouse wheel at a point, or at the viewport's centre, and
// waits until the scrolling has ended.
func (t *Tab) Wheel(ctx context.Context, x, y *float64, by Point) error {
	at, err := t.pointInView(ctx, x, y)
	if err != nil {
		return err
	}
	w, err := t.main.toolWorld(ctx)
	if err != nil {
		return err
	}
	if _, err := t.approachPoint(ctx, at); err != nil {
		return err
	}
	return t.main.act(ctx, func() error {
		// A wheel turned before the first frame is drawn finds nothing to scroll.
		err := w.Call(ctx, "nextFrame", nil)
		if err == nil {
			err = t.acknowledged(ctx, t.sendMove(t.toward(at)), t.sendMouse(t.toward(at), mouseEvent{Type: "mouseWheel", DeltaX: by.X, DeltaY: by.Y}))
		}
		if err == nil {
			err = w.Call(ctx, "scrollingEnded", nil)
		}
		if errors.Is(err, errNotRun) {
			return fault.New(fault.Browser, "the page navigated as it was being scrolled")
		}
		return err
	})
}
