// Package evidence tests the console and network logs, routes, HAR and emulation.
package evidence

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"bexec/internal/script"
	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestConsoleAndErrorsFromTheFirstByte(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/frame": `<script>console.log("framed")</script>`})
	top := testkit.Serve(t, testkit.Pages{"/": `<script>console.warn("%s is %d%c", "n", 3, "color:red", {a: 1, b: "x"}, [1, null], undefined)</script>
		<script>throw new TypeError("early")</script><script>Promise.reject("lonely")</script>
		<iframe src="` + site.At("b.test") + `/frame"></iframe>`})
	u.Prints(fmt.Sprintf(`
goto_url(%q)
first = console_log()
print([(m["type"], m["text"]) for m in first], first == console_log())
print([e["message"] for e in page_errors()])
js("console.log('later')")
print([m["text"] for m in console_log(since=first[-1]["id"])], console_log(since=time.time() + 60))
new_tab()
print(console_log(), len(console_log(all_tabs=True)))`, top.At("a.test")), `
[('warning', 'n is 3 {a: 1, b: "x"} [1, null] undefined'), ('log', 'framed')] True
['TypeError: early', 'lonely']
['later'] []
[] 3`)
}

func TestBuffersCountWhatTheyDrop(t *testing.T) {
	u := testkit.New(t)
	u.Run(`
js("for (let i = 0; i < 2500; i++) console.log(i, {})")
log = console_log()
print(len(log), log[-1]["text"])`).Exit(0).Out("1000 2499").Err("1500 older entries")
	u.Run(`console_log(since=2400)`).Exit(0).Lacks("dropped")
}

func TestNetworkLogAndBodiesAfterNavigation(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": "<p>first</p>", "/api.json": `{"name": "Zoë"}`, "/dot.png": "\x89PNG\x00\xff"})
	site.Handle("/old", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/api.json", http.StatusFound) })
	u.Prints(fmt.Sprintf(`
goto_url(%q)
js("await (await fetch('/old')).text(); await (await fetch('/dot.png')).blob(); await fetch('http://127.0.0.1:1/').catch(() => {})")
goto_url(%q)
old, api, dot, dead = network_log("fetch")
print(old["status"], old["redirect"] == api["url"], api["status"], api["mime_type"], api["size"] > 0, dead["status"], "error" in dead)
print(json.loads(response_body(api["id"])), response_body(dot), response_body(network_log()[0]))
for bad in (old, 99999):
    try:
        response_body(bad)
    except BrowserError as e:
        print("raised")`, site.At("a.test"), site.At("b.test")), `
302 True 200 application/json True 0 True
{'name': 'Zoë'} b'\x89PNG\x00\xff' <p>first</p>
raised
raised`)
}

func TestCredentialsStayOutOfEvidence(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": `<form method=post action=/in><input type=password name=p id=p oninput="console.log(value)"></form>`, "/in": "in"})
	var result script.Result
	u.Run(fmt.Sprintf(`
start_har(bodies=True)
goto_url(%q)
js("""await fetch('/in?password=' + 'query' + 'leak', {method: 'POST', headers: {Authorization: 'Bearer header' + 'leak'},
      body: JSON.stringify({user: 'shown', cardNumber: 4111 * 1e12})})""")
fill_input("#p", "typed leak&")
js("p.form.submit()")
expect_url("**/in")
print(network_log(details=True), console_log())
stop_har("out.har")
raise RuntimeError("stop")`, site.URL), "--json").Exit(1).JSON(&result)
	if posts := site.Requests("/in"); len(posts) != 2 || posts[1].Body != "p=typed+leak%26" {
		t.Fatalf("the server got %+v", posts)
	}
	for name, text := range map[string]string{
		"output": result.Text, "HAR": u.Read("out.har"),
		"trace": u.Read(filepath.Join(result.Error.Trace, "network.json")) + u.Read(filepath.Join(result.Error.Trace, "console.json")),
	} {
		if strings.Contains(text, "leak") || strings.Contains(text, "4111000") || !strings.Contains(text, "shown") {
			t.Errorf("%s: %s", name, text)
		}
	}
	u.Prints(`
log = json.load(open("out.har"))["log"]
print(log["version"], [(e["request"]["method"], e["response"]["status"]) for e in log["entries"] if "favicon" not in e["request"]["url"]])
print("<form" in log["entries"][0]["response"]["content"]["text"])`, "1.2 [('GET', 200), ('POST', 200), ('POST', 200)]\nTrue")
	u.Run("stop_har()").Exit(1).Err("start_har")
}
