//go:build unix

package batch

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"bexec/internal/testkit"
)

func TestResultsSummaryAndResume(t *testing.T) {
	t.Parallel()
	u := testkit.Alone(t)
	s := newSite(t, nil)
	args := job(u, fetchScript, append(s.items(20), s.URL+"/p/3", s.URL+"/late/1", s.URL+"/late/2"))
	u.Cmd(args...).Exit(1).Err("0/22 done", "20 succeeded, 2 failed, 1 dropped", "2 × HTTPError", "line 2", "trace: ")
	if r := results(t, u)[s.URL+"/late/1"]; r.OK || !strings.Contains(r.Error.Message, "404") || !strings.Contains(u.Read(r.Error.Trace+"/error.txt"), "404") {
		t.Fatalf("%+v", r)
	}

	s.Handle("/late/{n}", refuseFirst(0, 0, ""))
	var report struct {
		OK                 bool
		Succeeded, Skipped int
	}
	u.Cmd(append(args, "--json")...).Exit(0).JSON(&report)
	if asked, _ := s.served(); asked != 20 || !report.OK || report.Succeeded != 2 || report.Skipped != 20 || len(results(t, u)) != 22 {
		t.Fatalf("%d requests, %+v", asked, report)
	}
	if _, err := os.Stat(filepath.Join(u.Home, "daemon.log")); err == nil {
		t.Error("a job with no browser helper started the daemon")
	}
	if events := len(u.Events()); events > 12 {
		t.Errorf("%d events: calls that succeed should not be logged", events)
	}
}

func TestCSVInAndOut(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	u.Write("job.py", "import sys\ndef run(row):\n    if row['id'] == '3':\n        return [{'id': 3, 'late': sys.argv[1]}, {'id': 4}]\n    return row\n")
	u.Write("in.csv", "\ufeffExport;\r\nid;note\r\n1;=HYPERLINK(1)\r\n;\r\n2;\"a;b\"\r\n3;\r\n")
	u.Cmd("batch", "job.py", "--input", "in.csv", "--output", "out.csv", "--workers", "1", "--", "@x").Exit(0)
	if got := u.Read("out.csv"); got != "id,note,late\n1,'=HYPERLINK(1),\n2,a;b,\n3,,'@x\n4,,\n" {
		t.Fatalf("got\n%s", got)
	}
	u.Write("in.csv", "ID,note\n1,x\n")
	u.Cmd("batch", "job.py", "--input", "in.csv").Exit(1).Err("the input spells this column 'ID'")
}

func TestAPipesItemsRunAsTheyCome(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	u.Write("job.py", "def run(item):\n    yield item['n'] * 2\n")
	cmd := u.Command("batch", "job.py", "--output", "out.jsonl")
	stdin, _ := cmd.StdinPipe()
	p := start(t, cmd)
	_, _ = io.WriteString(stdin, "{\"n\": 1}\n")
	testkit.Eventually(t, "the first result is written", func() bool { return linesIn(u, "out.jsonl") == 1 })
	_, _ = io.WriteString(stdin, "{\"n\": 2}\n{oops\n")
	_ = stdin.Close()
	p.exits(t, 2)
	if !strings.Contains(p.output(), "line 3: not valid JSON") || !strings.Contains(u.Read("out.jsonl"), `{"input":{"n":2},"ok":true,"value":[4]}`) {
		t.Fatal(p.output(), u.Read("out.jsonl"))
	}
}

func TestStandardOutputCarriesOnlyResults(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	u.Write("job.py", "def run(item):\n    print('busy')\n")
	if r := u.Run("a\n", "batch", "job.py").Exit(0).Err("busy"); r.Stdout != `{"input":"a","ok":true,"value":null}`+"\n" {
		t.Fatal(r)
	}
}

func TestMistakesAreRefusedBeforeAnythingRuns(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := newSite(t, nil)
	u.Write("bad.jsonl", fmt.Sprintf("%q\n{\n", s.items(1)[0]))
	u.Write("notes.txt", "mine")
	for _, c := range []struct{ script, flags, want string }{
		{"def run(:", "", "SyntaxError"},
		{"x = 1", "", "no function named run"},
		{"def run(): pass", "", "one item"},
		{fetchScript, "--input bad.jsonl", "bad.jsonl, line 2"},
		{fetchScript, "--input missing.txt", "missing.txt"},
		{fetchScript, "--output in.txt", "both the input and the output"},
		{fetchScript, "--output notes.txt", "left as it is"},
		{fetchScript, "--workers 0", "--workers"},
		{fetchScript, "--rate NaN", "--rate"},
		{fetchScript, "--block ads", "images, fonts"},
		{fetchScript, "--queue http://127.0.0.1:1", "not a queue's address"},
	} {
		u.Cmd(job(u, c.script, s.items(1), strings.Fields(c.flags)...)...).Exit(2).Err(c.want)
	}
	u.Run("enqueue(1)").Exit(1).Err("only inside run(item)")
	if len(s.Requests("")) > 0 || u.Read("notes.txt") != "mine" {
		t.Fatal("something ran")
	}
}

