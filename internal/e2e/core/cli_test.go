package core

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"bexec/internal/control"
	"bexec/internal/script"
	"bexec/internal/testkit"
)

func TestMainJob(t *testing.T) {
	u := testkit.Alone(t)
	site := testkit.Serve(t, testkit.Pages{"/": `<title>Main</title><input id=q>
		<button style="position:fixed;left:300px;top:200px;width:80px;height:40px" onclick="document.title = q.value">Go</button>`})
	u.Run(fmt.Sprintf(`
new_tab("%s/")
fill_input("#q", "héllo")
click_at_xy(340, 220)
print(page_info())
capture_screenshot("after")
mine = 1
`, site.URL)).Exit(0).Out("'title': 'héllo'").Err("Screenshot saved to " + filepath.Join(u.SessionDir(), "screenshots"))
	u.Prints(`print(js("q.value"))`, "héllo")
	u.Run(`print(mine)`).Exit(2).Err("mine")
}

func TestWaysToGiveAScript(t *testing.T) {
	u := testkit.New(t)
	const source = "import sys\nprint(sys.argv[1:])\n"
	u.Write("job.py", source)
	for _, args := range [][]string{
		{"exec", "job.py", "--", "a", "--b"},
		{"--timeout", "9", "exec", "job.py", "a", "--timeout=9", "--", "--b"},
		{"job.py", "a", "--b"},
		{"-c", source, "--", "a", "--b"},
		{"exec", "-c", source, "a", "--", "--b"},
		{"exec", "-", "--", "a", "--b"},
		{"--", "a", "--b"},
	} {
		u.Prints(source, "['a', '--b']", args...)
	}
	u.Write("job.py", "import sys\nprint(sys.stdin.read().upper())")
	u.Prints("data", "DATA", "exec", "job.py")
}

func TestScriptsAsPeopleSaveThem(t *testing.T) {
	u := testkit.New(t)
	u.Env = []string{"LC_ALL=C", "LANG=C"}
	const source = "text = '日本語 😀'\r\nif text:\r\n    print(js('t => t', text), len(text))\r\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(source)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{source, "\ufeff" + source, string(wide)} {
		u.Prints(saved, "日本語 😀 5")
	}
	u.Run("print('caf\xe9')").Exit(2).Err("UTF-8")
}

func TestErrorsSayHowToFix(t *testing.T) {
	u := testkit.New(t)
	u.Run("print('ran')\ngoto_ulr('x')").Exit(2).Err("line 2", "goto_ulr('x')", "goto_url").Lacks("ran\n")
	u.Run("wait_for_element('a', timout=1)").Exit(1).Err("TypeError", "did you mean timeout?", "wait_for_element(")
	u.Run("click_at_xy('1', 2)").Exit(1).Err("TypeError", "needs a number as x")
	u.Run("click_at_xy(1)").Exit(1).Err("needs the argument y")
	u.Run("import sys\nsys.exit(7)").Exit(7).Lacks("Trace")
	u.Run("import sys\nsys.exit(0)").Exit(0)
	if _, err := os.Stat("/dev/full"); err == nil {
		u.Run("open('/dev/full', 'w').write('lost')").Exit(1).Err("space")
	}
	u.Cmd("sesion").Exit(2).Err("did you mean session?")
	u.Cmd("--timout", "3").Exit(2).Err("did you mean --timeout?")
	u.Cmd("--timeout", "soon").Exit(2).Err("--timeout", "soon")
	u.Cmd("session").Exit(2).Err("list, info")
	u.Cmd("exec", "absent.py").Exit(2).Err("absent.py")
	u.Cmd("help", "clik_at_xy").Exit(2).Err("did you mean click_at_xy?")
}

func TestABlankArgumentDoesNotMeanEverything(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": `<p>The page of another item.</p><script>document.cookie = "kept=1"</script>`})
	u.Run(fmt.Sprintf("goto_url(%q)", site.URL)).Exit(0)
	for _, call := range []string{`read("")`, `cookies("")`, `clear_cookies("")`, `clear_cookies(name="")`, `unroute("")`, `save_state("")`} {
		u.Run(call).Exit(1).Err("ValueError", "got an empty")
	}
	u.Prints(`print(js("document.cookie"))`, "kept=1")
	u.Run(`response_body("/api")`).Exit(1).Err("an entry of network_log()")
}

func TestMillisecondsAreQuestioned(t *testing.T) {
	u := testkit.New(t)
	u.Run("wait(2000)", "--timeout", "1").Exit(124).Err("counts in seconds", "write 2")
	u.Run("http_get_many([], timeout=2000)", "--timeout", "3000").Exit(0).Lacks("counts in seconds")
}

func TestAFileInTheWrongPlace(t *testing.T) {
	u := testkit.New(t)
	const source = "def run(item):\n    return item\n"
	u.Write("job.py", source)
	u.Write("items.txt", "a\n")
	u.OK("note('x')")
	u.Run("", "batch", "job.py", "items.txt").Exit(2).Err("--input items.txt")
	u.Run("b\n", "batch", "job.py", "--", "items.txt").Exit(0).Out(`"value":"b"`)
	u.Run("", "report", "job.py").Exit(2).Err("would replace")
	if u.Read("job.py") != source {
		t.Error("the report replaced the script")
	}
}

