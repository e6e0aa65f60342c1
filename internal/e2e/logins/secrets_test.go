package logins

import (
	"fmt"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pquerna/otp/totp"

	"bexec/internal/testkit"
)

const (
	formPage = `<form method=post action=/sent><input id=plain name=plain><input id=pw name=pw type=password><button>Go</button></form>`
	seed     = "JBSWY3DPEHPK3PXP"
)

func setSecret(u *testkit.User, domain, name, value string, flags ...string) {
	u.Run(value+"\n", append([]string{"secrets", "set", "--domain", domain, "--name", name, "--stdin"}, flags...)...).Exit(0).Lacks(value)
}

func TestSecretIsTypedAndNeverSeen(t *testing.T) {
	const value = `Zq7 "wolf"&<é>/+moon`
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": formPage + `<script>plain.oninput = () => {
		const v = plain.value
		console.log(v, JSON.stringify({ v }), btoa("me:" + v))
		fetch("/echo?" + new URLSearchParams({ v }), { headers: { "X-Auth": btoa(v) } })
		document.title = v
		history.replaceState(0, "", "/?v=" + encodeURIComponent(v))
		document.body.append(v)
		alert(v)
		throw new Error(v)
	}</script>`, "/sent": "sent", "/page": "<p>" + strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(value)})
	u.OK(fmt.Sprintf(`goto_url(%q)`, site.URL)) // the daemon runs before the vault changes
	setSecret(u, site.URL, "echoed", value)

	u.Run(`
print(available_secrets(), secret("echoed"))
start_har()
fill("#pw", secret("echoed"))
fill("#plain", "<secret>echoed</secret>")
print(js("plain.value"), get_value("#plain"), get_html("body"), page_info(), list_tabs(), snapshot(interactive=False))
print(js("[btoa(pw.value), escape(pw.value), encodeURI(pw.value), JSON.stringify(pw.value)]"))
print(console_log(), page_errors(), network_log(), drain_events())
page = js("location.origin") + "/page"
print(http_get(page).text, http_request(page, cookies=True).text, browser_fetch("/page").text)
print(capture_screenshot(annotate=True))
click("text=Go")
print(open(stop_har()).read())`).Exit(0).Out("['echoed'] <secret>echoed</secret>").Lacks("wolf", "moon", "d29sZ", "dvbGY", "3b2xm")
	if form, _ := url.ParseQuery(site.Requests("/sent")[0].Body); form.Get("pw") != value || form.Get("plain") != value {
		t.Errorf("the site got %v", form)
	}
	u.Run(fmt.Sprintf(`goto_url(%q); fill("#plain", secret("echoed")); js("throw new Error(plain.value)")`, site.URL), "--json").
		Exit(1).Out("Error: <secret>echoed</secret>").Lacks("wolf")
	u.Cmd("status").Lacks("wolf")
	u.Cmd("secrets", "list", "--json").Exit(0).Out("echoed").Lacks("wolf")
	lacksEverywhere(t, u.Home, "wolf", "d29sZ", "dvbGY", "3b2xm")
	isOwnerOnly(t, filepath.Join(u.Home, "vault"), filepath.Join(u.Home, "vault", "vault.age"), filepath.Join(u.Home, "vault.key"))
}

func TestSecretGoesOnlyToItsOwnFrames(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": formPage})
	site.Handle("/outer", html(`<iframe src="`+site.At("other.localhost")+`"></iframe><iframe id=boxed sandbox=allow-scripts src="/"></iframe>`))
	site.Handle("/embeds", html(`<iframe src="`+site.At("www.bank.localhost")+`"></iframe>`))
	setSecret(u, "bank.localhost", "bound", "b0und-value", "--allow", "plain.test")

	for name, steps := range map[string]string{
		"another site":        fmt.Sprintf(`goto_url(%q)`, site.At("notbank.localhost")),
		"plain http":          fmt.Sprintf(`goto_url(%q)`, site.At("plain.test")),
		"a stranger's frame":  fmt.Sprintf(`goto_url(%q); frame("iframe:not(#boxed)")`, site.At("bank.localhost")+"/outer"),
		"a sandboxed frame":   fmt.Sprintf(`goto_url(%q); frame("#boxed")`, site.At("bank.localhost")+"/outer"),
		"a page with no site": `goto_url("data:text/html,<input id=plain>")`,
	} {
		got := u.OK(steps + `