func TestKillsAndTornLinesLoseNothing(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := newSite(t, nil)
	items := s.items(300)
	args := job(u, fetchScript, items)
	for round, stop := range []os.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGKILL} {
		reopen := s.shutAfter(50)
		p := start(t, u.Command(args...))
		s.awaitHeld(t, 4)
		testkit.Eventually(t, "the finished items are written", func() bool { return linesIn(u, "out.jsonl") == 50*(round+1) })
		u.Cmd(args...).Exit(2).Err("already writing")
		if _ = p.Process.Signal(stop); stop == syscall.SIGINT {
			p.exits(t, 130)
		}
		p.kill()
		reopen()
		u.Write("out.jsonl", u.Read("out.jsonl")+`{"input":"`+items[299]+`","ok":tr`)
	}
	u.Cmd(args...).Exit(0).Err("150 succeeded, 0 failed, 150 skipped")
	allSucceeded(t, u, items)
	if asked, _ := s.served(); asked != 300+3*4 {
		t.Errorf("%d requests: only the items in flight should run again", asked)
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	for _, output := range []string{"out.jsonl", "out.csv"} {
		u := testkit.New(t)
		s := newSite(t, nil)
		items := s.items(400)
		args := job(u, fetchScript, items, "--output", output)
		limited := u.Command(args...)
		limited.Path, limited.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 16 && exec "$0" "$@"`}, limited.Args...)
		p := start(t, limited)
		p.exits(t, 1)
		kept := linesIn(u, output)
		if !strings.Contains(p.output(), "cannot write the results") || kept == 0 || kept >= 400 || !strings.HasSuffix(u.Read(output), "\n") {
			t.Fatal(kept, p.output())
		}
		if u.Cmd(args...).Exit(0).Err("skipped"); output == "out.jsonl" {
			allSucceeded(t, u, items)
			continue
		}
		for n, table := 0, u.Read(output); n < 400; n++ {
			if strings.Count(table, fmt.Sprintf("page %d\n", n)) != 1 {
				t.Fatalf("page %d in\n%s", n, table)
			}
		}
	}
}

func TestACrawlSurvivesAKill(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := newSite(t, nil)
	args := job(u, `
def run(url):
    base, n = url.rsplit("/", 1)
    text = http_get(url).text
    for link in (0, 3 * int(n) + 1, 3 * int(n) + 2, 3 * int(n) + 3):
        enqueue(base + "/" + str(link % 100))
    return text
`, s.items(1))
	reopen := s.shutAfter(20)
	p := start(t, u.Command(args...))
	s.awaitHeld(t, 4)
	p.kill()
	reopen()
	u.Cmd(args...).Exit(0)
	allSucceeded(t, u, s.items(100))
}

func TestTimeoutIsForEachItem(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	u.Cmd(job(u, "def run(item):\n    while item == 'spin':\n        pass\n    return 1\n", []string{"spin", "a", "b"}, "--timeout", "1", "--workers", "1")...).Exit(1)
	if all := results(t, u); all["spin"].Error.Kind != "TimeoutError" || all["spin"].Error.Line == 0 || !all["a"].OK || !all["b"].OK {
		t.Fatal(u.Read("out.jsonl"))
	}
}

func TestLockCoversTheWholeBatch(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := newSite(t, nil)
	reopen := s.shutAfter(0)
	p := start(t, u.Command(job(u, fetchScript, s.items(1), "--lock")...))
	s.awaitHeld(t, 1)
	u.Run("print(1)", "--lock", "--timeout", "0.2").Exit(124).Err("another script")
	reopen()
	p.exits(t, 0)
}

func TestATerminalGetsABar(t *testing.T) {
	t.Parallel()
	u := testkit.New(t)
	s := newSite(t, nil)
	cmd := u.Command(job(u, fetchScript, s.items(8), "--rate", "8")...)
	onTerminal := exec.Command("script", "-qec", strings.Join(cmd.Args, " "), "/dev/null")
	onTerminal.Dir, onTerminal.Env = cmd.Dir, append(cmd.Env, "TERM=xterm")
	out, err := onTerminal.CombinedOutput()
	for _, want := range []string{"\r[#", "/8 done", "/s, ", "s left", "8 succeeded"} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("%v: no %q in %q", err, want, out)
		}
	}
}
