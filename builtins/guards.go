package builtins

import (
	"context"

	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/session"
)

func guardHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "nav_policy", Inert: true,
			Summary: "Describes the session's domain lists, and says whether they allow a URL.",
			Details: "Returns {restricted, allow, deny}, and with a URL or a bare domain also {allowed, reason}. `allow` is what all of the session's allowlists have in common.",
			Example: `print(nav_policy("example.com")["allowed"])`,
		}, navPolicy),
		inDaemon(Doc{Name: "session_tighten", Control: true}, sessionTighten),
	}
}

type navPolicyArgs struct {
	URL string `json:"url" default:"None" help:"a URL or a domain to ask about"`
}

type navPolicyResult struct {
	Restricted bool     `json:"restricted"`
	Allow      []string `json:"allow"`
	Deny       []string `json:"deny"`
	Allowed    *bool    `json:"allowed,omitzero"`
	Reason     string   `json:"reason,omitzero"`
}

func navPolicy(_ context.Context, e *Env, a navPolicyArgs) (navPolicyResult, error) {
	result := navPolicyResult{Restricted: e.Rules.LimitsDomains(), Allow: e.Rules.Allowed(), Deny: e.Rules.Deny}
	if a.URL == "" {
		return result, nil
	}
	result.Allowed, result.Reason = new(true), "no guard blocks it"
	if err := e.Rules.CheckPage(a.URL); err != nil {
		result.Allowed, result.Reason = new(false), err.Error()
	}
	return result, nil
}

type tightenArgs struct {
	Rules guard.Rules `json:"rules"`
}

// tightenLive holds the session's open browser to new guards before the script
// starts. If it cannot be held, the run is refused and the session stays as it was.
func (e *Env) tightenLive(ctx context.Context, asked guard.Rules) error {
	if !session.NarrowsLive(e.Settings, asked) || !e.Daemon.Running() {
		return nil
	}
	return e.Call(notice.WithSink(ctx, e.Log.note), "session_tighten", tightenArgs{asked}, nil)
}

func sessionTighten(ctx context.Context, c *Call, a tightenArgs) (None, error) {
	if s := c.Sessions.Find(c.Settings.Session); s != nil {
		return None{}, s.Tighten(ctx, a.Rules)
	}
	return None{}, nil
}
