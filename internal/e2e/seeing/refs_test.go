package seeing

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

const buttons = `<div id=row onclick="document.title += event.target.id"><button id=a>Go</button><button id=b>Go</button><button id=c>Stop</button></div>`

func TestARefOutlivesOtherChanges(t *testing.T) {
	u := show(t, buttons)
	u.Prints(`
old = [e["ref"] for e in elements() if e["role"] == "button"]
js("row.insertAdjacentHTML('afterbegin', '<button id=n>Go</button>'); row.append(a); c.textContent = 'Halt'")
new = [e["ref"] for e in elements() if e["role"] == "button"]
print(new[1:] == [old[1], old[2], old[0]], new[0] in old)
for r in old:
    click(r[1:])
print(js("document.title"))`, "True False\nabc")
}

func TestADeadRefSaysWhatBecameOfIt(t *testing.T) {
	u, server := open(t, testkit.Pages{"/": buttons + `<iframe id=f src=/inner></iframe>`, "/inner": `<button>Inner</button>`})
	u.Run(prelude+fmt.Sprintf(`
stop, inner, go = ref("Stop"), ref("Inner"), ref("Go")
js("c.replaceWith(c.cloneNode(true)); f.remove()")
print(failure(lambda: click(stop)), ref("Stop") != stop, is_visible(stop))
print(failure(lambda: click(inner)))
print("clicked:", repr(js("document.title")))
reload()
snapshot()
print(failure(lambda: click(go)))
go = ref("Go")
goto_url(%q)
snapshot()
print(failure(lambda: click(go)))
go, first = ref("Go"), current_tab()
new_tab()
print(failure(lambda: get_text(go)))
close_tab(first)
print(failure(lambda: get_text(go)))`, server.At("b.test"))).Exit(0).Out(
		`is stale: button "Stop" was removed from the page, or replaced; like it now: @e`, "True False",
		"/inner) is no longer in the page", "clicked: ''", "the page navigated or reloaded", "the page navigated from http://a.test",
		"is in tab t1, and the current tab is t2", "its tab t1 was closed")
}

func TestRefsAreNotSharedBetweenTabs(t *testing.T) {
	u, server := open(t, testkit.Pages{"/": `<script>for (let i = 0; i < 20; i++) document.write("<button>" + location.search + "</button>")</script>`})
	u.Prints(fmt.Sprintf(`
def visit(n):
    goto_url(%q + "/?" + str(n))
    refs = [e["ref"] for e in elements()]
    assert {get_text(r) for r in refs} == {"?" + str(n)}
    return refs
refs = [r for part in parallel_map(visit, range(8), workers=4) for r in part]
print(len(refs), len(set(refs)))`, server.URL), "160 160")
}

func TestRefsAreNotReusedByANewDaemon(t *testing.T) {
	t.Parallel()
	u := testkit.Alone(t)
	script := fmt.Sprintf("goto_url(%q)\nprint(find(name='Stop'))", testkit.Serve(t, testkit.Pages{"/": buttons}).URL)
	before := u.OK(script)
	u.KillDaemon()
	u.Run("page_info()") // may report the loss
	if after := u.OK(script); after == before {
		t.Fatalf("both are %s", after)
	}
	u.Run(fmt.Sprintf("get_text(%q)", before)).Exit(1).Err("is stale")
}

// framed nests a.test, b.test, a.test and a sandboxed frame, each moved and the second scrolled.
var framed = testkit.Pages{
	"/": `<body style="margin:0"><button>Top</button><iframe hidden srcdoc="<button>Unseen</button>"></iframe>
		<iframe id=pay title=Pay style="position:absolute;left:100px;top:50px;width:600px;height:400px;border:5px solid"></iframe>
		<script>pay.src = "//b.test:" + location.port + "/mid"</script>`,
	"/mid": `<body style="margin:0;height:3000px"><input aria-label=Holder style="position:absolute;left:20px;top:1010px">
		<div id=host style="position:absolute;top:1100px"></div><script>
		host.attachShadow({ mode: "closed" }).innerHTML = "<iframe style='border:0' src='//a.test:" + location.port + "/deep'></iframe>"; scrollTo(0, 1000)</script>`,
	"/deep": `<body style="margin:0"><button style="display:block" onclick="fetch('/clicked'); this.textContent = 'Done'">Deep</button>
		<iframe sandbox srcdoc="<a href=#>Sandboxed</a>"></iframe>`,
}

