package guards

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"bexec/internal/testkit"
)

const allow = "--allowed-domains=in.localhost"

// outside is a server that no guarded browser may reach. It counts connections and
// datagrams, so that even a bare preconnect shows.
type outside struct {
	port     string
	udpPort  int
	contacts atomic.Int32
}

func newOutside(t *testing.T) *outside {
	tcp, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	udp, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tcp.Close(); udp.Close() })
	o := &outside{udpPort: udp.LocalAddr().(*net.UDPAddr).Port}
	_, o.port, _ = net.SplitHostPort(tcp.Addr().String())
	go func() {
		for conn, err := tcp.Accept(); err == nil; conn, err = tcp.Accept() {
			o.contacts.Add(1)
			conn.Close()
		}
	}()
	go func() {
		for _, err := udp.Read(make([]byte, 1)); err == nil; _, err = udp.Read(make([]byte, 1)) {
			o.contacts.Add(1)
		}
	}()
	return o
}

// at gives each kind of request a host of its own, so that each block is reported by name.
func (o *outside) at(kind string) string { return "http://" + kind + ".localhost:" + o.port + "/" }

func (o *outside) untouched(t *testing.T) {
	t.Helper()
	if n := o.contacts.Load(); n > 0 {
		t.Errorf("the server off the list was contacted %d times", n)
	}
}

// leaks serves a page for each way of starting a request, and returns their names.
func leaks(t *testing.T, out *outside) (site string, kinds []string) {
	pages := testkit.Pages{
		"/worker.js":  fmt.Sprintf(`fetch(%q)`, out.at("worker")),
		"/shared.js":  fmt.Sprintf(`fetch(%q)`, out.at("sharedworker")),
		"/service.js": fmt.Sprintf(`oninstall = e => e.waitUntil(fetch(%q))`, out.at("serviceworker")),
	}
	for kind, html := range map[string]string{
		"link":          `<a href="URL">go</a><script>onload = () => document.links[0].click()</script>`,
		"form":          `<form action="URL" method=post></form><script>onload = () => document.forms[0].submit()</script>`,
		"redirect":      `<img src=/302>`,
		"refresh":       `<meta http-equiv=refresh content="0;url=URL">`,
		"script":        `<script>location = "URL"</script>`,
		"popup":         `<script>open("URL")</script>`,
		"iframe":        `<iframe src="URL"></iframe>`,
		"image":         `<link rel=preconnect href="URL"><img src="URL">`,
		"prefetch":      `<link rel=prefetch href="URL">`,
		"fetch":         `<script>fetch("URL")</script>`,
		"beacon":        `<script>navigator.sendBeacon("URL", "x")</script>`,
		"worker":        `<script>w = new Worker("/worker.js")</script>`,
		"sharedworker":  `<script>w = new SharedWorker("/shared.js")</script>`,
		"serviceworker": `<script>navigator.serviceWorker.register("/service.js")</script>`,
		"websocket":     `<script>s = new WebSocket("URL".replace("http", "ws"))</script>`,
		"eventsource":   `<script>s = new EventSource("URL")</script>`,
	} {
		pages["/"+kind], kinds = strings.ReplaceAll(html, "URL", out.at(kind)), append(kinds, kind)
	}
	server := testkit.Serve(t, pages)
	server.Handle("/302", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, out.at("redirect"), http.StatusFound)
	})
	return server.At("in.localhost"), kinds
}

// sendUDP opens a page and tries WebTransport, STUN and TURN from it.
const sendUDP = `new_tab(%[1]q)
js("""new Promise(done => {
	new WebTransport("https://127.0.0.1:%[2]d/").ready.catch(() => {});
	const c = new RTCPeerConnection({iceServers: [{urls: ["stun:127.0.0.1:%[2]d", "turn:127.0.0.1:%[3]s?transport=tcp"], username: "u", credential: "p"}]});
	c.onicegatheringstatechange = () => c.iceGatheringState == "complete" && done();
	c.createDataChannel("x");
	c.setLocalDescription();
	setTimeout(done, 2000);
})""")`

