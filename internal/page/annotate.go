package page

import (
	"context"
	"image"
	"math"
	"strings"

	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/page/outline"
	"bexec/internal/page/picture"
)

// maxLegend is how many labels the notice explains.
const maxLegend = 300

// AnnotatedScreenshot is Screenshot with each control's ref drawn on it. A notice lists those controls.
func (t *Tab) AnnotatedScreenshot(ctx context.Context, o ShotOptions) (Shot, error) {
	format := o.Format
	if o.Format, o.Quality = "png", nil; format == "webp" {
		return Shot{}, fault.New(fault.Value, "an annotated screenshot is a PNG or a JPEG")
	}
	listing := SnapshotOptions{Interactive: true, Boxes: "viewport"}
	if o.Full || o.Clip != nil {
		listing.Boxes = "all"
	}
	nodes, err := t.main.Elements(ctx, listing)
	if err != nil {
		return Shot{}, err
	}
	shot, err := t.Screenshot(ctx, o)
	if err != nil {
		return shot, err
	}
	img, err := picture.Decode(shot.Data)
	if err != nil {
		return shot, err
	}
	labels, shown := shot.labels(nodes, img.Bounds())
	legend := outline.Lines(shown[:min(len(shown), maxLegend)])
	if len(shown) > maxLegend {
		legend = append(legend, "and more, which snapshot() lists")
	}
	notice.Add(ctx, "%d labels in the picture:\n%s", len(labels), strings.Join(legend, "\n"))
	shot.Data, err = picture.Encode(picture.Annotate(img, labels), format == "jpeg")
	return shot, err
}

// labels places the controls that the picture shows.
func (s Shot) labels(nodes []outline.Node, bounds image.Rectangle) (labels []picture.Label, shown []outline.Node) {
	// A frame's content shows only inside the frame.
	type window struct {
		depth int
		area  image.Rectangle
	}
	windows := []window{{-1, bounds}}
	for _, n := range nodes {
		for windows[len(windows)-1].depth >= n.Depth {
			windows = windows[:len(windows)-1]
		}
		box := s.pixels(n.Box).Intersect(windows[len(windows)-1].area)
		if n.Role == "Iframe" {
			windows = append(windows, window{n.Depth, box})
		} else if !box.Empty() && n.IsOperable() {
			n.Depth = 0
			labels, shown = append(labels, picture.Label{Text: outline.Ref(n.Ref)[1:], Box: box}), append(shown, n)
		}
	}
	return labels, shown
}

// pixels is where a box of the viewport lies in the picture.
func (s Shot) pixels(box []float64) image.Rectangle {
	if box == nil {
		return image.Rectangle{}
	}
	at := func(css, origin float64) int { return int(math.Round((css - origin) * s.Scale)) }
	return image.Rect(at(box[0], s.Origin.X), at(box[1], s.Origin.Y), at(box[0]+box[2], s.Origin.X), at(box[1]+box[3], s.Origin.Y))
}
