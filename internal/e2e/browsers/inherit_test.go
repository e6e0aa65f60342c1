//go:build unix

package browsers

import (
	"fmt"
	"net/http"
	"testing"

	"bexec/internal/testkit"
)

func TestWhatScriptsSetUpOutlivesTheSocketAndTheBrowser(t *testing.T) {
	site := testkit.Serve(t, testkit.Pages{"/": "<title>page</title>", "/pay": "real"})
	site.Handle("/echo", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("X-Tenant")) })
	setUp := fmt.Sprintf(`
goto_url(%[1]q)
route("**/pay", body="mock")
set_headers(%[1]q, {"X-Tenant": 7, "X-None": None})
set_viewport(500, 400)
set_media("dark")
add_init_script("window.order = (window.order ?? '') + 'a'")
add_init_script("order += 'b'")
`, site.URL)
	const look = `
set_media(reduced_motion=True)
print(js("fetch('/pay').then(r => r.text())"), js("fetch('/echo').then(r => r.text())"), js("innerWidth"), js("matchMedia('(prefers-color-scheme: dark)').matches"))
reload()
print(js("order"))
unroute()
print(js("fetch('/pay').then(r => r.text())"))
`
	const want = "mock 7 500 True\nab\nreal\n"

	attached := testkit.New(t)
	attached.OK(setUp, "--cdp", testkit.StartBrowser(t, "").Socket)
	attached.Cmd("recover", "reconnect-websocket").Exit(0)
	attached.Prints(look, want)

	managed := testkit.Alone(t)
	managed.OK(setUp + "set_geolocation(48, 2)")
	managed.KillBrowser()
	testkit.Eventually(t, "the daemon knows", func() bool { return managed.Daemon().Sessions[0].Connection != "connected" })
	managed.Prints(fmt.Sprintf("goto_url(%q)", site.URL)+look+
		`print(js("new Promise((ok, no) => navigator.geolocation.getCurrentPosition(p => ok(p.coords.latitude), no))"))`, want+"48")
}
