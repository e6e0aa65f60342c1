package logins

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bexec/cdpconn"
	"bexec/internal/testkit"
)

// startBrowser runs a browser that bexec did not launch, and returns its debugging port.
func startBrowser(t *testing.T) (port string) {
	program, err := cdpconn.Find("", false, "")
	if err != nil {
		t.Fatal(err)
	}
	profile, _ := os.MkdirTemp("", "bexec-attached")
	cmd := exec.Command(program, "--headless", "--no-sandbox", "--remote-debugging-port=0", "--user-data-dir="+profile, testkit.LoopbackOnly, "about:blank")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		_ = os.RemoveAll(profile)
	})
	testkit.Eventually(t, "the browser listens", func() (ready bool) {
		data, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		port, _, ready = strings.Cut(string(data), "\n")
		return ready
	})
	return port
}

func TestOtherSitesOfAnAttachedBrowserAreLeftAlone(t *testing.T) {
	port, site := startBrowser(t), stateSite(t)
	owner, u := newUser(t), newUser(t)
	owner.OK(`set_cookies({"name": "bank", "value": "private", "domain": "bank.test"})`, "--cdp", port)
	u.Prints(setOnTwoSites(site)+`save_state("s.json"); print(clear_cookies(), len(cookies("bank.test")))`, "2 1", "--cdp", port)
	if saved := u.Read("s.json"); strings.Contains(saved, "private") || !strings.Contains(saved, "local-a") {
		t.Error(saved)
	}
}
