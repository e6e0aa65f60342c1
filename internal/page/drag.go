package page

import (
	"context"
	"slices"
	"time"

	"bexec/internal/fault"
)

const (
	// dragSteps is how many moves lead to the target: libraries want to see the mouse travel.
	dragSteps = 4
	// dragNudge is past the distance at which browsers and libraries take a press for a drag.
	dragNudge = 12
)

type dragOutcome struct {
	Pressed bool `json:"pressed"`
	// Due means that an HTML drag should have started, and did not.
	Due     bool `json:"due"`
	Started bool `json:"started"`
	Dropped bool `json:"dropped"`
}

// Drag drags the target onto another with the left button. It serves both
// pages that follow the mouse and HTML drag and drop.
func (a Aim) Drag(ctx context.Context, onto Target) error {
	end, err := a.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	// Nothing is picked up unless it can be put down.
	_, there, err := a.at(onto).spot(ctx, "aimAt", "drop")
	if err != nil {
		return err
	}
	from, here, err := a.spot(ctx, "aimAt", "drop")
	if err != nil {
		return err
	}
	if err := here.approach(ctx, a.Frame.Tab.toward(from)); err != nil {
		return err
	}
	place, err := here.Frame.Placement(ctx)
	if err != nil {
		return err
	}
	// Input overtakes a call that is not waited for.
	for _, w := range slices.Compact([]*World{here, there}) {
		if err := w.Call(ctx, "watchDrag", nil); err != nil {
			return err
		}
	}
	return here.Frame.attempt(ctx, func() error {
		if err := a.at(onto).carry(ctx, from); err != nil {
			return err
		}
		var source, target dragOutcome
		if ok, err := here.Send("dragOutcome", place.undo(from)).unlessLeaving(ctx, &source); !ok {
			return err
		} else if !source.Pressed || source.Due {
			return fault.New(fault.Element, "%s was not picked up: the page moved under the mouse, or does not let it be dragged now", a.Target).
				WithHint("look at the page, and drag it by a handle or a point")
		}
		if ok, err := there.Send("dragOutcome", Point{}).unlessLeaving(ctx, &target); !ok || !source.Started || target.Dropped {
			return err
		}
		return fault.New(fault.Element, "%s was dragged, but %s did not accept the drop", a.Target, onto).
			WithHint("name the element that takes drops")
	})
}

// carry presses at from, and releases on the aim's target.
func (a Aim) carry(ctx context.Context, from Point) error {
	t := a.Frame.Tab
	err := t.acknowledged(ctx, t.sendMove(t.toward(from)), t.sendButton("left", true))
	if err == nil {
		err = t.glide(ctx, Point{from.X + dragNudge, from.Y}, 2)
	}
	// The target may give way as the mouse comes, so it is found again for the last move.
	for _, steps := range []int{dragSteps, 1} {
		var to Point
		if err == nil {
			to, _, err = a.spot(ctx, "dropPoint")
		}
		if err == nil {
			err = t.glide(ctx, to, steps)
		}
	}
	if err != nil {
		t.Session.Send("Input.cancelDragging", nil)
		t.sendMove(t.toward(from))
		t.sendButton("left", false)
		return err
	}
	return t.acknowledged(ctx, t.sendButton("left", false))
}

// spot returns the target's place in the main frame, and the world that it is in.
func (a Aim) spot(ctx context.Context, fn string, args ...any) (Point, *World, error) {
	t := a.Frame.Tab
	if at, ok := a.Target.Point(); ok {
		w, _, err := a.Frame.locate(ctx, a.Target)
		if err == nil {
			w.Install(actionLibrary())
			_, err = t.pointInView(ctx, &at.X, &at.Y)
		}
		return at, w, err
	}
	for attempt := 1; ; attempt++ {
		var found aimed
		el, err := a.prepare(ctx, fn, &found, args...)
		if err != nil {
			return Point{}, nil, err
		}
		to, _, blocked, err := el.World.Frame.outward(ctx, found.At, false)
		if err != nil || blocked == "" {
			return to.at, el.World, err
		}
		if attempt >= minAttempts && time.Now().After(a.deadline) {
			return to.at, nil, el.failure(ctx, "%s (waited %s)", blocked, seconds(a.Timeout))
		}
		if err := el.regroup(ctx); err != nil {
			return to.at, nil, err
		}
	}
}
