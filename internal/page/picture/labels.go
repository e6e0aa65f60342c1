package picture

import (
	"image"
	"image/color"
	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
)

// Label names a box in an image.
type Label struct {
	Text string
	Box  image.Rectangle
}

// Annotate returns a copy of src with each box outlined and its text on a tag beside it.
func Annotate(src image.Image, labels []Label) *image.RGBA {
	dst := onWhite(src)
	ink := image.NewUniform(color.RGBA{R: 214, G: 0, B: 84, A: 255})
	fill := func(r image.Rectangle) { draw.Draw(dst, r, ink, image.Point{}, draw.Src) }
	for _, label := range labels {
		r := label.Box
		fill(image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1))
		fill(image.Rect(r.Min.X, r.Max.Y-1, r.Max.X, r.Max.Y))
		fill(image.Rect(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y))
		fill(image.Rect(r.Max.X-1, r.Min.Y, r.Max.X, r.Max.Y))
	}
	face := basicfont.Face7x13
	var tags []image.Rectangle
	for _, label := range labels {
		size := image.Pt(len(label.Text)*face.Advance+4, face.Height)
		tag := place(size, label.Box, dst.Rect, tags[max(0, len(tags)-50):])
		tags = append(tags, tag)
		fill(tag)
		pen := font.Drawer{Dst: dst, Src: image.White, Face: face, Dot: fixed.P(tag.Min.X+2, tag.Min.Y+face.Ascent)}
		pen.DrawString(label.Text)
	}
	return dst
}

// place finds a corner of box for a tag: the first that is inside the image and clear of recent tags.
func place(size image.Point, box, bounds image.Rectangle, taken []image.Rectangle) image.Rectangle {
	box = box.Intersect(bounds)
	left := min(box.Min.X, bounds.Max.X-size.X)
	right := box.Max.X - size.X
	corners := []image.Point{{left, box.Min.Y - size.Y}, {left, box.Min.Y}, {right, box.Min.Y - size.Y}, {left, box.Max.Y}, {right, box.Max.Y}}
	if box.Dx() > 10*size.X { // a wide field has its label above its left end, and its text inside it
		corners = append([]image.Point{{right, box.Min.Y}}, corners...)
	}
next:
	for _, corner := range corners {
		tag := image.Rectangle{Min: corner, Max: corner.Add(size)}
		for _, other := range taken {
			if tag.Overlaps(other) {
				continue next
			}
		}
		if tag.In(bounds) {
			return tag
		}
	}
	return image.Rectangle{Max: size}.Add(image.Pt(left, box.Min.Y))
}
