//go:build unix

// Package webai tests web-ai and runway on local pages that behave like the sites.
package webai

import (
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) {
	// These tests spend a third of their time waiting for pages to settle. -parallel still overrides this.
	_ = flag.Set("test.parallel", strconv.Itoa(runtime.GOMAXPROCS(0)*3/2))
	testkit.Main(m)
}

//go:embed testdata/chat.html
var chatPage string

// turn is a prompt as the server got it, and its answer so far.
type turn struct {
	Conversation, Prompt, Model, Family, Surface string
	Power                                        int
	Tools                                        []string
	Files                                        map[string]string

	HTML, Card string
	// Quiet hides the stop button of an answer that is not done.
	Done, Quiet, Stopped bool
	// Drop ends the stream, though not the answer: "reset" with an error, "close" without one.
	Drop string
}

// chat is a mock site, and a user whose tables point every vendor at it.
type chat struct {
	*testkit.Server
	*testkit.User
	t      *testing.T
	vendor string

	mu      sync.Mutex
	changed chan struct{}
	prompts int
	turns   []*turn
	uploads []string
	// reply answers a new turn. Without it, the test does, through set.
	reply func(n int, t *turn)
	// page is served in place of the chat; rewrite changes the chat's markup.
	page    string
	rewrite *strings.Replacer
	refuses bool
	// forgets makes the site's API know no conversation.
	forgets bool
}

func numbered(n int, t *turn) { t.HTML, t.Done = fmt.Sprintf("<p>Answer %d.</p>", n), true }

func newChat(t *testing.T, vendor string, reply func(int, *turn)) *chat {
	t.Parallel()
	c := &chat{Server: testkit.Serve(t, nil), User: testkit.Alone(t), t: t, vendor: vendor, reply: reply, changed: make(chan struct{}), rewrite: strings.NewReplacer()}
	c.table(nil)
	c.handle("/", func(w http.ResponseWriter, _ *http.Request) {
		page := c.page
		if page == "" {
			page = c.rewrite.Replace(strings.Replace(chatPage, "$VENDOR", vendor, 1))
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, page)
	})
	c.serveStreams()
	c.serveHistory()
	c.handle("/api/upload", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		c.uploads = append(c.uploads, string(body))
		fmt.Fprint(w, len(c.uploads)-1)
	})
	c.handle("/api/stop", func(http.ResponseWriter, *http.Request) {
		last := c.turns[len(c.turns)-1]
		last.Done, last.Stopped = true, true
	})
	c.handle("/api/thread/{id}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, c.thread(r.PathValue("id")))
	})
	return c
}

func (c *chat) thread(conversation string) string {
	data, _ := json.Marshal(slices.DeleteFunc(slices.Clone(c.turns), func(t *turn) bool { return t.Conversation != conversation }))
	return string(data)
}

func (c *chat) handle(pattern string, handler http.HandlerFunc) {
	c.Handle(pattern, func(w http.ResponseWriter, r *http.Request) { c.with(func() { handler(w, r) }) })
}

func (c *chat) with(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	close(c.changed)
	c.changed = make(chan struct{})
}

type object = map[string]any

// table writes the user's override for every site, so that none keeps its real address.
func (c *chat) table(changes object) {
	for _, site := range []string{"chatgpt", "gemini", "grok", "runway"} {
		table := object{"url": c.URL + "/"}
		if site != "runway" {
			table["seconds"] = object{"settle": 0.15}
		}
		if site == c.vendor {
			maps.Copy(table, changes)
		}
		data, _ := json.Marshal(table)
		c.writeTable(site, string(data))
	}
}

func (c *chat) writeTable(site, text string) {
	dir := filepath.Join(c.Home, "site-data")
	_ = os.MkdirAll(dir, 0o700)
	if err := os.WriteFile(filepath.Join(dir, site+".json"), []byte(text), 0o600); err != nil {
		c.t.Fatal(err)
	}
}

// set changes the answer to the nth prompt, once that has arrived.
func (c *chat) set(n int, change func(*turn)) {
	c.t.Helper()
	testkit.Eventually(c.t, "the prompt has arrived", func() (arrived bool) {
		c.with(func() {
			if arrived = len(c.turns) >= n; arrived {
				change(c.turns[n-1])
			}
		})
		return arrived
	})
}

func (c *chat) stream(n int, html string) { c.set(n, func(t *turn) { t.HTML = html }) }
func (c *chat) finish(n int, html string) { c.set(n, func(t *turn) { t.HTML, t.Done = html, true }) }

// sent checks by the server's log that Send was pressed exactly n times, and returns the last turn.
func (c *chat) sent(n int) (last turn) {
	c.t.Helper()
	var got int
	c.with(func() {
		if got = c.prompts; len(c.turns) > 0 {
			last = *c.turns[len(c.turns)-1]
		}
	})
	if got != n {
		c.t.Fatalf("the site got %d prompts, want %d", got, n)
	}
	return last
}

func (c *chat) ai(args ...string) testkit.Result {
	c.t.Helper()
	return c.Cmd(append([]string{"web-ai"}, args...)...)
}

func (c *chat) send(prompt string, flags ...string) (id string) {
	c.t.Helper()
	return strings.TrimSpace(c.ai(append([]string{"send", "--vendor", c.vendor, "--prompt", prompt}, flags...)...).Exit(0).Stdout)
}

// answers runs a command that must print exactly want.
func (c *chat) answers(want string, args ...string) {
	c.t.Helper()
	if got := c.ai(args...).Exit(0); strings.TrimSpace(got.Stdout) != want {
		c.t.Fatalf("want %q, got %s", want, got)
	}
}

// shows makes the session's conversation the current tab, and waits for the text there.
func (c *chat) shows(id, text string) {
	c.t.Helper()
	c.OK(fmt.Sprintf("import web_ai\nweb_ai.reattach(%q)\nexpect_text(%q, timeout=60)", id, text))
}

// unfinished checks that a poll, with the page showing this text, gives a timeout and no answer.
func (c *chat) unfinished(id, text string) {
	c.t.Helper()
	c.shows(id, text)
	if got := c.ai("poll", id, "--timeout", "0.25").Exit(124).Err("provider.poll-timeout", id); got.Stdout != "" {
		c.t.Fatal(got)
	}
}

// running is a command in the background, whose two streams the test can watch as one.
type running struct {
	*exec.Cmd
	output testkit.Output
}

func (r *running) printed(text string) bool { return strings.Contains(r.output.String(), text) }

func (c *chat) start(args ...string) *running {
	r := &running{Cmd: c.Command(args...)}
	r.Stdout, r.Stderr = &r.output, &r.output
	if err := r.Start(); err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { _ = r.Process.Kill() })
	return r
}

func (c *chat) awaits(r *running, text string) {
	c.t.Helper()
	testkit.Eventually(c.t, "the command has printed "+text, func() bool { return r.printed(text) })
}

func (c *chat) ends(r *running, code int, text string) {
	c.t.Helper()
	if _ = r.Wait(); r.ProcessState.ExitCode() != code || !r.printed(text) {
		c.t.Fatalf("want exit %d and %q, got %s:\n%s", code, text, r.ProcessState, &r.output)
	}
}
