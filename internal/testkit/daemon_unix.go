//go:build unix

package testkit

import "syscall"

// KillBrowser ends the browser of the user's first session, with its whole process group. The user must be Alone.
func (u *User) KillBrowser() {
	u.t.Helper()
	if pid := u.Daemon().Sessions[0].BrowserPID; pid <= 1 || syscall.Kill(-pid, syscall.SIGKILL) != nil {
		u.t.Fatalf("cannot kill the browser, %d", pid)
	}
}
