package session

import (
	"context"
	"fmt"
	"slices"

	"bexec/cdpconn"
	"bexec/cdpconn/cloud"
	"bexec/cdpconn/local"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/page"
)

// Where a session's browser comes from.
const (
	Managed   = "managed"
	Local     = "local"
	RemoteCDP = "remote-cdp"
	Cloud     = "remote-cloud"
)

// route is how a link reaches its browser.
type route struct {
	mode string
	// endpoint is the WebSocket URL of a browser that we did not launch.
	endpoint string
	// own and profile are set in Local mode, and profile only if there was a choice.
	own     local.Browser
	profile local.Profile
	lease   *cloud.Lease
	// fence is nil unless the session has domain lists or a proxy with a password.
	fence *fence
}

// modeOf ranks an endpoint over what `connect` chose, and that over the preference.
func modeOf(preference string, launch config.Launch) string {
	switch {
	case launch.CDP != "":
		return RemoteCDP
	case launch.Source != "":
		return launch.Source
	case launch.Profile == "" && preference == "local":
		return Local
	case launch.Profile == "" && preference == "cloud":
		return Cloud
	}
	return Managed
}

// obtainBrowser gives l a hold on the browser that its launch options call for.
// After an error, l may hold things that release must give back.
func (s *Session) obtainBrowser(ctx context.Context, settings *config.Settings, l *link, order *cloud.Order) (err error) {
	if err := s.checkCombination(l); err != nil {
		return err
	}
	if l.fence, err = raiseFence(l.launch, s.Rules()); err != nil {
		return err
	}
	if l.mode == Managed {
		l.browser, err = s.launchBrowser(ctx, settings, l)
		return err
	}
	if l.mode == Cloud && l.lease == nil {
		if l.lease, err = s.rent(ctx, settings, order); err != nil {
			return err
		}
	}
	if err := s.attach(ctx, settings, l); err != nil {
		return err
	}
	return l.fence.canHold(ctx, l)
}

// checkCombination refuses options that would silently have no effect.
func (s *Session) checkCombination(l *link) error {
	refuse := func(what string) error {
		return fault.New(fault.Usage, "%s cannot be applied to a %s browser, which bexec does not launch", what, l.mode).
			WithHint("leave it out, or use a browser of bexec's own: `bexec session close`, then `bexec connect managed`")
	}
	switch {
	case l.mode == Managed:
		return nil
	case l.launch.Profile != "":
		return refuse("--profile")
	case l.mode == RemoteCDP:
		return nil
	case s.Rules().LimitsDomains():
		return refuse("a domain list")
	case l.launch.Proxy != "":
		return refuse("--proxy")
	}
	return nil
}

func (s *Session) launchBrowser(ctx context.Context, settings *config.Settings, l *link) (*browser, error) {
	launch := l.launch
	options := cdpconn.LaunchOptions{
		Path: launch.Browser, InstallDir: s.Home().BrowsersDir(), Args: launch.BrowserArgs,
		Headed: launch.Headed || settings.Preference == "managed-headed", Env: settings.Display,
	}
	if l.fence.guarded() {
		options.Args, options.ProxyServer, options.ProxyBypass = slices.Concat(options.Args, guardedArgs()), deadProxy, proxyEverything
	}
	if launch.Profile != "" {
		options.ProfileDir, options.Holder = launch.Profile, fmt.Sprintf("session %q", s.Name)
		options.ProxyServer, options.ProxyBypass = l.proxy()
	}
	if !options.Headed {
		options.Env = nil
	}
	// Sessions with the same options share a browser; Holder keeps a profile to one.
	return s.manager.browsers.acquire(ctx, fmt.Sprintf("%#v", options), func(ctx context.Context, b *browser) (err error) {
		b.lingers = launch.Profile == "" && !options.Headed
		if b.conn, err = cdpconn.Launch(ctx, options); err != nil {
			return err
		}
		b.pages, err = page.NewBrowser(ctx, b.conn, page.BrowserOptions{Owned: true, Headed: options.Headed, Shell: b.conn.IsShell()})
		return err
	})
}

// release gives back what l holds. Its error says that a cloud browser may still be billed.
func (s *Session) release(l *link) error {
	if l.browser != nil {
		s.manager.browsers.release(l.browser)
	}
	l.fence.close()
	if l.lease != nil {
		return l.lease.Stop()
	}
	return nil
}
