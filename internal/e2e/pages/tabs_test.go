package pages

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"bexec/internal/testkit"
)

var twoPages = testkit.Pages{"/one": "<title>One</title>", "/two": "<title>Two</title>"}

func TestNavigation(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	const show = "def show(r):\n    print(r['title'], r['status'], r['url'].replace(SITE, ''))\n"
	play(t, testkit.Pages{
		"/one": "<title>One</title>", "/two": "<title>Two</title>",
		"/bounce":  "<script>location.replace('/slow?ms=100')</script>",
		"/stalled": "<title>Stalled</title><img src=/never>",
	}, []scene{
		{name: "redirect", script: show + "show(goto(SITE + '/redirect?to=/one'))", prints: "One 200 /one"},
		{name: "redirect by script", script: show + "show(goto_url(SITE + '/bounce'))", prints: "Slow 200 /slow?ms=100"},
		{name: "redirect by meta", html: `<meta http-equiv=refresh content="0;url=/slow?ms=100">`, script: show + "show(goto_url(URL))", prints: "Slow 200 /slow?ms=100"},
		{name: "another program's address", script: "goto_url('mailto:a@a.test')", raises: words("not the address of a page")},
		{name: "history of a frame", html: `<iframe id=f src=/one></iframe>`, script: "frame('#f')\njs('location = `/two`')\ngo_back()", state: "f.contentWindow.location.pathname", want: "/one"},
		{name: "error statuses", script: "print([goto_url(SITE + path)['status'] for path in ['/missing', '/status/500', '/status/401']])", prints: "[404, 500, 401]"},
		{name: "fragment", script: show + "goto_url(SITE + '/one')\nshow(goto_url(SITE + '/one#a'))\nshow(goto_url(SITE + '/one#a'))", prints: "One 200 /one#a\nOne 200 /one#a"},
		{name: "no scheme", script: show + "show(goto_url(SITE[len('http://'):] + '/one'))", prints: "One 200 /one"},
		{name: "refused", script: fmt.Sprintf("goto_url(%q)", closed.URL), raises: words("NavigationError", "ERR_CONNECTION_REFUSED")},
		{name: "no answer", html: "<title>Still here</title>", script: "goto_url(SITE + '/never', timeout=0.3)", raises: words("TimeoutError", "did not answer"), state: "document.title", want: "Still here"},
		{name: "a picture never comes", script: show + "show(goto_url(SITE + '/stalled', timeout=1))", prints: "Stalled 200 /stalled", says: words("still loading", "/never")},
		{name: "history", script: show + "goto_url(SITE + '/one')\ngoto_url(SITE + '/two')\nshow(go_back())\nshow(reload())\nshow(go_forward())\ngo_forward()",
			prints: "One 200 /one\nOne 200 /one\nTwo 200 /two", raises: words("no later page")},
		{name: "history within a page", html: "<script>onpopstate = () => log.push(location.pathname)</script>", script: "push_state('/a')\npush_state('/b')\ngo_back()", state: "log", want: "/a,/b,/a"},
		{name: "push another origin", script: "push_state('http://other.test/')", raises: words("NavigationError", "origin")},
		{name: "away from a stuck page", html: "<script>setTimeout(() => { for (;;); }, 50)</script>", script: show + "wait(0.2)\nshow(goto_url(SITE + '/one'))", prints: "One 200 /one", says: words("stopped a script")},
	})
}

func TestCrashedTabReloads(t *testing.T) {
	b, server := testkit.New(t), testkit.Serve(t, twoPages)
	b.Run(fmt.Sprintf("new_tab(%q)\ncdp('Page.crash')", server.URL+"/one")).Exit(1).Err("crashed")
	b.Run("js('1')").Exit(1).Err("crashed", "reload()")
	b.Prints("print(reload()['title'], js('1 + 1'))", "One 2")
}

