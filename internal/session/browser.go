package session

import (
	"context"
	"fmt"

	"bexec/cdpconn"
	"bexec/internal/config"
	"bexec/internal/page"
)

// obtainBrowser returns a hold on the browser that the launch options call for.
func (s *Session) obtainBrowser(ctx context.Context, settings *config.Settings, launch config.Launch) (*browser, error) {
	options := cdpconn.LaunchOptions{
		Path: launch.Browser, InstallDir: s.Home().BrowsersDir(), Args: launch.BrowserArgs,
		Headed: launch.Headed || settings.Preference == "managed-headed", Env: settings.Display,
	}
	if launch.Profile != "" {
		options.ProfileDir, options.Holder, options.ProxyServer = launch.Profile, fmt.Sprintf("session %q", s.Name), launch.Proxy
	}
	if !options.Headed {
		options.Env = nil
	}
	// Sessions with the same options share a browser; Holder keeps a profile to one.
	return s.manager.browsers.acquire(ctx, fmt.Sprintf("%#v", options), func(ctx context.Context, b *browser) (err error) {
		b.mode, b.lingers = "managed", launch.Profile == "" && !options.Headed
		if b.conn, err = cdpconn.Launch(ctx, options); err != nil {
			return err
		}
		b.pages, err = page.NewBrowser(ctx, b.conn, page.BrowserOptions{Owned: true, Headed: options.Headed})
		return err
	})
}
