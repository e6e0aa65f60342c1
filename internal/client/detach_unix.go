//go:build unix

package client

import (
	"os"
	"strconv"
	"syscall"
)

// detached puts the daemon in a session of its own, away from the caller's terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// keepDescriptors stops the daemon from inheriting what the caller inherited,
// such as a pipe on descriptor 3 that somebody waits to see closed.
func keepDescriptors() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}
