package session

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"time"

	"bexec/cdpconn"
	"bexec/cdpconn/cloud"
	"bexec/cdpconn/local"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/page"
)

const (
	// consentWait is how long a script waits for a person to allow the connection.
	consentWait = 2 * time.Minute
	// consentNoticeAfter is longer than a handshake that waits for nobody.
	consentNoticeAfter = 2 * time.Second
	remoteWait         = time.Minute
)

// attach connects to a browser that we did not launch. All sessions share one
// connection to it, since Chrome asks its user about each.
func (s *Session) attach(ctx context.Context, settings *config.Settings, l *link) error {
	if err := s.locate(ctx, settings, l); err != nil {
		return err
	}
	asking := local.Browser{Name: cmp.Or(l.own.Name, "the browser")}
	mayAsk := l.mode != Cloud && l.onThisMachine()
	waiting, cancel := context.WithTimeout(ctx, patience(ctx, mayAsk))
	defer cancel()
	if mayAsk {
		prompt := notice.Note{Text: local.NeedConsent(asking, false).UserPrompt, Urgent: true}
		defer time.AfterFunc(consentNoticeAfter, func() { notice.Send(ctx, prompt) }).Stop()
	}
	var err error
	endpoint, rented := l.endpoint, l.mode == Cloud
	l.browser, err = s.manager.browsers.acquire(waiting, endpoint, func(ctx context.Context, b *browser) error {
		b.lingers = !rented
		return b.dial(ctx, endpoint, mayAsk)
	})
	refusal, _ := errors.AsType[*cdpconn.HandshakeError](err)
	switch unanswered := err != nil && waiting.Err() != nil && ctx.Err() == nil; {
	case mayAsk && (unanswered || refusal != nil && refusal.Status == http.StatusForbidden):
		return local.NeedConsent(asking, !unanswered)
	case refusal != nil && !rented:
		return fault.From(err, fault.Lost).WithHint("give the port of a browser started with --remote-debugging-port, or its whole ws:// address")
	case unanswered:
		return fault.New(fault.Lost, "the browser at %s did not answer", config.Redact(endpoint)).WithHint("check the address, and try again")
	}
	return err
}

// dial keeps a consent prompt answerable for a while after the scripts have given up.
func (b *browser) dial(ctx context.Context, endpoint string, mayAsk bool) (err error) {
	handshake := remoteWait
	if mayAsk {
		handshake = openWait
	}
	dialing, cancel := context.WithTimeout(ctx, handshake)
	defer cancel()
	if b.conn, err = cdpconn.Dial(dialing, endpoint); err != nil {
		return err
	}
	ctx, cancel = context.WithTimeout(ctx, remoteWait)
	defer cancel()
	b.pages, err = page.NewBrowser(ctx, b.conn, page.BrowserOptions{})
	return err
}

// patience ends before the script's time does, so that the script can say what it waited for.
func patience(ctx context.Context, forPerson bool) time.Duration {
	wait := remoteWait
	if forPerson {
		wait = consentWait
	}
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline) - time.Second // The daemon's deadline is that much after the script's.
		wait = min(wait, max(left-time.Second, left/2))
	}
	return wait
}

// awaitConsent holds the connection to a running browser before the session's turn
// is taken, so that scripts wait for one prompt side by side and share its answer.
func (s *Session) awaitConsent(ctx context.Context, settings *config.Settings, launch config.Launch) (release func(), err error) {
	l := &link{launch: launch, route: route{mode: modeOf(settings.Preference, launch)}}
	if l.mode == Local || l.mode == RemoteCDP {
		if err = s.checkCombination(l); err == nil {
			err = s.attach(ctx, settings, l)
		}
	}
	return func() { _ = s.release(l) }, err
}

// locate finds the WebSocket URL. An endpoint that was named is never swapped for another.
func (s *Session) locate(ctx context.Context, settings *config.Settings, l *link) (err error) {
	switch l.mode {
	case Local:
		l.own, l.profile, err = ChooseLocal(ctx, settings, s.Home(), l.launch.Candidate)
		l.endpoint = l.own.Endpoint
	case Cloud:
		l.endpoint, err = cdpconn.Resolve(ctx, l.lease.Endpoint)
	default:
		l.endpoint, err = cdpconn.Resolve(ctx, l.launch.CDP)
	}
	return err
}

// CarryEnviron copies into the settings what the daemon needs of the caller's
// environment to find or rent a browser.
func CarryEnviron(settings *config.Settings) {
	settings.Environ = map[string]string{}
	for _, name := range append(local.Variables(), cloud.Variables()...) {
		if value := os.Getenv(name); value != "" {
			settings.Environ[name] = value
		}
	}
}

// FindLocal lists the user's own browsers.
func FindLocal(ctx context.Context, settings *config.Settings) ([]local.Browser, error) {
	places, err := local.PlacesOf(settings.Getenv)
	if err != nil {
		return nil, err
	}
	return local.Discover(ctx, places), nil
}

// ChooseLocal picks the candidate, or else the browser and profile in the user's config.
func ChooseLocal(ctx context.Context, settings *config.Settings, home config.Home, candidate string) (local.Browser, local.Profile, error) {
	var choice local.Choice
	found, err := FindLocal(ctx, settings)
	if err = cmp.Or(err, home.Section("local", &choice)); err != nil {
		return local.Browser{}, local.Profile{}, err
	}
	if candidate != "" && choice.Browser != "" && !strings.EqualFold(candidate, choice.Browser) {
		choice.Profile = ""
	}
	choice.Browser = cmp.Or(candidate, choice.Browser)
	return local.Choose(found, choice)
}

// pinProfile keeps the session's tabs to the chosen profile, whichever window the user turns to.
func (l *link) pinProfile(ctx context.Context) (err error) {
	if l.profile.ID != "" {
		ctx, cancel := context.WithTimeout(ctx, remoteWait)
		defer cancel()
		l.pages.ID, err = local.ContextOf(ctx, l.browser.conn, l.own, l.profile)
	}
	return err
}

func (l *link) onThisMachine() bool {
	u, err := cdpconn.ParseEndpoint(l.endpoint)
	return err == nil && cdpconn.IsThisMachine(u.Hostname())
}

// Explain rewords an error of a browser that we did not launch.
func (s *Session) Explain(err error) error {
	l := s.currentLink()
	switch {
	case err == nil || l == nil:
	case l.profile.ID != "" && strings.Contains(err.Error(), "Failed to find browser context"):
		return local.NeedProfile(l.own, l.profile)
	case l.canResume() && l.lost() != nil && errors.Is(err, l.lost()):
		return fault.New(fault.Lost, "the connection to the browser dropped: the last step may or may not have happened, and was not repeated").
			WithHint("the next helper reconnects; look at the page before repeating the step")
	}
	return err
}
