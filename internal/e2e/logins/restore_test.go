package logins

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"bexec/internal/config"
	"bexec/internal/session"
	"bexec/internal/testkit"
)

func restoreFile(u *testkit.User) string { return session.RestoreFile(config.Home(u.Home), u.Session) }

func TestRestoreBringsBackCookiesStorageAndTabs(t *testing.T) {
	u, site := testkit.New(t), stateSite(t)
	a, b := site.At("a.test"), site.At("b.test")
	u.OK(setOnTwoSites(site)+fmt.Sprintf(`goto_url(%q); new_tab(%q, label="second"); new_tab("about:blank"); switch_tab("t1")`, b+"/get", b+"/get?2"), "--restore")
	u.Cmd("session", "close").Exit(0)
	isOwnerOnly(t, restoreFile(u))
	lacksEverywhere(t, filepath.Dir(restoreFile(u)), "cookie-a", "local-a")

	u.Prints(`print(cookies())`, "[]")
	u.Run(`print(cookies())`, "--restore").Exit(0).Out("cookie-a") // it has no tabs yet, so nothing is overwritten
	for range 2 {                                                  // a.test is not visited in between, and is kept all the same
		u.Cmd("session", "close").Exit(0)
		u.Prints(`print(page_info()["title"], len(list_tabs())); switch_tab("second"); print(page_info()["title"]); switch_tab("t1")`,
			"sid=cookie-b,local-b,tab-b 2\nsid=cookie-b,local-b,", "--restore", "--restore-check-text", "cookie-b", "--restore-check-url", "**/get", "--restore-check-fn", "localStorage.k")
	}
	u.Prints(fmt.Sprintf(`print(goto_url(%q)["title"])`, a+"/get"), "sid=cookie-a,local-a,")
}

func TestFailedRestoreKeepsTheFile(t *testing.T) {
	u, site := testkit.New(t), stateSite(t)
	u.OK(setOnTwoSites(site), "--restore")
	u.Cmd("session", "close").Exit(0)
	good := u.Read(restoreFile(u))
	closeUnchanged := func(why, want string) {
		t.Helper()
		if u.Cmd("session", "close").Exit(0); u.Read(restoreFile(u)) != want {
			t.Fatalf("%s: the file changed", why)
		}
	}

	for _, check := range []string{"--restore-check-text=Signed in", "--restore-check-url=**/home", "--restore-check-fn=window.user"} {
		u.Run(`page_info(); print("went on")`, "--restore", check, "--action-timeout=0.2").Exit(1).Err("was restored, but").Lacks("went on\n")
		u.OK(`clear_cookies()`)
		closeUnchanged(check, good)
	}
	u.OK(`clear_cookies()`, "--restore", "--restore-save=never")
	closeUnchanged("never", good)

	u.Env = []string{"BEXEC_VAULT_KEY=not the right key"}
	u.Run(`page_info()`, "--restore").Exit(1).Err("cannot restore")
	closeUnchanged("wrong key", good)
	u.Env = nil

	u.OK(`page_info()`)
	u.Run(`page_info()`, "--restore").Exit(2).Err("already open")
	closeUnchanged("open session", good)

	_ = os.WriteFile(restoreFile(u), []byte(good[:len(good)-9]), 0o600)
	u.Run(`page_info()`, "--restore").Exit(1).Err("damaged")
	closeUnchanged("damaged", good[:len(good)-9])
	u.Run(`page_info()`, "--restore", "--restore-save=always").Exit(0).Err("kept as")
}

func TestSavingResumesAfterANewLogin(t *testing.T) {
	u, site := testkit.New(t), stateSite(t)
	flags := []string{"--restore", "--restore-check-text=cookie-a", "--action-timeout=0.2"}
	u.OK(fmt.Sprintf(`goto_url(%q)`, site.At("a.test")+"/get"), flags...)
	u.Cmd("session", "close")
	u.OK(fmt.Sprintf(`
try:
    page_info()
except BrowserError:
    goto_url(%q)
    goto_url(%q)`, site.At("a.test")+"/set", site.At("a.test")+"/get"), flags...)
	u.Cmd("session", "close")
	u.Prints(`print(get_text())`, "sid=cookie-a", flags...)
}

func TestRestoreSurvivesAKillAndAnIdleExit(t *testing.T) {
	u, site := testkit.Alone(t), stateSite(t)
	u.OK(setOnTwoSites(site), "--restore")
	testkit.Eventually(t, "the session is saved unasked", func() bool {
		return u.Run(fmt.Sprintf(`assert load_state(%q)["origins"] == 2`, restoreFile(u)), "--session=probe").Code == 0
	})
	u.KillDaemon()
	testkit.Eventually(t, "the daemon is gone", func() bool {
		conn, err := net.Dial("unix", config.Home(u.Home).Socket())
		return err != nil || conn.Close() != nil
	})

	u.Prints(getOnTwoSites(site)+`; js("localStorage.k = 'later'")`, bothSites, "--idle-timeout=0.3")
	testkit.Eventually(t, "the daemon has left", func() bool { _, err := os.Stat(config.Home(u.Home).Socket()); return err != nil })
	u.Prints(`print(page_info()["title"])`, "sid=cookie-b,later,tab-b")
}

func TestProfileKeepsLogins(t *testing.T) {
	u, site := testkit.New(t), stateSite(t)
	profile := filepath.Join(u.Dir, "profile")
	u.OK(setOnTwoSites(site)+`set_cookies({"name": "kept", "value": "1", "expires": 4102444800}); save_state("s.json")`, "--profile", profile)
	u.Cmd("session", "close").Exit(0)
	u.Run(getOnTwoSites(site), "--profile", profile).Exit(0).Out("local-a", "kept=1", "local-b").Lacks("sid=")
	isOwnerOnly(t, profile)
}
