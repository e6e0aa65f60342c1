package page

import (
	"cmp"
	"context"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"bexec/cdpconn"
	"bexec/internal/fault"
)

// scratch is a tab that stands on an origin in order to reach its storage. No
// request leaves it, and it shows in no list of tabs, log or recording.
type scratch struct {
	context *Context
	id      target.ID
	session *cdpconn.Session
}

// at returns a session whose top document is an empty page of origin. The first call opens the tab.
func (s *scratch) at(ctx context.Context, origin string) (*cdpconn.Session, error) {
	if s.session == nil {
		if err := s.open(ctx); err != nil {
			return nil, err
		}
	}
	arrived, err := cdp.Call(ctx, s.session, page.Navigate, page.NavigateParams{URL: origin + "/"})
	if err == nil && arrived.ErrorText != "" {
		err = fault.New(fault.Browser, "cannot reach the storage of %s: %s", origin, arrived.ErrorText)
	}
	return s.session, err
}

func (s *scratch) open(ctx context.Context) error {
	b := s.context.Browser
	// Not ctx: a tab whose id never came back could not be closed.
	opening, cancel := context.WithTimeout(context.WithoutCancel(ctx), navigationLimit)
	defer cancel()
	b.hiding.Add(1)
	result, ours, err := b.attach(opening, target.CommandCreateTarget, target.CreateTargetParams{
		URL: blankURL, BrowserContextID: cdp.BrowserContextID(s.context.ID), Background: new(true),
	})
	b.hiding.Add(-1)
	if s.id = target.ID(attachment(result).TargetID); err != nil || ours == nil {
		return cmp.Or(err, cdpconn.ErrDetached)
	}
	session := b.Conn.Attached(ours.SessionID)
	if session == nil {
		return cdpconn.ErrDetached
	}
	session.Listen(answerWithEmptyPage)
	session.Send(network.CommandEnable, nil)
	session.Send(network.CommandSetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	intercepting := session.Send(fetch.CommandEnable, nil)
	session.Send(runtime.CommandRunIfWaitingForDebugger, nil)
	if err := intercepting.Wait(ctx, nil); err != nil {
		return err
	}
	s.session = session
	return nil
}

func answerWithEmptyPage(e cdpconn.Event) {
	if e.Method != "Fetch.requestPaused" {
		return
	}
	paused := payload[struct {
		ID fetch.RequestID `json:"requestId"`
	}](e)
	e.Session.Send(fetch.CommandFulfillRequest, fetch.FulfillRequestParams{
		RequestID: paused.ID, ResponseCode: 200, Body: []byte(`<link rel="icon" href="data:,">`),
		ResponseHeaders: []*fetch.HeaderEntry{{Name: "Content-Type", Value: "text/html"}},
	})
}

func (s *scratch) close() {
	if s.id != "" {
		answersWithin(s.context.Browser.Conn.Send(target.CommandCloseTarget, target.CloseTargetParams{TargetID: s.id}), time.Second)
	}
}
