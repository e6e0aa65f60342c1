package reading_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bexec/internal/testkit"
	"bexec/internal/web/reader"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const (
	words   = "The harbour froze in January and the ferries stayed in port. "
	loginUI = `<title>Sign in</title><form method=post action=/login><input type=password name=p><button>Go</button></form>`
)

var article = `<title>Ice</title><nav><a href=/>MENU</a></nav><main><h1>Ice</h1><p>` + strings.Repeat(words, 6) + `<a href=map>Map</a></p>
<h2>Fares</h2><table><tr><th>Who<th>Crowns<tr><td>Child<td>5</table><pre><code class=language-sh>book --now</code></pre></main><footer>LEGAL</footer>`

func details(b *testkit.User, code int, args ...string) (result reader.Result) {
	b.Cmd(append([]string{"read", "--json"}, args...)...).Exit(code).JSON(&result)
	return result
}

func TestAStaticPageStartsNothing(t *testing.T) {
	b, s := testkit.Alone(t), testkit.Serve(t, testkit.Pages{"/news/ice": article + "<script src=/stats.js></script>", "/note": "<p>a\x1b[2Jb</p>"})
	page := s.URL + "/news/ice"
	b.Cmd("read", page, "--trace").Exit(0).Out("# Ice\n", "[Map]("+s.URL+"/news/map)", "| Child | 5 |", "```sh\nbook --now\n```").Lacks("MENU", "LEGAL").Err("fetch " + page + ": strong_ok")
	b.Cmd("read", strings.TrimPrefix(page, "http://"), "--filter", "child").Exit(0).Out("## Fares").Lacks("harbour")
	b.Cmd("read", s.URL+"/note").Exit(0).Lacks("\x1b")
	b.Prints(fmt.Sprintf(`print(read(%q, outline=True), read(%[1]q, selector="footer"))`, page), "# Ice\n## Fares LEGAL")
	if r := details(b, 0, page); !r.OK || r.Verdict != reader.Strong || r.Source != "fetch" || r.Title != "Ice" || r.ChromeUsed || !strings.Contains(r.Content, words) {
		t.Errorf("got %+v", r)
	}
	b.Cmd("read", page, "--max-output", "20", "--content-boundaries").Exit(0).Out("origin="+s.URL, "truncated").Lacks("Fares")
	if _, err := os.Stat(filepath.Join(b.Home, "run", "daemon.sock")); err == nil {
		t.Error("reading a static page started the daemon")
	}
}

func TestBadUsage(t *testing.T) {
	b, s := testkit.New(t), testkit.Serve(t, testkit.Pages{})
	b.Cmd("read", s.URL, "--browser", "never").Exit(2).Err("--render never")
	b.Cmd("read", s.URL, "--render", "often").Exit(2).Err("auto, never, required")
	b.Cmd("read", s.URL, "--max-bytes", "0").Exit(2)
	b.Cmd("read", s.URL, "--allowed-domains", "a.test").Exit(4)
	if len(s.Requests("")) > 0 {
		t.Error("a refused read sent a request")
	}
}

func TestFailuresNameTheirVerdict(t *testing.T) {
	b, s := testkit.New(t), testkit.Serve(t, testkit.Pages{"/wall": loginUI, "/paid": "<h1>Ice</h1><p>TEASER</p><p>Subscribe to continue reading.</p>"})
	b.Cmd("read", s.URL+"/paid").Exit(1).Err("paywall", "--browser-session user").Lacks("TEASER")
	if r := details(b, 1, s.URL+"/wall"); r.OK || r.Verdict != reader.AuthRequired || r.Content != "" || r.ChromeUsed {
		t.Errorf("got %+v", r)
	}
	b.Prints(fmt.Sprintf(`
for path in ["/wall", "/missing"]:
    try:
        read(%q + path)
    except Exception as e:
        print(type(e).__name__, e.verdict, e.code)
print(read(%[1]q + "/paid", details=True)["verdict"])`, s.URL), "BrowserError auth_required 200\nHTTPError error 404\npaywall")
}

