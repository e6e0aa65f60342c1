package core

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bexec/artifacts"
	"bexec/internal/config"
	"bexec/internal/testkit"
)

func TestStatusBesideADyingDaemonStartsNone(t *testing.T) {
	u := testkit.Alone(t)
	socket := config.Home(u.Home).Socket()
	_ = os.MkdirAll(filepath.Dir(socket), 0o700)
	dying, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		conn, err := dying.Accept()
		if _ = dying.Close(); err == nil {
			_ = conn.Close()
		}
	}()
	u.Cmd("daemon", "status").Exit(0).Out("not running")
	if _, err := os.Stat(config.Home(u.Home).DaemonLog()); err == nil {
		t.Error("a daemon was started")
	}
}

func TestStopEndsAFrozenBrowser(t *testing.T) {
	u := testkit.Alone(t)
	u.OK(`js("1")`)
	browser := statusOf(u).BrowserPID
	if browser == 0 || syscall.Kill(-browser, syscall.SIGSTOP) != nil {
		t.Fatal("cannot freeze the browser")
	}
	u.Cmd("daemon", "stop").Exit(0)
	testkit.Eventually(t, "the browser is gone", func() bool { return !alive(browser) })
}

func TestProfileIsFreeStraightAfterAKill(t *testing.T) {
	u := testkit.Alone(t)
	u.Env = []string{"BEXEC_PROFILE=" + filepath.Join(u.Home, "profile")}
	u.OK(`js("1")`)
	kill(t, u.Daemon().PID)
	u.Prints(`print(js("2"))`, "2")
}

func TestDeadBrowsersLockDoesNotKeepAProfile(t *testing.T) {
	host, _ := os.Hostname()
	for name, lock := range map[string]string{"id reused": fmt.Sprint(host, "-", os.Getpid()), "container gone": "earlier-container-7"} {
		t.Run(name, func(t *testing.T) {
			if _, err := os.Stat("/proc/self"); err != nil && name == "id reused" {
				t.Skip("telling programs apart needs /proc")
			}
			u := testkit.Alone(t)
			profile := filepath.Join(u.Home, "profile")
			_ = os.Mkdir(profile, 0o700)
			_ = os.WriteFile(filepath.Join(profile, "bexec.holder"), []byte("a killed session"), 0o600)
			if err := os.Symlink(lock, filepath.Join(profile, "SingletonLock")); err != nil {
				t.Fatal(err)
			}
			u.Prints(`print(js("2"))`, "2", "--profile", profile)
		})
	}
}

func TestOversizedResultStaysInThePage(t *testing.T) {
	testkit.New(t).Run(`js("'x'.repeat(257 << 20)")`).Exit(1).Err("JSError", "limit of 256 MB")
}

func TestFullDiskLeavesTheLogWhole(t *testing.T) {
	u := testkit.Alone(t)
	cmd := u.Command()
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 2; exec "$0" -c 'note("x" * 1500)'`, cmd.Path}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "Cannot write the event log") {
		t.Fatalf("%v: %s", err, out)
	}
	u.OK(`note("later")`)
	for line := range strings.Lines(u.Read(filepath.Join(u.SessionDir(), artifacts.EventsFile))) {
		if !json.Valid([]byte(line)) {
			t.Errorf("torn: %.80q", line)
		}
	}
	u.Cmd("logs").Exit(0).Out("later")
}

func TestSessionClosesOnAFullDisk(t *testing.T) {
	u := testkit.Alone(t)
	u.OK(`pass`, "--allowed-domains", "a.test")
	cmd := u.Command()
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 0; exec "$0" session close`, cmd.Path}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "closed") {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestFullDiskSaysWhatToDo(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	testkit.New(t).Run("with open('/dev/full', 'w') as f:\n    f.write('x')").Exit(1).Err("o space left", "make room")
}
