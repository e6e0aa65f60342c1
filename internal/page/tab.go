package page

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"bexec/cdpconn"
	"bexec/internal/fault"
)

// Tab is one page of a Context. Its methods may be called concurrently.
type Tab struct {
	// ID is the protocol's target id, and Alias the short name, such as "t2".
	ID, Alias string
	Context   *Context
	Session   *cdpconn.Session
	Locals    Locals

	main      *Frame
	started   *cdpconn.Reply // the first look at the frame tree
	observers cdpconn.Listeners[Event]
	spare     atomic.Bool // blank, and free for NewTab to take
	rescuing  atomic.Bool
	painted   atomic.Bool
	landings  atomic.Int64 // presses that have reached their element
	// hands is held by an action, and camera by a capture.
	hands, camera chan struct{}

	// mu guards what follows, and the state of the tab's frames. It is never held across a wait.
	mu        sync.Mutex
	changed   chan struct{} // closed at the next change; nil while nobody waits
	label     string
	parts     []*Part
	frames    map[string]*Frame
	requests  requests
	notices   notices
	dialog    *Dialog
	pointer   pointer
	popups    []*Tab // those not yet reported
	opener    *Tab
	needs     map[*Library]int
	preloaded map[*Library]bool
	moves     int // commits, in any frame
	log       eventLog

	windowsAsked, windowsCame int
	windowURL                 string    // of the window last asked for
	wantsTabAt                time.Time // when a link was last sent to a tab that will not name its opener
	alerts                    alertRun

	transfers    []*transfer // downloads that no helper has returned
	awaitingFile int

	resumed  bool
	setUp    bool
	setupErr error
	borrowed bool // a person's tab, which closing the Context leaves open
	crashed  bool
	closed   bool
}

func newTab(c *Context, a attached) *Tab {
	t := &Tab{ID: a.Info.ID, Context: c, Session: c.Browser.Conn.Attached(a.SessionID)}
	t.hands, t.camera = make(chan struct{}, 1), make(chan struct{}, 1)
	t.needs, t.preloaded = map[*Library]int{}, map[*Library]bool{}
	t.main = &Frame{Tab: t, ID: t.ID, session: t.Session, url: cmp.Or(a.Info.URL, blankURL)}
	t.frames = map[string]*Frame{t.ID: t.main}
	return t
}

// awaitStart waits until the tab is set up and its frames are known.
func (t *Tab) awaitStart(ctx context.Context) error {
	if err := t.until(ctx, func() bool { return t.setUp }); err != nil {
		return err
	}
	return cmp.Or(t.setupErr, t.Await(ctx, t.started, nil))
}

// Label is the name that the user gave the tab, if any.
func (t *Tab) Label() string { return locked(t, func() string { return t.label }) }

// URL is the address of the tab's document.
func (t *Tab) URL() string { return t.main.URL() }

// Closed reports whether the tab has gone.
func (t *Tab) Closed() bool { return locked(t, func() bool { return t.closed }) }

func (t *Tab) isBorrowed() bool { return locked(t, func() bool { return t.borrowed }) }

// Observe is Context.Observe for this tab alone, from now on.
func (t *Tab) Observe(fn func(Event)) (cancel func()) { return t.observers.Add(fn) }

// Info describes the tab without asking its page, which may be busy.
func (t *Tab) Info(ctx context.Context) (TabInfo, error) {
	var reply attached
	err := t.Context.Browser.Conn.Call(ctx, target.CommandGetTargetInfo, target.GetTargetInfoParams{TargetID: target.ID(t.ID)}, &reply)
	if isRefusal(err) {
		err = errClosed(t.Alias)
	}
	return t.describe(reply.Info), err
}

func (t *Tab) describe(info targetInfo) TabInfo {
	return TabInfo{
		ID: t.ID, Alias: t.Alias, Label: t.Label(), URL: cmp.Or(info.URL, t.URL()),
		Title: info.Title, ContextID: info.ContextID, OpenerID: info.OpenerID,
	}
}

// Activate raises the tab in its window. Nothing else does.
func (t *Tab) Activate(ctx context.Context) error {
	return t.Context.Browser.Conn.Call(ctx, target.CommandActivateTarget, target.ActivateTargetParams{TargetID: target.ID(t.ID)}, nil)
}

// Close closes the tab, whatever its page is doing.
func (t *Tab) Close(ctx context.Context) error {
	if err := t.sendClose().Wait(ctx, nil); err != nil && !isRefusal(err) {
		return err
	}
	t.onClosed()
	return nil
}

func (t *Tab) sendClose() *cdpconn.Reply {
	if t.Dialog() != nil { // it would hold up other tabs in the same process
		t.Session.Send(page.CommandHandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
	}
	return t.Context.Browser.Conn.Send(target.CommandCloseTarget, target.CloseTargetParams{TargetID: target.ID(t.ID)})
}

func (t *Tab) onClosed() {
	var again bool
	t.update(func() { again, t.closed, t.dialog, t.opener = t.closed, true, nil, nil })
	if !again {
		t.Context.removeTab(t)
	}
}

func (t *Tab) dropPart(p *Part) {
	t.parts = slices.DeleteFunc(t.parts, func(other *Part) bool { return other == p })
	t.requests.drop(func(r *request) bool { return r.session == p.Session })
}

// update changes the tab's state and wakes those who wait on it.
func (t *Tab) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// locked reads the tab's state.
func locked[T any](t *Tab, read func() T) T {
	t.mu.Lock()
	defer t.mu.Unlock()
	return read()
}

// nextChange returns a channel that the next update closes. The lock is held.
func (t *Tab) nextChange() <-chan struct{} {
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	return t.changed
}

// obstacle says why the page cannot answer, or is nil. The lock is held.
func (t *Tab) obstacle() error {
	switch {
	case t.closed:
		return errClosed(t.Alias)
	case t.crashed:
		return fault.New(fault.Browser, "the page in tab %s crashed", t.Alias).WithHint("load it again with reload() or goto_url(url)")
	case t.dialog != nil:
		return t.dialog.asError()
	}
	return nil
}

// Err says why the tab cannot be used now: it is closed, has crashed or shows a dialog.
func (t *Tab) Err() error {
	if err := t.Context.Browser.Conn.Err(); err != nil {
		return err
	}
	return locked(t, t.obstacle)
}

// OpenerID is the id of the tab whose page opened this one, or "".
func (t *Tab) OpenerID() string {
	if opener := locked(t, func() *Tab { return t.opener }); opener != nil {
		return opener.ID
	}
	return ""
}

// until waits for a condition on the tab's state, which it reads with the lock
// held. It fails as soon as the page can make no progress.
func (t *Tab) until(ctx context.Context, holds func() bool) error {
	for {
		t.mu.Lock()
		ok, err, changed := holds(), t.obstacle(), t.nextChange()
		t.mu.Unlock()
		if ok {
			return nil
		} else if err != nil {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-t.Context.Browser.Conn.Done():
			return t.Context.Browser.Conn.Err()
		}
	}
}
