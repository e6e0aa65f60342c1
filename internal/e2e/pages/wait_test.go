package pages

import (
	"fmt"
	"testing"

	"bexec/internal/testkit"
)

func after(ms int, script string) string {
	return fmt.Sprintf("<script>setTimeout(() => { %s }, %d)</script>", script, ms)
}

func TestWaits(t *testing.T) {
	leave := after(200, "location = 'OTHER/slow?ms=200'")
	const idle = "print(wait_for_network_idle(idle_ms=100))"
	play(t, testkit.Pages{"/busy": "<script>fetch('/never')</script>"}, []scene{
		{name: "element", html: "<p id=p hidden>Hi</p>" + after(300, "p.hidden = false"),
			script: "print(wait_for_element('#p', 0), wait_for_element('#p', visible=True), is_visible('#p'))", prints: "True True True"},
		{name: "element stays hidden", html: "<p id=p hidden>Hi</p>", script: "print(wait_for_element('#p', 0.1, True))", prints: "False", says: words("is not visible")},
		{name: "element goes", html: "<p id=p>Loading</p>" + after(200, "p.remove()"), script: "expect_element('#p', gone=True)\nexpect_text('Loading', 0, gone=True)", state: "window.p", want: "undefined"},
		{name: "bad selector", script: "wait_for_element('a[')", raises: words("ValueError")},
		{name: "text in a shadow root", html: "<div id=d></div>" + after(100, "d.attachShadow({mode: 'open'}).innerHTML = '<b>Order</b>\\n placed'"), script: "print(wait_for_text('order placed'))", prints: "True"},
		{name: "hidden text does not count", html: "<p hidden>Done</p><script>// Done</script>", script: "expect_text('Done', 0.1)", raises: words("TimeoutError", `does not show "Done"`)},
		{name: "element across a navigation", html: leave, script: "print(wait_for_element('h1'))", prints: "True"},
		{name: "text across a navigation", html: leave, script: "print(wait_for_text('Slow page'))", prints: "True"},
		{name: "script across a navigation", html: leave, script: "print(wait_for_js('document.querySelector(`h1`).firstChild'))", prints: "True"},
		{name: "address", html: leave, script: "print(wait_for_url('**/slow'), js('document.title'))\nexpect_url('**/done', 0.1)", prints: "True Slow", raises: words("TimeoutError", "/slow?ms=200")},
		{name: "address within a page", html: after(100, "history.pushState(0, '', '/orders/7')"), script: "print(wait_for_url('*/orders/*'))", prints: "True"},
		{name: "compiled patterns", html: after(100, "history.pushState(0, '', '/orders/7?a=1'); fetch('/slow'); document.body.innerHTML = '<p>Order <b>41</b></p>'"),
			script: "import re\nexpect_url(re.compile(r'/ORDERS/\\d+\\?', re.I))\nexpect_text(re.compile(r'Order \\d\\d'))\nexpect_text(re.compile('order'), 0, gone=True)\n" +
				"print(len(network_log(re.compile('sl.w$'))))\nexpect_text(re.compile(r'\\d{3}'), 0.1)", prints: "1", raises: words("TimeoutError", `does not show /\d{3}/`)},
		{name: "runaway pattern", html: after(0, "history.pushState(0, '', '/' + 'a'.repeat(60))"), script: "import re\nexpect_url('**/aa*')\nexpect_url(re.compile('(a|aa)+(?=b)'), 0)", raises: words("ValueError", "takes too long")},
		{name: "pattern where none is taken", script: "import re\nclick(re.compile('a'))", raises: words("TypeError", "takes no compiled pattern as target", "find")},
		{name: "script stays false", script: "print(wait_for_js('log.length', 0.1))", prints: "False", says: words("gives 0")},
		{name: "script does not compile", script: "wait_for_js('1 +')", raises: words("JSError", "SyntaxError")},
		{name: "load", html: after(0, "location = '/slow?ms=300'"), script: "print(wait_for_load(), js('document.title'))", prints: "True Slow"},
		{name: "load that never comes", html: after(200, "location = '/never'"), script: "wait(0.5)\nprint(wait_for_load(0.1), wait_for_text('x', 0.1))", prints: "False False", says: words("/never")},
		{name: "idle after a late fetch", html: after(200, "fetch('/slow?ms=600').then((r) => r.text()).then(() => log.push('done'))"), script: "print(wait_for_network_idle(), js('log[0]'))", prints: "True done"},
		{name: "stream and long poll", html: "<script>new EventSource('/stream'); fetch('/never')</script>", script: "print(wait_for_network_idle(0.7))", prints: "False", says: words("/stream", "/never")},
		{name: "redirected fetch", html: "<script>fetch('/redirect?to=/slow')</script>", script: idle, prints: "True"},
		{name: "response that is never read", html: "<script>fetch('/unstored').then((r) => window.kept = r)</script>", script: idle, prints: "True"},
		{name: "frame removed mid-request", html: "<iframe id=f src=OTHER/busy></iframe><iframe id=g src=/busy></iframe>", script: "js('f.remove(); g.remove()')\n" + idle, prints: "True"},
		{name: "page left mid-request", html: "<script>fetch('/never')</script>", script: "goto_url(SITE + '/slow')\n" + idle, prints: "True"},
		{name: "worker", html: "<script>new Worker(URL.createObjectURL(new Blob(['fetch(`${location.origin}/slow?ms=300`).then((r) => r.text()).then(postMessage)']))).onmessage = () => log.push('done')</script>",
			script: "print(wait_for_network_idle(), js('log[0]'))", prints: "True done"},
	})
}

