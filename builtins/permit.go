package builtins

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/notice"
)

// permit applies the session's policies to one helper call.
func (e *Env) permit(ctx context.Context, inv *Invocation) error {
	if len(e.Rules.Policies) == 0 {
		return nil
	}
	h := inv.Helper
	class := h.Class
	decision, file := e.Rules.Ruling(h.Name, class, h.Aliases...)
	if onPaths, itsFile := e.Rules.Ruling(string(guard.Files), ""); onPaths > decision && inv.namesPath() {
		decision, file, class = onPaths, itsFile, guard.Files
	}
	switch decision {
	case guard.Deny:
		return denied(h.Name, class, file)
	case guard.Confirm:
		exact, _ := lenient.Marshal(inv.Args)
		return e.confirm(ctx, e.describe(inv), string(exact))
	}
	return nil
}

// Permit applies the session's policies to the script's own use of a file or a variable.
func (e *Env) Permit(ctx context.Context, detail string, class guard.Class) error {
	action := "access to " + cmp.Or(detail, "the environment")
	switch decision, file := e.Rules.Ruling("", class); decision {
	case guard.Deny:
		return denied(action, class, file)
	case guard.Confirm:
		return e.confirm(ctx, action, "")
	}
	return nil
}

func denied(action string, class guard.Class, file string) error {
	if class != "" {
		action += " (class " + string(class) + ")"
	}
	return fault.New(fault.Policy, "the policy %s denies %s", file, action).WithHint("a session keeps its policies until `bexec session close`")
}

// permitLate stops a call that a policy added by another script now objects to.
func (c *Call) permitLate(h *Helper, known guard.Rules) error {
	if h.Hidden {
		return nil
	}
	decision, file := c.Session.Rules().Ruling(h.Name, h.Class, h.Aliases...)
	if decision == guard.Deny || decision > known.Decide(h.Name, h.Class, h.Aliases...) {
		return denied(h.Name, h.Class, file)
	}
	return nil
}

func (inv *Invocation) namesPath() bool {
	return slices.ContainsFunc(inv.Helper.Params(), func(p Param) bool {
		value := string(inv.Args[p.Name])
		return p.IsPath() && value != "" && value != "null" && value != `""`
	})
}

// Confirmations are the actions that wait for `bexec confirm` or `bexec deny`.
func Confirmations(s *config.Settings) guard.Confirmations {
	return guard.Confirmations{Dir: s.Home.Path("pending"), Wait: cmp.Or(s.Guards.ConfirmTimeout.Duration(), guard.ConfirmWait)}
}

func (e *Env) confirm(ctx context.Context, action, exact string) error {
	return Confirmations(e.Settings).Ask(ctx, guard.Action{Session: e.Settings.Session, Words: action, Exact: exact}, func(p guard.Pending) {
		text := fmt.Sprintf("Confirmation required for %s: run `bexec confirm %s` or `bexec deny %s`.", p.Action, p.ID, p.ID)
		notice.Send(ctx, notice.Note{Text: text, Urgent: true})
	})
}

// describe words a call for the person who is to confirm it.
func (e *Env) describe(inv *Invocation) string {
	var args []string
	for _, p := range inv.Helper.Params() {
		value := inv.Args[p.Name]
		if p.Secret || p.Name == "headers" {
			value = e.Log.argument(&p, value)
		}
		if inv.Args[p.Name] != nil {
			args = append(args, p.Name+"="+string(value))
		}
	}
	if text := inv.Args.Text("text"); inv.Helper.Class == guard.Fill && text != "" {
		e.Log.hide(text) // It may be meant for a password field.
	}
	return inv.Helper.Name + "(" + strings.Join(args, ", ") + ")"
}

// Restrict holds the helper calls of the context's thread, and of the workers that it
// starts, to one more policy until release. The session never learns of it, so it cannot stick.
func Restrict(ctx context.Context, policy guard.Policy) (release func()) {
	t := threadOf(ctx)
	outer, cursor := t.position()
	host, rules := *outer.Host, guard.Rules{Policies: []guard.Policy{policy}}
	host.Intercept = func(ctx context.Context, inv *Invocation, next func(context.Context) (any, error)) (any, error) {
		switch h := inv.Helper; {
		case rules.Decide(h.Name, h.Class, h.Aliases...) != guard.Allow:
			return nil, fault.New(fault.Policy, "the policy %s denies %s (class %s)", policy.File, h.Name, h.Class)
		case outer.Intercept != nil:
			return outer.Intercept(ctx, inv, next)
		}
		return next(ctx)
	}
	inner := &Env{Host: &host, Settings: outer.Settings, Rules: outer.Rules, Dir: outer.Dir, Log: outer.Log}
	t.enter(inner, cursor)
	return func() {
		if inner.UsedDaemon() {
			outer.usedDaemon.Store(true)
		}
		t.enter(outer, t.cursorIn(inner))
	}
}
