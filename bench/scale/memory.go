//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// report prints what a process that has ended used.
func report(name string, state *os.ProcessState, items int) {
	perItem := float64((state.UserTime() + state.SystemTime()).Microseconds()) / float64(items)
	fmt.Printf("%s: %.0f µs of processor time an item, %d MB resident at most\n", name, perItem, state.SysUsage().(*syscall.Rusage).Maxrss/1024)
}

// memoryMB is the processes' proportional set size, which counts shared pages once.
func memoryMB(pids ...int) int {
	total := 0
	for _, pid := range pids {
		data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		_, rest, _ := strings.Cut(string(data), "\nPss:")
		var kb int
		_, _ = fmt.Sscan(rest, &kb) // a process that has just ended has none
		total += kb
	}
	return total / 1024
}

func printBrowserMemory(status *exec.Cmd) {
	var daemon struct {
		PID      int
		Sessions []struct {
			BrowserPID int `json:"browser_pid"`
		}
	}
	if out, err := status.Output(); err != nil || json.Unmarshal(out, &daemon) != nil || len(daemon.Sessions) == 0 {
		return
	}
	var browser []int
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		pid, _ := strconv.Atoi(filepath.Base(path))
		if group, err := syscall.Getpgid(pid); err == nil && group == daemon.Sessions[0].BrowserPID {
			browser = append(browser, pid)
		}
	}
	fmt.Printf(", daemon %d MB, browser %d MB in %d processes", memoryMB(daemon.PID), memoryMB(browser...), len(browser))
}
