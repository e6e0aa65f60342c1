package session

import (
	"cmp"
	"context"
	"errors"
	"log"
	"reflect"

	"bexec/artifacts"
	"bexec/cdpconn/cloud"
	"bexec/internal/config"
	"bexec/internal/emulate"
	"bexec/internal/evidence"
	"bexec/internal/intercept"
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
		notice.Add(ctx, "The daemon that held session %q was lost: its tabs, routes, emulation and any unsaved logins are gone. Starting afresh.", s.Name)
	}
	return s.openLink(ctx, settings, &link{launch: launchFor(settings.Launch, kept.Launch)}, nil)
}

// openLink completes l, or gives back all that it holds.
func (s *Session) openLink(ctx context.Context, settings *config.Settings, l *link, order *cloud.Order) (*link, error) {
	l.mode = cmp.Or(l.mode, modeOf(settings.Preference, l.launch))
	err := s.obtainBrowser(ctx, settings, l, order)
	if err == nil {
		l.pages, err = s.newContext(ctx, settings, l)
	}
	if err == nil {
		if err = cmp.Or(evidence.Start(ctx, l.pages), l.pinProfile(ctx)); err != nil {
			_ = l.pages.Close(ctx)
		}
	}
	if err != nil {
		return nil, errors.Join(err, s.release(l))
	}
	return l, nil
}

// inherit puts back what scripts had set up on old, whose browser or connection is gone.
// It comes before l has tabs, so that none of them sends a request past a route.
func (l *link) inherit(ctx context.Context, old *link) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), remoteWait) // the session outlasts the script
	defer cancel()
	err := intercept.Inherit(ctx, l.pages, old.pages)
	for _, source := range old.pages.InitScripts() {
		err = errors.Join(err, l.pages.AddInitScript(ctx, source))
	}
	if err = errors.Join(err, emulate.Inherit(ctx, l.pages, old.pages)); err != nil {
		notice.Add(ctx, "Some of the session's routes, emulation and init scripts could not be put back; set them again: %v", err)
	}
}

// setLink needs the session's turn.
func (s *Session) setLink(ctx context.Context, l *link) {
	s.markLive(ctx, &l.launch)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.link = l
}

// launchFor takes up the options that the session had, unless others are asked for.
func launchFor(asked, kept config.Launch) config.Launch {
	if asked.CDP == "" {
		asked.Source, asked.Candidate = kept.Source, kept.Candidate
	}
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
	hooks := s.guardHooks(l)
	hooks.Expand = s.expand
	proxy, bypass := l.proxy()
	pages, err := l.browser.pages.NewContext(ctx, page.ContextOptions{
		Default:           l.launch.Profile != "" || l.mode != Managed && proxy == "",
		ProxyServer:       proxy,
		ProxyBypass:       bypass,
		IgnoreHTTPSErrors: l.launch.IgnoreHTTPSErrors,
		DownloadDir:       downloads,
		ActionTimeout:     settings.ActionTimeout.Duration(),
		Hooks:             hooks,
	})
	if err == nil {
		s.continueRefs(pages)
	}
	return pages, err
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
