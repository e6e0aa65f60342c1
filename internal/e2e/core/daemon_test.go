package core

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"bexec/internal/config"
	"bexec/internal/testkit"
)

func TestScriptWithoutBrowserStartsNothing(t *testing.T) {
	u := testkit.Alone(t)
	u.Prints(`note("hi"); print(6 * 7)`, "42")
	for _, command := range []string{"status", "session list", "session close", "daemon stop", "logs", "doctor --quick"} {
		u.Cmd(strings.Fields(command)...).Exit(0)
	}
	if _, err := os.Stat(config.Home(u.Home).DaemonLog()); err == nil {
		t.Error("a daemon was started")
	}
}

func TestTwentyClientsFromCold(t *testing.T) {
	u := testkit.Alone(t)
	site := testkit.Serve(t, testkit.Pages{"/": "<script>document.title = location.search</script>"})
	var clients sync.WaitGroup
	for i := range 20 {
		clients.Go(func() {
			if r := u.Run(fmt.Sprintf("new_tab('%s/?%d')\nprint(js('document.title'))", site.URL, i)); r.Stdout != fmt.Sprintf("?%d\n", i) {
				t.Errorf("client %d: %s", i, r)
			}
		})
	}
	clients.Wait()
	if started := strings.Count(u.Cmd("daemon", "logs").Stdout, "started"); started != 1 {
		t.Errorf("%d daemons started", started)
	}
	if tabs := statusOf(u).Tabs; tabs != 20 {
		t.Errorf("%d tabs in the one browser, want 20", tabs)
	}
}

func TestColdStartHoldsNoPipe(t *testing.T) {
	u := testkit.Alone(t)
	cmd := u.Command()
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `"$0" -c 'print(js("1+1"))' 2>&1 3>&1 | cat`, cmd.Path}
	if out, err := cmd.Output(); err != nil || string(out) != "2\n" {
		t.Fatalf("%q, %v", out, err)
	}
}

func TestSessionSurvivesItsTerminal(t *testing.T) {
	u := testkit.Alone(t)
	cmd := u.Command()
	python, err := exec.LookPath("python3")
	if err != nil {
		t.Fatal(err)
	}
	cmd.Path, cmd.Args = python, []string{"python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])", cmd.Path, "-c", `js("window.kept = 'yes'")`}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s, %v", out, err)
	}
	u.Prints(`print(js("window.kept"))`, "yes")
}

func TestKilledDaemonIsReplacedAndTakesItsBrowser(t *testing.T) {
	u := testkit.Alone(t)
	u.OK(`js("window.kept = 1")`)
	browser := statusOf(u).BrowserPID
	args, _ := exec.Command("ps", "-ww", "-o", "args=", "-p", fmt.Sprint(browser)).Output()
	profile := regexp.MustCompile(`--user-data-dir=(\S+)`).FindSubmatch(args)
	if profile == nil {
		t.Fatalf("no profile in %s", args)
	}
	kill(t, u.Daemon().PID)
	testkit.Eventually(t, "the browser is gone", func() bool { return !alive(browser) })

	u.Run(`print(js("window.kept"))`).Exit(0).Out("None").Err("was lost")
	testkit.Eventually(t, "the old profile is gone", func() bool { _, err := os.Stat(string(profile[1])); return err != nil })
	u.Run(`js("1")`).Exit(0).Lacks("was lost")
}

func TestKilledBrowserIsStated(t *testing.T) {
	u := testkit.Alone(t)
	u.OK(`js("window.kept = 1")`)
	midway := start(t, u, "js('1')\nprint('ready')\nwait_for_js('false', timeout=100)\njs('1')\nprint('carried on')")
	if browser := statusOf(u).BrowserPID; browser > 0 {
		kill(t, -browser)
	}
	midway.ends(t, 5)
	testkit.Eventually(t, "status knows", func() bool { return statusOf(u).Connection == "disconnected" })
	u.Run(`print(js("window.kept"))`).Exit(0).Out("None").Err("was lost")
}

func TestIdleDaemonLeaves(t *testing.T) {
	u := testkit.Alone(t)
	u.OK(`js("1")`)
	daemon, browser := u.Daemon().PID, statusOf(u).BrowserPID
	// A running script is not idleness, however quiet it is.
	u.Prints(`js("window.kept = 1"); wait(1); print(js("window.kept"))`, "1", "--idle-timeout", "0.3")
	testkit.Eventually(t, "both are gone", func() bool { return !alive(daemon) && !alive(browser) })
}

