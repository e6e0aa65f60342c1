package page

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/draw"
	"image/png"
	"math"
	"runtime/debug"
	"time"

	"github.com/chromedp/cdproto/page"

	"bexec/internal/fault"
	"bexec/internal/notice"
)

const (
	// captureLimit is how long the browser may take over one picture.
	captureLimit = 15 * time.Second
	// maxTexture is the longest side that a graphics card draws without repeating itself.
	maxTexture = 16384
	tileHeight = 8192
	// maxPixels bounds a picture: 1,280 by 65,536.
	maxPixels = 80 << 20
)

// Rect is an area in CSS pixels.
type Rect struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// ShotOptions says what to capture. The zero value is the viewport.
type ShotOptions struct {
	Full bool
	// Clip is an area, measured from the viewport's corner. It may reach beyond the viewport.
	Clip *Rect
	// MaxDim shrinks the picture until its longer side fits. Zero leaves it.
	MaxDim int
	// Format is "png" (the default), "jpeg" or "webp"; Quality is for the last two.
	Format  string
	Quality *int64
}

// Shot is a picture of a page.
type Shot struct {
	Data []byte
	// Scale is the number of image pixels to a CSS pixel: 1 unless MaxDim shrank it.
	Scale float64
	// Origin is the picture's corner, measured from the viewport's.
	Origin Point
}

// Screenshot captures the tab, whether or not it is in front.
func (t *Tab) Screenshot(ctx context.Context, o ShotOptions) (Shot, error) {
	select { // a capture changes the page's metrics while it lasts
	case t.camera <- struct{}{}:
		defer func() { <-t.camera }()
	case <-ctx.Done():
		return Shot{}, ctx.Err()
	}
	for attempt := 1; ; attempt++ {
		shot, err := t.screenshot(ctx, o)
		if attempt == 3 || !errors.Is(err, ErrNavigated) && !isRefusal(err) {
			return shot, err
		}
	}
}

// lens is what turns an area of the page into a capture command.
type lens struct {
	page.CaptureScreenshotParams
	scale   float64 // image pixels to a CSS pixel
	density float64 // device pixels to a CSS pixel
	zoom    float64 // the browser's own
}

func (t *Tab) screenshot(ctx context.Context, o ShotOptions) (Shot, error) {
	measured := t.Session.Send(page.CommandGetLayoutMetrics, nil)
	view, err := t.main.View(ctx)
	var metrics page.GetLayoutMetricsResult
	if err = cmp.Or(err, t.Await(ctx, measured, &metrics)); err != nil {
		return Shot{}, err
	}
	visual := metrics.CSSVisualViewport
	inView := Rect{visual.PageX, visual.PageY, view.Width, view.Height}
	if visual.Scale != 1 {
		inView.Width, inView.Height = math.Round(visual.ClientWidth), math.Round(visual.ClientHeight)
	}
	whole := Rect{0, 0, max(math.Ceil(metrics.CSSContentSize.Width), inView.Width), max(math.Ceil(metrics.CSSContentSize.Height), inView.Height)}
	area, err := o.area(ctx, inView, whole)
	if err != nil {
		return Shot{}, err
	}
	l := lens{scale: 1, density: view.Scale, zoom: cmp.Or(visual.Zoom, 1)}
	l.Format, l.Quality, l.OptimizeForSpeed = page.CaptureScreenshotFormat(cmp.Or(o.Format, "png")), o.Quality, new(true)
	l.CaptureBeyondViewport = new(area.intersect(inView) != area)
	if longest := max(area.Width, area.Height); o.MaxDim > 0 && longest > float64(o.MaxDim) {
		l.scale = float64(o.MaxDim) / longest
	}
	area = l.bound(ctx, area)
	shot := Shot{Scale: l.scale, Origin: Point{area.X - inView.X, area.Y - inView.Y}}
	switch {
	case area == inView && l.scale == l.density && visual.Scale == 1:
		shot.Data, err = t.capture(ctx, l.CaptureScreenshotParams)
	case area.Height*l.scale <= maxTexture:
		shot.Data, err = t.capture(ctx, l.aimedAt(area))
	default:
		shot.Data, err = t.captureTiles(ctx, l, area)
	}
	return shot, err
}

