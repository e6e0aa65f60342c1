package page

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"bexec/cdpconn"
	"bexec/internal/clip"
	"bexec/internal/fault"
)

// worldName names our isolated world, which shares a page's DOM but none of its variables.
const worldName = "bexec"

// World is a JavaScript context of one document. It ends with that document.
type World struct {
	Frame   *Frame
	Session *cdpconn.Session
	ID      runtime.ExecutionContextID
	Locals  Locals

	uniqueID string   // unlike ID, never reused by another process
	owners   sync.Map // child *Frame to the Handle of its element

	mu        sync.Mutex
	installed map[*Library]bool
}

type worldEvent struct {
	UniqueID string `json:"executionContextUniqueId"`
	Context  struct {
		ID       runtime.ExecutionContextID `json:"id"`
		UniqueID string                     `json:"uniqueId"`
		Name     string                     `json:"name"`
		Origin   string                     `json:"origin"`
		Aux      struct {
			FrameID   string `json:"frameId"`
			IsDefault bool   `json:"isDefault"`
		} `json:"auxData"`
	} `json:"context"`
}

func (t *Tab) onWorldEvent(e cdpconn.Event) {
	p := payload[worldEvent](e)
	if f := t.frames[p.Context.Aux.FrameID]; f != nil {
		w := &World{Frame: f, Session: e.Session, ID: p.Context.ID, uniqueID: p.Context.UniqueID}
		if p.Context.Aux.IsDefault {
			f.page, f.session, f.origin = w, e.Session, p.Context.Origin
		} else if p.Context.Name == worldName {
			if f.isolated = w; f == t.main {
				w.installed = maps.Clone(t.preloaded)
			}
		}
	}
	if e.Method == "Runtime.executionContextCreated" {
		return
	}
	for _, f := range t.frames {
		for _, slot := range []**World{&f.page, &f.isolated} {
			if w := *slot; w != nil && w.Session == e.Session && (p.UniqueID == "" || p.UniqueID == w.uniqueID) {
				*slot = nil
			}
		}
	}
}

// PageWorld returns the world of the page's own scripts in the frame's present document.
func (f *Frame) PageWorld(ctx context.Context) (*World, error) {
	t := f.Tab
	if w := locked(t, func() *World { return f.page }); w != nil {
		return w, t.Err()
	}
	if _, err := f.World(ctx); err != nil { // makes a frame that runs no scripts set its contexts up
		return nil, err
	}
	ctx, cancel := withLimit(ctx, navigationLimit)
	defer cancel()
	var w *World
	err := t.until(ctx, func() bool { w = f.page; return w != nil || f.detached })
	if err == nil && w == nil {
		err = errDetached()
	}
	return w, err
}

// World returns our isolated world in the frame's present document.
func (f *Frame) World(ctx context.Context) (*World, error) {
	t := f.Tab
	if err := cmp.Or(t.Err(), t.until(ctx, func() bool { return t.resumed })); err != nil {
		return nil, err
	}
	for {
		t.mu.Lock()
		w, s, detached, commits := f.isolated, f.session, f.detached, f.commits
		t.mu.Unlock()
		if detached {
			return nil, errDetached()
		} else if w != nil {
			return w, nil
		}
		_, err := Do(ctx, t, s, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: cdp.FrameID(f.ID), WorldName: worldName})
		if err != nil && !isRefusal(err) && !errors.Is(err, ErrNavigated) {
			return nil, err
		}
		// Without a world now, the frame is between two documents or two processes.
		if err := f.awaitMove(ctx, func() bool { return f.isolated != nil || f.session != s || f.commits != commits }); err != nil {
			return nil, err
		}
	}
}

func (f *Frame) awaitMove(ctx context.Context, moved func() bool) error {
	ctx, cancel := withLimit(ctx, f.Tab.Context.ActionTimeout)
	defer cancel()
	err := f.Tab.until(ctx, func() bool { return f.detached || moved() })
	if err != nil && limitReached(ctx) {
		return fault.New(fault.Timeout, "the frame at %s has no document to work in", clip.Chars(f.URL(), maxQuoted))
	}
	return err
}

// InWorld runs use in the frame's isolated world, and again in the next
// document whenever it fails with ErrNavigated. It must be safe to repeat.
func (f *Frame) InWorld(ctx context.Context, use func(*World) error) error {
	for {
		w, err := f.World(ctx)
		if err != nil {
			return err
		}
		if err = use(w); !errors.Is(err, ErrNavigated) {
			return err
		}
	}
}

// Gone reports whether the world's document has been replaced or removed.
func (w *World) Gone() bool {
	return locked(w.Frame.Tab, func() bool { return w.Frame.isolated != w && w.Frame.page != w })
}

// forget makes the frame look for a new world, ahead of the event that says so.
func (w *World) forget() {
	f := w.Frame
	f.Tab.update(func() {
		if f.isolated == w {
			f.isolated = nil
		} else if f.page == w {
			f.page = nil
		}
	})
}
