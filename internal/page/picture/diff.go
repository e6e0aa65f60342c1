// Package picture compares screenshots and draws labels on them.
package picture

import (
	"image"
	"image/color"
	"image/draw"
)

// Difference is the result of comparing two images.
type Difference struct {
	// Changed and Total count pixels, over the area that either image covers.
	Changed, Total int
	// Box encloses the changed pixels.
	Box image.Rectangle
	// Picture shows the changed pixels in red on a faded copy of the second image.
	Picture *image.RGBA
}

// Compare finds the pixels whose colours are further apart than threshold,
// where 1 is the distance from black to white. A pixel that only one image has
// counts as changed.
func Compare(before, after image.Image, threshold float64) Difference {
	a, b := onWhite(before), onWhite(after)
	area := a.Rect.Union(b.Rect)
	d := Difference{Picture: image.NewRGBA(area)}
	limit := int(threshold * threshold * 3 * 255 * 255)
	for y := range area.Dy() {
		for x := range area.Dx() {
			p := image.Pt(x, y)
			inA, inB := p.In(a.Rect), p.In(b.Rect)
			if !inA && !inB {
				continue
			}
			d.Total++
			if now := b.RGBAAt(x, y); inA && inB && distance(a.RGBAAt(x, y), now) <= limit {
				d.Picture.SetRGBA(x, y, faded(now))
				continue
			}
			d.Changed++
			d.Box = d.Box.Union(image.Rect(x, y, x+1, y+1))
			d.Picture.SetRGBA(x, y, color.RGBA{R: 255, A: 255})
		}
	}
	return d
}

// onWhite copies an image onto white, with its corner at the origin.
func onWhite(src image.Image) *image.RGBA {
	dst := image.NewRGBA(image.Rectangle{Max: src.Bounds().Size()})
	draw.Draw(dst, dst.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(dst, dst.Rect, src, src.Bounds().Min, draw.Over)
	return dst
}

// distance is the square of the distance between two colours.
func distance(a, b color.RGBA) int {
	r, g, bl := int(a.R)-int(b.R), int(a.G)-int(b.G), int(a.B)-int(b.B)
	return r*r + g*g + bl*bl
}

func faded(c color.RGBA) color.RGBA {
	grey := uint8(191 + (int(c.R)+int(c.G)+int(c.B))/12)
	return color.RGBA{R: grey, G: grey, B: grey, A: 255}
}
