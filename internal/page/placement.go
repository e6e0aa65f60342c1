package page

import (
	"context"
	"math"
)

// Point is a place in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Placement maps a frame's viewport onto an outer one, as a DOMMatrix of two dimensions does.
type Placement struct {
	// Across and Down are where a pixel to the right and a pixel down lead.
	Across Point `json:"across"`
	Down   Point `json:"down"`
	Corner Point `json:"corner"`
}

// Apply takes a point from the frame's coordinates to the outer ones.
func (p Placement) Apply(at Point) Point {
	return Point{p.Corner.X + at.X*p.Across.X + at.Y*p.Down.X, p.Corner.Y + at.X*p.Across.Y + at.Y*p.Down.Y}
}

// undo takes an outer point to the frame's coordinates.
func (p Placement) undo(at Point) Point {
	x, y, area := at.X-p.Corner.X, at.Y-p.Corner.Y, p.Across.X*p.Down.Y-p.Across.Y*p.Down.X
	return Point{(x*p.Down.Y - y*p.Down.X) / area, (y*p.Across.X - x*p.Across.Y) / area}
}

// within places p's outer viewport in yet another.
func (p Placement) within(outer Placement) Placement {
	turn := Placement{Across: outer.Across, Down: outer.Down}
	return Placement{turn.Apply(p.Across), turn.Apply(p.Down), outer.Apply(p.Corner)}
}

// applyToBox gives the upright outer box around the frame's x, y, width and height.
func (p Placement) applyToBox(box []float64) Box {
	corner := p.Apply(Point{box[0], box[1]})
	across, down := Point{p.Across.X * box[2], p.Across.Y * box[2]}, Point{p.Down.X * box[3], p.Down.Y * box[3]}
	return Box{
		corner.X + min(across.X, 0) + min(down.X, 0), corner.Y + min(across.Y, 0) + min(down.Y, 0),
		math.Abs(across.X) + math.Abs(down.X), math.Abs(across.Y) + math.Abs(down.Y),
	}
}

// Placement says where the frame's viewport lies in the main frame's.
func (f *Frame) Placement(ctx context.Context) (Placement, error) {
	total := Placement{Across: Point{X: 1}, Down: Point{Y: 1}}
	for ; f.Parent() != nil; f = f.Parent() {
		owner, err := f.Owner(ctx)
		if err != nil {
			return total, err
		}
		var step Placement
		owner.World.Install(placementLibrary())
		if err := owner.World.Call(ctx, "framePlacement", &step, owner); err != nil {
			return total, err
		}
		total = total.within(step)
	}
	return total, nil
}
