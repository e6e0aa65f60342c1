package logins

import (
	"strings"
	"testing"

	"bexec/internal/testkit"
)

func TestOtherSitesOfAnAttachedBrowserAreLeftAlone(t *testing.T) {
	port, site := testkit.StartBrowser(t, "").Port, stateSite(t)
	owner, u := testkit.New(t), testkit.New(t)
	owner.OK(`set_cookies({"name": "bank", "value": "private", "domain": "bank.test"})`, "--cdp", port)
	u.Prints(setOnTwoSites(site)+`save_state("s.json"); print(clear_cookies(), len(cookies("bank.test")))`, "2 1", "--cdp", port)
	if saved := u.Read("s.json"); strings.Contains(saved, "private") || !strings.Contains(saved, "local-a") {
		t.Error(saved)
	}
}
