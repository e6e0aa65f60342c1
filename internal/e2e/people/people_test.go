// Package people tests the REPL, --watch, shebang scripts, init and completion.
package people

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// through makes cmd run a program that finds bexec on its PATH.
func through(t *testing.T, u *testkit.User, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := u.Command()
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(cmd.Path)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	path, err := exec.LookPath(program)
	if err != nil {
		t.Fatal(err)
	}
	cmd.Path, cmd.Args = path, append([]string{program}, args...)
	return cmd
}

func TestWatchFollowsRenamesAndLoadedFiles(t *testing.T) {
	u := testkit.New(t)
	u.Write("lib.py", "word = 'one'")
	u.Write("job.py", "import lib\nprint('saw', lib.word)")
	cmd := u.Command("exec", "--watch", "job.py")
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if cmd.Stdout, cmd.Stderr = out, out; err != nil || cmd.Start() != nil {
		t.Fatal("cannot start", err)
	}
	defer func() { _ = cmd.Process.Signal(os.Interrupt); _ = cmd.Wait() }()
	shows := func(text string) {
		t.Helper()
		testkit.Eventually(t, "the output has "+text, func() bool { return strings.Contains(u.Read(out.Name()), text) })
	}
	shows("saw one")
	u.Write("lib.py", "word = 'two'")
	shows("saw two")
	for _, step := range [][2]string{{"def broken(", "SyntaxError"}, {"print('sleeping')\nwait(200)", "sleeping"}, {"print('woke')", "woke"}} {
		if err := os.Rename(u.Write("job.py.tmp", step[0]), filepath.Join(u.Dir, "job.py")); err != nil {
			t.Fatal(err)
		}
		shows(step[1])
	}
}

func TestREPLFromAPipe(t *testing.T) {
	u := testkit.New(t)
	u.Run("x = js('20 + 1')\ndef twice(n):\n    return n * 2\n\n1 / 0\ntwice(x)\nhelp(wait)\n", "repl").Exit(1).Out("42\n", "wait(seconds").Err("ZeroDivisionError")
	u.Run("import sys\nsys.exit(0)\nprint('after')\n", "repl").Exit(0).Lacks("after")
}

// typist types each argument into `bexec repl` on a terminal, once the text before its "|" has shown.
const typist = `
import os, pty, sys
pid, terminal = pty.fork()
if pid == 0:
    os.execvp("bexec", ["bexec", "repl"])
for step in sys.argv[1:]:
    awaited, keys = step.split("|")
    shown = b""
    while awaited.encode() not in shown:
        shown += os.read(terminal, 1)
    os.write(terminal, keys.encode())
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))`

func TestREPLOnATerminal(t *testing.T) {
	u := testkit.Alone(t)
	for _, steps := range [][]string{
		{">>> |half typed\x03", ">>> |print('go' * 2); wait(200)\r", "gogo|\x03", "KeyboardInterrupt|", ">>> |len(current_datet\t)) + 40\r", "42|", ">>> |\x04"},
		{">>> |\x1b[A\r", "42|", ">>> |exit\r"},
	} {
		if out, err := through(t, u, "python3", append([]string{"-c", typist}, steps...)...).CombinedOutput(); err != nil {
			t.Fatalf("%q: %v: %s", steps, err, out)
		}
	}
}

func TestInitWritesAShebangScriptThatRuns(t *testing.T) {
	u := testkit.New(t)
	u.Cmd("init").Exit(0).Out("created script.py", "created bexec.json")
	if out, err := through(t, u, "sh", "-c", "./script.py").CombinedOutput(); err != nil || !strings.Contains(string(out), `button "It works"`) {
		t.Fatalf("%v: %s", err, out)
	}
	u.Write("script.py", "mine")
	if u.Cmd("init").Exit(0).Out("kept script.py"); u.Read("script.py") != "mine" {
		t.Error("init overwrote a file")
	}
}

func TestBashCompletion(t *testing.T) {
	u := testkit.New(t)
	for line, want := range map[string]string{"doc": "doctor", "session pr": "prune", "call goto_u": "goto_url", "logs --fo": "--follow", "--json --sess": "--session"} {
		code := `eval "$(bexec completion bash)"; COMP_WORDS=(bexec ` + line + `); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _bexec; echo "${COMPREPLY[@]}"`
		if out, err := through(t, u, "bash", "-c", code).CombinedOutput(); err != nil || strings.TrimSpace(string(out)) != want {
			t.Errorf("%q completes to %q, %v", line, out, err)
		}
	}
}
