package browsers

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"bexec/internal/testkit"
)

func deadPort(t *testing.T) string {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// consentPrompt holds each handshake until the returned function gives the answer.
func consentPrompt(t *testing.T) (f *front, answer func(allow bool)) {
	answered, allowed := make(chan struct{}), false
	f = newFront(t, testkit.StartBrowser(t, ""), func(f *front) {
		f.admit = func(*http.Request) bool { <-answered; return allowed }
	})
	return f, func(allow bool) { allowed = allow; close(answered) }
}

func TestFiveScriptsShareOneConsentPrompt(t *testing.T) {
	for allow, exit := range map[bool]int{true: 0, false: 3} {
		t.Run(fmt.Sprint("allow=", allow), func(t *testing.T) {
			t.Parallel()
			f, answer := consentPrompt(t)
			b, other := testkit.New(t), testkit.New(t)
			var waiting, done sync.WaitGroup
			for _, user := range []*testkit.User{b, b, b, other, other} {
				cmd := user.Command("--cdp", f.socket, "-c", `assert js("1 + 1") == 2`)
				stderr, _ := cmd.StderrPipe()
				waiting.Add(1)
				done.Go(func() {
					_ = cmd.Start()
					first, _ := bufio.NewReader(stderr).ReadString('\n')
					waiting.Done()
					rest, _ := io.ReadAll(stderr)
					if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exit || !strings.Contains(first, "click Allow") {
						t.Errorf("%v: %s%s", cmd.ProcessState, first, rest)
					}
				})
			}
			waiting.Wait()
			answer(allow)
			if done.Wait(); f.attempts() != 1 {
				t.Errorf("%d connection attempts", f.attempts())
			}
		})
	}
}

func TestAnUnansweredPromptAsksForAPersonAndALateAnswerCounts(t *testing.T) {
	f, answer := consentPrompt(t)
	b := testkit.New(t)
	b.Cmd("connect", "managed").Exit(0)
	r := ask(b, 3, "connect", f.socket, "--timeout=2")
	if r.Status != "needs-user-action" || r.State != "permission-blocked" || !strings.Contains(r.UserPrompt, "Allow") || r.NextStep == "" {
		t.Errorf("%+v", r)
	}
	answer(true)
	testkit.Eventually(t, "the connection is up", func() bool { return f.sent("Target.setAutoAttach") })
	if r = ask(b, 0, "connect", f.socket); r.Browser.Mode != "remote-cdp" || f.attempts() != 1 {
		t.Errorf("%+v after %d attempts", r, f.attempts())
	}
}

func TestADeadEndpointIsAnErrorWithNoFallback(t *testing.T) {
	b, site := testkit.New(t), testkit.Serve(t, testkit.Pages{"/": "<title>kept</title>"})
	script := fmt.Sprintf("goto_url(%q)", site.URL)
	b.Run(script, "--cdp", deadPort(t)).Exit(5).Err("cannot reach a browser")
	b.Run(script, "--cdp", "ws://127.0.0.1:"+deadPort(t)+"/x?key=hidden").Exit(5).Lacks("hidden")
	if len(site.Requests("")) > 0 {
		t.Error("another browser loaded the page")
	}
	b.OK(script)
	if r := ask(b, 5, "connect", deadPort(t)); r.Status != "blocked" || r.Reason == "" {
		t.Errorf("%+v", r)
	}
	b.Prints(`print(page_info()["title"])`, "kept")
}

func TestTheUsersTabsAndFocusAreLeftAlone(t *testing.T) {
	browser := testkit.StartBrowser(t, "")
	site := testkit.Serve(t, testkit.Pages{
		"/mine":   `<title>mine</title><script>document.cookie = "who=me"</script>`,
		"/frozen": `<title>frozen</title><script>onload = () => setTimeout(() => { const x = new XMLHttpRequest(); x.open("GET", "/never", false); x.send() })</script>`,
		"/form":   `<title>form</title><input><button onclick="this.textContent = document.querySelector('input').value">Go</button>`,
	})
	site.Handle("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mine := browser.Open(site.URL + "/mine")
	browser.Open(site.At("frozen.test") + "/frozen")
	testkit.Eventually(t, "a tab is frozen", func() bool { return len(site.Requests("/never")) > 0 && browser.Titles()[mine] == "mine" })
	before := browser.Titles()

	f, b := newFront(t, browser, nil), testkit.New(t)
	b.Prints(fmt.Sprintf(`
print(sorted(t["title"] for t in list_tabs(include_chrome=False)))
goto_url(%q)
snapshot()
fill("input", "typed")
click("button")
capture_screenshot()
print(get_text("button"), js("document.cookie"), page_info()["title"])
switch_tab(%q)
print(page_info()["title"])`, site.URL+"/form", mine), "['frozen', 'mine']\ntyped who=me form\nmine", "--cdp", f.socket)
	b.Cmd("session", "close").Exit(0)
	testkit.Eventually(t, "only the user's tabs are left", func() bool { return maps.Equal(browser.Titles(), before) })
	for _, method := range []string{"Page.bringToFront", "Target.activateTarget", "foreground tab", "Browser.close"} {
		if f.sent(method) {
			t.Errorf("the browser got: %s", method)
		}
	}
}

func TestABackgroundTabOfAnAttachedBrowserKeepsDrawing(t *testing.T) {
	browser, site := testkit.StartBrowser(t, t.TempDir()), testkit.Serve(t, testkit.Pages{"/": "<title>drawn</title>"})
	browser.Open("about:blank")
	testkit.New(t).Prints(fmt.Sprintf(`goto_url(%q)
print(js("for (let i = 0; i < 90; i++) await new Promise(requestAnimationFrame); document.title"))
capture_screenshot()`, site.URL), "drawn", "--cdp", browser.Port, "--timeout=60")
}

// A profile brings the full build, which draws such a tab once a second unless it is made to.
func TestATabBehindAnotherKeepsDrawing(t *testing.T) {
	site := testkit.Serve(t, testkit.Pages{"/": "<h1>Count</h1>"})
	testkit.New(t).Prints(fmt.Sprintf(`new_tab(%[1]q)
new_tab(%[1]q)
for i in range(60):
    js("async (i) => { document.body.textContent = i; await new Promise(requestAnimationFrame); await new Promise((r) => setTimeout(r, 40)) }", i)
print(get_text())`, site.URL), "59", "--profile", t.TempDir(), "--timeout=40")
}

func TestUnknownEnumValuesAndLargeMessagesPass(t *testing.T) {
	f := newFront(t, testkit.StartBrowser(t, ""), func(f *front) {
		f.rewrite = strings.NewReplacer(`"type":"Navigation"`, `"type":"Teleport"`, `"type":"Fetch"`, `"type":"Hologram"`,
			`"secureContextType":"`, `"secureContextType":"Very`, `"initialPriority":"`, `"initialPriority":"Ultra`)
	})
	site := testkit.Serve(t, testkit.Pages{"/": "<title>new</title>"})
	testkit.New(t).Prints(fmt.Sprintf(`
print(goto_url(%q)["title"])
drain_events()
js("fetch('/').then(r => r.text())")
print("Hologram" in [e["params"].get("type") for e in drain_events()])
text = "0123456789" * 2_000_000
print(js("s => s + '!'", text) == text + "!")`, site.URL), "new\nTrue\nTrue", "--cdp", f.socket)
}

func TestADroppedSocketReconnectsAndReplaysNothing(t *testing.T) {
	f := newFront(t, testkit.StartBrowser(t, ""), nil)
	site := testkit.Serve(t, testkit.Pages{"/": "<title>cart</title><button>Old</button>"})
	site.Handle("/pay", func(_ http.ResponseWriter, r *http.Request) { f.dropConnection(); <-r.Context().Done() })
	b := testkit.New(t)
	b.Run(fmt.Sprintf(`
new_tab(%q, label="cart")
old = find(role="button")
js("window.state = 'kept'")
try:
    js("fetch('/pay', {method: 'POST'})")
except BrowserError as e:
    print("may or may not" in str(e))
print(js("state"))
js("document.body.innerHTML = '<button>New</button>'")
print(find(role="button") != old)`, site.URL), "--cdp", f.socket).Exit(0).Out("True\nkept\nTrue").Err("is back with 1 of 1 tabs")
	if r := ask(b, 0, "recover", "reconnect-websocket"); r.Status != "reconnected" || r.Browser.Connection != "connected" {
		t.Errorf("%+v", r)
	}
	b.Prints(`print(js("state")); switch_tab("cart"); switch_tab("t1")`, "kept")
	if payments := len(site.Requests("/pay")); payments != 1 || f.attempts() != 3 {
		t.Errorf("%d payments, %d connections", payments, f.attempts())
	}
	b.Cmd("session", "close").Exit(0)
	testkit.Eventually(t, "the session's tab is closed", func() bool { return !strings.Contains(fmt.Sprint(f.browser.Titles()), "cart") })
}

func TestProxyVariablesDoNotReachTheLocalConnection(t *testing.T) {
	browser, proxy, b := testkit.StartBrowser(t, ""), testkit.Serve(t, nil), testkit.Alone(t)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"} {
		b.Env = append(b.Env, name+"="+proxy.URL)
	}
	b.Env = append(b.Env, "BU_CDP_URL=http://127.0.0.1:"+browser.Port)
	b.Prints(`print(js("6 * 7"))`, "42")
	if r := ask(b, 0, "recover", "stop-owned-browser"); r.Stopped || r.Reason == "" || len(proxy.Requests("")) > 0 {
		t.Errorf("%+v; the proxy got %v", r, proxy.Requests(""))
	}
	b.Cmd("daemon", "stop").Exit(0)
	if err := browser.Conn.Call(t.Context(), "Browser.getVersion", nil, nil); err != nil {
		t.Errorf("the attached browser did not outlive the daemon: %v", err)
	}
}

func TestStopOwnedBrowserEndsOnlyABrowserThatIsOurs(t *testing.T) {
	b := testkit.Alone(t)
	if r := ask(b, 0, "recover", "stop-owned-browser"); r.Stopped {
		t.Errorf("%+v", r)
	}
	b.OK(`js("window.old = 1")`)
	b.OK(`js("window.old = 1")`, "--session=other")
	if r := ask(b, 0, "recover", "stop-owned-browser", "--session=other"); r.Stopped || !strings.Contains(r.Reason, "other sessions") {
		t.Errorf("%+v", r)
	}
	b.Prints(`print(js("window.old"))`, "1")
	if r := ask(b, 0, "recover", "stop-owned-browser"); !r.Stopped {
		t.Errorf("%+v", r)
	}
	b.Prints(`print(js("window.old"))`, "None")
}
