package page

import (
	"context"
	"errors"
	"slices"

	"bexec/internal/fault"
)

// maxApproaches bounds the moves before a press, for a page that keeps them from us.
const maxApproaches = 5

// hasFarFrames reports whether a frame of the tab is in another process.
func (t *Tab) hasFarFrames() bool {
	return slices.ContainsFunc(t.Parts(), func(p *Part) bool { return p.Kind == "iframe" })
}

// approach moves the mouse along the route until it reaches the world's document. The browser shares
// the mouse out among processes by what it last drew: just after a scroll, a press could go to an advert.
func (w *World) approach(ctx context.Context, to route) error {
	t := w.Frame.Tab
	if !t.hasFarFrames() {
		return nil
	}
	w.Install(viewLibrary())
	for range maxApproaches {
		var came bool
		err := w.Call(ctx, "watchMouse", nil)
		if err == nil {
			t.sendMove(to) // a hidden frame that gets it would not answer for seconds
			err = w.Call(ctx, "mouseComes", &came)
		}
		if errors.Is(err, ErrNavigated) {
			return fault.New(fault.Element, "the page navigated as the mouse came to its place, so nothing was pressed").
				WithHint("look at the page before trying again")
		} else if err != nil || came {
			return err
		}
	}
	return nil
}

// approachPoint is approach for whatever document is at a point of the viewport. It returns the route there.
func (t *Tab) approachPoint(ctx context.Context, at Point) (route, error) {
	if !t.hasFarFrames() {
		return t.toward(at), nil
	}
	w, steps, err := t.locatePoint(ctx, at)
	if err != nil {
		return route{}, err
	}
	inside, _ := Target{steps: steps}.Point()
	to, _, blocked, err := w.Frame.outward(ctx, inside, false)
	if err != nil {
		return to, err
	} else if blocked != "" {
		to = t.toward(at)
	}
	return to, w.approach(ctx, to)
}