func TestAnotherBuild(t *testing.T) {
	u := testkit.Alone(t)
	program, err := os.ReadFile(testkit.Binary(t))
	if err != nil {
		t.Fatal(err)
	}
	runAs := func(name string, content []byte, args ...string) (string, int) {
		path := filepath.Join(u.Dir, name)
		if _, err := os.Stat(path); err != nil {
			_ = os.WriteFile(path, content, 0o700)
		}
		cmd := u.Command(args...)
		cmd.Path = path
		out, _ := cmd.CombinedOutput()
		return string(out), cmd.ProcessState.ExitCode()
	}
	u.OK(`js("window.kept = 1")`)
	if out, code := runAs("copy", program, "-c", `print(js("window.kept"))`); code != 0 || out != "1\n" {
		t.Errorf("a copy of the same build: exit %d, %s", code, out)
	}
	newer := append(program, "a later build"...)
	if out, code := runAs("newer", newer, "-c", `js("1")`); code != 5 || !strings.Contains(out, "another build") {
		t.Errorf("beside a live session: exit %d, %s", code, out)
	}
	u.Prints(`print(js("window.kept"))`, "1")
	u.Cmd("session", "close").Exit(0)
	if out, code := runAs("newer", newer, "-c", `js("1")`); code != 0 || !strings.Contains(out, "replaced") {
		t.Errorf("with no session open: exit %d, %s", code, out)
	}
}

func TestLongPathsAndSimilarNames(t *testing.T) {
	u := testkit.Alone(t)
	u.Env = []string{"BEXEC_HOME=" + filepath.Join(u.Home, strings.Repeat("d", 200))}
	t.Cleanup(func() { u.Cmd("daemon", "stop") })
	long := strings.Repeat("n", 300)
	names := []string{long + "1", long + "2", "Work", "work", "a/b", "a_b", "..", "日本"}
	for i, name := range names {
		u.OK(fmt.Sprintf(`js("window.kept = %d")`, i), "--session", name)
	}
	for i, name := range names {
		u.Prints(`print(js("window.kept"))`, fmt.Sprint(i), "--session", name)
	}
	u.Cmd("daemon", "stop").Exit(0)
	u.Cmd("session", "list").Exit(0).Out(names...)
}

func TestLaunchOptionsStayWithTheSession(t *testing.T) {
	u := testkit.New(t)
	u.OK(`js("1")`, "--ignore-https-errors")
	if r := u.Run(`js("1")`, "--ignore-https-errors").Exit(0); r.Stderr != "" {
		t.Errorf("the same options warn: %s", r)
	}
	u.OK(`js("1")`)
	u.Run(`js("1")`, "--headed").Exit(2).Err("--headed", "session close")
	u.Run(`js("1")`, "--proxy", "http://me:hunter2@127.0.0.1:1").Exit(2).Err("--proxy").Lacks("hunter2")
	u.OK(`js("1")`)
}

func TestFailedLaunchDoesNotStick(t *testing.T) {
	u := testkit.New(t)
	u.Run(`js("1")`, "--browser", filepath.Join(u.Dir, "absent")).Exit(5).Err("absent")
	u.OK(`js("1")`)
}

func TestDroppedClientIsNotReplayed(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": "shop"})
	site.Handle("POST /buy", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	buyer := start(t, u, fmt.Sprintf("goto_url(%q)\nprint('ready')\njs(\"fetch('/buy', {method: 'POST'})\")", site.URL))
	testkit.Eventually(t, "the POST arrives", func() bool { return len(site.Requests("/buy")) > 0 })
	kill(t, buyer.Process.Pid)
	u.Prints(`print(js("document.body.innerText"))`, "shop")
	if n := len(site.Requests("/buy")); n != 1 {
		t.Errorf("%d POSTs", n)
	}
}

func TestSessionsKeepCookiesApart(t *testing.T) {
	u := testkit.New(t)
	t.Cleanup(func() { u.Cmd("session", "close", "other") })
	site := testkit.Serve(t, testkit.Pages{"/": "hello"})
	u.Prints(fmt.Sprintf(`
goto_url(%[1]q)
js("document.cookie = 'who=me'")
with session("other"):
    goto_url(%[1]q)
    print(repr(js("document.cookie")))
    js("document.cookie = 'who=other'")
print(js("document.cookie"))`, site.URL), "''\nwho=me")
	u.Prints(`print(js("document.cookie"))`, "who=other", "--session", "other")
	u.Cmd("session", "close").Exit(0).Out("closed")
	u.Prints(fmt.Sprintf(`goto_url(%q); print(repr(js("document.cookie")))`, site.URL), "''")
}

func TestClosingATabDoesNotLeadIntoAnotherScripts(t *testing.T) {
	u := testkit.New(t)
	other := start(t, u, "import os\nnew_tab()\njs('window.kept = 1')\nprint('ready')\nwhile not os.path.exists('go'):\n    wait(0.02)")
	u.Prints("for _ in range(2):\n    new_tab()\n    close_tab()\nprint(js('window.kept'))", "None")
	u.Write("go", "")
	other.ends(t, 0)
	testkit.Eventually(t, "the tab is free to go back to", func() bool {
		return u.OK("switch_tab('t1')") == "" && u.OK("new_tab()\nclose_tab()\nprint(js('window.kept'))") == "1"
	})
}

func TestWorkersHaveTheirOwnTabs(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": "<script>document.title = location.search</script>"})
	u.Prints(fmt.Sprintf(`
goto_url("%[1]s/?main")
def visit(n):
    goto_url(f"%[1]s/?{n}")
    return all(js("document.title") == f"?{n}" for _ in range(10))
print(parallel_map(visit, range(12)).count(True), js("document.title"), len(list_tabs()))`, site.URL), "12 ?main 1")
}
