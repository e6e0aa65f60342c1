package core

import (
	"os"
	"path/filepath"
	"testing"

	"bexec/internal/testkit"
)

// stuck lists the ways in which a script does not come back by itself.
var stuck = map[string]string{
	"loop":        "while True:\n    pass",
	"caught loop": "while True:\n    try:\n        wait(100)\n    except BaseException:\n        pass",
	"wait":        "wait_for_element('#never', timeout=100)",
	"promise":     "js('new Promise(() => {})')",
	"page loop":   "js('while (1) {}')",
}

func TestTimeoutStopsAnything(t *testing.T) {
	for name, script := range stuck {
		t.Run(name, func(t *testing.T) {
			u := testkit.New(t)
			u.OK(`js("window.kept = 1")`)
			u.Run("print('before')\n"+script, "--timeout", "1").Exit(124).Out("before").Err("TimeoutError", "--timeout")
			u.Prints(`print(js("window.kept"))`, "1")
		})
	}
}

func TestInterruptStopsAnything(t *testing.T) {
	for name, script := range stuck {
		t.Run(name, func(t *testing.T) {
			u := testkit.New(t)
			r := start(t, u, "js('window.kept = 1')\nprint('before')\n"+script)
			// Status and other tabs answer meanwhile.
			if statusOf(u).Connection != "connected" {
				t.Error("not connected")
			}
			u.Prints("mine = current_tab()\nnew_tab()\nprint(js('1 + 1'))\nswitch_tab(mine)", "2")
			_ = r.Process.Signal(os.Interrupt)
			r.ends(t, 130)
			u.Prints(`print(js("window.kept"))`, "1")
		})
	}
}

func TestStopWhilePageIsStuck(t *testing.T) {
	u := testkit.Alone(t)
	r := start(t, u, "js('1')\nprint('ready')\njs('while (1) {}')")
	daemon, browser := u.Daemon().PID, statusOf(u).BrowserPID
	u.Cmd("daemon", "stop").Exit(0)
	if _ = r.Wait(); r.ProcessState.Success() {
		t.Error("the script reported success")
	}
	testkit.Eventually(t, "both are gone", func() bool { return !alive(daemon) && !alive(browser) })
}

func TestLockRunsOneAtATime(t *testing.T) {
	u := testkit.New(t)
	holder := start(t, u, "import os\nprint('holding')\nwhile not os.path.exists('go'):\n    wait(0.02)", "--lock")
	u.Run("print('ran')", "--lock", "--timeout", "0.3").Exit(124).Err("--lock").Lacks("ran")
	u.Write(filepath.Join("go"), "")
	holder.ends(t, 0)
	u.Prints("print('ran')", "ran", "--lock")
}
