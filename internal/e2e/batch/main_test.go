//go:build unix

package batch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"bexec/internal/fault"
	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// fetchScript is a job that needs no browser, and browseScript one that does.
const (
	fetchScript  = "def run(url):\n    return http_get(url).text\n"
	browseScript = "def run(url):\n    goto_url(url)\n    return js('document.body.innerText')\n"
)

type result struct {
	Input any
	OK    bool
	Value any
	Error *fault.Error
}

// job writes the script and the items, and returns the command that runs them.
func job(u *testkit.User, script string, items []string, flags ...string) []string {
	u.Write("job.py", script)
	u.Write("in.txt", strings.Join(items, "\n"))
	return append([]string{"batch", "job.py", "--input", "in.txt", "--output", "out.jsonl"}, flags...)
}

// results reads out.jsonl by input, which must not repeat.
func results(t *testing.T, u *testkit.User) map[string]result {
	t.Helper()
	all := map[string]result{}
	for line := range strings.Lines(u.Read("out.jsonl")) {
		var r result
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatalf("%v: %q", err, line)
		}
		if _, again := all[fmt.Sprint(r.Input)]; again {
			t.Fatalf("%v appears twice", r.Input)
		}
		all[fmt.Sprint(r.Input)] = r
	}
	return all
}

// allSucceeded checks that each of a site's items appears once, with its own page.
func allSucceeded(t *testing.T, u *testkit.User, items []string) {
	t.Helper()
	all := results(t, u)
	for _, address := range items {
		if r := all[address]; !r.OK || r.Value != "page "+filepath.Base(address) {
			t.Fatalf("%s: %+v %v", address, r, r.Error)
		}
	}
	if len(all) != len(items) {
		t.Fatalf("%d results for %d items", len(all), len(items))
	}
}

func linesIn(u *testkit.User, name string) int {
	data, _ := os.ReadFile(filepath.Join(u.Dir, name))
	return bytes.Count(data, []byte("\n"))
}

// site answers /p/N with "page N". While it is shut, it answers only so many more.
type site struct {
	*testkit.Server
	mu      sync.Mutex
	left    int
	open    chan struct{}
	waiting int
	times   []time.Time
}

func newSite(t *testing.T, pages testkit.Pages) *site {
	s := &site{Server: testkit.Serve(t, pages)}
	s.Handle("/p/{n}", func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.times, s.left = append(s.times, time.Now()), s.left-1
		open := s.open
		if open == nil || s.left >= 0 {
			open = nil
		} else {
			s.waiting++
		}
		s.mu.Unlock()
		if open != nil {
			select {
			case <-open:
			case <-r.Context().Done():
			}
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, "page ", r.PathValue("n"))
	})
	return s
}

func (s *site) items(n int) (addresses []string) {
	for i := range n {
		addresses = append(addresses, fmt.Sprint(s.URL, "/p/", i))
	}
	return addresses
}

// shutAfter lets n more requests through and holds the rest until reopen.
func (s *site) shutAfter(n int) (reopen func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open := make(chan struct{})
	s.left, s.waiting, s.open = n, 0, open
	return func() { close(open) }
}

// awaitHeld returns once n requests are being held.
func (s *site) awaitHeld(t *testing.T, n int) {
	t.Helper()
	testkit.Eventually(t, "the workers wait for the site", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.waiting >= n
	})
}

// served returns how many pages were asked for, and the time from the first to the last.
func (s *site) served() (int, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.times) == 0 {
		return 0, 0
	}
	return len(s.times), s.times[len(s.times)-1].Sub(s.times[0])
}

// process is a program that the test started, and ends if it is still running.
type process struct {
	*exec.Cmd
	log string
}

func start(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	log, err := os.CreateTemp(t.TempDir(), "log")
	if err == nil {
		defer log.Close()
		cmd.Stdout, cmd.Stderr = log, log
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	p := &process{cmd, log.Name()}
	t.Cleanup(p.kill)
	return p
}

func (p *process) kill() {
	if p.ProcessState == nil {
		_ = p.Process.Kill()
		_ = p.Wait()
	}
}

func (p *process) output() string {
	data, _ := os.ReadFile(p.log)
	return string(data)
}

func (p *process) awaitOutput(t *testing.T, text string) {
	t.Helper()
	testkit.Eventually(t, "the process says "+text, func() bool { return strings.Contains(p.output(), text) })
}

func (p *process) exits(t *testing.T, code int) {
	t.Helper()
	if _ = p.Wait(); p.ProcessState.ExitCode() != code {
		t.Fatalf("want exit %d, got %v\n%s", code, p.ProcessState, p.output())
	}
}

func serveHTML(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, text)
	}
}

// refuseFirst answers status to the first n requests, and then "fine".
func refuseFirst(n, status int, retryAfter string) http.HandlerFunc {
	var mu sync.Mutex
	return func(w http.ResponseWriter, _ *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		w.Header().Set("Content-Type", "text/html")
		if n--; n < 0 {
			_, _ = io.WriteString(w, "fine")
			return
		}
		if retryAfter != "" {
			w.Header().Set("Retry-After", retryAfter)
		}
		w.WriteHeader(status)
	}
}
