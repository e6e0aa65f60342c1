// Package signin takes a tab through a site's login: user name, password and
// TOTP code, on one page or several. It sends each of them at most once, and
// reports success only on evidence from the site.
package signin

import (
	"context"
	"errors"
	"reflect"
	"time"

	"bexec/internal/fault"
	"bexec/internal/page"
	"bexec/internal/vault"
)

const (
	// glance is the longest wait for a change in the top document; frames and cookies change without one.
	glance = 150 * time.Millisecond
	// settled is how long a page must stay the same before weak signs, or their absence, count.
	settled = time.Second
)

// Result is a login that happened, or that was not needed.
type Result struct {
	// Status is "logged-in" or "already-logged-in".
	Status string `json:"status"`
	URL    string `json:"url"`
	// Evidence says what showed it.
	Evidence string `json:"evidence"`
}

// attempt is one run through a login.
type attempt struct {
	tab   *page.Tab
	vault *vault.Contents
	login vault.Login

	followedLink, sentUser, sentPassword, sentCode bool
	// sent is the page as it was at the last step, and proofs the cookies and storage before the password.
	sent   screen
	sentAt time.Time
	proofs []string

	now screen
	// changedAt is when the page last changed or was waiting for a reply.
	changedAt time.Time
}

// Run opens the login's page in tab and signs in, within limit.
func Run(ctx context.Context, tab *page.Tab, contents *vault.Contents, login vault.Login, limit time.Duration) (*Result, error) {
	deadline := time.Now().Add(limit)
	if _, err := tab.Goto(ctx, login.URL, limit); err != nil {
		return nil, err
	}
	a := &attempt{tab: tab, vault: contents, login: login, sentAt: time.Now()}
	for {
		if err := a.look(ctx); err != nil {
			return nil, err
		}
		result, err := a.advance(ctx)
		if result != nil || err != nil && !errors.Is(err, errRedrawn) {
			return result, err
		}
		if time.Now().After(deadline) {
			return nil, a.failed(fault.Timeout, "it had not finished after %g s", limit.Seconds()).WithHint("allow more with timeout=")
		}
		if err := a.now.top.AwaitChange(ctx, glance); err != nil {
			return nil, err
		}
	}
}

// errRedrawn is a step that lost its field before anything was sent.
var errRedrawn = errors.New("the form was drawn again")

func (a *attempt) look(ctx context.Context) error {
	l := a.login
	views, err := a.tab.SurveyLogin(ctx, page.LoginQuery{
		UsernameSelector: l.UsernameSelector, PasswordSelector: l.PasswordSelector, SubmitSelector: l.SubmitSelector,
		User: l.Username, SuccessText: l.SuccessText,
	})
	if err != nil {
		return err
	}
	next := newScreen(views, func(origin string) bool { return a.vault.MayType(l.PasswordName(), origin) == nil })
	// A request that outlasts a slow server's answer is a stream or a long poll.
	waiting := a.tab.AwaitsReply(a.sentAt) && time.Since(a.sentAt) < 2*a.patience()
	if waiting || next.top.Busy || !next.sameAs(a.now) {
		a.changedAt = time.Now()
	}
	a.now = next
	return nil
}

func (a *attempt) patience() time.Duration { return a.tab.Context.ActionTimeout }

func (a *attempt) stillFor(d time.Duration) bool { return time.Since(a.changedAt) >= d }

// advance takes the next step if there is one. It returns neither result nor error while the outcome is open.
func (a *attempt) advance(ctx context.Context) (*Result, error) {
	form := a.now.form
	refusal := a.refusal()
	switch {
	case !a.sentUser && !a.sentPassword && !a.now.asksForSecret() && a.signedIn():
		return a.already()
	case form.Password != 0 && !a.sentPassword:
		return nil, a.sendPassword(ctx)
	case a.sentPassword && a.showsSuccessText() && len(form.Code) == 0:
		return a.result("logged-in", "the page shows the success text"), nil
	case len(form.Code) > 0 && !a.sentCode && (a.sentUser || a.sentPassword) && (form.Password == 0 || refusal == nil):
		return nil, a.sendCode(ctx)
	case refusal != nil:
		return nil, refusal
	case form.Username != 0 && !a.sentUser && !a.sentPassword:
		return nil, a.sendUser(ctx)
	case a.sentPassword || a.sentCode:
		return a.judge(ctx)
	case a.now.top.SignIn != 0 && !a.followedLink && !a.sentUser && a.stillFor(settled/2):
		a.followedLink = true
		return nil, a.click(ctx, a.now.top, a.now.top.SignIn)
	case a.stillFor(a.patience()):
		return nil, a.stuck()
	}
	return nil, nil
}

// screen is the top document, and the document that has the form, which may be the same.
type screen struct{ top, form page.LoginView }

// newScreen prefers a form on a site that the login is for.
func newScreen(views []page.LoginView, trusted func(origin string) bool) screen {
	s, best := screen{views[0], views[0]}, 0
	for _, v := range views {
		rank, ours := 0, trusted(v.World.Frame.Origin())
		switch {
		case ours && (v.Password != 0 || len(v.Code) > 0):
			rank = 3
		case ours && v.Username != 0:
			rank = 2
		case v.Password != 0:
			rank = 1
		}
		if rank > best {
			s.form, best = v, rank
		}
	}
	return s
}

func (s screen) sameAs(other screen) bool {
	same := func(a, b page.LoginView) bool {
		sameWorld := a.World == b.World
		a.World, b.World, a.Storage, b.Storage = nil, nil, nil, nil
		return sameWorld && reflect.DeepEqual(a, b)
	}
	return same(s.top, other.top) && same(s.form, other.form)
}

// asksForSecret reports whether the page shows a field for a password or a code.
func (s screen) asksForSecret() bool { return s.form.Password != 0 || len(s.form.Code) > 0 }
