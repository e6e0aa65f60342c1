package testkit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bexec/artifacts"
	"bexec/internal/config"
)

// commandWait is generous: it only has to catch a hang.
const commandWait = 3 * time.Minute

// loopbackOnly is the browser argument that resolves every name to 127.0.0.1.
const loopbackOnly = "--host-resolver-rules=MAP * 127.0.0.1, EXCLUDE 127.0.0.*"

var sessions atomic.Int64

// User is somebody at a shell, with a working directory and a session.
type User struct {
	// Home is BEXEC_HOME and Dir the working directory.
	Home, Dir string
	Session   string
	// Env holds NAME=VALUE pairs that override the defaults.
	Env []string

	t testing.TB
}

// New returns a user of the package's daemon, in a fresh session and folder.
func New(t testing.TB) *User {
	t.Helper()
	if sharedHome == "" {
		t.Fatal("call testkit.Main from TestMain")
	}
	u := &User{t: t, Home: sharedHome, Dir: t.TempDir(), Session: fmt.Sprint("test-", sessions.Add(1))}
	t.Cleanup(func() { u.Cmd("session", "close") })
	return u
}

// Alone returns a user with a state folder, and so a daemon, of their own.
func Alone(t testing.TB) *User {
	t.Helper()
	home, err := os.MkdirTemp("", "bexec-test")
	if err != nil {
		t.Fatal(err)
	}
	u := &User{t: t, Home: home, Dir: t.TempDir(), Session: "default"}
	t.Cleanup(func() {
		if err := stopDaemon(home); err != nil {
			t.Error(err)
		}
	})
	return u
}

// Command prepares bexec with these arguments, for tests that start it themselves.
func (u *User) Command(args ...string) *exec.Cmd {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), commandWait)
	cmd := exec.CommandContext(ctx, Binary(u.t), args...)
	cmd.Cancel = func() error { cancel(); return cmd.Process.Kill() }
	cmd.Dir, cmd.WaitDelay = u.Dir, 20*time.Second
	cmd.Env = append(cleanEnviron(), "BEXEC_HOME="+u.Home, "HOME="+filepath.Join(u.Home, "user"),
		"BEXEC_SESSION="+u.Session, "BEXEC_BROWSER_ARG="+loopbackOnly, "BEXEC_LOCAL_PORTS=none", "DBUS_SESSION_BUS_ADDRESS=disabled:",
		"BEXEC_VAULT_KEY_FILE="+filepath.Join(u.Home, "vault.key"))
	cmd.Env = append(cmd.Env, u.Env...)
	return cmd
}

// Cmd runs bexec with these arguments and an empty standard input.
func (u *User) Cmd(args ...string) Result {
	u.t.Helper()
	return u.Run("", args...)
}

// Run runs bexec with stdin, which without a subcommand is the script.
func (u *User) Run(stdin string, args ...string) Result {
	u.t.Helper()
	cmd := u.Command(args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || err != nil && cmd.ProcessState.Success() {
		u.t.Errorf("bexec %v: %v", args, err)
	}
	return Result{t: u.t, Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// OK runs a script that must succeed, and returns what it printed, trimmed.
func (u *User) OK(script string, args ...string) string {
	u.t.Helper()
	return strings.TrimSpace(u.Run(script, args...).Exit(0).Stdout)
}

// Prints runs a script that must succeed and print exactly want.
func (u *User) Prints(script, want string, args ...string) {
	u.t.Helper()
	if got := u.OK(script, args...); got != strings.TrimSpace(want) {
		u.t.Errorf("the script printed\n%s\nwant\n%s", got, want)
	}
}

// Write saves a file in the working directory and returns its path.
func (u *User) Write(name, content string) string {
	u.t.Helper()
	path := filepath.Join(u.Dir, name)
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		u.t.Fatal(err)
	}
	return path
}

// Read returns a file, by its absolute path or from the working directory.
func (u *User) Read(name string) string {
	u.t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(u.Dir, name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		u.t.Fatal(err)
	}
	return string(data)
}

// SessionDir is the folder of the user's session.
func (u *User) SessionDir() string { return config.Home(u.Home).SessionDir(u.Session) }

// Events returns the session's event log.
func (u *User) Events() (events []artifacts.Event) {
	u.t.Helper()
	if err := artifacts.Open(u.SessionDir()).Events(func(e artifacts.Event) error {
		events = append(events, e)
		return nil
	}); err != nil {
		u.t.Fatal(err)
	}
	return events
}

// Result is how one command ended.
type Result struct {
	Stdout, Stderr string
	Code           int

	t testing.TB
}

func (r Result) String() string {
	return fmt.Sprintf("exit %d\n--- stdout\n%.4000s\n--- stderr\n%.4000s", r.Code, r.Stdout, r.Stderr)
}

// Exit ends the test unless the exit code is code.
func (r Result) Exit(code int) Result {
	r.t.Helper()
	if r.Code != code {
		r.t.Fatalf("want exit %d, got %s", code, r)
	}
	return r
}

// Out checks that standard output contains each of parts.
func (r Result) Out(parts ...string) Result { r.t.Helper(); return r.has("stdout", r.Stdout, parts) }

// Err checks that standard error contains each of parts.
func (r Result) Err(parts ...string) Result { r.t.Helper(); return r.has("stderr", r.Stderr, parts) }

func (r Result) has(stream, text string, parts []string) Result {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("%s lacks %q: %s", stream, part, r)
		}
	}
	return r
}

// Lacks checks that neither stream contains any of parts.
func (r Result) Lacks(parts ...string) Result {
	r.t.Helper()
	for _, part := range parts {
		if strings.Contains(r.Stdout+r.Stderr, part) {
			r.t.Errorf("the output contains %q: %s", part, r)
		}
	}
	return r
}

// JSON decodes standard output into value.
func (r Result) JSON(value any) Result {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), value); err != nil {
		r.t.Fatalf("%v: %s", err, r)
	}
	return r
}

// Eventually ends the test unless happened becomes true within a minute.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
