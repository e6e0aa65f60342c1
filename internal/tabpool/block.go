package tabpool

import (
	"context"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"bexec/cdpconn"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/page"
)

// ParseKinds turns names such as "images,fonts" into the protocol's resource types.
func ParseKinds(lists []string) (types []string, err error) {
	for _, name := range strings.FieldsFunc(strings.Join(lists, ","), func(c rune) bool { return c == ',' || c == ' ' }) {
		switch strings.TrimSuffix(strings.ToLower(name), "s") {
		case "image":
			types = append(types, string(network.ResourceTypeImage))
		case "font":
			types = append(types, string(network.ResourceTypeFont))
		case "media":
			types = append(types, string(network.ResourceTypeMedia))
		case "stylesheet", "style", "cs":
			types = append(types, string(network.ResourceTypeStylesheet))
		case "script":
			types = append(types, string(network.ResourceTypeScript))
		default:
			return nil, fault.New(fault.Usage, "--block does not know %q", name).WithHint("choose from images, fonts, media, stylesheets and scripts")
		}
	}
	slices.Sort(types)
	return slices.Compact(types), nil
}

type attachment struct {
	SessionID target.SessionID `json:"sessionId"`
}

// blockResources fails requests by what they are for, whatever their address
// looks like. It attaches to the tab a second time: one session has one set of
// interception patterns, and the tab's own belongs to route().
func blockResources(ctx context.Context, t *page.Tab, types []string) error {
	conn := t.Context.Browser.Conn
	attach := func(from *cdpconn.Session, method string, params any) (*cdpconn.Session, error) {
		var reply attachment
		if err := from.Call(ctx, method, params, &reply); err != nil {
			return nil, err
		}
		if s := conn.Attached(string(reply.SessionID)); s != nil {
			return s, nil
		}
		return nil, cdpconn.ErrDetached
	}
	// Through a browser session of its own, so that the tab is not announced twice.
	browser, err := attach(conn.Session, target.CommandAttachToBrowserTarget, nil)
	if err != nil {
		return err
	}
	go func() {
		<-t.Session.Done()
		conn.Send(target.CommandDetachFromTarget, attachment{target.SessionID(browser.ID())})
	}()
	tab, err := attach(browser, target.CommandAttachToTarget, target.AttachToTargetParams{TargetID: target.ID(t.ID), Flatten: new(true)})
	if err != nil {
		return err
	}
	return intercept(conn, tab, types).Wait(ctx, nil)
}

// intercept covers s, and the frames in other processes as they appear below it.
func intercept(conn *cdpconn.Conn, s *cdpconn.Session, types []string) *cdpconn.Reply {
	s.Listen(func(e cdpconn.Event) {
		var event struct {
			attachment `json:",inline"`
			RequestID  fetch.RequestID `json:"requestId"`
		}
		_ = lenient.Unmarshal(e.Params, &event) // other events have neither field
		switch e.Method {
		case "Fetch.requestPaused":
			s.Send(fetch.CommandFailRequest, fetch.FailRequestParams{RequestID: event.RequestID, ErrorReason: network.ErrorReasonBlockedByClient})
		case "Target.attachedToTarget":
			if frame := conn.Attached(string(event.SessionID)); frame != nil {
				intercept(conn, frame, types)
				frame.Send(runtime.CommandRunIfWaitingForDebugger, nil)
			}
		}
	})
	var enable fetch.EnableParams
	for _, kind := range types {
		enable.Patterns = append(enable.Patterns, &fetch.RequestPattern{ResourceType: network.ResourceType(kind)})
	}
	s.Send(target.CommandSetAutoAttach, target.SetAutoAttachParams{
		AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: target.Filter{{Type: "iframe"}},
	})
	return s.Send(fetch.CommandEnable, enable)
}