func TestFramesAtAnyDepth(t *testing.T) {
	u, server := open(t, framed)
	u.Prints(`print(snapshot())`, `@e1 button "Top"
@e2 Iframe "Pay"
  @e3 textbox "Holder"
  @e4 Iframe
    @e5 button "Deep"
    @e6 Iframe
      @e7 link "Sandboxed"`)
	u.Prints(`
box = get_box("@e3")
print(box["x"], box["y"], get_box("@e5")["y"], get_text((110, 160)), find(text="sandboxed"), find_all(role="button"))
fill("@e3", "Ada")
click("@e5")
print(get_value("@e3"), get_text("@e5"))
print(snapshot(selector="@e4").splitlines()[1])`, "125 65 155 Deep @e7 ['@e1', '@e5']\nAda Done\n  @e5 button \"Done\"")
	testkit.Eventually(t, "the click", func() bool { return len(server.Requests("/clicked")) == 1 })
	u.Run(`get_value("input", timeout=0)`).Exit(1).Err(`/mid: @e3 textbox "Holder"`, "frame(")
	u.Prints(`frame("#pay")
print(get_value("input"), snapshot().splitlines()[0])`, `Ada @e3 textbox "Holder" value="Ada"`)
}

func TestFramesThatLoadedBeforeAttaching(t *testing.T) {
	t.Parallel()
	pages := maps.Clone(framed)
	pages["/"] += `<script>onload = () => (document.title = "Loaded")</script>`
	server, browser, u := testkit.Serve(t, pages), testkit.StartBrowser(t, ""), testkit.New(t)
	tab := browser.Open(server.At("a.test"))
	testkit.Eventually(t, "the page has loaded", func() bool { return browser.Titles()[tab] == "Loaded" })
	u.Prints(prelude+fmt.Sprintf(`
switch_tab(%q)
print([e["name"] for e in elements() if e["name"]])
fill(ref("Holder"), "Ada")
click(ref("Deep"))
print(get_value(ref("Holder")), ref("Done") != "")`, tab), "['Top', 'Pay', 'Holder', 'Deep', 'Sandboxed']\nAda True", "--cdp", browser.Port)
}

func TestShadowRoots(t *testing.T) {
	u := show(t, `<x-outer><template shadowrootmode=open><h2>Outer <slot name=title></slot></h2><x-inner><template shadowrootmode=open>
			<label>Deep <input id=deep></label><p>Deep text <slot></slot></p></template><slot></slot></x-inner></template>
		<b slot=title>title</b>slotted<button slot=nowhere>Unslotted</button></x-outer>
		<script>const trap = '<template shadowrootmode="closed">'</script>`)
	u.Prints(`
expect_element("x-outer #deep")
expect_text("Deep text slotted")
fill("getByLabel('Deep')", "v")
print(get_text().splitlines(), get_text("text=deep text"), is_visible("button"))
print([e["name"] for e in elements()], get_value("#deep"))`, `['Outer title', 'Deep', 'Deep text slotted'] Deep text slotted False
['Outer title', 'Deep'] v`)
}

func TestClosedShadowRoots(t *testing.T) {
	u := show(t, strings.Repeat("<div>", 200)+`<span id=host>light</span>`+strings.Repeat("</div>", 200)+`<p id=later></p><script>
		function close(host, html) { const root = host.attachShadow({ mode: "closed" }); root.innerHTML = html; return root }
		const inner = close(close(host, "<button><slot></slot></button><p></p>").querySelector("p"), "<input aria-label=Inner>");
		</script>`)
	u.Prints(prelude+`
print([e["name"] for e in elements()])
fill(ref("Inner"), "typed")
js("""void close(later, "<button onclick='document.title = 1'>Later</button>")""")
click(find(name="Later"))
print(js("inner.firstChild.value + document.title"))`, "['light', 'Inner']\ntyped1")
}
