// Package viewer tests `report`, `view` and `inspect` by opening them in a second session.
package viewer

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// serve starts a command that prints an address and stays up.
func serve(t *testing.T, u *testkit.User, args ...string) string {
	t.Helper()
	cmd := u.Command(args...)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Signal(os.Interrupt); _ = cmd.Wait() })
	url, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(url)
}

func TestReportShowsEverythingAsText(t *testing.T) {
	u, reader := testkit.New(t), testkit.New(t)
	const hostile = `</script><img src=x onerror=document.title='owned'>`
	site := testkit.Serve(t, testkit.Pages{"/": `<h1>Shop</h1><script>console.log("from the page")</script>`})
	u.OK(fmt.Sprintf("goto_url(%q)\nnote(%q)\ncapture_screenshot('first')", site.URL, hostile))
	u.Run(`js("missing()")`).Exit(1)
	u.OK("", "report", "-o", "report.html")
	copied := testkit.Serve(t, testkit.Pages{"/": u.Read("report.html")})
	text := reader.OK(fmt.Sprintf(`
goto_url(%q)
js("document.querySelectorAll('details').forEach(d => d.open = true)")
print(js("document.body.innerText"), js("[document.title, [...document.querySelectorAll('#runs img')].map(i => i.naturalWidth)]"), page_errors())`, copied.URL))
	for _, part := range []string{"2 scripts", "1 failed", "goto_url", hostile, "missing is not defined", "from the page", "GET 200", "['bexec: " + u.Session + "', [1280, 1280]] []"} {
		if !strings.Contains(text, part) {
			t.Errorf("the report lacks %q:\n%s", part, text)
		}
	}
	for _, r := range copied.Requests("") {
		if r.Path != "/" {
			t.Errorf("the report fetched %s", r.Path)
		}
	}
}

func TestPersonTakesOver(t *testing.T) {
	u, person := testkit.New(t), testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{
		"/": `<form action=/in onsubmit="return confirm('Sure?')"><input name=code style="position:fixed;left:540px;top:330px;width:200px;height:60px"></form>`, "/in": "in",
	})
	u.OK(fmt.Sprintf("goto_url(%q)", site.URL))
	url := serve(t, u, "view")
	person.OK(fmt.Sprintf(`
goto_url(%q)
assert wait_for_js("document.getElementById('screen').naturalWidth > 0", timeout=30)
check("#control")
click("#screen")
for key in ["a", "B", " ", "+", "é", "x", "Backspace", "Enter"]:
    press_key(key)
click("#accept", timeout=30)`, url))
	testkit.Eventually(t, "the form is sent", func() bool { return len(site.Requests("/in")) == 1 })
	if got := site.Requests("/in")[0].Query; got != "code=aB+%2B%C3%A9" {
		t.Errorf("the server got %q", got)
	}
	u.OK(`note("happening now")`)
	person.OK(`expect_text("happening now", timeout=30)`)

	base := url[:strings.LastIndex(url[:len(url)-1], "/")]
	for _, path := range []string{"/", "/stream", "/wrong/"} {
		if reply, err := http.Get(base + path); err != nil || reply.Body.Close() != nil || reply.StatusCode != http.StatusNotFound {
			t.Errorf("%s without the token: %v, %v", path, reply, err)
		}
	}
}

func TestViewAndInspectObeyPolicy(t *testing.T) {
	u := testkit.New(t)
	u.OK("page_info()", "--policy", u.Write("policy.json", `{"deny": ["click"]}`))
	reply, err := http.Post(serve(t, u, "view")+"input", "", strings.NewReader(`{"tab": "t1", "kind": "down"}`))
	if err != nil || reply.Body.Close() != nil || reply.StatusCode != http.StatusForbidden {
		t.Errorf("%v, %v", reply, err)
	}
	u.Cmd("inspect", "--no-open").Exit(4)
}

func TestInspectRelaysTheProtocol(t *testing.T) {
	u := testkit.New(t)
	u.OK(`js("window.mark = 'this tab'")`)
	_, address, _ := strings.Cut(serve(t, u, "inspect", "--no-open"), "?ws=")
	socket, _, err := websocket.Dial(t.Context(), "ws://"+address, nil)
	if err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{
		`{"id":1,"method":"Runtime.evaluate","params":{"expression":"mark"}}`: "this tab", `{"id":2,"method":"No.such"}`: `"error"`,
	} {
		_ = socket.Write(t.Context(), websocket.MessageText, []byte(command))
		if _, reply, err := socket.Read(t.Context()); err != nil || !strings.Contains(string(reply), want) {
			t.Errorf("%s: %s, %v", command, reply, err)
		}
	}
	_ = socket.CloseNow()
	u.Prints(`print(js("mark"), len(list_tabs()))`, "this tab 1")
}
