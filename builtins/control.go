package builtins

import (
	"context"
	"errors"
	"os"
	"runtime"
	"time"

	"bexec/internal/session"
	"bexec/internal/wire"
)

func controlHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{Name: "daemon_status", Control: true}, daemonStatus),
		inDaemon(Doc{Name: "daemon_stop", Control: true}, daemonStop),
		inDaemon(Doc{Name: "session_close", Control: true}, sessionClose),
		inDaemon(Doc{Name: "session_connect", Hidden: true}, sessionConnect),
	}
}

// DaemonStatus is what the daemon says of itself.
type DaemonStatus struct {
	Running    bool             `json:"running"`
	PID        int              `json:"pid,omitzero"`
	Build      string           `json:"build,omitzero"`
	Started    time.Time        `json:"started,omitzero"`
	Socket     string           `json:"socket,omitzero"`
	Goroutines int              `json:"goroutines,omitzero"`
	HeapBytes  uint64           `json:"heap_bytes,omitzero"`
	Sessions   []session.Status `json:"sessions"`
}

func daemonStatus(ctx context.Context, c *Call, _ struct{}) (DaemonStatus, error) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	status := DaemonStatus{
		Running: true, PID: os.Getpid(), Build: wire.Build(), Started: c.Sessions.Started.Truncate(time.Second),
		Socket: c.Sessions.Home.Socket(), Goroutines: runtime.NumGoroutine(), HeapBytes: memory.HeapAlloc,
	}
	for _, s := range c.Sessions.All() {
		one := s.Status(ctx)
		if one.Page != nil {
			one.Page.URL, one.Page.Title = string(s.Mask([]byte(one.Page.URL))), string(s.Mask([]byte(one.Page.Title)))
		}
		status.Sessions = append(status.Sessions, one)
	}
	return status, nil
}

// closeWait bounds closing sessions, which goes on if the caller leaves.
const closeWait = 30 * time.Second

func daemonStop(ctx context.Context, c *Call, _ struct{}) (_ None, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeWait)
	defer cancel()
	defer c.Sessions.Stop()
	for name, failed := range c.Sessions.Shutdown(ctx) {
		_, forgot := session.Forget(context.WithoutCancel(ctx), c.Sessions.Home, name)
		err = errors.Join(err, failed, forgot)
	}
	return None{}, err
}

func sessionClose(ctx context.Context, c *Call, _ struct{}) (wasOpen bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeWait)
	defer cancel()
	return c.Sessions.Close(ctx, c.Settings.Session)
}

func sessionConnect(ctx context.Context, c *Call, _ struct{}) (session.Status, error) {
	_, err := c.Tab(ctx)
	return c.Session.Status(ctx), err
}
