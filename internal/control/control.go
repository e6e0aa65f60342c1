// Package control inspects and manages the daemon and its sessions from a
// command. Nothing here starts a daemon or changes a session's guards.
package control

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"bexec/artifacts"
	"bexec/builtins"
	"bexec/internal/client"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/safefile"
	"bexec/internal/session"
)

// Call runs a control helper for the settings' session, if a daemon is running.
func Call(ctx context.Context, settings *config.Settings, helper string, args, result any) (running bool, err error) {
	daemon := client.Existing(settings.Home)
	defer daemon.Close()
	e := &builtins.Env{Host: &builtins.Host{Daemon: daemon}, Settings: settings}
	if err = e.Call(ctx, helper, args, result); errors.Is(err, client.ErrNotRunning) {
		return false, nil
	}
	return true, err
}

// Daemon describes the daemon and its open sessions.
func Daemon(ctx context.Context, settings *config.Settings) (status builtins.DaemonStatus, err error) {
	_, err = Call(ctx, settings, "daemon_status", nil, &status)
	return status, err
}

// Stop closes every session, and returns once the daemon has gone.
func Stop(ctx context.Context, settings *config.Settings) (wasRunning bool, err error) {
	if wasRunning, err = Call(ctx, settings, "daemon_stop", nil, nil); !wasRunning {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, min(settings.Timeout, 40).Duration())
	defer cancel()
	unlock, waited := safefile.Lock(ctx, settings.Home.DaemonLock())
	if waited == nil {
		unlock()
	}
	return true, errors.Join(err, waited)
}

// Sessions describes the sessions that are open or have a folder, in name order.
func Sessions(ctx context.Context, settings *config.Settings) ([]session.Status, error) {
	daemon, err := Daemon(ctx, settings)
	all := daemon.Sessions
	for _, name := range session.Stored(settings.Home) {
		if !slices.ContainsFunc(daemon.Sessions, func(s session.Status) bool { return s.Session == name }) {
			all = append(all, session.Unconnected(settings.Home, name))
		}
	}
	slices.SortFunc(all, func(a, b session.Status) int { return strings.Compare(a.Session, b.Session) })
	return all, err
}

// Session describes the settings' session.
func Session(ctx context.Context, settings *config.Settings) (session.Status, error) {
	daemon, err := Daemon(ctx, settings)
	for _, s := range daemon.Sessions {
		if s.Session == settings.Session {
			return s, nil
		}
	}
	return session.Unconnected(settings.Home, settings.Session), err
}

// Close ends the named session and drops its options and guards. It reports
// whether there was anything to close.
func Close(ctx context.Context, settings *config.Settings, name string) (wasOpen bool, err error) {
	named := *settings
	named.Session = name
	_, err = Call(ctx, &named, "session_close", nil, &wasOpen)
	if fault.Is(err, fault.Lost) {
		return false, err
	}
	if _, missing := os.Stat(settings.Home.SessionDir(name)); missing != nil {
		return wasOpen, err
	}
	kept, forgot := session.Forget(ctx, settings.Home, name)
	return wasOpen || kept, errors.Join(err, forgot)
}

// Pruned is the outcome of Prune.
type Pruned struct {
	Sessions []string `json:"pruned"`
	Bytes    int64    `json:"bytes_freed"`
}

// Prune removes the logs, screenshots and traces of the named sessions, or with
// no names of every session. Downloads and outputs stay.
func Prune(settings *config.Settings, names []string) (pruned Pruned, err error) {
	if len(names) == 0 {
		names = session.Stored(settings.Home)
	}
	for _, name := range names {
		dir := artifacts.Open(settings.Home.SessionDir(name))
		if _, missing := os.Stat(dir.Path); missing != nil {
			return pruned, fault.New(fault.Usage, "there is no session %q", name).WithHint("`bexec session list` shows them")
		}
		freed, failed := dir.Prune()
		pruned.Sessions, pruned.Bytes, err = append(pruned.Sessions, name), pruned.Bytes+freed, errors.Join(err, failed)
	}
	return pruned, err
}
