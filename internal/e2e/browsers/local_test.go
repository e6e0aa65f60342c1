package browsers

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

// atHome returns a user whose home folder is the test's, and where their browsers keep data.
func atHome(t *testing.T) (b *testkit.User, dataDir func(browser string) string) {
	b = testkit.Alone(t)
	b.Env = []string{"HOME=" + b.Dir, "BEXEC_LOCAL_PORTS=none"}
	return b, func(browser string) string { return filepath.Join(".config", browser) }
}

func portFile(browser *testkit.Running) string {
	return strings.Replace(strings.TrimPrefix(browser.Socket, "ws://127.0.0.1:"), "/", "\n/", 1)
}

func TestSetupSaysWhatToDoUntilABrowserIsReady(t *testing.T) {
	b, dir := atHome(t)
	needs := func(state string, args ...string) {
		t.Helper()
		if r := ask(b, 3, args...); r.Status != "needs-user-action" || r.State != state || r.UserPrompt == "" || r.NextStep == "" {
			t.Errorf("%v: %+v", args, r)
		}
	}
	needs("browser-not-running", "connect", "local")
	b.Write(dir("microsoft-edge/DevToolsActivePort"), deadPort(t)+"\n/devtools/browser/old")
	needs("stale-port", "local", "setup")
	b.Write(dir("google-chrome/Local State"), "{}")
	b.Write(dir("google-chrome/SingletonLock"), "")
	needs("cdp-disabled", "local", "setup")
	b.Cmd("preference", "use", "locale").Exit(2)
	b.Cmd("preference", "use", "local").Exit(0)
	b.Run("page_info()").Exit(3).Err("needs-user-action", "chrome://inspect/#remote-debugging")

	// The stale port file stays beside the live browser.
	brave := testkit.StartBrowser(t, "")
	b.Write(dir("BraveSoftware/Brave-Browser/DevToolsActivePort"), portFile(brave))
	b.Cmd("local", "setup").Exit(0).Out("Brave is ready")
	tab := b.OK(`print(current_tab()["targetId"])`)
	if _, open := brave.Titles()[tab]; !open {
		t.Error("the script's tab is in another browser")
	}
	b.Cmd("status").Exit(0).Out("Brave")
}

func TestSeveralBrowsersNeedAChoiceThatOutlastsThePreference(t *testing.T) {
	b, dir := atHome(t)
	edge, fixed := testkit.StartBrowser(t, ""), testkit.StartBrowser(t, "")
	b.Write(dir("microsoft-edge/DevToolsActivePort"), portFile(edge))
	b.Env = append(b.Env, "BEXEC_LOCAL_PORTS="+fixed.Port)
	if r := ask(b, 3, "connect", "local"); len(r.Candidates) != 2 || !strings.Contains(r.UserPrompt, "Microsoft Edge") {
		t.Errorf("%+v", r)
	}
	if r := ask(b, 0, "connect", "local", "--candidate", "port-"+fixed.Port); r.Status != "connected" || r.Browser.Mode != "local" {
		t.Errorf("%+v", r)
	}
	tab := b.OK(`print(current_tab()["targetId"])`, "--preference=managed-headless")
	if _, open := fixed.Titles()[tab]; !open {
		t.Error("the script's tab is in another browser")
	}
	b.Cmd("connect", "local", "--session=guarded", "--candidate=edge", "--allowed-domains=a.test").Exit(2).Err("a domain list cannot be applied")
	if r := ask(b, 0, "connect", "managed"); r.Browser.Mode != "managed" {
		t.Errorf("%+v", r)
	}
}

func TestScriptsActOnlyInTheChosenProfile(t *testing.T) {
	b, dir := atHome(t)
	const state = `{"profile":{"last_used":"Profile 1","info_cache":{"Default":{"name":"Home"},"Profile 1":{"name":"Work","is_using_default_name":false}}}}`
	data := filepath.Dir(b.Write(dir("chromium/Local State"), state))
	_ = os.Mkdir(filepath.Join(data, "Default"), 0o700)
	browser := testkit.StartBrowser(t, data, "--profile-directory=Profile 1")
	browser.Open("about:blank")
	if r := ask(b, 3, "connect", "local"); len(r.Choices) != 2 || r.UserPrompt == "" {
		t.Errorf("%+v", r)
	}
	b.Cmd("profile", "use", "nobody").Exit(2)
	b.Cmd("profile", "use", "Default").Exit(0)
	if r := ask(b, 3, "connect", "local"); r.State != "wrong-profile" || !strings.Contains(r.UserPrompt, "window of the profile") {
		t.Errorf("%+v", r)
	}
	b.Cmd("profile", "use", "work").Exit(0)
	if r := ask(b, 0, "connect", "local"); r.Browser.Profile != "Work" {
		t.Errorf("%+v", r)
	}
	site := testkit.Serve(t, testkit.Pages{"/": `<script>document.cookie = "a=1"</script>`})
	b.Prints(fmt.Sprintf(`goto_url(%q); print(len(list_tabs()), [c["name"] for c in cookies()])`, site.URL), "2 ['a']")
}
