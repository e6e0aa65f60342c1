package session

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"bexec/artifacts"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/page"
)

// lastCallWait bounds the closing of tabs in a daemon that is leaving.
const lastCallWait = 5 * time.Second

// Session is one named browser context.
type Session struct {
	Name string
	Dir  *artifacts.Dir

	manager *Manager
	// turn is held while connecting or closing, and while choosing a first tab.
	turn   chan struct{}
	shared sync.Map

	mu       sync.Mutex
	rules    guard.Rules
	link     *link
	current  string
	opener   string // of the current tab
	lastUsed time.Time
	closed   bool
}

// link is a session's hold on a browser.
type link struct {
	launch  config.Launch
	browser *browser
	pages   *page.Context
	route
}

// lost says why the browser is gone, or is nil while it is there.
func (l *link) lost() error { return l.browser.conn.Err() }

func (s *Session) use(rules guard.Rules) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastUsed = time.Now()
	if !rules.IsZero() {
		s.rules = s.rules.Tighten(rules)
	}
}

// Home is the daemon's state folder.
func (s *Session) Home() config.Home { return s.manager.Home }

// Rules returns the guards in force.
func (s *Session) Rules() guard.Rules {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rules
}

// Shared returns the session's one value of type T, creating it on first use.
func Shared[T any](s *Session, create func() T) T {
	get, _ := s.shared.LoadOrStore((*T)(nil), sync.OnceValue(create))
	return get.(func() T)()
}

func (s *Session) currentLink() *link {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.link
}

// Pages returns the session's browser context, or nil if it has no live browser.
func (s *Session) Pages() *page.Context {
	if l := s.currentLink(); l != nil && l.lost() == nil {
		return l.pages
	}
	return nil
}

// wait takes the session's turn, and returns the function that gives it back.
func (s *Session) wait(ctx context.Context) (done func(), err error) {
	select {
	case s.turn <- struct{}{}:
		return func() { <-s.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Connect returns the session's browser context, reaching a browser first if
// it has none. Launch options that its browser does not satisfy are refused.
func (s *Session) Connect(ctx context.Context, settings *config.Settings) (*page.Context, error) {
	l := s.currentLink()
	if l == nil || l.lost() != nil {
		var err error
		if l, err = s.relink(ctx, settings); err != nil {
			return nil, err
		}
	}
	if flags := settings.Launch.Conflicts(l.launch); flags != nil {
		return nil, fault.New(fault.Usage, "session %q is already open with another %s", s.Name, strings.Join(flags, ", ")).
			WithHint("use another --session, or close this one with `bexec session close`")
	}
	if err := s.enforce(l, s.Rules()); err != nil {
		return nil, err
	}
	if err := s.loadAsked(ctx, settings, l.pages); err != nil {
		return nil, err
	}
	return l.pages, nil
}

func (s *Session) relink(ctx context.Context, settings *config.Settings) (*link, error) {
	kept, err := updateSticky(ctx, s.Home(), s.Name, func(*sticky) {})
	if err != nil {
		return nil, err
	}
	release, err := s.awaitConsent(ctx, settings, launchFor(settings.Launch, kept.Launch))
	defer release()
	if err != nil {
		return nil, err
	}
	done, err := s.wait(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	old := s.currentLink()
	if old != nil && old.lost() == nil {
		return old, nil
	}
	if s.isClosed() {
		return nil, s.closedError()
	}
	if old != nil && old.canResume() {
		if l, err := s.resume(ctx, settings, old); l != nil || err != nil {
			return l, err
		}
	}
	if old != nil {
		notice.Add(ctx, "The browser of session %q was lost (%v): its tabs and any unsaved logins are gone. Starting afresh.", s.Name, old.lost())
		_ = s.unlink(ctx)
	}
	l, err := s.newLink(ctx, settings, old != nil)
	if err != nil {
		return nil, err
	}
	if old != nil {
		l.inherit(ctx, old)
	}
	s.setLink(ctx, l)
	return l, nil
}

func (s *Session) isClosed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}

func (s *Session) closedError() error {
	return fault.New(fault.Lost, "session %q was closed while the script ran", s.Name).WithHint("run the script again")
}

// disconnect gives up the session's tabs and browser. Its settings stay, and
// the next helper connects again.
func (s *Session) disconnect(ctx context.Context) error {
	done, err := s.wait(ctx)
	if err != nil {
		return err
	}
	defer done()
	return s.unlink(ctx)
}

// unlink needs the session's turn.
func (s *Session) unlink(ctx context.Context) (err error) {
	unsaved := s.unload(ctx)
	s.mu.Lock()
	l := s.link
	s.link, s.current, s.opener = nil, "", ""
	s.mu.Unlock()
	if l == nil {
		return nil
	}
	if l.lost() == nil {
		err = s.closeTabs(ctx, l)
	}
	err = errors.Join(unsaved, err, s.release(l))
	s.markLive(ctx, nil)
	return err
}

// closeTabs gives a browser that is about to be ended only a moment to do so itself.
func (s *Session) closeTabs(ctx context.Context, l *link) error {
	if l.mode == Managed && s.manager.isClosed() {
		ctx, cancel := context.WithTimeout(ctx, lastCallWait)
		defer cancel()
		_ = l.pages.Close(ctx)
		return nil
	}
	err := l.pages.Close(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Browser, "the browser did not answer when asked to close the tabs of session %q", s.Name).
			WithHint("`bexec daemon stop` ends a browser that bexec launched")
	}
	return err
}

func (s *Session) close(ctx context.Context) error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	defer s.Dir.Close()
	return s.disconnect(ctx)
}
