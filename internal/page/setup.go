package page

import (
	"context"
	"errors"
	"slices"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"bexec/cdpconn"
)

// The viewport of a headless tab, in CSS pixels.
const (
	ViewportWidth  = 1280
	ViewportHeight = 720
)

// Part is a piece of a tab that has a protocol session of its own.
type Part struct {
	Tab     *Tab
	Session *cdpconn.Session
	// Kind is "page", "iframe" (one in another process) or "worker".
	Kind string

	replies []*cdpconn.Reply
}

// Setup prepares a Part by calling its Send. A new part is paused meanwhile and
// may not answer, so a Setup never waits for a reply.
type Setup func(*Part)

// Send queues a command that takes effect before the part's first script or
// request. If the browser refuses it, AddSetup or NewTab fails; for a popup or
// a frame the tab gets a notice.
func (p *Part) Send(method string, params any) {
	p.replies = append(p.replies, p.Session.Send(method, params))
}

// AddSetup runs setup on every present and future part of the context's tabs,
// until remove is called. It returns when the present ones have answered.
func (c *Context) AddSetup(ctx context.Context, setup Setup) (remove func(), err error) {
	c.mu.Lock()
	c.setups = append(slices.Clip(c.setups), &setup)
	parts := c.parts()
	c.mu.Unlock()
	remove = func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.setups = slices.DeleteFunc(slices.Clone(c.setups), func(other *Setup) bool { return other == &setup })
	}
	if err := applyTo(ctx, parts, setup); err != nil {
		remove()
		return nil, err
	}
	return remove, nil
}

// Apply runs setup once on every present part of the context's tabs, and waits for their answers.
func (c *Context) Apply(ctx context.Context, setup Setup) error {
	c.mu.Lock()
	parts := c.parts()
	c.mu.Unlock()
	return applyTo(ctx, parts, setup)
}

func (c *Context) parts() (parts []*Part) {
	for _, t := range c.tabs {
		parts = append(parts, t.Parts()...)
	}
	return parts
}

// Parts lists the tab's sessions, its own first.
func (t *Tab) Parts() (parts []*Part) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range t.parts {
		parts = append(parts, &Part{Tab: t, Session: p.Session, Kind: p.Kind})
	}
	return parts
}

func applyTo(ctx context.Context, parts []*Part, setup Setup) error {
	for _, p := range parts {
		setup(p)
	}
	for _, p := range parts {
		for _, reply := range p.replies {
			// A part that is closed, crashed or held by a dialog is no reason to fail the rest.
			if err := p.Tab.Await(ctx, reply, nil); isRefusal(err) && !errors.Is(err, ErrNavigated) {
				return err
			}
		}
	}
	return ctx.Err()
}

// start enables what a part's state is built from, runs the context's set-ups and resumes it.
func (p *Part) start() {
	t, s, c := p.Tab, p.Session, p.Tab.Context
	s.Listen(t.onEvent)
	if p.Kind != "worker" {
		s.Send(page.CommandEnable, nil)
		tree := s.SendThen(page.CommandGetFrameTree, nil, t.onFrameTree(s))
		if p.Kind == "page" {
			t.started = tree
		}
		s.Send(page.CommandSetLifecycleEventsEnabled, page.SetLifecycleEventsEnabledParams{Enabled: true})
		for _, name := range []string{landingBinding, rejectionBinding} {
			s.Send(runtime.CommandAddBinding, runtime.AddBindingParams{Name: name, ExecutionContextName: worldName})
		}
		s.Send(emulation.CommandSetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	s.Send(runtime.CommandEnable, nil)
	s.Send(network.CommandEnable, nil)
	s.Send(target.CommandSetAutoAttach, autoAttach("iframe", "worker"))
	if p.Kind == "page" && c.Browser.Owned && !c.Browser.Headed {
		s.Send(emulation.CommandSetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: ViewportWidth, Height: ViewportHeight})
	}
	if p.Kind != "worker" && c.IgnoreHTTPSErrors {
		p.Send("Security.setIgnoreCertificateErrors", struct {
			Ignore bool `json:"ignore"`
		}{true})
	}
	go p.finishStart() // set-ups may take locks that the reader must not wait for
}

func (p *Part) finishStart() {
	t, c := p.Tab, p.Tab.Context
	c.mu.Lock() // AddSetup sees this part, or this part sees that set-up: never both
	setups := c.setups
	t.update(func() { t.parts = append(t.parts, p) })
	c.mu.Unlock()
	for _, setup := range setups {
		(*setup)(p)
	}
	p.Session.Send(runtime.CommandRunIfWaitingForDebugger, nil)
	if p.Kind == "page" {
		t.update(func() { t.resumed = true })
	}
	var failure error
	for _, reply := range p.replies {
		if err := reply.Wait(context.Background(), nil); isRefusal(err) && p.Kind != "worker" && failure == nil {
			failure = err
			t.Notify("a setting did not reach a new %s of tab %s: %v", p.Kind, t.Alias, err)
		}
	}
	if p.Kind == "page" {
		t.update(func() { t.setUp, t.setupErr = true, failure })
	}
	<-p.Session.Done()
	t.update(func() { t.dropPart(p) })
}
