// Package testkit runs the built bexec against real Chromium and loopback
// servers, for the tests under internal/e2e.
//
// A test package calls Main from TestMain. Its tests then share one daemon and
// browser, each in a session of its own.
package testkit

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"bexec/internal/safefile"
)

// sharedHome is the state folder of the package's daemon.
var sharedHome string

// Main runs the package's tests and stops their daemon.
func Main(m *testing.M) {
	var err error
	if sharedHome, err = os.MkdirTemp("", "bexec-test"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	if err := stopDaemon(sharedHome); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// stopDaemon ends the daemon of home, if any, and removes home.
func stopDaemon(home string) error {
	defer os.RemoveAll(home)
	if _, err := os.Stat(filepath.Join(home, "daemon.log")); err != nil {
		return nil
	}
	path, err := binary()
	if err != nil {
		return err
	}
	cmd := exec.Command(path, "daemon", "stop")
	cmd.Dir, cmd.Env = os.TempDir(), append(cleanEnviron(), "BEXEC_HOME="+home)
	out, err := cmd.CombinedOutput()
	log, _ := os.ReadFile(filepath.Join(home, "daemon.log"))
	if err != nil && !strings.Contains(string(out), "config") || strings.Contains(string(log), "DATA RACE") || strings.Contains(string(log), "panic") {
		return fmt.Errorf("the daemon did not end cleanly (%w): %s\n%s", err, out, log)
	}
	return nil
}

// Root returns the repository's root folder.
func Root() string {
	dir, _ := os.Getwd()
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// binary builds bexec, unless TEST_BEXEC names one already built.
var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("TEST_BEXEC"); path != "" {
		return filepath.Abs(path)
	}
	path := filepath.Join(Root(), "bin", "test", "bexec")
	ctx, cancel := context.WithTimeout(context.Background(), 9*time.Minute)
	defer cancel()
	unlock, err := safefile.Lock(ctx, path+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	cmd := exec.CommandContext(ctx, "go", "build", "-tags", "urfave_cli_no_docs", "-ldflags", "-w", "-o", path, "./cmd/bexec")
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building bexec: %w\n%s", err, out)
	}
	return path, nil
})

// Binary returns the path of the built bexec.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	// Reading the binary ties go test's cached result to it.
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}

// NodeModules returns the folder of the npm fixtures that `task test`
// installs. It looks upwards, as Node does.
func NodeModules(t testing.TB) string {
	t.Helper()
	for above := Root(); filepath.Dir(above) != above; above = filepath.Dir(above) {
		if dir, err := filepath.EvalSymlinks(filepath.Join(above, "node_modules")); err == nil {
			return dir
		}
	}
	t.Fatal("the npm fixtures are missing; run `npm ci`")
	return ""
}

// cleanEnviron is the environment without anything that would steer bexec to
// a real browser, account, keyring or proxy.
func cleanEnviron() []string {
	var env []string
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		name = strings.ToUpper(name)
		steers := strings.HasSuffix(name, "_PROXY") || strings.HasSuffix(name, "_API_KEY")
		for _, prefix := range []string{"BEXEC_", "BU_", "BH_", "BROWSER_", "AGENT_BROWSER_", "DBUS_", "XDG_"} {
			steers = steers || strings.HasPrefix(name, prefix)
		}
		if !steers || name == "BEXEC_BROWSER" {
			env = append(env, pair)
		}
	}
	return env
}
