package page

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"

	"bexec/cdpconn"
	"bexec/internal/fault"
)

// Frame is a tab's main frame or an iframe at any depth, in any process. It
// outlasts the documents that it shows.
type Frame struct {
	Tab *Tab
	// ID is the protocol's frame id. A main frame has its tab's.
	ID string

	// The rest is guarded by Tab.mu.
	parent   *Frame
	children []*Frame
	session  *cdpconn.Session
	url      string
	name     string
	origin   string
	document document
	loading  loading
	commits  int // documents shown, and moves within one
	page     *World
	isolated *World
	detached bool
}

// document is what is known of the load that a frame shows.
type document struct {
	loader         string
	status         int
	failure        string // the network's error, when the browser shows its own page for it
	parsed, loaded bool
	parsedAt       time.Time
}

// advance records that the document is parsed, and perhaps loaded too.
func (d *document) advance(loaded bool) {
	if !d.parsed {
		d.parsed, d.parsedAt = true, time.Now()
	}
	d.loaded = d.loaded || loaded
}

// loading is a navigation that has not reached its document yet.
type loading struct {
	url     string // empty if there is none
	loader  string // empty while the page has only asked for it
	status  int
	failure string
}

// Main returns the tab's top frame.
func (t *Tab) Main() *Frame { return t.main }

// Frame returns the frame with this id; an empty id is the main frame.
func (t *Tab) Frame(id string) (*Frame, error) {
	if f := locked(t, func() *Frame { return t.frames[cmp.Or(id, t.ID)] }); f != nil {
		return f, nil
	}
	return nil, errDetached()
}

func errDetached() error {
	return fault.New(fault.Element, "the frame is no longer in the page").
		WithHint(`return to the top with frame("main"), and choose the frame again`)
}

// Frames lists the tab's frames, each before its children.
func (t *Tab) Frames() []*Frame {
	return locked(t, func() []*Frame { return t.main.subtree(nil) })
}

func (f *Frame) subtree(list []*Frame) []*Frame {
	list = append(list, f)
	for _, child := range f.children {
		list = child.subtree(list)
	}
	return list
}

// Parent is nil for the main frame.
func (f *Frame) Parent() *Frame { return locked(f.Tab, func() *Frame { return f.parent }) }

// Children lists the frames in this one's document, in the order they were made.
func (f *Frame) Children() []*Frame {
	return locked(f.Tab, func() []*Frame { return slices.Clone(f.children) })
}

// URL is the address of the frame's document.
func (f *Frame) URL() string { return locked(f.Tab, func() string { return f.url }) }

// Name is the frame's name attribute.
func (f *Frame) Name() string { return locked(f.Tab, func() string { return f.name }) }

// Origin is the origin of the frame's document as the browser states it; an opaque one is "null".
func (f *Frame) Origin() string { return locked(f.Tab, func() string { return originName(f.origin) }) }

func originName(origin string) string {
	if origin == "" || origin == "://" {
		return "null"
	}
	return origin
}

// Detached reports whether the frame has left its page.
func (f *Frame) Detached() bool { return locked(f.Tab, func() bool { return f.detached }) }

// Session is the protocol session of the process that holds the frame now.
func (f *Frame) Session() *cdpconn.Session {
	return locked(f.Tab, func() *cdpconn.Session { return f.session })
}

// Owner returns the frame's iframe element, in the isolated world of its parent.
func (f *Frame) Owner(ctx context.Context) (Handle, error) {
	parent := f.Parent()
	if parent == nil || f.Detached() {
		return Handle{}, errDetached()
	}
	w, err := parent.World(ctx)
	if err != nil {
		return Handle{}, err
	}
	if known, ok := w.owners.Load(f); ok {
		return known.(Handle), nil
	}
	owner, err := Do(ctx, f.Tab, w.Session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: cdp.FrameID(f.ID)})
	if isRefusal(err) {
		return Handle{}, errDetached()
	} else if err != nil {
		return Handle{}, err
	}
	handle, err := w.Resolve(ctx, owner.BackendNodeID)
	if err == nil {
		w.owners.Store(f, handle)
	}
	return handle, err
}

// contentFrame returns the frame that an iframe element shows, or nil for any other element.
func (h Handle) contentFrame(ctx context.Context) (*Frame, error) {
	t := h.World.Frame.Tab
	described, err := Do(ctx, t, h.World.Session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: h.ID})
	if err != nil || described.Node.FrameID == "" || string(described.Node.FrameID) == h.World.Frame.ID {
		return nil, err
	}
	return t.Frame(string(described.Node.FrameID))
}
