//go:build linux

package main

import (
	"bytes"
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

// cpuMS is the processor time of the processes and of their children that have ended.
func cpuMS(pids ...int) (total float64) {
	for _, pid := range pids {
		data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:])); len(fields) > 14 {
			for _, field := range fields[11:15] {
				ticks, _ := strconv.Atoi(field)
				total += float64(ticks) * 10
			}
		}
	}
	return total
}

func printBrowserUse(status *exec.Cmd, items int) {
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
	fmt.Printf(", daemon %d MB and %.1f ms an item, browser %d MB and %.1f ms an item",
		memoryMB(daemon.PID), cpuMS(daemon.PID)/float64(items), memoryMB(browser...), cpuMS(browser...)/float64(items))
}
