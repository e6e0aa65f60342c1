package logins

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pquerna/otp/totp"

	"bexec/internal/testkit"
)

const (
	password  = "r1ght-pass"
	fields    = `<label>Email <input name=user></label><label>Password <input name=pw type=password></label>`
	loginForm = `<form method=post action=/check>` + fields + `<button>Sign in</button></form>`
	home      = `<h1>Orders</h1><a href=/bye>Sign out</a>`
	// byScript sends the fields with fetch, and shows the answer in their place.
	byScript = `<script>async function send() {
		const body = new URLSearchParams([...document.querySelectorAll("[name]")].map(f => [f.name, f.value]))
		document.body.innerHTML = "<div class=spinner></div>"
		const text = await (await fetch("/check", {method: "POST", body})).text()
		setTimeout(() => document.body.innerHTML = text, 300)
	}</script>`
)

// loginSite has one account. It shows pages["/ok"] or pages["/refused"] after a
// password; if it has pages["/code"], that comes between.
type loginSite struct {
	*testkit.Server
	signedIn atomic.Int32
}

func newLoginSite(t *testing.T, pages testkit.Pages) *loginSite {
	s := &loginSite{Server: testkit.Serve(t, pages)}
	answer := func(w http.ResponseWriter, r *http.Request, right bool, next string) {
		if !right {
			next = "/refused"
		} else if next == "/ok" {
			s.signedIn.Add(1)
			http.SetCookie(w, &http.Cookie{Name: "x", Value: "1", HttpOnly: true})
		}
		http.Redirect(w, r, next, http.StatusSeeOther)
	}
	s.Handle("POST /check", func(w http.ResponseWriter, r *http.Request) {
		next := "/ok"
		if pages["/code"] != "" {
			next = "/code"
		}
		answer(w, r, r.FormValue("user") == "ann@shop.test" && r.FormValue("pw") == password && r.FormValue("trap") == "", next)
	})
	s.Handle("POST /verify", func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		answer(w, r, totp.Validate(strings.Join(r.Form["code"], ""), seed), "/ok")
	})
	return s
}

// save stores a login, with a seed if stdin has a second line, and returns the script that uses it.
func (s *loginSite) save(u *testkit.User, stdin string) string {
	u.Run(stdin, "auth", "save", u.Session, "--url", s.URL+"/login", "--username", "ann@shop.test", "--password-stdin",
		fmt.Sprint("--totp=", strings.Contains(stdin, "\n"))).Exit(0)
	return fmt.Sprintf(`print(login(%q)["status"])`, u.Session)
}

func TestLoginSucceeds(t *testing.T) {
	for name, pages := range map[string]testkit.Pages{
		"one page":                     {"/login": loginForm, "/ok": home},
		"a button that waits for keys": {"/login": strings.Replace(loginForm, "<button", `<script>onkeyup = () => b.disabled = false</script><button id=b disabled`, 1), "/ok": home},
		"two pages and a code": {
			"/login": `<form action=/second><input name=user type=email><input type=password aria-hidden=true tabindex=-1><button>Next</button></form>`,
			"/second": `<form method=post action=/check><input id=u name=user hidden><input name=pw type=password><button>Continue</button></form>
				<p>Can't sign in? Too many attempts lock the account.</p>
				<script>u.value = new URLSearchParams(location.search).get("user")</script>`,
			"/code": `<a href=/bye>Log out</a><form method=post action=/verify><input name=code><button>Verify</button></form>`,
			"/ok":   `<p>Signed in as ann@shop.test</p>`,
		},
		"a box for each digit": {
			"/login": loginForm, "/ok": home,
			"/code": `<form method=post action=/verify oninput="if ([...elements].every(b => b.value)) submit(); else event.target.nextSibling.focus()">` +
				strings.Repeat(`<input name=code maxlength=1>`, 6) + `</form>`,
		},
		"no form element": {
			"/login": `<script>setTimeout(() => document.body.insertAdjacentHTML("beforeend", '` + fields +
				`<button>Sign in with Google</button><div role=button onclick="send()">Log in</div>'), 200)</script><body>` + byScript,
			"/ok": home,
		},
		"among other forms": {
			"/login": `<form><input name=q placeholder=Search></form>
				<form action=/register><input name=email><input type=password><button>Create account</button></form>
				<form method=post action=/check><input name=trap style="position:absolute;left:-999px">` + fields +
				`<button type=button>Show password</button><input type=submit value=Go></form>`,
			"/ok": `<h1>Bestellungen</h1><a href=/konto>Konto</a>`,
		},
		"behind a link, in a frame, under a banner": {
			"/login": `<a href=/outer>Log in</a>`, "/outer": `<iframe src=/inner></iframe>`, "/ok": home,
			"/inner": `<base target=_top>` + loginForm + `<div style="position:fixed;inset:0">We use cookies</div>`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, site := testkit.New(t), newLoginSite(t, pages)
			u.Prints(site.save(u, password+"\n"+seed)+`; print(is_logged_out())`, "logged-in\nFalse")
			if sent := len(site.Requests("/check")); site.signedIn.Load() != 1 || sent != 1 {
				t.Errorf("%d logins from %d passwords", site.signedIn.Load(), sent)
			}
		})
	}
}

