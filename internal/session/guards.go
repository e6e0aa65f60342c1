package session

import (
	"context"

	"github.com/chromedp/cdproto/target"

	"bexec/cdpconn"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/page"
)

// guardHooks keep navigations to the session's rules, and word the failures that the fence caused.
func (s *Session) guardHooks(l *link) page.Hooks {
	return page.Hooks{
		CheckURL:     func(url string) error { return s.Rules().CheckPage(url) },
		CheckCommand: s.checkCommand,
		ExplainFailure: func(url string) error {
			if err := s.Rules().CheckURL(url); err != nil {
				return err
			}
			return l.fence.whyNotLoaded(url)
		},
	}
}

// Tighten applies new rules to the live browser at once: connections that they
// forbid are cut, and pages that they forbid are left. It changes nothing if it refuses.
func (s *Session) Tighten(ctx context.Context, rules guard.Rules) error {
	l := s.currentLink()
	if l == nil || l.lost() != nil {
		return nil
	}
	if err := s.enforce(l, rules); err != nil {
		return err
	}
	losesFiles := s.Rules().CheckPage("file:") == nil && rules.CheckPage("file:") != nil
	s.use(rules)
	if l.canResume() {
		return nil // The tabs may be a person's own.
	}
	for _, tab := range l.pages.Tabs() {
		why := rules.CheckPage(tab.URL())
		if why != nil {
			notice.Add(ctx, "Tab %s is now blank: %v", tab.Alias, why)
			if _, err := tab.Goto(ctx, "about:blank", 0); err != nil {
				return err
			}
		}
		if why != nil || losesFiles { // Going back to a file or a cached page would not pass the gate.
			tab.Session.Send("Page.resetNavigationHistory", nil)
		}
	}
	return nil
}

// enforce makes sure that l's browser is held to the rules' domain lists.
func (s *Session) enforce(l *link, rules guard.Rules) error {
	if !rules.LimitsDomains() {
		return nil
	}
	if !l.fence.guarded() {
		return fault.New(fault.Usage, "session %q is already open without a domain list, and its browser cannot be held to one now", s.Name).
			WithHint("use another --session, or close this one with `bexec session close`")
	}
	l.fence.gate.Tighten(rules)
	return nil
}

// checkCommand refuses a raw protocol command that could get round the session's
// guards. to is where it would be sent.
func (s *Session) checkCommand(ctx context.Context, to *cdpconn.Session, method string, params any) error {
	rules, l := s.Rules(), s.currentLink()
	if rules.IsZero() || l == nil {
		return nil
	}
	command, err := guard.ParseCommand(method, params)
	if err == nil {
		err = rules.CheckCommand(command)
	}
	if err != nil || !rules.LimitsDomains() || l.mode == Managed && l.pages.Default {
		return err // A profile's browser is the session's alone, and all of it is behind the fence.
	}
	if !l.owns(ctx, to, command) {
		return fault.New(fault.Policy, "%s is blocked: while the session's domains are limited, cdp reaches only its own tabs", method).
			WithHint("use the ids in list_tabs()")
	}
	return nil
}

// owns reports whether a command stays within l's context. The page package holds browserContextId to it.
func (l *link) owns(ctx context.Context, to *cdpconn.Session, c guard.Command) bool {
	conn := l.browser.conn
	inside := func(on *cdpconn.Session, params any) bool {
		var reply struct {
			Info struct {
				Context string `json:"browserContextId"`
			} `json:"targetInfo"`
		}
		return on != nil && on.Call(ctx, "Target.getTargetInfo", params, &reply) == nil && reply.Info.Context == l.pages.ID
	}
	switch {
	case c.Target != "" && !inside(conn.Session, target.GetTargetInfoParams{TargetID: target.ID(c.Target)}):
		return false
	case c.Session != "" && !inside(conn.Attached(c.Session), nil):
		return false
	case to == conn.Session:
		return c.ForBrowser()
	}
	return inside(to, nil)
}
