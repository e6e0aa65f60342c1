package client

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached gives the daemon no console, and keeps the caller's Ctrl-C from it.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// keepDescriptors has nothing to do: a child inherits only the handles named for it.
func keepDescriptors() {}
