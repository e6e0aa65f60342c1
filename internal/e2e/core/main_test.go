// Package core tests the daemon, sessions, the command line and artifacts.
package core

import (
	"bufio"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bexec/internal/session"
	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func statusOf(u *testkit.User) (status session.Status) {
	u.Cmd("status", "--json").Exit(0).JSON(&status)
	return status
}

// alive counts a zombie as gone: a container may have no init to collect it.
func alive(pid int) bool {
	state, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return err == nil && !strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
}

// kill ends a process that this test's own commands started.
func kill(t *testing.T, pid int) {
	t.Helper()
	if pid == 0 {
		t.Fatal("no process to kill")
	}
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "the process is gone", func() bool { return !alive(pid) })
}

// running is a script that has printed its first line.
type running struct {
	*exec.Cmd
	stdout *bufio.Reader
	stderr *strings.Builder
}

func start(t *testing.T, u *testkit.User, script string, args ...string) running {
	t.Helper()
	r := running{Cmd: u.Command(args...), stderr: new(strings.Builder)}
	out, err := r.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	r.Stdin, r.Stderr, r.stdout = strings.NewReader(script), r.stderr, bufio.NewReader(out)
	if err := r.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Process.Signal(os.Kill) })
	if _, err := r.stdout.ReadString('\n'); err != nil {
		t.Fatalf("the script printed nothing: %v: %s", r.Wait(), r.stderr)
	}
	return r
}

func (r running) ends(t *testing.T, code int) {
	t.Helper()
	if _ = r.Wait(); r.ProcessState.ExitCode() != code {
		t.Fatalf("exit %d, want %d: %s", r.ProcessState.ExitCode(), code, r.stderr)
	}
}
