package evidence

import (
	"fmt"
	"net/http"
	"testing"

	"bexec/internal/testkit"
)

func TestRoutesStayUntilRemoved(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": "home", "/api": "real"})
	u.OK(`route("**/api", body="older"); route("**/api*", status=418, body={"a": 1}); route("**/gone", abort=True); route("**/empty", status=204)`)
	u.Prints(fmt.Sprintf(`
new_tab(%q)
ask = "url => fetch(url, {headers: {'X-A': '1'}}).then(async r => r.status + ' ' + await r.text(), () => 'failed')"
print(js(ask, "/api?x=1"), js(ask, "%s/api"), js(ask, "/gone"), js(ask, "/empty"), sep="|")
unroute("**/api*")
print(js(ask, "/api"))
unroute()
print(js(ask, "/api"))`, site.At("a.test"), site.At("b.test")), `418 {"a":1}|418 {"a":1}|failed|204 `+"\n200 older\n200 real")
	if n := len(site.Requests("/api")) + len(site.Requests("/gone")); n != 1 {
		t.Errorf("%d routed requests reached the server, want the last alone", n)
	}
	u.Run(`unroute("**/never")`).Exit(1).Err("no route")
}

func TestHeadersGoToOneOrigin(t *testing.T) {
	u := testkit.New(t)
	other := testkit.Serve(t, testkit.Pages{"/": "other"})
	site := testkit.Serve(t, testkit.Pages{"/": `<img src="` + other.URL + `/pixel">`})
	site.Handle("/away", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL, http.StatusFound) })
	u.OK(fmt.Sprintf(`set_headers(%[1]q, {"X-Key": "k"}); goto_url(%[1]q); goto_url("%[1]s/away"); set_headers(%[1]q, {}); goto_url("%[1]s/?plain")`, site.URL))
	for _, r := range site.Requests("/") {
		if (r.Header.Get("X-Key") == "k") != (r.Query == "") {
			t.Errorf("the origin got %+v", r)
		}
	}
	for _, r := range other.Requests("") {
		if r.Header.Get("X-Key") != "" {
			t.Errorf("another origin got %+v", r)
		}
	}
	u.Run(`set_headers("https://a.test", {"X": "a\r\nY: b"})`).Exit(1).Err("line breaks")
}

func TestEmulationReachesLaterTabs(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": `<meta name=viewport content="width=device-width">`})
	u.OK(`set_device("iphone 15"); set_media("dark"); set_media(reduced_motion=True); set_geolocation(48.5, 2.25)`)
	u.Prints(fmt.Sprintf(`
new_tab(%q)
seen = "[innerWidth, devicePixelRatio, navigator.maxTouchPoints > 0, navigator.userAgent.includes('iPhone')]"
media = "['(prefers-color-scheme: dark)', '(prefers-reduced-motion: reduce)'].map(q => matchMedia(q).matches)"
print(js(seen), js(media), js("new Promise((ok, no) => navigator.geolocation.getCurrentPosition(p => ok(p.coords.latitude), no))"))
set_viewport(800, 600, scale=2)
set_media()
print(js(seen), js(media))
reach = "fetch('/?probe').then(() => true, () => false)"
set_offline()
print(js("navigator.onLine"), js(reach))
set_offline(False)
print(js("navigator.onLine"), js(reach))`, site.URL), `
[393, 3, True, True] [True, True] 48.5
[800, 2, False, False] [False, False]
False False
True True`)
	u.Run(`set_device("iPhon 15")`).Exit(1).Err("did you mean iPhone 15?")
	u.Run(`set_viewport(0, 5)`).Exit(1).Err("ValueError")
	u.Run(`set_geolocation(200, 5)`).Exit(1).Err("latitude comes first")
}
