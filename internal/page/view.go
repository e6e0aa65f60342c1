package page

import (
	"context"
	_ "embed"
	"errors"

	"bexec/internal/clip"
	"bexec/internal/fault"
)

// View is the state of a frame's document and viewport, in CSS pixels.
type View struct {
	URL        string  `json:"url"`
	Title      string  `json:"title"`
	ReadyState string  `json:"readyState"`
	Width      float64 `json:"w"`
	Height     float64 `json:"h"`
	ScrollX    float64 `json:"sx"`
	ScrollY    float64 `json:"sy"`
	PageWidth  float64 `json:"pw"`
	PageHeight float64 `json:"ph"`
	// Scale is the number of device pixels to a CSS pixel.
	Scale float64 `json:"scale"`
}

// View measures the frame.
func (f *Frame) View(ctx context.Context) (view View, err error) {
	err = f.InWorld(ctx, func(w *World) error {
		w.Install(viewLibrary())
		return w.Call(ctx, "viewState", &view)
	})
	if locked(f.Tab, func() bool { return f.document.failure != "" }) {
		view.URL = f.URL() // rather than that of the browser's error page
	}
	return view, err
}

// focusedFrame returns the frame that keys go to.
func (t *Tab) focusedFrame(ctx context.Context) (*Frame, error) {
	f := t.main
	for len(f.Children()) > 0 {
		var inner *Frame
		err := f.InWorld(ctx, func(w *World) error {
			w.Install(actionLibrary())
			owner, err := w.Handle(ctx, "focusedFrameOwner")
			if err == nil && owner.ID != "" {
				defer owner.Release()
				inner, err = owner.contentFrame(ctx)
			}
			return err
		})
		if err != nil || inner == nil {
			return f, err
		}
		f = inner
	}
	return f, nil
}

//go:embed js/push_state.js
var pushStateSource string

// PushState changes the address without loading a page, and tells the page's router.
func (f *Frame) PushState(ctx context.Context, address string) (string, error) {
	err := f.act(ctx, func() error {
		w, err := f.PageWorld(ctx)
		if err != nil {
			return err
		}
		return w.Call(ctx, pushStateSource, nil, address)
	})
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Kind == fault.JS {
		err = fault.New(fault.Navigation, "cannot push %q from %s", address, clip.Chars(f.URL(), maxQuoted)).
			WithHint("the address must have the page's origin; goto_url loads any other")
	}
	return f.URL(), err
}
