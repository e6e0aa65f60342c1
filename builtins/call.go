package builtins

import (
	"context"

	"bexec/internal/config"
	"bexec/internal/evidence"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/session"
	"bexec/internal/wire"
)

// Call is the daemon's side of one helper call.
type Call struct {
	Sessions *session.Manager
	// Session is nil for a Control helper.
	Session  *session.Session
	Settings *config.Settings
	// Cursor goes back to the calling thread with the reply.
	Cursor wire.Cursor

	// touched are the tabs whose news the caller should hear.
	touched []*page.Tab
	pool    *wire.Pool
	caller  caller
}

// Serve runs one request in the daemon, and returns the reply and the result.
// Whatever leaves, notes included, has the session's secrets masked.
func Serve(ctx context.Context, sessions *session.Manager, request *wire.Request, args []byte) (*wire.Reply, []byte) {
	c := &Call{Sessions: sessions, Settings: request.Settings, Cursor: request.Cursor, pool: request.Pool, caller: callerOf(ctx)}
	outer := ctx
	ctx = notice.WithSink(ctx, func(n notice.Note) {
		if n.Sensitive != "" && c.Session.Pages() != nil {
			evidence.Of(c.Session.Pages()).Hide(n.Sensitive)
		}
		// A secret's value must not reach the script's process even to be hidden there.
		if n.Text = c.maskText(n.Text); n.Sensitive == c.maskText(n.Sensitive) {
			notice.Send(outer, n)
		}
	})
	result, err := c.serve(ctx, request, args)
	c.passOnNews(ctx)
	if c.Session != nil {
		err = c.Session.Explain(err)
	}
	if err != nil {
		failure := fault.From(err, fault.Browser)
		failure.Message, failure.Hint, failure.UserPrompt = c.maskText(failure.Message), c.maskText(failure.Hint), c.maskText(failure.UserPrompt)
		return &wire.Reply{Cursor: c.Cursor, Tab: c.poolNews(true), Error: failure}, nil
	}
	if c.Session != nil {
		result = c.Session.Mask(result)
	}
	return &wire.Reply{Cursor: c.Cursor, Tab: c.poolNews(false), Origin: c.origin()}, result
}

func (c *Call) serve(ctx context.Context, request *wire.Request, rawArgs []byte) (_ []byte, err error) {
	inv := &Invocation{Helper: find(request.Helper)}
	h := inv.Helper
	if h == nil || !h.InDaemon() {
		return nil, fault.New(fault.Lost, "the running daemon has no helper %q", request.Helper).WithHint("run `bexec daemon stop`")
	}
	if !h.Control {
		if c.Session, err = c.Sessions.Open(request.Settings, request.Rules); err != nil {
			return nil, err
		}
		ctx = c.Session.Unlock(ctx, request.Settings)
	}
	if err := c.permitLate(h, request.Rules); err != nil {
		return nil, err
	}
	if err := lenient.Unmarshal(rawArgs, &inv.Args); err != nil {
		return nil, err
	}
	args, err := inv.decode()
	if err != nil {
		return nil, err
	}
	value, err := h.daemon(ctx, c, args)
	if err != nil {
		return nil, err
	}
	result, err := ResultJSON(value)
	if err != nil {
		return nil, err
	}
	return result, wire.CheckSize(result)
}

// passOnNews tells the caller what has happened in its tabs, and in tabs that have closed.
func (c *Call) passOnNews(ctx context.Context) {
	for _, tab := range c.touched {
		for _, text := range append(tab.TakeNotices(), tab.Context.TakeNotices()...) {
			notice.Add(ctx, "%s", text)
		}
	}
	if c.Session != nil {
		for _, text := range c.Session.TakeBlocked() {
			notice.Add(ctx, "%s", text)
		}
	}
}

// origin is the site of the last tab that the call used, or "".
func (c *Call) origin() string {
	if len(c.touched) == 0 {
		return ""
	}
	return c.maskText(guard.OriginOf(c.touched[len(c.touched)-1].URL()))
}

func (c *Call) maskText(text string) string {
	if c.Session == nil || text == "" {
		return text
	}
	return c.Session.MaskText(text)
}

// Pages returns the session's browser context, starting a browser if need be.
func (c *Call) Pages(ctx context.Context) (*page.Context, error) {
	if c.Cursor.Tab != "" && !c.Cursor.Borrowed && c.Session.Pages() == nil && !c.Session.Resume(ctx, c.Settings, c.Cursor.Tab) {
		// The script had a page. It must not carry on in a new browser unawares.
		c.Cursor = wire.Cursor{Worker: c.Cursor.Worker, Borrowed: c.Cursor.Worker}
		return nil, fault.New(fault.Lost, "the browser of session %q went away while the script ran, and its tabs with it", c.Session.Name).
			WithHint("run the script again; `bexec daemon logs` may say why")
	}
	return c.Session.Connect(ctx, c.Settings)
}

// Tab returns the calling thread's current tab.
func (c *Call) Tab(ctx context.Context) (tab *page.Tab, err error) {
	if c.pool != nil && c.Cursor.Borrowed && c.Cursor.Tab == "" {
		return c.tabToNavigate(ctx) // a batch's worker never shares the session's tab
	}
	pages, err := c.Pages(ctx)
	if err != nil {
		return nil, err
	}
	switch {
	case c.Cursor.Tab != "":
		tab, err = pages.Tab(c.Cursor.Tab)
	case c.Cursor.Apart:
		return c.tabApart(ctx, pages)
	default:
		tab, err = c.Session.CurrentTab(ctx, pages)
	}
	if err != nil {
		return nil, err
	}
	c.Cursor.Tab, c.touched = tab.ID, append(c.touched, tab)
	return tab, nil
}

// tabToNavigate is Tab, except that a worker thread leaves its parent's tab
// alone and gets one of its own.
func (c *Call) tabToNavigate(ctx context.Context) (*page.Tab, error) {
	if !c.Cursor.Borrowed {
		return c.Tab(ctx)
	}
	pages, err := c.Pages(ctx)
	if err != nil {
		return nil, err
	}
	tab, err := c.OpenTab(ctx, pages, page.TabOptions{})
	if err != nil {
		return nil, err
	}
	c.setTab(tab)
	c.Cursor.Scratch = tab.ID
	return tab, nil
}

// setTab makes tab the calling thread's current one, and unless that thread is
// a worker, the one that later scripts start on.
func (c *Call) setTab(tab *page.Tab) {
	c.Cursor.Tab, c.Cursor.Frame, c.Cursor.Borrowed, c.Cursor.Apart = tab.ID, "", false, false
	c.caller.occupy(tab, true)
	c.touched = append(c.touched, tab)
	if !c.Cursor.Worker {
		c.Session.SetCurrent(tab.ID)
	}
}
