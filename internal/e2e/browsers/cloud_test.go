package browsers

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"bexec/internal/testkit"
)

const apiKey = "key-that-stays-hidden"

// api is one provider's service as its documents describe it.
type api struct {
	name, variable, header string
	create, createBody     string
	// reply is formatted with the socket's URL and the mock's own.
	reply          string
	socketQuery    string
	stop, stopBody string
}

var apis = []api{
	{"browser-use", "BROWSER_USE_API_KEY", "X-Browser-Use-API-Key", "POST /browsers", `{"timeout":15}`,
		`{"id":"b1","cdpUrl":"%[2]s","liveUrl":"https://live.test/b1"}`, "", "PATCH /browsers/b1", `{"action":"stop"}`},
	{"browserbase", "BROWSERBASE_API_KEY", "X-BB-API-Key", "POST /sessions", `{"keepAlive":true,"timeout":900}`,
		`{"id":"b1","connectUrl":"%[1]s?signingKey=s"}`, "signingKey=s", "POST /sessions/b1", `{"status":"REQUEST_RELEASE"}`},
	{"steel", "STEEL_API_KEY", "steel-api-key", "POST /sessions", `{"timeout":900000}`,
		`{"id":"b1","websocketUrl":"%[1]s?sessionId=b1","sessionViewerUrl":"https://live.test/b1"}`, "sessionId=b1&apiKey=" + apiKey, "POST /sessions/b1/release", `{}`},
	{"hyperbrowser", "HYPERBROWSER_API_KEY", "x-api-key", "POST /session", `{"timeoutMinutes":15}`,
		`{"id":"b1","wsEndpoint":"%[1]s?token=t","liveUrl":"https://live.test/b1"}`, "token=t&keepAlive=true", "PUT /session/b1/stop", `{}`},
}

// provider is a mock of a provider that fronts a real browser.
type provider struct {
	*testkit.Server
	front                  *front
	created, billed        atomic.Int32
	refuseSocket, stopDown atomic.Bool
	// slowCreate is held to delay the reply to a create request.
	slowCreate sync.Mutex
}

func newProvider(t *testing.T, a api, browser *testkit.Running) (*provider, *testkit.User) {
	p := &provider{Server: testkit.Serve(t, nil)}
	p.front = newFront(t, browser, func(f *front) {
		f.admit = func(r *http.Request) bool {
			return r.URL.RawQuery == a.socketQuery && p.billed.Load() > 0 && !p.refuseSocket.Load()
		}
	})
	handle := func(pattern, body string, serve http.HandlerFunc) {
		p.Handle(pattern, func(w http.ResponseWriter, r *http.Request) {
			got, _ := io.ReadAll(r.Body)
			if r.Header.Get(a.header) != apiKey {
				http.Error(w, "bad key "+r.Header.Get(a.header), http.StatusUnauthorized)
			} else if string(got) != body {
				http.Error(w, "unexpected "+string(got), http.StatusBadRequest)
			} else {
				serve(w, r)
			}
		})
	}
	handle(a.create, a.createBody, func(w http.ResponseWriter, _ *http.Request) {
		p.created.Add(1)
		p.billed.Add(1)
		p.slowCreate.Lock()
		defer p.slowCreate.Unlock()
		fmt.Fprintf(w, a.reply, p.front.socket, p.URL)
	})
	handle(a.stop, a.stopBody, func(w http.ResponseWriter, _ *http.Request) {
		if p.stopDown.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		p.billed.Add(-1)
	})
	handle("GET /sessions/b1/debug", "", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"debuggerFullscreenUrl":"https://live.test/b1"}`)
	})
	p.Handle("GET /json/version", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"webSocketDebuggerUrl":"ws://localhost/devtools/browser/front"}`)
	})
	p.Handle("/devtools/", p.front.ServeHTTP)
	b := testkit.Alone(t)
	b.Env = []string{"BEXEC_CLOUD_API=" + p.URL, a.variable + "=" + apiKey}
	return p, b
}

func (p *provider) counts(t *testing.T, created, billed int32) {
	t.Helper()
	if p.created.Load() != created || p.billed.Load() != billed {
		t.Fatalf("%d browsers created and %d billed, want %d and %d", p.created.Load(), p.billed.Load(), created, billed)
	}
}

