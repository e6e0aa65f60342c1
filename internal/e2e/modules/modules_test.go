package modules

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"bexec/internal/fault"
	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestURLOpen(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/data.json": `{"name": "café"}`, "/lines.txt": "a\nb\n"})
	site.Handle("/packed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		_, _ = io.WriteString(packer, "unpacked")
		_ = packer.Close()
	})
	site.Handle("/limited", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "slow down", http.StatusTooManyRequests) })
	u.Prints(fmt.Sprintf(`
import gzip, urllib.request, urllib.error
base = %q
with urllib.request.urlopen(base + "/data.json", timeout=30) as r:
    print(r.status, r.headers.get_content_type(), json.load(r), r.read())
print(list(urllib.request.urlopen(urllib.request.Request(base + "/lines.txt", b"a=1", {"user-agent": "mine"}))))
r = urllib.request.urlopen(urllib.request.Request(base + "/packed", headers={"Accept-Encoding": "gzip"}))
print(r.getheader("content-encoding"), gzip.decompress(r.read()))
try:
    urllib.request.urlopen(base + "/limited")
except urllib.error.HTTPError as e:
    print(e.reason, e.code, e.read())
print(urllib.request.urlretrieve(base + "/lines.txt", "saved.txt")[0], open("saved.txt").readlines())
`, site.URL), `200 application/json {'name': 'café'} b''
[b'a\n', b'b\n']
gzip b'unpacked'
Too Many Requests 429 b'slow down\n'
saved.txt ['a\n', 'b\n']`)
	post := site.Requests("/lines.txt")[0]
	got := strings.Join([]string{post.Method, post.Body, post.Header.Get("Content-Type"), post.Header.Get("User-Agent")}, " ")
	if want := "POST a=1 application/x-www-form-urlencoded mine"; got != want {
		t.Errorf("the server got %q, want %q", got, want)
	}
}

func TestURLOpenObeysTheAllowlist(t *testing.T) {
	site := testkit.Serve(t, testkit.Pages{"/": "private"})
	script := fmt.Sprintf("from urllib.request import urlopen\nprint(urlopen(%q).read())", site.URL)
	testkit.New(t).Run(script, "--allowed-domains", "a.test").Err("PolicyError").Lacks("private")
	if log := site.Requests(""); len(log) > 0 {
		t.Errorf("the server was asked: %v", log)
	}
}

func TestExecutorThreadsOverlap(t *testing.T) {
	site := testkit.Serve(t, nil)
	var arrived sync.WaitGroup
	arrived.Add(4)
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		arrived.Wait()
		_, _ = io.WriteString(w, r.URL.Path)
	})
	testkit.New(t).Prints(fmt.Sprintf(`
from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen
with ThreadPoolExecutor(4) as pool:
    print(list(pool.map(lambda n: urlopen(f"%s/{n}").read(), range(4))))
`, site.URL), "[b'/0', b'/1', b'/2', b'/3']", "--timeout", "60")
}

func TestPolicyCoversFilesAndEnvironment(t *testing.T) {
	u := testkit.New(t)
	u.Env = append(u.Env, "SAMPLE=hush")
	u.Write("note.txt", "hush")
	policy := u.Write("policy.json", `{"deny": ["files", "env"]}`)
	for _, use := range []string{
		`open("note.txt").read()`, `open("note.txt", "w")`, `Path("note.txt").read_text()`, `Path("note.txt").unlink()`, `os.listdir()`,
		`list(os.walk("."))`, `glob.glob("*")`, `gzip.open("note.txt", "w")`, `ET.parse("note.txt")`, `os.path.exists("note.txt")`,
		`os.getenv("SAMPLE")`, `os.environ["SAMPLE"]`, `dict(os.environ)`, `os.environ.items()`, `os.path.expandvars("$SAMPLE")`,
	} {
		u.Run("import os, glob, gzip, xml.etree.ElementTree as ET\nfrom pathlib import Path\nprint("+use+")", "--policy", policy).Err("PolicyError").Lacks("hush")
	}
	if got := u.Read("note.txt"); got != "hush" {
		t.Errorf("the file now holds %q", got)
	}
}