// nothingLeaks opens every page of leaks, and waits until each block has been reported.
func nothingLeaks(t *testing.T, b *testkit.User, flags ...string) {
	out := newOutside(t)
	site, kinds := leaks(t, out)
	script := ""
	for _, kind := range kinds {
		script += fmt.Sprintf("try:\n    new_tab(%q)\nexcept PolicyError:\n    pass\n", site+"/"+kind)
	}
	script += fmt.Sprintf(sendUDP, site+"/fetch", out.udpPort, out.port)
	reports := b.Run(script, append(flags, allow)...).Exit(0).Stderr
	for _, kind := range kinds {
		testkit.Eventually(t, "the "+kind+" is reported", func() bool {
			if strings.Contains(reports, " "+kind+".localhost is blocked") {
				return true
			}
			reports += b.Run("list_tabs()").Stderr
			return false
		})
	}
	out.untouched(t)
	for line := range strings.Lines(reports) {
		if strings.Contains(line, "is blocked") && !strings.Contains(line, ".localhost is") && !strings.Contains(line, "127.0.0.1 is") {
			t.Errorf("no page asked for this: %s", line)
		}
	}
}

func TestNoKindOfRequestLeavesTheAllowlist(t *testing.T) { nothingLeaks(t, testkit.New(t)) }

func TestNoKindOfRequestLeavesTheAllowlistWithAProfile(t *testing.T) {
	b := testkit.New(t)
	nothingLeaks(t, b, "--profile", "profile")
}