func TestTabs(t *testing.T) {
	const titles = "print(' '.join([t['title'] + '*' * int(t['active']) for t in list_tabs()]))"
	play(t, twoPages, []scene{
		{name: "by label, alias, id and dict", html: "<title>First</title>", script: `
first = current_tab()
second = new_tab(SITE + "/two", label="docs")
for name in [first["alias"], "docs", first, second]:
    switch_tab(name)
    print(js("document.title"))
` + titles, prints: "First\nTwo\nFirst\nTwo\nFirst Two*"},
		{name: "closing goes back", html: "<title>First</title>", script: "new_tab(SITE + '/one')\nnew_tab(SITE + '/two')\nclose_tab()\n" + titles, prints: "First One*", state: "document.title", want: "One"},
		{name: "closed tab", script: "tab = new_tab(SITE + '/one')\nclose_tab(tab)\nswitch_tab(tab)", raises: words("was closed")},
		{name: "unknown tab", script: "switch_tab('nope')", raises: words(`no tab "nope"`, "open tabs")},
		{name: "label in use", script: "new_tab(label='a')\nnew_tab(label='a')", raises: words("already open")},
		{name: "real tab", html: "<title>First</title>", script: "first = current_tab()\ncdp('Target.closeTarget', targetId=new_tab(SITE + '/one'))\nwait(0.3)\nprint(ensure_real_tab()['title'])", prints: "First"},
	})
}

func TestPopups(t *testing.T) {
	const toPopup = "click('#b')\nfirst, popup = list_tabs()\nswitch_tab(popup)\n"
	play(t, testkit.Pages{"/ask": `<button id=b onclick="opener.postMessage('token', '*'); window.close()">Allow</button>`}, []scene{
		{name: "target=_blank", html: `<a id=b target=_blank href="/slow?ms=200">Go</a>`, script: toPopup + "print(js('document.title'))", says: words("a new tab", "/slow?ms=200"), prints: "Slow"},
		{name: "blank, navigated later", html: `<button id=b onclick="const w = window.open(''); setTimeout(() => w.location = '/slow', 200)">Go</button>`, script: toPopup + "expect_text('Slow page')", says: words("a new tab")},
		{name: "blank, written to", html: `<button id=b onclick="window.open('').document.write('<h1>Written</h1>')">Go</button>`, script: toPopup + "print(get_text('h1'))", prints: "Written"},
		{name: "messages its opener and closes", html: `<button id=b onclick="window.open('OTHER/ask', '', 'width=300')">Go</button><script>onmessage = (e) => log.push(e.data)</script>`,
			script: toPopup + "click('#b')\nswitch_tab(first)\nwait_for_js('log.length')", says: words("a new tab"), state: "log", want: "token"},
		{name: "the next script is back in the opener", html: `<button id=b onclick="log.push('home'); window.open('/ask')">Go</button>`,
			script: toPopup + "click('#b')\nwhile len(list_tabs()) > 1:\n    wait(0.01)", says: words("a new tab"), state: "log", want: "home"},
		{name: "middle click", html: `<a id=b href="/slow">Go</a>`, script: "click('#b', button='middle')\nprint(len(list_tabs()))", says: words("a new tab"), prints: "2"},
	})
}

