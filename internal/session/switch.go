package session

import (
	"context"

	"bexec/cdpconn/cloud"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/notice"
)

// Switch moves the session to the browser that settings.Launch names, unless it is
// there already. It keeps the old browser until the new one answers. With an order,
// the new one may be rented.
func (s *Session) Switch(ctx context.Context, settings *config.Settings, order *cloud.Order) error {
	launch := settings.Launch
	release, err := s.awaitConsent(ctx, settings, launch)
	defer release()
	if err != nil {
		return err
	}
	done, err := s.wait(ctx)
	if err != nil {
		return err
	}
	defer done()
	old := s.currentLink()
	if old != nil && old.lost() == nil && old.satisfies(settings, order) {
		return nil
	}
	l, err := s.openLink(ctx, settings, &link{launch: launch}, order)
	if err != nil {
		return err
	}
	if old != nil {
		notice.Add(ctx, "Session %q has left its %s browser, and closed the tabs that it had opened there. Routes, emulation and init scripts do not come along.", s.Name, old.mode)
	}
	err = s.unlink(ctx)
	s.setLink(ctx, l)
	return err
}

func (l *link) satisfies(settings *config.Settings, order *cloud.Order) bool {
	asked := settings.Launch
	if l.mode != modeOf(settings.Preference, asked) || asked.Conflicts(l.launch) != nil {
		return false
	}
	if l.mode == Cloud && order != nil {
		return l.lease.Fills(*order)
	}
	return asked.Candidate == "" || asked.Candidate == l.own.ID
}

// canResume reports whether l's tabs outlive its connection.
func (l *link) canResume() bool { return l.mode != Managed && l.pages.Default }

// resume reaches old's browser again and takes its tabs over. It needs the session's
// turn. It returns nil if a cloud browser is gone.
func (s *Session) resume(ctx context.Context, settings *config.Settings, old *link) (*link, error) {
	l := &link{launch: old.launch, route: route{mode: old.mode, lease: old.lease}}
	if _, err := s.openLink(ctx, settings, l, nil); err != nil {
		if old.mode == Cloud && ctx.Err() == nil {
			notice.Add(ctx, "Cannot reconnect to the cloud browser: %v", err)
			return nil, nil
		}
		return nil, err
	}
	s.manager.browsers.release(old.browser)
	defer s.setLink(ctx, l)
	l.inherit(ctx, old)
	notice.Add(ctx, "The connection to the browser had dropped, and is back with %d of %d tabs. Nothing was repeated; take a new snapshot for refs.",
		l.pages.TakeOver(ctx, old.pages), len(old.pages.Tabs()))
	return l, nil
}

// Resume reconnects after a dropped socket, and reports whether the tab is still there.
func (s *Session) Resume(ctx context.Context, settings *config.Settings, tab string) bool {
	if l := s.currentLink(); l == nil || !l.canResume() {
		return false
	}
	pages, err := s.Connect(ctx, settings)
	if err == nil {
		_, err = pages.Tab(tab)
	}
	return err == nil
}

// Reconnect drops the socket to a browser that we did not launch, and opens another.
func (s *Session) Reconnect(ctx context.Context, settings *config.Settings) error {
	l := s.currentLink()
	switch {
	case l == nil:
		return fault.New(fault.Lost, "session %q has no browser to reconnect to", s.Name).WithHint("run `bexec connect`")
	case l.lost() != nil:
	case !l.canResume():
		return fault.New(fault.Usage, "the connection of session %q is open, and its tabs would end with it", s.Name).
			WithHint("`bexec recover stop-owned-browser` or `bexec session close` starts afresh")
	default:
		_ = l.browser.conn.Close()
	}
	_, err := s.Connect(ctx, settings)
	return err
}

// Stopped says whether a browser was stopped, and if not, why.
type Stopped struct {
	Stopped   bool   `json:"stopped"`
	Reason    string `json:"reason,omitzero"`
	BrowserID string `json:"browser_id,omitzero"`
}

// Stop ends the session's browser if bexec launched or rented it, as mode says. A
// launched one that other sessions use stays for them.
func (s *Session) Stop(ctx context.Context, mode string) (Stopped, error) {
	done, err := s.wait(ctx)
	if err != nil {
		return Stopped{}, err
	}
	defer done()
	l := s.currentLink()
	if l == nil || l.mode != mode {
		return NotOwned(s.Name, mode), nil
	}
	if mode == Cloud {
		err = s.unlink(ctx)
		return Stopped{Stopped: err == nil, BrowserID: l.lease.ID}, err
	}
	if s.manager.browsers.soleUser(l.browser) {
		_ = l.browser.conn.Close() // First, as a browser that needs stopping may not answer.
	}
	if err = s.unlink(ctx); l.lost() == nil {
		return Stopped{Reason: "this session has left the browser, but other sessions still use it; `bexec daemon stop` ends it"}, err
	}
	return Stopped{Stopped: true}, err
}

// NotOwned is the answer when there is nothing to stop.
func NotOwned(name, mode string) Stopped {
	return Stopped{Reason: "session \"" + name + "\" has no " + mode + " browser"}
}

// LeaveCloud makes a session that was in the cloud follow the preference again.
func LeaveCloud(ctx context.Context, home config.Home, name string) error {
	_, err := updateSticky(ctx, home, name, func(k *sticky) {
		if k.Launch.Source == Cloud {
			k.Launch.Source, k.Live = "", false
		}
	})
	return err
}