func TestAnAttachedBrowserIsHeldToTheAllowlistOrRefused(t *testing.T) {
	site := testkit.Serve(t, testkit.Pages{"/": "hi"})
	loose := testkit.StartBrowser(t, "")
	testkit.New(t).Run(fmt.Sprintf("goto_url(%q)", site.At("in.localhost")), "--cdp", loose.Port, allow).Exit(2).Err("cannot be held", "WebRTC")
	if len(site.Requests("")) > 0 {
		t.Error("the refused session loaded a page")
	}

	tight := testkit.StartBrowser(t, "", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp")
	theirs, b := tight.Open("about:blank"), testkit.New(t)
	nothingLeaks(t, b, "--cdp", tight.Port)
	b.Run(fmt.Sprintf(`cdp("Target.attachToTarget", targetId=%q, flatten=True)`, theirs)).Exit(4)
	b.Run(fmt.Sprintf(`switch_tab(%q)`, theirs)).Exit(1)
	b.Run(fmt.Sprintf(`js("1", target_id=%q)`, theirs)).Exit(1)
}

// The check of WebRTC above means something only if an unguarded page does send its datagram.
func TestAnUnguardedPageReachesTheSTUNServer(t *testing.T) {
	out, site := newOutside(t), testkit.Serve(t, testkit.Pages{"/": "hi"})
	testkit.New(t).OK(fmt.Sprintf(sendUDP, site.URL, out.udpPort, out.port))
	testkit.Eventually(t, "a datagram arrives", func() bool { return out.contacts.Load() > 0 })
}

func TestHelpersRaiseOnABlockedAddress(t *testing.T) {
	b, out := testkit.New(t), newOutside(t)
	site, _ := leaks(t, out)
	secret := b.Write("secret.html", "secret")
	b.OK(fmt.Sprintf("goto_url(%q)", site+"/fetch"), allow)
	for _, call := range []string{"goto_url", "new_tab", "http_get", "read", "download"} {
		for _, url := range []string{out.at("direct"), "http://127.0.0.1:" + out.port, site + "/302"} {
			b.Run(fmt.Sprintf("%s(%q)", call, url)).Exit(4).Err("PolicyError", "is blocked")
		}
	}
	for _, url := range []string{"file://" + secret, "view-source:file://" + secret, "chrome://version"} {
		b.Run(fmt.Sprintf("goto_url(%q)", url)).Exit(4)
	}
	b.Run(fmt.Sprintf("with session('other-%s'):\n    goto_url(%q)", b.Session, out.at("direct"))).Exit(4)
	out.untouched(t)
}

func TestRawCommandsCannotGetRoundTheList(t *testing.T) {
	b, other, out := testkit.New(t), testkit.New(t), newOutside(t)
	site := testkit.Serve(t, testkit.Pages{"/": "<title>in</title>"}).At("in.localhost")
	theirs := other.OK(`print(new_tab())`, "--allowed-domains=*.localhost")
	b.OK(fmt.Sprintf("goto_url(%q)", site), allow)
	for _, call := range []string{
		`cdp("Target.createBrowserContext")`,
		`cdp("Target.createBrowserContext", proxyServer="direct://")`,
		`cdp("Target.createTarget", url="about:blank", browserContextId="0")`,
		`cdp("Target.createTarget", url=OUT, browserContextId=current_tab()["browserContextId"])`,
		`cdp("Target.attachToTarget", targetId=THEIRS, flatten=True)`,
		`cdp("Target.attachToBrowserTarget")`,
		`cdp("Target.exposeDevToolsProtocol", targetId=current_tab()["targetId"])`,
		`cdp("Target.sendMessageToTarget", message="{}", targetId=current_tab()["targetId"])`,
		`cdp("Page.navigate", url=OUT)`,
		`cdp("Page.navigate", url="file:///")`,
		`cdp("Network.loadNetworkResource", url=OUT, options={})`,
		`cdp_batch([("Page.enable", {}), ("Page.navigate", {"url": "file:///"})])`,
	} {
		b.Run(fmt.Sprintf("OUT, THEIRS = %q, %q\n%s", out.at("raw"), theirs, call)).Exit(4)
	}
	b.Prints(fmt.Sprintf(`
print(cdp("Runtime.evaluate", expression="document.title")["result"]["value"])
made = cdp("Target.createTarget", url="about:blank")["targetId"]
print(made in [t["targetId"] for t in list_tabs()])
attached = cdp("Target.attachToTarget", targetId=made, flatten=True)["sessionId"]
print(cdp("Runtime.evaluate", session_id=attached, awaitPromise=True, expression="fetch('%s').catch(e => 'failed')")["result"]["value"])
`, out.at("raw")), "in\nTrue\nfailed")
	out.untouched(t)
}

func TestDenylistBlocksSubdomainsAndAllowsTheRest(t *testing.T) {
	b, out := testkit.New(t), newOutside(t)
	site := testkit.Serve(t, testkit.Pages{"/": `<title>ok</title><img src="` + out.at("x.ads") + `">`})
	b.Run(fmt.Sprintf("print(goto_url(%q)['title'])", site.At("any.test")), "--denied-domains=ads.localhost").Exit(0).Out("ok").Err("x.ads.localhost is blocked")
	b.Prints(`p = nav_policy("www.ads.localhost"); print(p["restricted"], p["allow"], p["deny"], p["allowed"], nav_policy("any.test")["allowed"])`,
		"True [] ['ads.localhost'] False True")
	out.untouched(t)
}

func TestTighteningALiveSessionCutsWhatIsOpen(t *testing.T) {
	b, cut := testkit.New(t), make(chan struct{})
	site := testkit.Serve(t, testkit.Pages{"/": "hi"})
	site.Handle("/stream", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		_, _ = io.WriteString(w, "x")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		close(cut)
	})
	late := site.At("late.localhost")
	b.OK(fmt.Sprintf(`new_tab(%q); new_tab(%q); js("fetch('%s/stream').then(r => { window.kept = r })")`, late, site.At("in.localhost"), late),
		"--allowed-domains=*.localhost")
	b.Run("pass", allow).Exit(0).Err("Tab t1 is now blank")
	testkit.Eventually(t, "the stream is cut", func() bool {
		select {
		case <-cut:
			return true
		default:
			return false
		}
	})
	b.Run(fmt.Sprintf("goto_url(%q)", late), "--allowed-domains=*.localhost").Exit(4)
}

func TestTighteningLeavesNoWayBackToAFile(t *testing.T) {
	b := testkit.New(t)
	b.OK(fmt.Sprintf("goto_url(%q)", "file://"+b.Write("secret.html", "secret")), "--denied-domains=ads.localhost")
	b.Prints(`print(js("[location.href, history.length]"))`, "['about:blank', 1]", allow)
}

func TestAListForAnUnguardedLiveSessionIsRefusedAndChangesNothing(t *testing.T) {
	b, site := testkit.New(t), testkit.Serve(t, testkit.Pages{"/": "<title>kept</title>"})
	b.OK(fmt.Sprintf("goto_url(%q)", site.URL))
	b.Run("print('ran')", allow).Exit(2).Err("already open without a domain list").Lacks("ran")
	b.Prints(`print(page_info()["title"], nav_policy()["restricted"])`, "kept False")
}

func TestAFailedConnectionBehindTheListNamesItsCause(t *testing.T) {
	listener, _ := net.Listen("tcp4", "127.0.0.1:0")
	listener.Close()
	testkit.New(t).Run(fmt.Sprintf("goto_url('http://%s')", listener.Addr()), "--allowed-domains=127.0.0.1").Exit(1).Err("NavigationError", "connection refused")
}