func TestEnvironmentHidesTheVaultKey(t *testing.T) {
	u := testkit.New(t)
	u.Env = append(u.Env, "BEXEC_VAULT_KEY="+strings.Repeat("ab", 32))
	u.Prints("import os\nprint(os.getenv('BEXEC_VAULT_KEY'), 'PATH' in os.environ)", "None True")
}

func TestTimeoutEndsEveryWait(t *testing.T) {
	const imports = "import sys, threading, itertools\nfrom concurrent.futures import ThreadPoolExecutor\n"
	for _, wait := range []string{
		`re.match("(a+)+$", "a" * 99 + "!")`, `time.sleep(999)`, `threading.Event().wait()`, `sys.stdin.read()`,
		`next(itertools.filterfalse(None, itertools.count(1)))`, `list(ThreadPoolExecutor(2).map(time.sleep, [999] * 5))`,
	} {
		input, open, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		cmd := testkit.New(t).Command("exec", "--timeout", "0.2", "-c", imports+wait)
		cmd.Stdin = input
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != fault.ExitTimeout {
			t.Errorf("%s: exit %d: %s", wait, cmd.ProcessState.ExitCode(), out)
		}
		_, _ = input.Close(), open.Close()
	}
}

func TestFilesLeftOpenAreComplete(t *testing.T) {
	u := testkit.New(t)
	u.Run(`
import gzip
open("plain.txt", "w").write("one")
gzip.open("packed.gz", "wt").write("two")
raise ValueError("stop")
`).Exit(fault.ExitRaised)
	u.Prints("import gzip\nprint(open('plain.txt').read(), gzip.open('packed.gz', 'rt').read())", "one two")
}

func TestOpenFollowsAByteOrderMark(t *testing.T) {
	u := testkit.New(t)
	u.Write("narrow.csv", "\ufeffn\r\né\r\n")
	u.Write("wide.csv", "\xff\xfen\x00\r\x00\n\x00\xe9\x00")
	u.Prints("import csv\nfor name in ['narrow.csv', 'wide.csv']:\n    print(list(csv.DictReader(open(name))))", "[{'n': 'é'}]\n[{'n': 'é'}]")
}

func TestArgumentsAndStreams(t *testing.T) {
	script := "import sys\nprint(sys.argv[1:], [line for line in sys.stdin])\nprint('note', file=sys.stderr)\nsys.exit(7)"
	testkit.New(t).Run("a\r\nb", "exec", "-c", script, "--", "x", "é").Exit(7).Out(`['x', 'é'] ['a\n', 'b']`).Err("note")
}

func TestStarlarkJSON(t *testing.T) {
	testkit.New(t).Prints(`print(json.encode({"b": struct(x=range(2)), "a": "é"}), json.decode("[1]"), json.decode("", 0), json.indent("[1]", indent=" "))`,
		"{\"a\":\"é\",\"b\":{\"x\":[0,1]}} [1] 0 [\n 1\n]")
}

func TestTraceback(t *testing.T) {
	out := testkit.New(t).OK("import traceback\ndef f():\n    {}['k']\ntry:\n    f()\nexcept KeyError:\n    print(traceback.format_exc())")
	if !strings.HasPrefix(out, "Traceback") || !strings.Contains(out, "line 3, in f") || strings.Count(out, "KeyError: 'k'") != 1 {
		t.Errorf("got %s", out)
	}
}

func TestExecutorThreadsHaveTheirOwnTabs(t *testing.T) {
	site := testkit.Serve(t, testkit.Pages{"/main": "<title>main</title>", "/a": "<title>a</title>", "/b": "<title>b</title>"})
	testkit.New(t).Prints(fmt.Sprintf(`
import threading
from concurrent.futures import ThreadPoolExecutor
base, opened = %q, {"a": threading.Event(), "b": threading.Event()}
def visit(name, other):
    new_tab(f"{base}/{name}")
    opened[name].set()
    opened[other].wait()
    return js("document.title")
goto_url(base + "/main")
with ThreadPoolExecutor(2) as pool:
    print(list(pool.map(visit, "ab", "ba")), js("document.title"))
`, site.URL), "['a', 'b'] main", "--timeout", "90")
}
