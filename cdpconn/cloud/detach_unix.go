//go:build unix

package cloud

import "syscall"

// detach takes this process out of reach of a signal to its parent's whole group.
func detach() { _, _ = syscall.Setsid() }