func TestEachProviderStartsServesReconnectsAndStops(t *testing.T) {
	browser, site := testkit.StartBrowser(t, ""), testkit.Serve(t, testkit.Pages{"/": "<title>far</title>"})
	for _, a := range apis {
		t.Run(a.name, func(t *testing.T) {
			p, b := newProvider(t, a, browser)
			r := ask(b, 0, "remote", "start", "--provider", a.name)
			if r.Status != "connected" || r.Browser.Mode != "remote-cloud" || r.LiveURL != "https://live.test/b1" {
				t.Errorf("%+v", r)
			}
			b.Cmd("remote", "start").Exit(0).Lacks(apiKey)
			b.OK(fmt.Sprintf("goto_url(%q)", site.URL))
			b.Cmd("recover", "reconnect-websocket").Exit(0)
			b.Prints(`print(page_info()["title"])`, "far")
			b.Cmd("status", "--json").Exit(0).Lacks(apiKey, "signingKey=s", "token=t")
			p.counts(t, 1, 1)
			if r = ask(b, 0, "remote", "stop"); !r.Stopped || r.BrowserID != "b1" || !p.front.sent("Page.navigate") {
				t.Errorf("%+v", r)
			}
			if r = ask(b, 0, "recover", "stop-owned-remote"); r.Stopped {
				t.Errorf("%+v", r)
			}
			p.counts(t, 1, 0)
			if strings.Contains(b.Read(b.Home+"/daemon.log")+b.Read(b.SessionDir()+"/settings.json")+b.Read(b.SessionDir()+"/events.jsonl"), apiKey) {
				t.Error("the key was written to a file")
			}
		})
	}
}

func TestNoEndingLeavesABrowserBilled(t *testing.T) {
	browser := testkit.StartBrowser(t, "")
	start := func(b *testkit.User, flags ...string) {
		b.Cmd(append([]string{"remote", "start"}, flags...)...).Exit(0)
	}
	for name, run := range map[string]func(*testing.T, *provider, *testkit.User){
		"failed attach": func(t *testing.T, p *provider, b *testkit.User) {
			p.refuseSocket.Store(true)
			b.Cmd("remote", "start").Exit(5).Lacks(apiKey)
			p.counts(t, 1, 0)
		},
		"session close":   func(_ *testing.T, _ *provider, b *testkit.User) { start(b); b.Cmd("session", "close").Exit(0) },
		"daemon stop":     func(_ *testing.T, _ *provider, b *testkit.User) { start(b); b.Cmd("daemon", "stop").Exit(0) },
		"connect managed": func(_ *testing.T, _ *provider, b *testkit.User) { start(b); b.Cmd("connect", "managed").Exit(0) },
		"idle exit":       func(_ *testing.T, _ *provider, b *testkit.User) { start(b, "--idle-timeout=0.2") },
		"killed daemon": func(t *testing.T, p *provider, b *testkit.User) {
			start(b)
			b.KillDaemon()
			testkit.Eventually(t, "the keeper stops it", func() bool { return p.billed.Load() == 0 })
			b.Run("page_info()").Exit(5).Err("cloud browser", "has ended")
		},
		"daemon killed while creating": func(t *testing.T, p *provider, b *testkit.User) {
			p.slowCreate.Lock()
			defer p.slowCreate.Unlock()
			cmd := b.Command("remote", "start")
			_ = cmd.Start()
			testkit.Eventually(t, "the provider is asked", func() bool { return p.created.Load() == 1 })
			b.KillDaemon()
			_ = cmd.Wait()
		},
		"failed reconnect": func(_ *testing.T, p *provider, b *testkit.User) {
			start(b)
			p.refuseSocket.Store(true)
			b.Cmd("recover", "reconnect-websocket").Exit(5)
		},
		"provider down at the first stop": func(_ *testing.T, p *provider, b *testkit.User) {
			start(b)
			p.stopDown.Store(true)
			b.Cmd("remote", "stop").Exit(1).Err("b1", "may still be running")
			p.stopDown.Store(false)
			b.Cmd("remote", "stop").Exit(0).Out("stopped b1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, b := newProvider(t, apis[2], browser)
			run(t, p, b)
			testkit.Eventually(t, "the browser is stopped", func() bool { return p.billed.Load() == 0 })
			p.counts(t, 1, 0)
		})
	}
}

func TestOnlyAnOrderOrThePreferenceRentsABrowser(t *testing.T) {
	a := apis[0]
	a.createBody = `{"profileId":"p2","proxyCountryCode":"de","timeout":5}`
	p, b := newProvider(t, a, testkit.StartBrowser(t, ""))
	p.Handle("GET /profiles", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"items":[{"id":"p1","name":"home"},{"id":"p2","name":"work"}]}`)
	})
	b.OK(`js("1")`, "--session=usual")
	b.Cmd("remote", "start", "--session=guarded", "--allowed-domains=a.test").Exit(2)
	_ = os.WriteFile(b.Home+"/config.json", []byte(`{"cloud": {"profileName": "work", "proxyCountry": "DE", "minutes": 5}}`), 0o600)
	b.Cmd("preference", "use", "cloud").Exit(0)
	b.OK(`print("no browser")`)
	b.Cmd("remote", "stop").Exit(0)
	p.counts(t, 0, 0)
	b.Prints(`print(js("1 + 1"))`, "2")
	p.counts(t, 1, 1)

	b.Env = append(b.Env, a.variable+"=wrong-key")
	b.Cmd("remote", "start", "--session=second").Exit(5).Err("401", a.variable).Lacks("wrong-key")
	b.Env = append(b.Env, a.variable+"=")
	if r := ask(b, 3, "remote", "start", "--session=second"); !strings.Contains(r.UserPrompt, a.variable) {
		t.Errorf("%+v", r)
	}
}