func (o ShotOptions) area(ctx context.Context, inView, whole Rect) (Rect, error) {
	if o.Clip == nil && o.Full {
		return whole, nil
	} else if o.Clip == nil {
		return inView, nil
	}
	wanted := Rect{inView.X + o.Clip.X, inView.Y + o.Clip.Y, o.Clip.Width, o.Clip.Height}
	area := wanted.intersect(whole)
	if area.Width < 1 || area.Height < 1 {
		return area, fault.New(fault.Value, "the area of %g×%g at (%g, %g) holds nothing of the page, which is %g×%g",
			wanted.Width, wanted.Height, o.Clip.X, o.Clip.Y, whole.Width, whole.Height)
	}
	if wanted.Width-area.Width >= 1 || wanted.Height-area.Height >= 1 {
		notice.Add(ctx, "the area reaches beyond the page, and was cut to %g×%g", area.Width, area.Height)
	}
	return area, nil
}

func (r Rect) intersect(other Rect) Rect {
	x, y := max(r.X, other.X), max(r.Y, other.Y)
	if x == r.X && y == r.Y && x+r.Width <= other.X+other.Width && y+r.Height <= other.Y+other.Height {
		return r // untouched by rounding
	}
	return Rect{x, y, min(r.X+r.Width, other.X+other.Width) - x, min(r.Y+r.Height, other.Y+other.Height) - y}
}

// bound cuts an area to what one picture can hold, and says so.
func (l lens) bound(ctx context.Context, area Rect) Rect {
	cut := area
	cut.Width = min(area.Width, math.Floor(maxTexture/l.scale))
	cut.Height = min(area.Height, math.Floor(maxPixels/(cut.Width*l.scale*l.scale)))
	if l.Format != "png" {
		cut.Height = min(cut.Height, math.Floor((maxTexture-1)/l.scale))
	}
	if cut != area {
		notice.Add(ctx, "the picture is cut: it shows the first %g×%g of %g×%g pixels; max_dim= shrinks the whole, and screenshot_clip shows the rest",
			cut.Width, cut.Height, area.Width, area.Height)
	}
	return cut
}

func (l lens) aimedAt(area Rect) page.CaptureScreenshotParams {
	l.Clip = &page.Viewport{X: area.X * l.zoom, Y: area.Y * l.zoom, Width: area.Width * l.zoom, Height: area.Height * l.zoom, Scale: l.scale / l.density}
	return l.CaptureScreenshotParams
}

func (t *Tab) capture(ctx context.Context, params page.CaptureScreenshotParams) ([]byte, error) {
	limit := captureLimit
	if *params.CaptureBeyondViewport {
		limit *= 2
	}
	ctx, cancel := withLimit(ctx, limit)
	defer cancel()
	result, err := Do(ctx, t, t.Session, page.CaptureScreenshot, params)
	if err != nil && limitReached(ctx) {
		err = fault.New(fault.Timeout, "tab %s drew no picture within %s", t.Alias, seconds(limit)).
			WithHint("a minimised window or a hidden tab may not be drawn: try activate_tab(%q)", t.Alias)
	}
	return result.Data, err
}

// captureTiles joins a picture that is too tall to be drawn at once.
func (t *Tab) captureTiles(ctx context.Context, l lens, area Rect) ([]byte, error) {
	defer func() { go debug.FreeOSMemory() }()
	whole := image.NewRGBA(image.Rect(0, 0, int(math.Round(area.Width*l.scale)), int(math.Round(area.Height*l.scale))))
	step := math.Floor(tileHeight / l.scale)
	for top := 0.0; top < area.Height; top += step {
		// Tiles overlap a little, so that rounding leaves no seam.
		data, err := t.capture(ctx, l.aimedAt(Rect{area.X, area.Y + top, area.Width, min(step+4/l.scale, area.Height-top)}))
		if err != nil {
			return nil, err
		}
		tile, err := png.Decode(bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		draw.Draw(whole, tile.Bounds().Add(image.Pt(0, int(math.Round(top*l.scale)))), tile, image.Point{}, draw.Src)
	}
	var joined bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&joined, whole)
	return joined.Bytes(), err
}
