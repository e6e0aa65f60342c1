package session

import (
	"cmp"
	"context"
	"time"

	"bexec/internal/config"
)

// Status describes a session, for `status`, `session info` and `session list`.
type Status struct {
	Session string `json:"session"`
	Dir     string `json:"dir"`
	// Mode is none, managed, local, remote-cdp or remote-cloud.
	Mode string `json:"mode"`
	// Connection is connected, disconnected or not-configured.
	Connection string      `json:"connection"`
	Reason     string      `json:"reason,omitzero"`
	NextStep   string      `json:"next_step,omitzero"`
	Owner      string      `json:"owner,omitzero"`
	Browser    string      `json:"browser,omitzero"`
	BrowserPID int         `json:"browser_pid,omitzero"`
	Headed     bool        `json:"headed,omitzero"`
	Profile    string      `json:"profile,omitzero"`
	Endpoint   string      `json:"endpoint,omitzero"`
	Proxy      string      `json:"proxy,omitzero"`
	RemoteID   string      `json:"browser_id,omitzero"`
	LiveURL    string      `json:"live_url,omitzero"`
	Tabs       int         `json:"tabs"`
	Page       *PageStatus `json:"page,omitzero"`
	LastUsed   time.Time   `json:"last_used,omitzero"`
}

// PageStatus is the session's current tab.
type PageStatus struct {
	TargetID string `json:"target_id"`
	Title    string `json:"title"`
	URL      string `json:"url"`
}

// Unconnected is the status of a session that has no browser.
func Unconnected(home config.Home, name string) Status {
	return Status{
		Session: name, Dir: home.SessionDir(name), Mode: "none", Connection: "not-configured",
		NextStep: "run a script, or `bexec connect`; either starts a browser",
	}
}

// Status asks no page anything, so it answers even when one is stuck.
func (s *Session) Status(ctx context.Context) Status {
	status := Unconnected(s.Home(), s.Name)
	s.mu.Lock()
	l := s.link
	status.LastUsed = s.lastUsed.Truncate(time.Second)
	s.mu.Unlock()
	if l == nil {
		return status
	}
	status.Mode, status.Owner, status.BrowserPID = l.mode, "external", l.browser.conn.PID()
	if l.mode == Managed || l.mode == Cloud {
		status.Owner = "bexec"
	}
	status.Headed, status.Profile = l.launch.Headed, l.launch.Profile
	status.Endpoint, status.Proxy = config.Redact(l.endpoint), config.Redact(l.launch.Proxy)
	status.Browser, status.Profile = l.own.Name, cmp.Or(l.profile.Label, status.Profile)
	if l.lease != nil {
		status.Browser, status.RemoteID, status.LiveURL, status.Endpoint = l.lease.Provider, l.lease.ID, l.lease.LiveURL, ""
	}
	if err := l.lost(); err != nil {
		status.Connection, status.Reason = "disconnected", err.Error()
		return status
	}
	status.Connection, status.NextStep, status.Tabs = "connected", "", len(l.pages.Tabs())
	if tab := s.LastTab(); tab != nil {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		info, _ := tab.Info(ctx) // a browser that does not answer leaves the title empty
		status.Page = &PageStatus{TargetID: tab.ID, Title: info.Title, URL: tab.URL()}
	}
	return status
}
