//go:build soak && linux

package soak

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"bexec/internal/testkit"
)

type process struct {
	pid     int
	command string
	// cpu is what it has used, with the children that it has collected.
	cpu time.Duration
}

func (p process) String() string { return fmt.Sprintf("%d %.200s", p.pid, p.command) }

// below lists the living descendants of a process. Only these are ever signalled.
func below(root int) (found []process) {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]process{}
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 15 || fields[0] == "Z" {
			continue
		}
		p := process{pid: pid}
		for _, field := range fields[11:15] {
			ticks, _ := strconv.Atoi(field)
			p.cpu += time.Duration(ticks) * 10 * time.Millisecond
		}
		parent, _ := strconv.Atoi(fields[1])
		children[parent] = append(children[parent], p)
	}
	var visit func(parent int)
	visit = func(parent int) {
		for _, p := range children[parent] {
			command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p.pid))
			p.command = strings.ReplaceAll(string(command), "\x00", " ")
			found = append(found, p)
			visit(p.pid)
		}
	}
	if root > 0 {
		visit(root)
	}
	return found
}

func kill(pid int) {
	if pid > 0 {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended by itself
	}
}

// noStrays waits for every process that we started to end, but for those that belong.
func noStrays(t *testing.T, belongs func(process) bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		strays := slices.DeleteFunc(below(os.Getpid()), belongs)
		if len(strays) == 0 {
			return
		}
		if time.Now().After(deadline) {
			for _, p := range strays {
				t.Errorf("orphan: %s", p)
				kill(p.pid)
			}
			return
		}
	}
}

// stopsClean stops the daemon, after which no process and no temporary profile may remain.
func stopsClean(t *testing.T, u *testkit.User) {
	t.Helper()
	u.Cmd("daemon", "stop").Exit(0)
	noStrays(t, func(process) bool { return false })
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "bexec-browser-") {
			t.Errorf("the profile %s was left behind", entry.Name())
		}
	}
}

// megabytes reads a line such as "VmRSS: 1024 kB" from one of a process's files.
func megabytes(pid int, file, field string) float64 {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(data), "\n"+field+":")
	var kB float64
	_, _ = fmt.Sscan(rest, &kB)
	return kB / 1024
}
