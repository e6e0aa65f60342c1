package signin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bexec/internal/fault"
	"bexec/internal/page"
)

const successHint = "if the login did work, name text that only a signed-in user sees: login(name, success_text=…)"

var (
	sessionName = lazyPattern(`(?i)sess|auth|token|sid|jwt|user|login|logged|account|identity|remember`)
	otherName   = lazyPattern(`(?i)[cx]srf|forgery|flash|message|error|fail|attempt|tries|pending|challenge|captcha|nonce|state|^_(ga|gid|fbp|hj|_cf|_utm)`)
	loginPath   = lazyPattern(`(?i)(^|[/._-])((log|sign)[_-]?(in|on)|auth|sso)($|[/._-])`)
)

func lazyPattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// signedIn reports a strong sign: the user's own success text, or else a way to sign out.
func (a *attempt) signedIn() bool {
	top := a.now.top
	if a.login.SuccessText != "" {
		return top.ShowsSuccessText
	}
	return top.Challenge == "" && top.Refusal == "" && (top.SignOut || top.HiddenSignOut && top.SignIn == 0 && a.now.form.Username == 0)
}

// already is the result when the site asks for nothing. It must not be taken for another account's session.
func (a *attempt) already() (*Result, error) {
	top := a.now.top
	switch {
	case !a.stillFor(settled / 2):
		return nil, nil
	case top.ShowsUser:
		return a.result("already-logged-in", "the page shows the user name"), nil
	case a.vault.SharesSite(a.login):
		return nil, a.failed(fault.Browser, "someone is signed in already, and the page does not show that it is %s", a.login.Username).
			WithHint("call clear_cookies() first, or give each account its own session")
	}
	return a.result("already-logged-in", "the site asked for no login; the page does not show which account is signed in"), nil
}

// refusal returns an error if the site has turned the last step down.
func (a *attempt) refusal() error {
	if !a.sentUser && !a.sentPassword {
		return nil
	}
	for _, pair := range [][2]page.LoginView{{a.now.form, a.sent.form}, {a.now.top, a.sent.top}} {
		now, before := pair[0], pair[1]
		// Words that were there before the step, such as a warning about wrong passwords, are no answer to it.
		if now.Refusal != "" && now.Refusal != before.Refusal {
			return a.failed(fault.Browser, "the site says %q", now.Refusal).WithHint("check the stored login; nothing was sent twice")
		}
		if now.Status >= 400 && now.World != before.World && !now.Busy {
			return a.failed(fault.Browser, "the site answered with HTTP %d%s", now.Status, a.quote())
		}
	}
	return nil
}

// judge decides the outcome once a password or a code has been sent.
func (a *attempt) judge(ctx context.Context) (*Result, error) {
	now, sent := a.now, a.sent
	if now.asksForSecret() {
		answered := now.form.World != sent.form.World || now.form.Alert != sent.form.Alert && now.form.Trouble != ""
		if answered && a.stillFor(settled) || a.stillFor(a.patience()) {
			return nil, a.stuck()
		}
		return nil, nil
	}
	givenUp := a.stillFor(a.patience()) // before the last look at the evidence, never after it
	evidence, err := a.evidence(ctx)
	switch {
	case err != nil:
		return nil, err
	case evidence != "":
		return a.result("logged-in", evidence), nil
	case givenUp, now.top.Challenge != "" && a.stillFor(2*settled):
		return nil, a.stuck()
	}
	return nil, nil
}

// showsSuccessText is false for a text that the form's own page has too.
func (a *attempt) showsSuccessText() bool {
	return a.now.top.ShowsSuccessText && !a.sent.top.ShowsSuccessText
}

// evidence says what shows that the login happened, or "". A sign that was there before it shows nothing.
func (a *attempt) evidence(ctx context.Context) (string, error) {
	top, before := a.now.top, a.sent.top
	switch {
	case a.showsSuccessText():
		return "the page shows the success text", nil
	case a.login.SuccessText != "" || top.Busy || top.Challenge != "" || top.Refusal != "":
		return "", nil
	case top.SignOut && !before.SignOut && (!top.OtherFields || a.stillFor(settled)):
		return "the page offers to sign out", nil
	case top.SaysSignedIn && top.ShowsUser && !before.SaysSignedIn && !top.OtherFields && top.Trouble == "" && top.SignIn == 0:
		return "the page says that the user is signed in", nil
	case top.SignIn != 0 || top.Trouble != "" && !top.SignOut || top.Captcha || !a.stillFor(settled):
		return "", nil
	case top.HiddenSignOut && !before.HiddenSignOut:
		return "the page offers to sign out", nil
	case top.SaysSignedIn && !before.SaysSignedIn:
		return "the page says that the user is signed in", nil
	case top.OtherFields && !top.ShowsUser && !top.HiddenSignOut:
		return "", nil // it may be one more question
	case top.Bare && !top.Greets && !a.stillFor(a.patience()):
		return "", nil // it may be about to move on
	case !top.Greets && !a.movedOn():
		return "", nil // a refusal may come with a new cookie too
	}
	proofs, err := a.readProofs(ctx)
	for _, proof := range proofs {
		if !slices.Contains(a.proofs, proof) {
			return "the form is gone and the site set " + proof[:strings.LastIndexByte(proof, '=')], err
		}
	}
	return "", err
}

