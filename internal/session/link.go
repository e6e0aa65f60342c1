package session

import (
	"context"
	"log"
	"reflect"

	"bexec/artifacts"
	"bexec/internal/config"
	"bexec/internal/notice"
	"bexec/internal/page"
)

// newLink reaches a browser and opens the session's context in it. told says
// that the user already knows that an earlier browser is gone.
func (s *Session) newLink(ctx context.Context, settings *config.Settings, told bool) (*link, error) {
	kept, err := updateSticky(ctx, s.Home(), s.Name, func(*sticky) {})
	if err != nil {
		return nil, err
	}
	if kept.Live && !told {
		notice.Add(ctx, "The daemon that held session %q was lost: its tabs and any unsaved logins are gone. Starting afresh.", s.Name)
	}
	l := &link{launch: launchFor(settings.Launch, kept.Launch)}
	if l.browser, err = s.obtainBrowser(ctx, settings, l.launch); err != nil {
		return nil, err
	}
	if l.pages, err = s.newContext(ctx, settings, l); err != nil {
		s.manager.browsers.release(l.browser)
		return nil, err
	}
	s.markLive(ctx, &l.launch)
	return l, nil
}

// launchFor takes up the options that the session had, unless others are asked for.
func launchFor(asked, kept config.Launch) config.Launch {
	if asked.Conflicts(kept) == nil || reflect.DeepEqual(asked, config.Launch{}) {
		return asked.Over(kept)
	}
	return asked
}

func (s *Session) newContext(ctx context.Context, settings *config.Settings, l *link) (*page.Context, error) {
	downloads, err := s.Dir.Folder(artifacts.Downloads)
	if err != nil {
		return nil, err
	}
	return l.browser.pages.NewContext(ctx, page.ContextOptions{
		Default:           l.launch.Profile != "",
		ProxyServer:       l.launch.Proxy,
		IgnoreHTTPSErrors: l.launch.IgnoreHTTPSErrors,
		DownloadDir:       downloads,
		ActionTimeout:     settings.ActionTimeout.Duration(),
		Hooks:             page.Hooks{Expand: s.expand},
	})
}

// markLive records the options of the session's browser, or with nil that it has none.
func (s *Session) markLive(ctx context.Context, launch *config.Launch) {
	_, err := updateSticky(context.WithoutCancel(ctx), s.Home(), s.Name, func(k *sticky) {
		if k.Live = launch != nil; k.Live {
			k.Launch = *launch
		}
	})
	if err != nil {
		log.Printf("session %q: %v", s.Name, err)
	}
}