func TestJS(t *testing.T) {
	gives := func(source, want string) scene {
		return scene{name: source, html: "<p id=p>Hi</p><script>const taken = 1</script>", script: fmt.Sprintf("import json\njs(%q)\nprint(json.dumps(js(%[1]q), separators=(',', ':')))", source), prints: want}
	}
	play(t, twoPages, []scene{
		gives("1 + 1;", "2"),
		gives("const taken = 2; let y = 3; taken * y // comment", "6"),
		gives("const r = await fetch('/one'); return r.status", "200"),
		gives("const r = await fetch('/one'); [r.status]", "[200]"),
		gives("if (p) { Promise.resolve('late') }", `"late"`),
		gives("{a: 1, b: undefined}", `{"a":1}`),
		gives("function twice(n) { return 2 * n }\ntwice(4)", "8"),
		gives("function () { return this === window }", "true"),
		gives("async () => 5", "5"),
		gives("(() => 6)()", "6"),
		gives("undefined", "null"),
		gives("[new Map([['k', new Set([1])]]), 2n ** 70n, p, document.querySelectorAll('p'), new Date(0), window]", `[{"k":[1]},1180591620717411303424,"<p#p>",["<p#p>"],"1970-01-01T00:00:00.000Z",null]`),
		{name: "odd numbers", script: "print(js('NaN') != js('0'), js('-1/0') < -1e308, js('10n ** 20n'))", prints: "True True 100000000000000000000"},
		{name: "lone surrogate", script: `print(js("'\\ud83d'"), js("['a😀'.slice(0, 2)]")[0])`, prints: "\ufffd a\ufffd"},
		{name: "arguments stay values", script: `print(js("(a, b) => a + b.n", "'); alert(1); ('", {"n": 1}), js("return arguments[0] === null", None))`, prints: "'); alert(1); ('1 True"},
		{name: "arguments need a function", script: `js("1 + 1", 5)`, raises: words("must be a function")},
		{name: "20 MB each way", script: `print(len(js("(s) => ({s})", "x" * 20000000)["s"]))`, prints: "20000000"},
		{name: "throws", script: `print("before")` + "\n" + `js("log.push(1); null.x")`, prints: "before", raises: words("JSError", "TypeError", "line 7"), state: "log", want: "1"},
		{name: "a SyntaxError at run time is not tried again", script: `js("log.push(1), JSON.parse('{')")`, raises: words("SyntaxError"), state: "log", want: "1"},
		{name: "does not compile", script: `js("log.push(1)\nlet = = 2")`, raises: words("SyntaxError", "line 2 of the script"), state: "log", want: ""},
		{name: "throws an object", script: `js("throw {code: 42}")`, raises: words("JSError", "code: 42")},
		{name: "circular", script: `js("const a = {}; a.a = a; a")`, raises: words("cannot be copied")},
		{name: "navigates", script: "print(js('location = `/slow?ms=200`; return {a: 1}')['a'], js('document.title'))", prints: "1 Slow"},
		{name: "navigates under a promise", script: "js('location = `/one`; await new Promise(() => {})')", raises: words("navigated before")},
		{name: "strict CSP", html: `<meta http-equiv=content-security-policy content="default-src 'none'; require-trusted-types-for 'script'">`, script: "print(js('const a = 1; a + 1'), wait_for_js('true'))", prints: "2 True"},
		{name: "by handle", script: "h = js('document.body', returnByValue=False)\nprint(cdp('DOM.describeNode', objectId=h['objectId'])['node']['nodeName'])", prints: "BODY"},
		{name: "cdp", script: `
print(cdp("Runtime.evaluate", expression="1 + 1")["result"]["value"], cdp("Runtime.evaluate", {"expression": "3"})["result"]["value"])
print(len(cdp_batch([("Runtime.evaluate", {"expression": "log.push(1)"}), {"method": "Browser.getVersion"}])))
cdp_batch([("No.such", {}), ("Runtime.evaluate", {"expression": "log.push(2)"})])`, prints: "2 3\n2", raises: words("call 1 of 2", "No.such"), state: "log", want: "1"},
		{name: "cdp stays in the session", script: `
made = cdp("Target.createTarget", url="about:blank")["targetId"]
own = cdp("Target.attachToTarget", targetId=made, flatten=True)["sessionId"]
print(made in [t["targetId"] for t in list_tabs()], cdp("Runtime.evaluate", session_id=own, expression="4")["result"]["value"])`, prints: "True 4"},
		{name: "events are bounded", script: "drain_events()\njs('for (let i = 0; i < 600; i++) console.log(i)')\nprint(len(drain_events()), len(drain_events()))", prints: "500 0", says: words("100 older events")},
		{name: "init script", script: "add_init_script('window.n = (window.n ?? 0) + 1')\nadd_init_script('window.n = (window.n ?? 0) + 1')\nreload()\nprint(js('n'))\nnew_tab(SITE + '/one')\nprint(js('n'))", prints: "1\n1"},
	})
}

func TestTimeoutLeavesTheSessionUsable(t *testing.T) {
	b, server := testkit.New(t), serve(t)
	b.OK(fmt.Sprintf("new_tab(%q)\njs('document.body.innerHTML = `<button onclick=\"for (;;);\">Loop</button><a href=/never>Hang</a>`')", server.URL+"/slow"))
	for _, script := range []string{"js('while (1) {}')", "js('new Promise(() => {})')", "click('button')", "click('a')", "wait_for_text('never', 100)"} {
		b.Run(script, "--timeout", "1").Exit(124)
		b.Prints("print(js('document.title'))", "Slow", "--timeout", "30")
	}
}
