// Package pages tests tabs, waits and actions through the built binary.
package pages

import (
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// scene is a page, a script that works on it, and what must come of that.
type scene struct {
	name, html, script string
	// raises and says are parts of standard error; with raises the script must fail.
	raises, says []string
	prints       string
	// state is JavaScript that a second script evaluates; as a string it must be want.
	state, want string
}

func words(parts ...string) []string { return parts }

// preamble gives every scene's page a log of what reached it.
const preamble = `<!doctype html><meta charset=utf-8><script>log = []</script>`

// play runs each scene in a tab of its own, on a server that also has these pages.
// In HTML, OTHER stands for that server as another site. A script has the page's address in URL.
func play(t *testing.T, shared testkit.Pages, scenes []scene, flags ...string) {
	b, server := testkit.New(t), serve(t)
	pages := testkit.Pages{}
	maps.Copy(pages, shared)
	for i, s := range scenes {
		pages[fmt.Sprint("/scene", i)] = preamble + s.html
	}
	for path, html := range pages {
		server.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			fmt.Fprint(w, strings.NewReplacer("OTHER", server.At("other.test"), "THIRD", server.At("third.test")).Replace(html))
		})
	}
	b.Write("a.txt", "alpha")
	b.Write("b.txt", "beta")
	for i, s := range scenes {
		t.Run(s.name, func(t *testing.T) {
			opening := fmt.Sprintf("for tab in list_tabs():\n    close_tab(tab)\nSITE = %q\nURL = SITE + '/scene%d'\nnew_tab(URL)\n", server.URL, i)
			s.judge(t, b, b.Run(opening+s.script, append([]string{"--timeout", "60"}, flags...)...))
		})
	}
}

func (s scene) judge(t *testing.T, b *testkit.User, r testkit.Result) {
	if wantCode := min(len(s.raises), 1); r.Code != wantCode {
		t.Errorf("want exit %d, got %s", wantCode, r)
	}
	for _, part := range append(s.raises, s.says...) {
		if !strings.Contains(r.Stderr, part) {
			t.Errorf("stderr lacks %q: %s", part, r)
		}
	}
	if strings.TrimSpace(r.Stdout) != s.prints {
		t.Errorf("want it to print %q: %s", s.prints, r)
	}
	if s.state != "" {
		if state := b.Run(fmt.Sprintf("print(js(%q))", "String("+s.state+")")); strings.TrimSpace(state.Stdout) != s.want {
			t.Errorf("want %s to be %q: %s", s.state, s.want, state)
		}
	}
}

// serve starts a server with the awkward responses that scenes need.
func serve(t *testing.T) *testkit.Server {
	server := testkit.Serve(t, nil)
	server.Handle("/slow", func(w http.ResponseWriter, r *http.Request) {
		ms, _ := strconv.Atoi(r.URL.Query().Get("ms"))
		select {
		case <-time.After(time.Duration(ms) * time.Millisecond):
			fmt.Fprint(w, "<!doctype html><title>Slow</title><h1>Slow page</h1>")
		case <-r.Context().Done():
		}
	})
	server.Handle("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	server.Handle("/stream", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	server.Handle("/redirect", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
	})
	server.Handle("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		w.WriteHeader(code)
	})
	server.Handle("/unstored", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		fmt.Fprint(w, "never read")
	})
	server.Handle("/reset", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	return server
}