func TestScriptedPagesAreDrawnInAnIsolatedBrowser(t *testing.T) {
	b, s := testkit.New(t), testkit.Serve(t, testkit.Pages{
		"/home":   `<script>document.cookie = "who=ann"</script>Home`,
		"/app":    `<title>App</title><div id=root></div><script src=/app.js></script>`,
		"/app.js": `setTimeout(async () => { root.innerHTML = await (await fetch("/part")).text() }, 300)`,
		"/part":   article,
		"/gated":  `<div id=root></div><script>root.innerHTML = "<h1>Members</h1><input type=password>"</script>`,
		"/asks":   `<body><script>document.write("<p>agreed: " + confirm("Erase?"))</script>`,
		"/check":  `<title>Just a moment...</title><script>setTimeout(() => location = "/part", 300)</script>`,
	})
	b.OK(fmt.Sprintf(`goto_url(%q)`, s.URL+"/home"))
	if r := details(b, 0, s.URL+"/app"); r.Source != "browser" || !r.ChromeUsed || !strings.Contains(r.Content, "| Child | 5 |") || strings.Contains(r.Content, "MENU") {
		t.Errorf("got %+v", r)
	}
	if cookie := s.Requests("/part")[0].Header.Get("Cookie"); cookie != "" {
		t.Errorf("the isolated browser sent %s", cookie)
	}
	b.Cmd("read", s.URL+"/app", "--selector", "table").Exit(0).Out("| Child | 5 |").Lacks("harbour")
	b.Cmd("read", s.URL+"/app", "--render", "never").Exit(1).Err("browser_required")
	b.Cmd("read", s.URL+"/gated").Exit(1).Err("auth_required")
	b.Cmd("read", s.URL+"/asks").Exit(0).Out("agreed: false")
	b.Cmd("read", s.URL+"/check").Exit(0).Out("| Child | 5 |")
	b.Prints(`print(len(list_tabs(include_other_contexts=False)), page_info()["url"][-5:])`, "1 /home")
}

func TestAChallengeThatStaysIsNoContent(t *testing.T) {
	b, s := testkit.New(t), testkit.Serve(t, testkit.Pages{"/": `<title>Just a moment...</title><p>Verify you are human.</p>`})
	if r := details(b, 1, s.URL, "--timeout-ms", "3000"); r.Verdict != reader.Challenge || r.Content != "" {
		t.Errorf("got %+v", r)
	}
}

func membersOnly(t *testing.T) *testkit.Server {
	s := testkit.Serve(t, testkit.Pages{})
	s.Handle("POST /login", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: "1"})
		_, _ = io.WriteString(w, "<p>Welcome</p>")
	})
	s.Handle("/private", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("sid"); err != nil {
			_, _ = io.WriteString(w, "<html>"+loginUI)
		} else {
			_, _ = io.WriteString(w, "<html>"+article)
		}
	})
	return s
}

func TestTheSessionAndAPersonComeOnlyWhenAskedFor(t *testing.T) {
	b, page := testkit.New(t), membersOnly(t).URL+"/private"
	b.Cmd("read", page, "--browser-session", "user").Exit(1).Err("auth_required", "interactive")
	b.Cmd("read", page, "--browser-session", "interactive").Exit(3).Err("user_prompt")
	b.Cmd("read").Exit(1).Err("auth_required")
	b.OK(`click("button"); expect_text("Welcome")`)
	b.Cmd("read", page).Exit(1).Err("auth_required")
	b.Cmd("read", page, "--render", "required").Exit(1).Err("auth_required")
	if r := details(b, 0, page, "--browser-session", "user"); r.Source != "browser_user" || !strings.Contains(r.Content, words) {
		t.Errorf("got %+v", r)
	}
	b.Prints(`print(read())`, "Welcome")
}

func TestTheLivePageIsReadAsItIsShown(t *testing.T) {
	b, s := testkit.New(t), testkit.Serve(t, testkit.Pages{"/sub/inner": `<p><a href=x>framed</a></p>`, "/": `<style>.off { display: none } .row { display: flex }</style>
		<main><h1>Live</h1><p class=off>HIDDEN</p><div class=row><span>left</span><span>right</span></div><x-card id=card><b>slotted</b></x-card>
		<textarea>TYPED</textarea><iframe src=/sub/inner></iframe></main>
		<script>card.attachShadow({mode: "open"}).innerHTML = "<h2>Shadow</h2><p><slot></slot> &lt;i&gt;</p>"</script>`})
	b.Prints(fmt.Sprintf("goto_url(%q)\nprint(read())\nprint(read(selector='h2'))", s.URL),
		"# Live\n\nleft right\n\n## Shadow\n\n**slotted** \\<i>\n\n[framed]("+s.URL+"/sub/x)\n## Shadow")
	b.Run(`read(selector="table")`).Exit(1).Err(`"table"`)
}