for typing in [lambda t: fill("#plain", t), lambda t: fill_input("#plain", t), lambda t: type_into("#plain", t), lambda t: (click("#plain"), type_text(t))]:
    try:
        typing(secret("bound"))
    except PolicyError:
        print("refused", js("plain.value.length"))`)
		if got != strings.TrimSpace(strings.Repeat("refused 0\n", 4)) {
			t.Errorf("%s: %s", name, got)
		}
	}
	u.Prints(fmt.Sprintf(`
goto_url(%q)
print(available_secrets())
frame("iframe")
fill("#plain", "bound")
click("#pw")
type_text(secret("bound"))
print(js("[plain.value, pw.value.length]"))`, site.At("other.localhost")+"/embeds"), "[]\n['bound', 11]")
	u.Run(`frame("iframe"); fill("#plain", "<secret>bond</secret>")`).Exit(1).Err("did you mean bound?")
}

func TestSecretEqualToARef(t *testing.T) {
	u := testkit.Alone(t)
	site := testkit.Serve(t, testkit.Pages{"/": `<button>One</button><button onclick="document.title='two'">Two</button><p>e2</p>`})
	u.Run("e2", "secrets", "set", "--domain", "127.0.0.1", "--name", "tiny").Exit(0).Err("short")
	u.Prints(fmt.Sprintf(`
goto_url(%q)
print(snapshot().splitlines()[-1].strip(), get_text("p"))
click(elements()[1]["ref"])
print(page_info()["title"])`, site.URL), "@e2 button \"Two\" <secret>tiny</secret>\ntwo")
}

func TestKeyVariableBelongsToTheCaller(t *testing.T) {
	u := testkit.Alone(t)
	site := testkit.Serve(t, testkit.Pages{"/": formPage})
	u.OK(fmt.Sprintf(`goto_url(%q)`, site.URL))
	u.Env = []string{"BEXEC_VAULT_KEY=a long enough passphrase"}
	setSecret(u, "127.0.0.1", "pw", "from-cron-1")
	u.Prints(`
