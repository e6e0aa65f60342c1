package session

import (
	"context"

	"bexec/internal/page"
)

// CurrentTab returns the tab that a new script starts on: the one that the last
// script left, or else a blank one.
func (s *Session) CurrentTab(ctx context.Context, pages *page.Context) (*page.Tab, error) {
	if tab := s.LastTab(); tab != nil {
		return tab, nil
	}
	done, err := s.wait(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	tab := s.LastTab()
	if tab == nil {
		if tab, err = pages.SpareTab(ctx); err != nil {
			return nil, err
		}
		s.SetCurrent(tab.ID)
	}
	return tab, nil
}

// LastTab returns the session's last current tab, or nil if it is gone.
func (s *Session) LastTab() *page.Tab {
	pages := s.Pages()
	s.mu.Lock()
	id := s.current
	s.mu.Unlock()
	if pages == nil || id == "" {
		return nil
	}
	tab, _ := pages.Tab(id)
	return tab
}

// SetCurrent makes a tab the one that later scripts start on.
func (s *Session) SetCurrent(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current = id
}