func TestLoginNeverClaimsWhatDidNotHappen(t *testing.T) {
	for name, c := range map[string]struct {
		pages       testkit.Pages
		stdin, want string
		exit        int
	}{
		"an alert":         {testkit.Pages{"/refused": `<p role=alert>Wrong password.</p>` + loginForm}, "wrong-pass", "Wrong password.", 1},
		"the form again":   {testkit.Pages{"/refused": loginForm}, "wrong-pass", "still asks for a password", 1},
		"an error status":  {testkit.Pages{}, "wrong-pass", "HTTP 404", 1},
		"a public page":    {testkit.Pages{"/refused": `<script>document.cookie="session=new"</script><h1>Welcome</h1><a href=/login>Sign in</a>`}, "wrong-pass", "nothing shows", 1},
		"another language": {testkit.Pages{"/refused": `<h1>Väärä salasana</h1>`}, "wrong-pass", "nothing shows", 1},
		"a cookie with the refusal": {testkit.Pages{"/login": strings.Replace(loginForm, "/check", "/refused", 1),
			"/refused": `<script>document.cookie="session=new"</script>Ei käy. <a href=/>Etusivu</a>`}, "wrong-pass", "nothing shows", 1},
		"a pause before the code": {testkit.Pages{"/code": `<script>document.cookie="session=half"; setTimeout(() => location = "/late", 1300)</script>Hetki`,
			"/late": `<input name=otp>`}, password, "asks for a code", 3},
		"a late refusal":    {testkit.Pages{"/login": fields + `<button onclick="send()">Log in</button>` + byScript, "/refused": "Invalid credentials"}, "wrong-pass", "Invalid credentials", 1},
		"a locked account":  {testkit.Pages{"/refused": `<h1>Your account is locked</h1><a href=/bye>Sign out</a>`}, "wrong-pass", "is locked", 1},
		"a step for people": {testkit.Pages{"/code": `<h1>Check your phone</h1><a href=/bye>Sign out</a>`}, password, "Check your phone", 3},
		"a code, no seed":   {testkit.Pages{"/code": `<input autocomplete=one-time-code>`}, password, "asks for a code", 3},
		"a code by mail":    {testkit.Pages{"/code": `We emailed you a code. <input name=code>`}, password + "\n" + seed, "that it has sent", 3},
		"a wrong seed": {testkit.Pages{"/code": `<form method=post action=/verify><input name=code></form>`, "/refused": `<input name=code>`},
			password + "\nAAAABBBBCCCCDDDD", "still asks for a code", 1},
		"another site's form": {testkit.Pages{"/login": `<script>location.hostname = "other.localhost"; location.href = "//other.localhost:" + location.port + "/form"</script>`, "/form": loginForm},
			password, "not for http://other.localhost", 4},
		"no form": {testkit.Pages{"/login": `<h1>Closed today</h1>`}, password, "no login form", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.pages["/login"] == "" {
				c.pages["/login"] = loginForm
			}
			u, site := testkit.New(t), newLoginSite(t, c.pages)
			u.Run(site.save(u, c.stdin), "--action-timeout=2").Exit(c.exit).Err(c.want).Lacks("logged-in")
			if sent := len(site.Requests("/check")); sent > 1 {
				t.Errorf("the password was sent %d times", sent)
			}
		})
	}
}

func TestSuccessTextDecides(t *testing.T) {
	u, site := testkit.New(t), newLoginSite(t, testkit.Pages{"/login": "Shop" + loginForm, "/ok": "Shop: Tilaukset" + home})
	site.save(u, password)
	for text, exit := range map[string]int{"tilaukset": 0, "Basket": 1, "Shop": 1} {
		u.Run(fmt.Sprintf(`login(%q, success_text=%q)`, u.Session, text), "--action-timeout=1").Exit(exit)
		u.Cmd("session", "close")
	}
}

func TestAlreadyLoggedIn(t *testing.T) {
	u, site := testkit.New(t), newLoginSite(t, testkit.Pages{"/login": home})
	script := site.save(u, password)
	u.Prints(script, "already-logged-in")
	u.Run(password, "auth", "save", "bob", "--url", site.URL+"/login", "--username", "bob").Exit(0)
	u.Run(script).Exit(1).Err("someone is signed in already")
}

func TestIsLoggedOut(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{
		"/form": loginForm, "/sign_in": "<input name=user>", "/front": `<a href=/form>Log in</a>`,
		"/authors/lessons": "<p>text", "/settings": home + `<input type=password>`, "/hidden": `<div hidden>` + loginForm,
	})
	u.Prints(fmt.Sprintf(`
for path in ["/form", "/sign_in", "/front", "/authors/lessons", "/settings", "/hidden"]:
    goto_url(%q + path)
    print(is_logged_out(), end=" ")`, site.URL), "True True True False False False")
}
