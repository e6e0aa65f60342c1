package page

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"bexec/cdpconn"
)

const defaultActionTimeout = 5 * time.Second

// Hooks let the layers above take part in navigation and typing. Nil means none.
type Hooks struct {
	// CheckURL may refuse a navigation before we start it.
	CheckURL func(url string) error
	// CheckCommand may refuse a user's protocol command, given the session that it would be sent to.
	CheckCommand func(ctx context.Context, to *cdpconn.Session, method string, params any) error
	// ExplainFailure may replace the error of a load that failed; it returns nil to leave it.
	ExplainFailure func(url string) error
	// Expand replaces secret tags in text that is about to be typed into a frame of that origin.
	Expand func(ctx context.Context, text, frameOrigin string) (string, error)
}

// ContextOptions describes a Context.
type ContextOptions struct {
	// Default uses the profile's own context, with its logins, rather than a new empty one.
	Default bool
	// ProxyServer and ProxyBypass apply only to a context that is not Default.
	ProxyServer, ProxyBypass string
	IgnoreHTTPSErrors        bool
	// DownloadDir receives downloads. Empty leaves them to the browser.
	DownloadDir string
	// ActionTimeout is how long an action waits for its target unless told otherwise; zero is 5 s.
	ActionTimeout time.Duration
	Hooks         Hooks
}

// Context is a set of tabs that share cookies and storage.
type Context struct {
	Browser *Browser
	// ID is the protocol's browser context id; it is empty for a Default context.
	ID string
	ContextOptions
	Locals Locals

	observers cdpconn.Listeners[Event]
	downloads downloads

	mu        sync.Mutex
	tabs      []*Tab
	closed    []closedTab
	lastAlias int
	setups    []*Setup
	notices   notices // left by tabs that have closed
	disposed  bool
}

// Event is a protocol event of a tab, or of one of its frames or workers.
type Event struct {
	Tab *Tab
	cdpconn.Event
}

// NewContext makes a context without tabs.
func (b *Browser) NewContext(ctx context.Context, o ContextOptions) (*Context, error) {
	o.ActionTimeout = cmp.Or(o.ActionTimeout, defaultActionTimeout)
	c := &Context{Browser: b, ContextOptions: o}
	if !o.Default {
		made, err := cdp.Call(ctx, b.Conn, target.CreateBrowserContext, target.CreateBrowserContextParams{
			DisposeOnDetach: new(true), ProxyServer: o.ProxyServer, ProxyBypassList: o.ProxyBypass,
		})
		if err != nil {
			return nil, err
		}
		c.ID = string(made.BrowserContextID)
	}
	b.mu.Lock()
	b.contexts = append(slices.Clip(b.contexts), c)
	b.mu.Unlock()
	if !c.shared() {
		c.catchDownloads()
	}
	return c, nil
}

// shared reports whether a person's own tabs live beside ours.
func (c *Context) shared() bool { return c.Default && !c.Browser.Owned }

// Observe calls fn with every event of every tab, from each tab's first, in
// order. It runs on the connection's reader: it may Send, but must not wait for
// a reply, nor for a lock that is held across one.
func (c *Context) Observe(fn func(Event)) (cancel func()) { return c.observers.Add(fn) }

// Close closes the tabs that we opened, lets go of the others, and discards the
// context's cookies and storage unless it is Default.
func (c *Context) Close(ctx context.Context) error {
	b := c.Browser
	c.mu.Lock()
	again := c.disposed
	c.disposed = true
	c.mu.Unlock()
	if again {
		return nil
	}
	var replies []*cdpconn.Reply
	for _, t := range c.Tabs() {
		if t.isBorrowed() {
			b.release(attached{SessionID: t.Session.ID()})
		} else if c.Default {
			replies = append(replies, t.sendClose())
		}
		t.onClosed()
	}
	if !c.Default {
		replies = append(replies, b.Conn.Send(target.CommandDisposeBrowserContext,
			target.DisposeBrowserContextParams{BrowserContextID: cdp.BrowserContextID(c.ID)}))
	}
	b.mu.Lock()
	b.contexts = slices.DeleteFunc(slices.Clone(b.contexts), func(other *Context) bool { return other == c })
	b.mu.Unlock()
	for _, reply := range replies {
		if err := reply.Wait(ctx, nil); err != nil && !isRefusal(err) && b.Conn.Err() == nil {
			return err
		}
	}
	return nil
}
