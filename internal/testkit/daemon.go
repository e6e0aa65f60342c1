package testkit

import "os"

// Daemon is what `bexec daemon status` says of the processes.
type Daemon struct {
	PID, Goroutines int
	HeapBytes       uint64 `json:"heap_bytes"`
	Sessions        []Session
}

// Session is one of a Daemon's sessions.
type Session struct {
	Session, Connection string
	BrowserPID          int `json:"browser_pid"`
}

// Daemon asks about the user's daemon.
func (u *User) Daemon() (d Daemon) {
	u.t.Helper()
	u.Cmd("daemon", "status", "--json").Exit(0).JSON(&d)
	return d
}

// KillDaemon ends the user's daemon as a crash would. The user must be Alone.
func (u *User) KillDaemon() {
	u.t.Helper()
	pid := u.Daemon().PID
	if process, err := os.FindProcess(pid); pid <= 0 || err != nil || process.Kill() != nil {
		u.t.Fatalf("cannot kill the daemon, %d: %v", pid, err)
	}
}
