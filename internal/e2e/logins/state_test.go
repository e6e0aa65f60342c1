package logins

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

// stateSite sets cookies and storage at /set. The title of /get says what its first script, and the server, found.
func stateSite(t *testing.T) *testkit.Server {
	site := testkit.Serve(t, testkit.Pages{"/plain": "plain"})
	site.Handle("/set", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: "cookie-" + r.Host[:1], HttpOnly: true})
		html(`<script>localStorage.k = "local-" + location.host[0]; sessionStorage.k = "tab-" + location.host[0]</script>`)(w, r)
	})
	site.Handle("/get", func(w http.ResponseWriter, r *http.Request) {
		html(fmt.Sprintf(`<script>document.title = [%q, localStorage.k, sessionStorage.k].join()</script>%[1]s`, r.Header.Get("Cookie")))(w, r)
	})
	return site
}

func setOnTwoSites(site *testkit.Server) string {
	return fmt.Sprintf("goto_url(%q); goto_url(%q)\n", site.At("a.test")+"/set", site.At("b.test")+"/set")
}

func getOnTwoSites(site *testkit.Server) string {
	return fmt.Sprintf(`print(goto_url(%q)["title"], goto_url(%q)["title"], len(list_tabs()))`, site.At("a.test")+"/get", site.At("b.test")+"/get")
}

const bothSites = "sid=cookie-a,local-a, sid=cookie-b,local-b,tab-b 1"

func TestStateOutlivesTheSession(t *testing.T) {
	u, site := testkit.New(t), stateSite(t)
	u.OK(setOnTwoSites(site) + `save_state("plain.json"); save_state("sealed", encrypt=True); save_state("sealed")`)
	isOwnerOnly(t, filepath.Join(u.Dir, "plain.json"))
	if !strings.Contains(u.Read("plain.json"), `"httpOnly": true`) || strings.Contains(u.Read("sealed"), "cookie-a") {
		t.Errorf("plain: %s\nsealed: %q", u.Read("plain.json"), u.Read("sealed"))
	}
	u.Cmd("session", "close")
	u.Prints(`print(load_state("sealed")); `+getOnTwoSites(site), "{'cookies': 2, 'origins': 2}\n"+bothSites)
	u.Cmd("session", "close")
	u.Prints(getOnTwoSites(site), bothSites, "--state", "plain.json")
	u.Prints(`clear_cookies()`, "", "--state", "plain.json")
	u.Prints(`print(cookies())`, "[]", "--state", "plain.json")
	if got := site.Requests("/"); len(got) > 0 {
		t.Errorf("saving or loading reached the site: %v", got)
	}
}

func TestBadStateFileIsLoud(t *testing.T) {
	u := testkit.New(t)
	u.Write("cut.json", `{"cookies": [{"name": "sid", "value": "TOPSECRET`)
	u.Run(`print(cookies())`, "--state", "cut.json").Exit(1).Err("cut short").Lacks("TOPSECRET", "[]\n")
	u.Run(`print(cookies())`, "--state", "missing.json").Exit(1).Err("missing.json")
	u.Run(`save_state(".")`).Exit(1).Err("not a regular file")
}

func TestAgentBrowserState(t *testing.T) {
	u, site := testkit.New(t), stateSite(t)
	key := sha256.Sum256([]byte("their key"))
	block, _ := aes.NewCipher(key[:])
	gcm, _ := cipher.NewGCMWithRandomNonce(block)
	u.Write("theirs.json.enc", string(gcm.Seal(nil, nil, fmt.Appendf(nil, `{
		"cookies": [{"name": "sid", "value": "1", "domain": "a.test", "path": "/", "expires": -1, "size": 4, "httpOnly": true, "secure": false, "session": true}],
		"origins": [{"origin": %q, "localStorage": [{"name": "k", "value": "2"}], "sessionStorage": [{"name": "k", "value": "3"}]}]}`, site.At("a.test")), nil)))
	script := fmt.Sprintf(`load_state("theirs.json.enc"); print(goto_url(%q)["title"])`, site.At("a.test")+"/get")
	u.Run(script).Exit(1).Err("AGENT_BROWSER_ENCRYPTION_KEY")
	u.Env = append(u.Env, "AGENT_BROWSER_ENCRYPTION_KEY=their key")
	u.Prints(script, "sid=1,2,3")
}

func TestIndexedDBIsDisclosed(t *testing.T) {
	u, site := testkit.New(t), stateSite(t)
	u.Run(fmt.Sprintf(`
goto_url(%q)
js("""new Promise(done => {
  const open = indexedDB.open("d")
  open.onupgradeneeded = () => open.result.createObjectStore("s").put("token", 1)
  open.onsuccess = () => done(1)
})""")
goto_url("about:blank")
save_state("s.json")`, site.URL+"/plain")).Exit(0).Err("IndexedDB is not saved", site.URL)
}

func TestServiceWorkerStaysOutOfSaving(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{
		"/sw.js": `onfetch = e => e.respondWith(new Response("<script>localStorage.k = 'spoilt'</script>", {headers: {"Content-Type": "text/html"}}))`,
		"/app":   `<script>localStorage.k = "kept"; navigator.serviceWorker.register("/sw.js")</script>`,
	})
	u.OK(fmt.Sprintf(`goto_url(%q); js("navigator.serviceWorker.ready.then(() => 1)"); goto_url("about:blank"); save_state("s.json")`, site.URL+"/app"))
	if saved := u.Read("s.json"); !strings.Contains(saved, "kept") {
		t.Error(saved)
	}
}

func TestCookies(t *testing.T) {
	u, site := testkit.New(t), stateSite(t)
	a := site.At("a.test")
	u.Write("curl.txt", "curl ^\""+a+"/x^\" ^\r\n  -b ^\"sid=a^%^2Fb; theme=dark^\"")
	u.Write("cookies.txt", "# Netscape HTTP Cookie File\n#HttpOnly_.b.test\tTRUE\t/\tFALSE\t0\tsid\tnetscape\nb.test\tFALSE\t/\tFALSE\t1000\told\tgone\n")
	u.Write("header.txt", "Cookie: here=1")
	u.Run(`import_cookies("header.txt")`).Exit(1).Err("url=")
	u.Run(fmt.Sprintf(`
print(import_cookies("curl.txt"), import_cookies("cookies.txt"))
print(goto_url(%q)["title"], goto_url(%q)["title"])
import_cookies("header.txt")
set_cookies({"name": "token", "value": "a-long-token"})
print([c["name"] for c in cookies(%[1]q)], clear_cookies("a.test", name="theme"), len(cookies()))
set_cookies([{"name": "broken", "value": "a;b"}])`, site.At("www.b.test")+"/get", a+"/get")).
		Exit(1).Out("2 1\nsid=netscape,, sid=a%2Fb; theme=dark,,\n['sid'] 1 4").Err("1 of 2 cookies had expired", `"broken" for a.test`)
	lacksEverywhere(t, filepath.Join(u.SessionDir(), "events.jsonl"), "a-long-token")
}

func TestStateUnderAnAllowlist(t *testing.T) {
	u, site := testkit.New(t), stateSite(t)
	u.OK(setOnTwoSites(site), "--restore")
	u.Cmd("session", "close")
	u.Run(fmt.Sprintf(`print(goto_url(%q)["title"])`, site.At("a.test")+"/get"), "--restore", "--allowed-domains=a.test").
		Exit(0).Out("sid=cookie-a,local-a,").Err("A saved tab was not opened")
	if got := site.Requests("/set"); len(got) != 2 {
		t.Errorf("the denied site was reached: %v", got)
	}
}
