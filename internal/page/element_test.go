package page

import (
	"context"
	"strings"
	"testing"
	"time"
)

// openPage shows pages["/"] in a new browser.
func openPage(t testing.TB, pages map[string]string) (context.Context, *Tab) {
	t.Helper()
	ctx, c := openContext(t)
	tab, err := c.NewTab(ctx, TabOptions{})
	if err == nil {
		_, err = tab.Goto(ctx, servePages(t, pages), 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return ctx, tab
}

// idOf returns the id of the element that a target names, or the error's text.
func idOf(ctx context.Context, tab *Tab, source string, wait time.Duration) (id string) {
	target, err := ParseTarget(source)
	if err == nil {
		_, err = tab.Main().onElement(ctx, target, ElementCall{Fn: "(el) => el.getAttribute('id')", Timeout: wait}, &id)
	}
	if err != nil {
		return err.Error()
	}
	return id
}

func TestTargets(t *testing.T) {
	ctx, tab := openPage(t, map[string]string{"/": `
		<button id=in><span>Sign</span>
			IN</button> <button id=later>Sign in later</button> <button id=ghost hidden>Sign in</button>
		<p id=p>Straße <b>und</b> Café</p> <div id=blocks><div>one</div><div>two</div></div> <input id=go type=submit value=Proceed>
		<label>Email <input id=mail placeholder="you@example.com" data-testid=m></label> <label for=f>CV</label><input id=f type=file hidden>
		<h2 id=h2>Title</h2><h3 id=h3>Title</h3> <a id=a1 class=twin href=#>More</a> <a id=a2 class=twin href=#>More</a>
		<i class=half hidden></i><i id=half class=half>x</i> <span hidden>Secret word</span>
		<table><tr><td>Ann<td><button id=ann>Delete</button><tr><td>Bob<td><button id=bob>Delete</button></table>
		<x-outer id=outer><template shadowrootmode=open><x-inner><template shadowrootmode=open>
			<input id=deep aria-label="Deep field"><button id=slot><slot></slot></button></template>Deep text</x-inner></template></x-outer>
		<iframe srcdoc="<button id=framed>Framed</button>"></iframe>`})
	for target, want := range map[string]string{
		"text=  sign   in":                "in",
		"text=later":                      "later",
		"text=STRASSE und cafe\u0301":     "p",
		"text=one two":                    "blocks",
		"text=Proceed":                    "go",
		"text=Deep text":                  "slot",
		"#deep":                           "deep",
		"#outer x-inner > input, #absent": "deep",
		".half":                           "half",
		"#ghost":                          "ghost",
		"//h3":                            "h3",
		"getByLabel('email')":             "mail",
		"getByLabel('CV')":                "f",
		"getByLabel('Deep')":              "deep",
		"getByPlaceholder('you@')":        "mail",
		"getByTestId('m')":                "mail",

		"getByRole('button', { name: 'Sign in' })":                     "in",
		"getByRole('button', { name: /later$/ })":                      "later",
		"getByRole('heading', { level: 3 })":                           "h3",
		"getByRole('link', { name: 'More' }).last()":                   "a2",
		"locator('tr').filter({ hasText: 'bob' }).getByRole('button')": "bob",
	} {
		if got := idOf(ctx, tab, target, 0); got != want {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
	for target, want := range map[string]string{
		".twin":            `link "More" <a#a2>`,
		"text=Sign on":     `button "Sign IN" <button#in>`,
		"#maill":           `textbox "Email" <input#mail>`,
		"text=Secret word": `<span> (hidden)`,
		`text="sign in"`:   "no element matches",
		"#framed":          "in the frame at about:srcdoc",
		"a:has-text('x')":  "not a valid selector",
		"getByText(/(/)":   "Invalid regular expression",
		"@e9999":           "there is no ref",
	} {
		if got := idOf(ctx, tab, target, 0); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
}

func TestWaitingForATargetCrossesNavigations(t *testing.T) {
	ctx, tab := openPage(t, map[string]string{
		"/":     `<button id=old>Old</button>`,
		"/next": `<script>setTimeout(() => document.write("<p id=late>Late</p>"), 100)</script>`,
	})
	target, _ := ParseTarget("#old")
	old, err := tab.Main().onElement(ctx, target, ElementCall{Fn: "() => { setTimeout(() => location = '/next', 100) }"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	ref := old.Ref()
	if got := idOf(ctx, tab, "text=Late", time.Minute); got != "late" {
		t.Fatal(got)
	}
	if got := idOf(ctx, tab, ref, time.Minute); !strings.Contains(got, "stale: the page navigated from") {
		t.Fatal(got)
	}
}