func TestDialogs(t *testing.T) {
	const (
		erase = `<button id=b onclick="document.title = confirm('Erase?')">Go</button>`
		ask   = `<button id=b onclick="document.title = prompt('Name?', 'nobody')">Go</button>`
	)
	play(t, twoPages, []scene{
		{name: "confirm", html: erase, script: "click('#b')\nd = dialog_status()\nprint(d['type'], d['message'], page_info()['dialog']['type'])\naccept_dialog()\nprint(dialog_status())",
			prints: "confirm Erase? confirm\nNone", says: words(`confirm dialog "Erase?"`), state: "document.title", want: "true"},
		{name: "dismissed", html: erase, script: "click_at_xy(20, 15)\ndismiss_dialog()", state: "document.title", want: "false"},
		{name: "holds helpers up", html: erase, script: "click('#b')\nget_text('#b')", raises: words(`"Erase?" is open`, "accept_dialog")},
		{name: "holds waits up", html: `<script>setTimeout(() => confirm('Late?'), 200)</script>`, script: "wait_for_text('never')", raises: words(`"Late?" is open`)},
		{name: "prompt", html: ask, script: "click('#b')\naccept_dialog()\nprint(js('document.title'))\nclick('#b')\naccept_dialog('Ada')", prints: "nobody", state: "document.title", want: "Ada"},
		{name: "one after another", html: `<a id=b href="/slow?ms=200" onclick="return confirm('Sure?') && confirm('Really?')">Go</a>`,
			script: "click('#b')\naccept_dialog()\nprint(accept_dialog()['message'], page_info()['title'])", prints: "Really? Slow"},
		{name: "on press", html: `<button id=b onmousedown="confirm('Now?')">Go</button>` + buy, script: "click('text=Go')\naccept_dialog()\nclick('text=Buy')", state: "log", want: "buy"},
		{name: "from js", script: "js('document.title = confirm(`Go?`)')\naccept_dialog()", says: words("Go?"), state: "document.title", want: "true"},
		{name: "during load", html: `<script>document.title = confirm('Enter?')</script>`, script: "accept_dialog()", says: words("Enter?"), state: "document.title", want: "true"},
		{name: "in another site's frame", html: `<iframe id=f src="OTHER/one"></iframe>`, script: "frame('#f')\njs('window.answer = confirm(`In?`)')\naccept_dialog()\nprint(js('answer'))", prints: "True"},
		{name: "in a popup that shares the process", html: `<button id=b onclick="const w = window.open(''); setTimeout(() => w.confirm('There?'), 200)">Go</button>`,
			script: "click('#b')\nwait_for_text('never')", raises: words("holds up the page", "switch_tab")},
		{name: "none open", script: "accept_dialog()", raises: words("no dialog is open")},
		{name: "alert during load", html: `<script>alert('Hello')</script><title>After</title>`, script: "print(page_info()['title'])", prints: "After", says: words(`alert dialog "Hello"`)},
		{name: "many alerts", html: `<button id=b onclick="for (let i = 0; i < 20; i++) alert('Again')">Go</button>`, script: "click('#b')", says: words("(20 times)")},
		{name: "endless alerts", html: `<button id=b onclick="for (;;) alert('Again')">Go</button>`, script: "click('#b')\nprint(js('1 + 1'))", prints: "2", says: words("stopped a script")},
		{name: "beforeunload", html: buy + `<script>onbeforeunload = (e) => e.preventDefault()</script>`, script: "click('#b')\nprint(goto_url(SITE + '/one')['title'])", prints: "One", says: words("beforeunload")},
	})
}

func TestParallelCallersNeverMeet(t *testing.T) {
	pages := testkit.Pages{}
	for id := range 8 {
		pages[fmt.Sprint("/", id)] = fmt.Sprintf("<title>%d</title><input><script>console.log('only-%[1]d')</script>", id)
	}
	b, server := testkit.New(t), testkit.Serve(t, pages)
	b.OK("page_info()") // leaves a blank tab for all to want
	var callers sync.WaitGroup
	for id := range 8 {
		callers.Go(func() {
			r := b.Run(fmt.Sprintf(`
new_tab("%s/%d")
field = find(role="textbox")
fill(field, "%[2]d")
seen = [js("document.title") + get_value(field) for _ in range(50)]
seen += [e["params"]["args"][0]["value"] for e in drain_events() if e["method"] == "Runtime.consoleAPICalled"]
print(" ".join(sorted(set(seen))))`, server.URL, id))
			if want := fmt.Sprintf("%d%[1]d only-%[1]d", id); strings.TrimSpace(r.Stdout) != want {
				t.Errorf("want %q: %s", want, r)
			}
		})
	}
	callers.Wait()
	b.Prints("print(len(list_tabs()))", "8")
}

func TestClosingACallersTabFailsThatCaller(t *testing.T) {
	b, server := testkit.New(t), testkit.Serve(t, twoPages)
	b.OK(fmt.Sprintf("new_tab(%q)", server.URL+"/two"))
	ended := make(chan testkit.Result)
	go func() {
		ended <- b.Run(fmt.Sprintf("new_tab(%q, label='mine')\njs('fetch(`/waiting`)')\nwait_for_text('never', 100)", server.URL+"/one"))
	}()
	testkit.Eventually(t, "the caller waits", func() bool { return len(server.Requests("/waiting")) > 0 })
	b.OK("close_tab('mine')")
	(<-ended).Exit(1).Err("was closed")
}
