//go:build soak && linux

// Package soak runs bexec for long, under load and under injected faults. It
// is outside the ordinary tests: `task soak` runs it.
package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) {
	// Orphans then become our children, so that all that we started stays in one tree.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		fmt.Fprintln(os.Stderr, "cannot adopt orphans:", err)
		os.Exit(1)
	}
	testkit.Main(m)
}

// setting reads a whole number from the environment.
func setting(t *testing.T, name string, fallback int) int {
	text := os.Getenv(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		t.Fatalf("%s=%s is not a whole number", name, text)
	}
	return n
}

// in returns the same user in another session.
func in(u *testkit.User, session string, env ...string) *testkit.User {
	other := *u
	other.Session, other.Env = session, append(env, u.Env...)
	return &other
}

func script(name string) string {
	return filepath.Join(testkit.Root(), "internal", "e2e", "soak", "testdata", name)
}

// scratch makes a folder with a short path, and has it hold every temporary
// file from now on: state folders and the browsers' profiles.
func scratch(t *testing.T) string {
	dir, err := os.MkdirTemp("", "soak")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	t.Setenv("TMPDIR", dir)
	return dir
}
