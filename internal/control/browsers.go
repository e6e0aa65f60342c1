package control

import (
	"context"
	"errors"
	"slices"
	"strings"

	"bexec/builtins"
	"bexec/cdpconn/local"
	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/session"
)

// StopBrowser ends the session's launched browser.
func StopBrowser(ctx context.Context, settings *config.Settings) (session.Stopped, error) {
	return stopOwned(ctx, settings, session.Managed)
}

// StopRemote ends the session's cloud browser, and any whose earlier stop failed.
func StopRemote(ctx context.Context, settings *config.Settings) (session.Stopped, error) {
	session.CarryEnviron(settings)
	orphans, orphanErr := session.StopOrphans(settings, settings.Home)
	stopped, err := stopOwned(ctx, settings, session.Cloud)
	if !stopped.Stopped && len(orphans) > 0 {
		stopped = session.Stopped{Stopped: true, BrowserID: strings.Join(orphans, ", ")}
	}
	return stopped, errors.Join(err, orphanErr, session.LeaveCloud(ctx, settings.Home, settings.Session))
}

func stopOwned(ctx context.Context, settings *config.Settings, mode string) (stopped session.Stopped, err error) {
	running, err := Call(ctx, settings, "browser_stop", builtins.StopArgs{Mode: mode}, &stopped)
	if !running {
		stopped = session.NotOwned(settings.Session, mode)
	}
	return stopped, err
}

// Preference is where sessions get their browser.
type Preference struct {
	Mode      string `json:"mode"`
	Browser   string `json:"browser,omitzero"`
	ProfileID string `json:"profile_id,omitzero"`
}

// PreferenceOf describes a mode together with the user's choice of their own browser.
func PreferenceOf(home config.Home, mode string) (Preference, error) {
	var choice local.Choice
	err := home.Section("local", &choice)
	return Preference{mode, choice.Browser, choice.Profile}, err
}

// UseProfile stores which profile of the user's own browser sessions act in.
// candidate may be empty if only one browser has such a profile, or only one of those is ready.
func UseProfile(ctx context.Context, settings *config.Settings, candidate, name string) (local.Choice, error) {
	session.CarryEnviron(settings)
	found, err := session.FindLocal(ctx, settings)
	if err != nil {
		return local.Choice{}, err
	}
	err = fault.New(fault.Usage, "found no browser with a profile %q", name).WithHint("`bexec local list` shows browsers and their profiles")
	var all, ready []local.Choice
	for _, b := range slices.DeleteFunc(found, func(b local.Browser) bool { return candidate != "" && !strings.EqualFold(b.ID, candidate) }) {
		profile, missing := b.Profile(name)
		if missing != nil {
			continue
		}
		if all = append(all, local.Choice{Browser: b.ID, Profile: profile.ID}); b.State == local.Ready {
			ready = append(ready, all[len(all)-1])
		}
	}
	if len(ready) > 0 {
		all = ready
	}
	switch len(all) {
	case 0:
		return local.Choice{}, err
	case 1:
		return all[0], settings.Home.SetKey("local", all[0])
	}
	return local.Choice{}, fault.New(fault.Usage, "%d browsers have a profile %q", len(all), name).WithHint("add --candidate %s, or another id from `bexec local list`", all[0].Browser)
}
