package session

import (
	"context"

	"bexec/internal/notice"
	"bexec/internal/page"
)

// CurrentTab returns the tab that a new script starts on: the one that the last
// script left; if that has closed, the one that opened it; or else a blank one.
func (s *Session) CurrentTab(ctx context.Context, pages *page.Context) (*page.Tab, error) {
	if tab := s.LastTab(); tab != nil {
		return tab, nil
	}
	done, err := s.wait(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	if tab := s.LastTab(); tab != nil {
		return tab, nil
	}
	s.mu.Lock()
	opener := s.opener
	s.mu.Unlock()
	var tab *page.Tab
	if opener != "" {
		tab, _ = pages.Tab(opener)
	}
	if tab != nil {
		notice.Add(ctx, "the current tab has closed; this is %s, which opened it", tab.Alias)
	} else if tab, err = pages.SpareTab(ctx); err != nil {
		return nil, err
	}
	s.SetCurrent(tab.ID)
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
	var opener string
	if pages := s.Pages(); pages != nil {
		if tab, err := pages.Tab(id); err == nil {
			opener = tab.OpenerID()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current, s.opener = id, opener
}
