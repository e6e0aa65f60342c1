// Package sites tests domain skills and manuals through the built binary.
package sites

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestGotoMentionsDomainSkills(t *testing.T) {
	t.Parallel()
	server, u := testkit.Serve(t, testkit.Pages{"/": "<title>Shop</title>"}), testkit.New(t)
	notes := u.Write("domain-skills/shop/checkout.md", "Dismiss the banner first.")
	u.Write("theirs/shop-test/api.py", "print(1)")
	u.Env = append(u.Env, "BH_DOMAIN_SKILLS_ROOT="+filepath.Join(u.Dir, "theirs"))
	u.Prints(`print([(s["site"], s["files"][0]["content"]) for s in domain_skills_for_url("www.shop.test", include_content=True)])`,
		`[('shop-test', 'print(1)'), ('shop', 'Dismiss the banner first.')]`)
	r := u.Run(fmt.Sprintf("r = goto_url(%[1]q)\ngoto_url(%[1]q)\nprint(r['title'], len(r['domain_skills']), 'domain_skills' in goto_url(%q))", server.At("eu.shop.test"), server.At("shop.other.test")))
	if r.Exit(0).Out("Shop 2 False"); strings.Count(r.Stderr, notes) != 1 {
		t.Errorf("want one notice that names the notes:\n%s", r)
	}
}

func TestRecordUseAndVerify(t *testing.T) {
	t.Parallel()
	const before = `<title>Join the club</title><a href=/help>Help</a><form action=/joined>
		<label>Name <input name=who></label><label>Password <input type=password id=pw value=hunter22></label>
		<input id=":r1:" aria-label="It's a note"><input name=children><button data-testid=go>Join</button></form>
		<p><button>More</button><button onclick="document.title = 'second'">More</button></p>`
	var html atomic.Value
	html.Store(before)
	server, u := testkit.Serve(t, testkit.Pages{}), testkit.New(t)
	server.Handle("/join", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>", html.Load()) })
	address, id := server.At("club.test")+"/join", "club.test:/join:default"

	u.Cmd("manuals", "record", address+"?token=abc123").Exit(0).Out("recorded " + id + ", with 8 elements").Err("leaves out the page's query")
	u.Cmd("manuals", "record", address).Exit(1).Err("already there", "--force")
	u.Cmd("manuals", "record", server.URL+"/absent").Exit(1).Err("HTTP 404")
	u.Cmd("manuals", "search", "join", "club").Exit(0).Out("- ID: "+id, "Join the club")
	u.Cmd("manuals", "get", id).Exit(0).Out("`input[name=\"who\"]`", "`#pw`", `getByRole('textbox', { name: 'It\'s a note' })`).Lacks("hunter22", "abc123", ":r1:")
	u.Cmd("manuals", "get", "club.test:/joim:default").Exit(1).Err("did you mean " + id)
	u.Cmd("manuals", "verify", id).Exit(0).Out("0 of 8 selectors are stale")
	u.Prints(fmt.Sprintf(`
s = get_manual(%q)["selectors"]
click([s[name] for name in s if name.startswith("more_button_")][0])
print(js("document.title"))
fill(s["name_textbox"], "Ada")
click(s["join_button"])`, id), "second")
	if got := server.Requests("/joined"); len(got) != 1 || !strings.HasPrefix(got[0].Query, "who=Ada") {
		t.Fatalf("the server got %+v", got)
	}

	html.Store(strings.NewReplacer("id=pw", "id=pwd", "<a href=/help>Help</a>", "<a href=/a>Help</a><a href=/b>Help</a>").Replace(before))
	u.Cmd("manuals", "verify", id, "--action-timeout", "0.2").Exit(1).Out("missing   password_textbox", "<input#pwd>", "ambiguous help_link", "2 of 8")
}

func TestHostedManualsOnlyWhenAskedFor(t *testing.T) {
	t.Parallel()
	server, u := testkit.Serve(t, testkit.Pages{}), testkit.New(t)
	server.Handle("/api/", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("X-API-Key") != "key":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/api/search_actions":
			fmt.Fprint(w, "## Results\n\n### far.test:/:default\n\n- ID: far.test:/:default\n- Type: page\n- Description: Far away\n- URL: https://far.test/\n- Health Score: 95%\n")
		case r.URL.Query().Get("area_id") == "far.test:/:default":
			fmt.Fprint(w, "## Overview\n\nAction found: far.test:/:default\n\n## Elements\n\n### go\n\n- Element Type: button\n- CSS Selector: .go\n")
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	})
	u.Env = append(u.Env, "ACTIONBOOK_API_URL="+server.URL, "ACTIONBOOK_API_KEY=key")
	u.Write("manuals/near.md", "- ID: near.test:/:default\n- Description: Not far\n")
	u.Cmd("manuals", "search", "far").Exit(0).Out("near.test").Lacks("Far away")
	u.Cmd("manuals", "get", "far.test:/:default").Exit(1)
	if got := server.Requests(""); len(got) != 0 {
		t.Fatalf("the service was asked: %+v", got)
	}
	u.Prints(`print([m["id"] for m in search_manuals("far", hosted=True)], get_manual("far.test:/:default", hosted=True)["selectors"])`,
		`['near.test:/:default', 'far.test:/:default'] {'go': '.go'}`)
	u.Cmd("manuals", "search", "--hosted", "--url", "https://far.test/a?token=abc123").Exit(0).Out("Far away")
	if got := server.Requests("/api/search_actions"); strings.Contains(got[1].Query, "abc123") {
		t.Errorf("the page's query was sent: %s", got[1].Query)
	}
	u.Cmd("manuals", "get", "--hosted", "gone.test:/:default").Exit(1).Err("there is no manual")
	u.Env = append(u.Env, "ACTIONBOOK_API_KEY=wrong")
	u.Cmd("manuals", "search", "--hosted", "far").Exit(1).Err("HTTP 401", "ACTIONBOOK_API_KEY")
}