import os
fill("#plain", secret("pw"))
print(js("plain.value.length"), os.environ.get("BEXEC_VAULT_KEY"))`, "11 None")

	u.Env = nil
	u.Run(`print(js("plain.value")); fill("#pw", "<secret>pw</secret>")`).Exit(1).Out("<secret>pw</secret>").Err("BEXEC_VAULT_KEY")
	lacksEverywhere(t, u.Home, "long enough")
}

func TestCredentialProvider(t *testing.T) {
	u := testkit.Alone(t)
	site := testkit.Serve(t, testkit.Pages{"/": formPage})
	u.OK(fmt.Sprintf(`goto_url(%q)`, site.URL))
	u.Cmd("secrets", "set", "--domain", "127.0.0.1", "--name", "pw", "--provider", "mine", "--item", "shop").Exit(1).Err("credentialProviders")

	_ = os.Chmod(u.Write("bin/manager", "#!/bin/sh\necho \"$MANAGER_SESSION-$2\"\n"), 0o700)
	_ = os.WriteFile(filepath.Join(u.Home, "config.json"), []byte(`{"credentialProviders": {"mine": ["manager", "read", "{item}"]}}`), 0o600)
	u.Env = append(u.Env, "MANAGER_SESSION=unlocked", "PATH="+filepath.Join(u.Dir, "bin")+":"+os.Getenv("PATH"))
	u.Cmd("secrets", "set", "--domain", "127.0.0.1", "--name", "pw", "--provider", "mine", "--item", "shop").Exit(0)
	u.Prints(`fill("#plain", secret("pw")); print(js("[plain.value, plain.value.toUpperCase()]"))`, "['<secret>pw</secret>', 'UNLOCKED-SHOP']")
}

func TestTOTP(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": formPage})
	setSecret(u, "otp.localhost", "otp", "jbsw y3dp ehpk 3pxp", "--totp")
	codes := u.OK(fmt.Sprintf(`goto_url(%q); fill("#plain", secret("otp")); print(totp("otp"), js("plain.value"))`, site.At("otp.localhost")))
	for code := range strings.SplitSeq(codes, " ") {
		if !totp.Validate(code, seed) {
			t.Errorf("%q is not the code", code)
		}
	}
	u.Run(fmt.Sprintf(`goto_url(%q); totp("otp")`, site.URL)).Exit(4).Err("otp.localhost")
	u.Run("123456", "secrets", "set", "--domain", "a.test", "--name", "bad", "--totp").Exit(1).Err("not a TOTP seed")
}

func TestSecretCommands(t *testing.T) {
	u := testkit.Alone(t)
	u.Cmd("secrets", "list", "--json").Exit(0).Out(`{"secrets":[]}`)
	u.Cmd("secrets", "set", "--domain", "a.test", "--name", "x", "oops-visible").Exit(2).Lacks("oops-visible")
	u.Cmd("secrets", "set", "--domain", "a.test", "--name", "x", "--stdin").Exit(2).Err("empty")
	setSecret(u, "a.test", "pw", "first-value")
	setSecret(u, "https://B.test/login", "pw", "second-value")
	u.Cmd("secrets", "remove", "pw").Exit(1).Err("a.test, b.test")
	u.Cmd("secrets", "remove", "--name", "pw", "--domain", "a.test").Exit(0)
	u.Cmd("secrets", "list").Exit(0).Out("b.test").Lacks("a.test", "second-value")

	u.Run("pass-word\r\n"+seed+"\r\n", "auth", "save", "shop", "--url", "shop.test/in", "--username", "me", "--totp").Exit(0)
	u.Run("pass-word", "auth", "save", "open", "--url", "http://shop.test", "--username", "me").Exit(2).Err("https")
	u.Cmd("auth", "list").Exit(0).Out("https://shop.test/in", "shop.totp").Lacks("pass-word", seed)
	u.Cmd("auth", "remove", "shop").Exit(0)
	u.Cmd("secrets", "list").Exit(0).Lacks("shop")
}

func TestAskUser(t *testing.T) {
	u := testkit.New(t)
	u.Run(`ask_user("Which code did you get?")`, "--json").Exit(3).Out(`"user_prompt":"Which code did you get?"`, "needs-user-action")
	cmd := u.Command()
	cmd.Args = []string{"python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])", cmd.Path, "-c", `print(ask_user("Code?") * 2)`}
	cmd.Path, cmd.Stdin = python(t), strings.NewReader("41\n")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "Code?") || !strings.Contains(string(out), "4141") {
		t.Errorf("%s, %v", out, err)
	}
}

func TestSecretOverHTTPS(t *testing.T) {
	u, site := testkit.New(t), httptest.NewTLSServer(html(formPage+`<script>localStorage.k = "v"; document.cookie = "__Host-id=1; Secure; Path=/"</script>`))
	defer site.Close()
	setSecret(u, "secure.test", "tls", "over-tls-only")
	u.Prints(fmt.Sprintf(`
goto_url(%q)
fill("#pw", secret("tls"))
print(js("pw.value.length"))
goto_url("about:blank")
save_state("s.json")
clear_cookies()
print(load_state("s.json"), cookies()[0]["secure"])`, strings.Replace(site.URL, "127.0.0.1", "www.secure.test", 1)),
		"13\n{'cookies': 1, 'origins': 1} True", "--ignore-https-errors")
}
