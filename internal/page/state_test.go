package page

import (
	"strings"
	"testing"

	"bexec/internal/savedstate"
)

func TestStateMovesBetweenContexts(t *testing.T) {
	ctx, c := openContext(t)
	a := servePages(t, map[string]string{
		"/set": `<script>localStorage[location.hostname] = "\ud83d é"; sessionStorage.s = "tab"; document.cookie = "c=" + location.hostname</script>`,
		"/get": `<script>document.title = escape(localStorage[location.hostname]) + " " + sessionStorage.s + " " + document.cookie; sessionStorage.s = "new"</script>`,
	})
	b := strings.Replace(a, "a.test", "b.test", 1)
	visit := func(tab *Tab, address string) string {
		t.Helper()
		arrival, err := tab.Goto(ctx, address, 0)
		if err != nil {
			t.Fatal(err)
		}
		return arrival.Title
	}
	tab, _ := c.NewTab(ctx, TabOptions{})
	visit(tab, a+"/set")
	visit(tab, b+"/set")
	state, _, err := c.ReadState(ctx)
	if err != nil || len(state.Origins) != 2 || len(state.Cookies) != 2 || len(c.Tabs()) != 1 {
		t.Fatalf("%+v, %v, %d tabs", state, err, len(c.Tabs()))
	}
	origin, items, err := tab.SessionStorage(ctx)
	if err != nil || origin != b {
		t.Fatal(origin, err)
	}

	fresh, _ := c.Browser.NewContext(ctx, ContextOptions{})
	for _, err := range []error{fresh.SetCookies(ctx, state.Cookies), fresh.WriteLocalStorage(ctx, state.Origins), fresh.WriteSessionStorage(ctx, nil, origin, items)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	tab, _ = fresh.NewTab(ctx, TabOptions{})
	for _, step := range [][2]string{{a, "undefined c=a.test"}, {b, "tab c=b.test"}, {a, "new c=a.test"}, {b, "new c=b.test"}} {
		if got := visit(tab, step[0]+"/get"); got != "%uD83D%20%E9 "+step[1] || tab.Alias != "t1" {
			t.Errorf("%s in %s: %s", step[0], tab.Alias, got)
		}
	}
}

func TestRefusedCookiesAreNamed(t *testing.T) {
	ctx, c := openContext(t)
	cookies := []savedstate.Cookie{
		{Name: "good", Value: "1", Domain: ".a.test", Path: "/", SameSite: "None"},
		{Name: "chips", Value: "1", Domain: "a.test", Path: "/", Secure: true, SameSite: "None", PartitionKey: "https://b.test", CrossSite: true},
		{Name: "ip", Value: `"q"`, Domain: ".127.0.0.1", Path: "/"},
		{Name: "bad", Value: "a;b", Domain: "a.test", Path: "/"},
		{Name: "__Host-wide", Value: "1", Domain: ".a.test", Path: "/x", Secure: true},
	}
	if err := c.SetCookies(ctx, cookies); err == nil || !strings.HasSuffix(err.Error(), `2 of 5 cookies: "__Host-wide" for .a.test, "bad" for a.test`) {
		t.Error(err)
	}
	held, _ := c.Cookies(ctx)
	if len(held) != 3 || held[2] != (savedstate.Cookie{Name: "chips", Value: "1", Domain: "a.test", Path: "/", Expires: -1, Secure: true, SameSite: "None", PartitionKey: "https://b.test", CrossSite: true}) {
		t.Errorf("%+v", held)
	}
	if err := c.DeleteCookies(ctx, held); err != nil {
		t.Fatal(err)
	}
	if held, _ = c.Cookies(ctx); len(held) != 0 {
		t.Errorf("%+v", held)
	}
}
