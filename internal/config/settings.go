// Package config gathers bexec's settings from config files, the environment
// and flags, and says where its state lives.
package config

import (
	"slices"
	"time"
)

// Settings is everything that a flag, a variable or a config key can set.
// The fields with JSON names travel to the daemon with each request.
type Settings struct {
	Home    Home    `json:"-"`
	Session string  `json:"session"`
	Launch  Launch  `json:"launch,omitzero"`
	Restore Restore `json:"restore,omitzero"`
	// State is a saved-state file to load into a new session.
	State string `json:"state,omitzero"`

	Timeout       Seconds `json:"-"`
	ActionTimeout Seconds `json:"actionTimeout,omitzero"`
	IdleTimeout   Seconds `json:"idleTimeout,omitzero"`
	// ScreenshotMaxDim is the default for max_dim; 0 leaves images at full size.
	ScreenshotMaxDim int `json:"screenshotMaxDim,omitzero"`
	// Preference is where a session with no endpoint gets its browser: local,
	// cloud, managed-headless or managed-headed.
	Preference string `json:"preference,omitzero"`
	// Display is the caller's screen, as NAME=value pairs: the daemon may have been started without one.
	Display []string `json:"display,omitzero"`
	// Environ holds the caller's variables that finding or renting a browser needs, if it may come to that.
	Environ map[string]string `json:"environ,omitzero"`

	Vault Vault `json:"vault,omitzero"`

	JSON   bool   `json:"-"`
	Lock   bool   `json:"-"`
	Guards Guards `json:"-"`
}

// Launch says which browser a session uses, and how. Zero fields were not asked for.
type Launch struct {
	Headed            bool     `json:"headed,omitzero"`
	Browser           string   `json:"browser,omitzero"`
	BrowserArgs       []string `json:"browserArgs,omitzero"`
	CDP               string   `json:"cdp,omitzero"`
	Profile           string   `json:"profile,omitzero"`
	Proxy             string   `json:"proxy,omitzero"`
	IgnoreHTTPSErrors bool     `json:"ignoreHttpsErrors,omitzero"`
	// Source is where `connect` or `remote start` took the session, and Candidate
	// which of the user's own browsers. No flag sets them.
	Source    string `json:"source,omitzero"`
	Candidate string `json:"candidate,omitzero"`
}

// Restore says whether a session keeps its logins and tabs across restarts.
type Restore struct {
	On        bool   `json:"on,omitzero"`
	Save      string `json:"save,omitzero"`
	CheckText string `json:"checkText,omitzero"`
	CheckURL  string `json:"checkUrl,omitzero"`
	CheckFn   string `json:"checkFn,omitzero"`
}

// Guards are the limits asked for, before any file is read.
type Guards struct {
	// Allowed holds allowlists; a host must be on every one.
	Allowed           [][]string
	Denied            []string
	Policies          []string
	MaxOutput         int
	ContentBoundaries bool
	ConfirmTimeout    Seconds
}

// Getenv reads Environ.
func (s *Settings) Getenv(name string) string { return s.Environ[name] }

// Seconds is a span of time as users write it.
type Seconds float64

// Duration converts s, capping it at a century so that it cannot overflow.
func (s Seconds) Duration() time.Duration {
	return time.Duration(min(float64(s), 3.2e9) * float64(time.Second))
}

// Over returns l with the options that it leaves open taken from base.
func (l Launch) Over(base Launch) Launch {
	fill := func(field *string, from string) {
		if *field == "" {
			*field = from
		}
	}
	fill(&l.Browser, base.Browser)
	fill(&l.CDP, base.CDP)
	fill(&l.Profile, base.Profile)
	fill(&l.Proxy, base.Proxy)
	if len(l.BrowserArgs) == 0 {
		l.BrowserArgs = base.BrowserArgs
	}
	l.Headed = l.Headed || base.Headed
	l.IgnoreHTTPSErrors = l.IgnoreHTTPSErrors || base.IgnoreHTTPSErrors
	return l
}

// Conflicts names the flags in l that a browser started with live does not satisfy.
func (l Launch) Conflicts(live Launch) []string {
	l = l.Over(live)
	var flags []string
	note := func(flag string, same bool) {
		if !same {
			flags = append(flags, flag)
		}
	}
	note("--headed", l.Headed == live.Headed)
	note("--browser", l.Browser == live.Browser)
	note("--browser-arg", slices.Equal(l.BrowserArgs, live.BrowserArgs))
	note("--cdp", l.CDP == live.CDP)
	note("--profile", l.Profile == live.Profile)
	note("--proxy", l.Proxy == live.Proxy)
	note("--ignore-https-errors", l.IgnoreHTTPSErrors == live.IgnoreHTTPSErrors)
	return flags
}