// movedOn reports whether the tab has gone past the form's own answer, to an address that is no part of a login.
func (a *attempt) movedOn() bool {
	if a.now.top.World == a.sent.top.World {
		return true // a single page keeps its form when it is refused
	}
	address := a.tab.URL()
	return address != a.sent.form.Action && !isLoginAddress(address) && !strings.Contains(address, "error") && !strings.Contains(address, "fail")
}

func isLoginAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && loginPath().MatchString(u.Path+"/"+u.Fragment)
}

// readProofs lists, as name=digest, the page's cookies and storage entries that could hold a session.
func (a *attempt) readProofs(ctx context.Context) (proofs []string, err error) {
	cookies, err := a.tab.Context.AllCookies(ctx)
	hosts := []string{hostOf(a.tab.URL()), hostOf(a.login.URL)}
	for _, c := range cookies {
		if slices.ContainsFunc(hosts, c.IsFor) && c.Value != "" && (c.HTTPOnly || sessionName().MatchString(c.Name)) && !otherName().MatchString(c.Name) {
			proofs = append(proofs, fmt.Sprintf("the cookie %s=%x", c.Name, sha256.Sum256([]byte(c.Value))))
		}
	}
	for _, entry := range a.now.top.Storage {
		if sessionName().MatchString(entry) && !otherName().MatchString(entry) {
			proofs = append(proofs, "the storage entry "+entry)
		}
	}
	return proofs, err
}

func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Hostname()
}

// stuck explains a page that has stopped changing short of a login.
func (a *attempt) stuck() error {
	top, form := a.now.top, a.now.form
	switch {
	case top.Captcha || form.Captcha:
		return a.needsUser("the site shows a CAPTCHA")
	case top.Challenge != "" && !a.now.asksForSecret():
		return a.needsUser(fmt.Sprintf("the site says %q", top.Challenge))
	case !a.sentUser && !a.sentPassword:
		return a.failed(fault.Browser, "there is no login form%s", a.quote()).
			WithHint("store the address of the form itself, or name its fields with --username-selector and --password-selector")
	case !a.sentPassword && !a.sentCode:
		return a.failed(fault.Browser, "no password was asked for after the user name%s", a.quote())
	case len(form.Code) > 0 && form.Password == 0:
		return a.failed(fault.Browser, "the site still asks for a code%s", a.quote()).WithHint("check the stored seed and this machine's clock")
	case a.now.asksForSecret():
		return a.failed(fault.Browser, "the site still asks for a password%s", a.quote()).WithHint("check the stored login; nothing was sent twice")
	case top.ShowsSuccessText:
		return a.failed(fault.Browser, "%q proves nothing, as the form's page shows it too", a.login.SuccessText).WithHint("choose another success text")
	case a.login.SuccessText != "":
		return a.failed(fault.Browser, "the page does not show %q%s", a.login.SuccessText, a.quote())
	}
	return a.failed(fault.Browser, "the form is gone, but nothing shows that the user is signed in%s", a.quote()).WithHint(successHint)
}

// quote is what the page stresses, as the end of a sentence.
func (a *attempt) quote() string {
	top, form := a.now.top, a.now.form
	if text := cmp.Or(form.Refusal, form.Alert, top.Refusal, top.Alert, top.Trouble); text != "" {
		return fmt.Sprintf("; the page says %q", text)
	}
	return ""
}

func (a *attempt) failed(kind fault.Kind, format string, args ...any) *fault.Error {
	return fault.New(kind, "the login %q failed at %s: %s", a.login.Name, a.tab.URL(), fmt.Sprintf(format, args...)).
		WithHint("snapshot() shows where it stopped")
}

func (a *attempt) needsUser(why string) *fault.Error {
	err := a.failed(fault.NeedsUser, "%s", why).WithHint("the tab stays on that step; a person can finish it with --headed or `bexec view`")
	err.UserPrompt = fmt.Sprintf("Please finish signing in to %s as %s: %s.", hostOf(a.tab.URL()), a.login.Username, why)
	return err
}

func (a *attempt) result(status, evidence string) *Result {
	return &Result{Status: status, URL: a.tab.URL(), Evidence: evidence}
}

// LoggedOut reports whether the tab's page asks its user to sign in.
func LoggedOut(ctx context.Context, tab *page.Tab) (bool, error) {
	views, err := tab.SurveyLogin(ctx, page.LoginQuery{})
	if err != nil {
		return false, err
	}
	s := newScreen(views, func(string) bool { return true })
	onLoginPage := isLoginAddress(tab.URL())
	switch {
	case s.top.Status == 401, len(s.form.Code) > 0 && onLoginPage:
		return true, nil
	case s.top.SignOut:
		return false, nil
	}
	return s.form.Password != 0 || s.top.SignIn != 0 || onLoginPage && !s.top.SaysSignedIn && !s.top.HiddenSignOut, nil
}
