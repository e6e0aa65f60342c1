// Package page drives the tabs of a browser: frames, scripts, input, waits,
// pictures and elements.
//
// State follows protocol events, which are applied on the connection's reader
// and so are in place before any later reply is seen. Nothing polls.
package page

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/cdpconn"
	"bexec/internal/lenient"
)

// BrowserOptions says how much of a browser is ours.
type BrowserOptions struct {
	// Owned is false for a browser that a person uses: there we touch only the
	// tabs that we open or are told to switch to.
	Owned  bool
	Headed bool
	// Shell is set for the headless shell, where no tab is behind another.
	Shell bool
}

// Browser hands each new tab of a connection to the Context that it belongs to.
type Browser struct {
	Conn *cdpconn.Conn
	BrowserOptions

	transfers sync.Map // unfinished downloads, by id

	mu       sync.Mutex
	contexts []*Context
	claiming int          // commands in flight whose reply will name one of parked
	parked   []attached   // new tabs whose owner is not known yet
	hiding   atomic.Int32 // scratch tabs being opened, which no Context must be given
}

// attached is the payload of Target.attachedToTarget.
type attached struct {
	SessionID string     `json:"sessionId"`
	Info      targetInfo `json:"targetInfo"`
}

type targetInfo struct {
	ID            string `json:"targetId"`
	Type          string `json:"type"`
	Subtype       string `json:"subtype"`
	URL           string `json:"url"`
	Title         string `json:"title"`
	OpenerID      string `json:"openerId"`
	ParentFrameID string `json:"parentFrameId"`
	ContextID     string `json:"browserContextId"`
}

// NewBrowser starts following the tabs of conn. A connection takes one Browser.
func NewBrowser(ctx context.Context, conn *cdpconn.Conn, o BrowserOptions) (*Browser, error) {
	b := &Browser{Conn: conn, BrowserOptions: o}
	conn.Listen(b.onEvent)
	if _, err := cdp.Call(ctx, conn, target.SetAutoAttach, autoAttach("page")); err != nil {
		return nil, err
	}
	return b, nil
}

// autoAttach asks for new targets of these kinds, paused until they are set up.
func autoAttach(kinds ...string) target.SetAutoAttachParams {
	params := target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
	for _, kind := range kinds {
		params.Filter = append(params.Filter, target.FilterEntry{Type: kind})
	}
	return params
}

// payload decodes an event into the few fields that its reader needs. A field
// that does not fit stays zero: no event is dropped for it.
func payload[T any](e cdpconn.Event) (value T) {
	_ = lenient.Unmarshal(e.Params, &value)
	return value
}

func (b *Browser) onEvent(e cdpconn.Event) {
	switch e.Method {
	case "Target.attachedToTarget":
		b.route(payload[attached](e))
	case "Target.detachedFromTarget":
		id := payload[attached](e).SessionID
		if t := b.findTab(func(t *Tab) bool { return t.Session.ID() == id }); t != nil {
			t.onClosed()
		}
	case "Browser.downloadWillBegin", "Browser.downloadProgress":
		b.onDownload(e)
	}
}

func (b *Browser) route(a attached) {
	if a.Info.Type != "page" {
		return // attached by a script's own cdp call
	}
	opener := b.findTab(func(t *Tab) bool { return t.ID == a.Info.OpenerID })
	known := b.findTab(func(t *Tab) bool { return t.ID == a.Info.ID }) != nil
	asker := b.findTab(func(t *Tab) bool { return a.Info.OpenerID == "" && t.expectsTab(a.Info.ContextID) })
	b.mu.Lock()
	if opener == nil && b.claiming == 0 {
		opener = asker
	}
	owner := b.ownerOf(a.Info, opener)
	park := b.claiming > 0 && (owner == nil || known || opener == nil && b.hiding.Load() > 0)
	if park {
		b.parked = append(b.parked, a)
	}
	b.mu.Unlock()
	switch {
	case park, known:
	case owner != nil && a.Info.Subtype == "":
		owner.addTab(a, opener)
	default:
		b.release(a)
	}
}

func (b *Browser) ownerOf(info targetInfo, opener *Tab) *Context {
	if opener != nil {
		return opener.Context
	}
	var profile *Context
	for _, c := range b.contexts {
		if !c.Default && c.ID == info.ContextID {
			return c
		} else if c.Default && b.Owned && b.claiming == 0 {
			profile = c // a tab that was opened by hand in our own window
		}
	}
	return profile
}

// release lets go of a tab that is not ours.
func (b *Browser) release(a attached) {
	if s := b.Conn.Attached(a.SessionID); s != nil {
		s.Send(runtime.CommandRunIfWaitingForDebugger, nil)
		b.Conn.Send(target.CommandDetachFromTarget, target.DetachFromTargetParams{SessionID: target.SessionID(a.SessionID)})
	}
}

// claim runs a command that attaches to a tab, and gives that tab to c.
func (b *Browser) claim(ctx context.Context, c *Context, method string, params any) (*Tab, error) {
	result, ours, err := b.attach(ctx, method, params)
	if ours != nil {
		return c.addTab(*ours, nil), nil
	} else if err != nil {
		return nil, err
	}
	return c.Tab(attachment(result).TargetID)
}

// attachReply is what Target.createTarget and Target.attachToTarget answer.
type attachReply struct {
	TargetID  string `json:"targetId"`
	SessionID string `json:"sessionId"`
}

func attachment(result jsontext.Value) (reply attachReply) {
	_ = lenient.Unmarshal(result, &reply) // there is none if the command failed
	return reply
}

// attach runs such a command, and returns the new session unless a Context has
// it already. A tab is announced before the reply names it, so it waits in parked.
func (b *Browser) attach(ctx context.Context, method string, params any) (result jsontext.Value, ours *attached, err error) {
	b.mu.Lock()
	b.claiming++
	b.mu.Unlock()
	err = b.Conn.Call(ctx, method, params, &result)
	reply := attachment(result)

	b.mu.Lock()
	b.claiming--
	var strangers, waiting []attached
	for _, a := range b.parked {
		switch {
		case a.Info.ID == reply.TargetID || a.SessionID == reply.SessionID:
			ours = &a
		case b.claiming == 0:
			strangers = append(strangers, a)
		default:
			waiting = append(waiting, a)
		}
	}
	b.parked = waiting
	b.mu.Unlock()
	for _, a := range strangers {
		b.route(a)
	}
	return result, ours, err
}

func (b *Browser) findTab(match func(*Tab) bool) *Tab {
	b.mu.Lock()
	contexts := b.contexts
	b.mu.Unlock()
	for _, c := range contexts {
		for _, t := range c.Tabs() {
			if match(t) {
				return t
			}
		}
	}
	return nil
}