func TestHelpAfterArguments(t *testing.T) {
	u := testkit.New(t)
	u.Run("", "call", "click", "#buy", "--help").Exit(0).Out("click(target")
	u.Run("", "batch", "job.py", "--help").Exit(0).Out("--workers")
	u.Run("", "help").Exit(0).Lacks(strings.Repeat(" ", 50))
}

func TestJSONOutput(t *testing.T) {
	u := testkit.New(t)
	var result script.Result
	u.Run("print('early')\nemit_output({'n': 1})\ncapture_screenshot()\njs('throw new Error(\"boom\")')", "--json").Exit(1).JSON(&result)
	if result.OK || result.Text != "early\n" || result.Error.Kind != "JSError" || result.Error.Line != 4 || !strings.Contains(result.Error.Message, "boom") ||
		len(result.Outputs) != 1 || string(result.Outputs[0]) != `{"n":1}` || len(result.Artifacts) != 1 {
		t.Errorf("%+v, %+v", result, result.Error)
	}
	for _, args := range [][]string{{"--nonsense", "--json"}, {"--json", "-c", "def"}, {"--json", "--timeout", "x"}} {
		result = script.Result{OK: true}
		if u.Cmd(args...).Exit(2).JSON(&result); result.OK || result.Error == nil {
			t.Errorf("%v: %+v", args, result)
		}
	}
	for _, command := range []string{"status", "version", "daemon status", "daemon logs", "session list", "session info", "session id", "help js"} {
		u.Cmd(append(strings.Fields(command), "--json")...).Exit(0).JSON(new(map[string]any))
	}
}

func TestCall(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": "<title>Called</title><input id=q>"})
	u.Cmd("call", "goto_url", site.URL).Exit(0).Out(`"title":"Called"`)
	u.Cmd("call", "fill_input", "#q", "007").Exit(0)
	u.Prints("", "007", "call", "js", "q.value")
	u.Prints("", "5", "call", "js", "(a, b) => a + b.n", "2", `{"n": 3}`)
	u.Cmd("call", "wait_for_element", "#never", "--timeout", "0.1", "--visible").Exit(0).Out("false")
	u.Cmd("call", "js", "[1, 2]", "--json").Exit(0).Out(`"ok":true`, `"value":[1,2]`)
	u.Cmd("call", "js", "NaN", "--json").Exit(0).Out(`"text":"NaN\n"`, `"value":null`)
	u.Cmd("call", "cdp", "Runtime.evaluate", "--expression", "'a' + 'b'").Exit(0).Out(`"ab"`)
	u.Cmd("call", "click_at_xy", "left", "2").Exit(2).Err("needs a number as x")
	u.Cmd("call", "click_at_xy", "1", "2", "--buton", "right").Exit(2).Err("did you mean --button?")
}

func TestConfigOrder(t *testing.T) {
	u := testkit.Alone(t)
	u.Env = []string{"BEXEC_SESSION="}
	session := func(want string, args ...string) {
		t.Helper()
		u.Cmd(append([]string{"status", "--json"}, args...)...).Exit(0).Out(`"session":"` + want + `"`)
	}
	session("default")
	if err := os.WriteFile(filepath.Join(u.Home, "config.json"), []byte(`{"session": "user"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	session("user")
	u.Write("bexec.json", "\ufeff{\r\n\"Session\": \"project\"}\r\n")
	session("project")
	u.Env = []string{"BEXEC_SESSION=variable"}
	session("variable")
	session("flag", "--session", "flag")

	for _, key := range []string{"browser", "browserArg", "cdp", "proxy", "profile", "state", "preference", "ignoreHttpsErrors", "credentialProviders"} {
		u.Write("bexec.json", fmt.Sprintf(`{%q: "x"}`, key))
		u.Run("print('ran')").Exit(2).Err("a project file cannot set").Lacks("ran\n")
	}
	u.Write("bexec.json", `{"timout": 1}`)
	u.Run("").Exit(2).Err("did you mean timeout?")
	u.Write("bexec.json", "{\n\"timeout\": 1,\n}")
	u.Run("").Exit(2).Err("bexec.json, line")
	u.Cmd("help", "config").Exit(0)
}

func TestDoctor(t *testing.T) {
	u := testkit.New(t)
	var diagnosis control.Diagnosis
	u.Cmd("doctor", "--json", "--fix").Exit(0).Out("a page ran JavaScript").JSON(&diagnosis)
	if diagnosis.Status != "ok" {
		t.Errorf("%+v", diagnosis)
	}
	u.Cmd("doctor", "--quick", "--browser", filepath.Join(u.Dir, "absent")).Exit(1).Out("FAIL browser")
}

func TestSessionIDFollowsTheWorktree(t *testing.T) {
	u := testkit.New(t)
	u.Write(".git", "")
	top := u.OK("", "session", "id", "--scope", "worktree", "--prefix", "app")
	u.Dir = filepath.Dir(u.Write("deep/er/file", ""))
	u.Prints("", top, "session", "id", "--prefix", "app")
	if other := testkit.New(t).OK("", "session", "id", "--prefix", "app"); other == top || !strings.HasPrefix(top, "app-") {
		t.Errorf("%s and %s", top, other)
	}
}
