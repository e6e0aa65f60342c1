// Package session keeps the daemon's sessions. A session is a name for a
// browser context, its tabs, its guards and its folder of artifacts.
package session

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"bexec/artifacts"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/vault"
)

// maxSessions bounds the sessions that one daemon keeps open.
const maxSessions = 1000

// Manager holds the open sessions and the browsers that they share.
type Manager struct {
	Home    config.Home
	Started time.Time
	// Stop makes the daemon leave.
	Stop func()

	browsers pool
	vault    vault.Keeper

	mu       sync.Mutex
	sessions map[string]*Session
	closed   bool
}

// NewManager returns a Manager with no sessions.
func NewManager(home config.Home, stop func()) *Manager {
	return &Manager{Home: home, Started: time.Now(), Stop: stop, sessions: map[string]*Session{}}
}

// Open returns the session that the settings name, creating it if need be, and
// tightens its guards. It starts no browser.
func (m *Manager) Open(settings *config.Settings, rules guard.Rules) (*Session, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.sessions[settings.Session]
	switch {
	case m.closed:
		return nil, fault.New(fault.Lost, "the daemon was stopped").WithHint("run the script again")
	case s == nil && len(m.sessions) >= maxSessions:
		return nil, fault.New(fault.Browser, "%d sessions are open, which is the limit", maxSessions).
			WithHint("close some with `bexec session close NAME`")
	case s == nil:
		s = &Session{Name: settings.Session, Dir: artifacts.Open(m.Home.SessionDir(settings.Session)), manager: m, turn: make(chan struct{}, 1)}
		m.sessions[s.Name] = s
	}
	s.use(rules)
	return s, nil
}

func (m *Manager) isClosed() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.closed
}

// Find returns the open session of that name, or nil.
func (m *Manager) Find(name string) *Session {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sessions[name]
}

// All returns the open sessions in name order.
func (m *Manager) All() []*Session {
	m.mu.Lock()
	defer m.mu.Unlock()
	var all []*Session
	for _, name := range slices.Sorted(maps.Keys(m.sessions)) {
		all = append(all, m.sessions[name])
	}
	return all
}

// Connected returns the names of the sessions that have a browser.
func (m *Manager) Connected() []string {
	var names []string
	for _, s := range m.All() {
		if s.Pages() != nil {
			names = append(names, s.Name)
		}
	}
	return names
}

// Close ends the named session, and reports whether it was open.
func (m *Manager) Close(ctx context.Context, name string) (wasOpen bool, err error) {
	s := m.Find(name)
	if s == nil {
		return false, nil
	}
	// It stays listed while it closes, so that a successor cannot meet its profile.
	err = s.close(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sessions[name] == s {
		delete(m.sessions, name)
	}
	return true, err
}

// Shutdown closes every session and browser. It returns what went wrong, by session.
func (m *Manager) Shutdown(ctx context.Context) map[string]error {
	m.mu.Lock()
	m.closed = true
	m.mu.Unlock()
	m.browsers.drain()
	var (
		wait     sync.WaitGroup
		mu       sync.Mutex
		outcomes = map[string]error{}
	)
	for _, s := range m.All() {
		wait.Go(func() {
			_, err := m.Close(ctx, s.Name)
			mu.Lock()
			defer mu.Unlock()
			outcomes[s.Name] = err
		})
	}
	wait.Wait()
	m.browsers.wait(ctx)
	return outcomes
}
