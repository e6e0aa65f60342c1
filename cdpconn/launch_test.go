//go:build unix

package cdpconn

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bexec/internal/fault"
)

var offline = []string{"--host-resolver-rules=MAP * 127.0.0.1"}

func writeProgram(t *testing.T, path, script string) string {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// awaitNoTrace waits until root is empty and no live process names it.
func awaitNoTrace(t *testing.T, root string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		left, _ := os.ReadDir(root)
		processes, err := exec.Command("ps", "axww", "-o", "args").Output()
		if err == nil && len(left) == 0 && !strings.Contains(string(processes), root) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("files %v or processes are left (%v)", left, err)
		}
	}
}

func TestCloseEndsTheBrowserAndItsProfile(t *testing.T) {
	root := t.TempDir()
	conn, err := Launch(t.Context(), LaunchOptions{TempRoot: root, Args: offline})
	if err != nil {
		t.Fatal(err)
	}
	if Sweep(root) != 0 {
		t.Error("a live browser's profile was swept")
	}
	conn.Close()
	awaitNoTrace(t, root)
}

func TestKilledOwnerLeavesNothing(t *testing.T) {
	if root := os.Getenv("TEST_OWNER_ROOT"); root != "" {
		_, err := Launch(context.Background(), LaunchOptions{TempRoot: root, Args: offline})
		fmt.Println(err)
		time.Sleep(time.Minute)
		return
	}
	root := t.TempDir()
	owner := exec.Command(os.Args[0], "-test.run", t.Name())
	owner.Env = append(os.Environ(), "TEST_OWNER_ROOT="+root)
	out, _ := owner.StdoutPipe()
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	_ = owner.Process.Kill()
	_ = owner.Wait()
	if line != "<nil>\n" {
		t.Fatal(line)
	}
	awaitNoTrace(t, root)
}

func TestSweepTakesOnlyAbandonedProfiles(t *testing.T) {
	root := t.TempDir()
	writeProgram(t, filepath.Join(root, scratchPrefix+"1", "profile", "file"), "")
	writeProgram(t, filepath.Join(root, scratchPrefix+"1", lockName), "")
	other := writeProgram(t, filepath.Join(root, "other", "profile", "file"), "")
	removed := Sweep(root)
	if _, err := os.Stat(other); removed != 1 || err != nil {
		t.Fatal(removed, err)
	}
}

func TestProfileInUseNamesItsHolder(t *testing.T) {
	options := LaunchOptions{ProfileDir: t.TempDir(), Holder: `session "first"`, Args: offline}
	conn, err := Launch(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if _, err = Launch(t.Context(), options); err == nil || !strings.Contains(err.Error(), `in use by session "first"`) {
		t.Error(err)
	}
	conn.Close()
	if conn, err = Launch(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	conn.Close()
}

func TestFailedStartQuotesTheBrowser(t *testing.T) {
	root := t.TempDir()
	program := writeProgram(t, filepath.Join(t.TempDir(), "chrome"), "echo 'libnss3.so is missing' >&2; exit 127")
	if _, err := Launch(t.Context(), LaunchOptions{Path: program, TempRoot: root}); !fault.Is(err, fault.Lost) || !strings.Contains(err.Error(), "libnss3.so is missing") {
		t.Fatal(err)
	}
	awaitNoTrace(t, root)
}

func TestFind(t *testing.T) {
	if _, err := os.Stat("/Applications"); err == nil {
		t.Skip("macOS browsers are found at fixed places")
	}
	bin, installed := t.TempDir(), t.TempDir()
	for name, value := range map[string]string{"PATH": bin, "CHROME_PATH": "", "XDG_CACHE_HOME": bin} {
		t.Setenv(name, value)
	}
	if _, err := Find("", false, installed); !fault.Is(err, fault.Lost) || !strings.Contains(fault.From(err, "").Hint, "bexec install") {
		t.Fatal(err)
	}
	full := writeProgram(t, filepath.Join(bin, "google-chrome"), "")
	shell := writeProgram(t, filepath.Join(installed, "1.0", "linux64", "chrome-headless-shell"), "")
	for needsFull, want := range map[bool]string{true: full, false: shell} {
		if got, err := Find("", needsFull, installed); got != want {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
	if _, err := Find(filepath.Join(bin, "absent"), false, installed); !fault.Is(err, fault.Lost) {
		t.Errorf("a named browser must have no fallback: %v", err)
	}
}

func TestUsersFeaturesAreMergedWithOurs(t *testing.T) {
	args := LaunchOptions{Args: []string{"--enable-features=Translate,Extra"}}.arguments("chrome", "profile")
	lists := slices.DeleteFunc(args, func(arg string) bool { return !strings.Contains(arg, "able-features=") })
	if len(lists) != 2 || !strings.HasSuffix(lists[0], ",Translate,Extra") || strings.Contains(lists[1], "Translate") {
		t.Fatal(lists)
	}
}
