package config

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Option is one setting: the flag --NAME, the variable BEXEC_NAME and the
// config key of the same name in camelCase.
type Option struct {
	Name string
	// Arg names the value in help; it is empty for a switch.
	Arg  string
	Help string

	// field points into Settings.
	field   any
	choices []string
	// project is whether ./bexec.json may set it.
	project bool
	// also lists other tools' variables, weakest first.
	also []string
}

// The types below tell set how to read a field's text.
type (
	pathField    struct{ to *string }
	programField struct{ to *string }
	limitField   struct{ to *int }
	guardSwitch  struct{ to *bool }
	hostsField   struct{ to *[]string }
	pathsField   struct{ to *[]string }
)

// Options lists every setting, bound to s.
func (s *Settings) Options() []Option {
	l, r, g := &s.Launch, &s.Restore, &s.Guards
	return []Option{
		{Name: "session", Arg: "NAME", Help: "the session: its own cookies, tabs and logs (default: default)", field: &s.Session, project: true},
		{Name: "timeout", Arg: "SECONDS", Help: "stop the script after this long (default: 300)", field: &s.Timeout, project: true},
		{Name: "json", Help: "print one JSON object", field: &s.JSON, project: true},
		{Name: "headed", Help: "show the browser's window", field: &l.Headed, project: true},
		{Name: "browser", Arg: "PATH", Help: "the browser to launch", field: programField{&l.Browser}},
		{Name: "browser-arg", Arg: "ARG", Help: "pass ARG to the browser (repeatable)", field: &l.BrowserArgs},
		{Name: "cdp", Arg: "PORT|URL", Help: "attach to a running browser", field: &l.CDP,
			also: []string{"BU_CDP_URL", "BROWSER_CONTROL_CDP_URL", "BU_CDP_WS", "BROWSER_CONTROL_CDP_WS"}},
		{Name: "profile", Arg: "DIR", Help: "keep the browser's profile in DIR", field: pathField{&l.Profile}},
		{Name: "proxy", Arg: "URL", Help: "send pages and HTTP helpers through this proxy", field: &l.Proxy},
		{Name: "ignore-https-errors", Help: "accept bad certificates", field: &l.IgnoreHTTPSErrors},
		{Name: "preference", Arg: "MODE", Help: "where browsers come from (default: managed-headless)", field: &s.Preference,
			choices: []string{"managed-headless", "managed-headed", "local", "cloud"}},
		{Name: "state", Arg: "FILE", Help: "start the session with this saved state", field: pathField{&s.State}},
		{Name: "restore", Help: "keep the session's logins and tabs across restarts", field: &r.On},
		{Name: "restore-save", Arg: "WHEN", Help: "save auto (unless the restore failed), always or never", field: &r.Save,
			choices: []string{"auto", "always", "never"}},
		{Name: "restore-check-text", Arg: "TEXT", Help: "a restored page must show TEXT", field: &r.CheckText},
		{Name: "restore-check-url", Arg: "GLOB", Help: "a restored page's URL must match GLOB", field: &r.CheckURL},
		{Name: "restore-check-fn", Arg: "JS", Help: "JS must be true on a restored page", field: &r.CheckFn},
		{Name: "action-timeout", Arg: "SECONDS", Help: "how long an action waits for its target (default: 5)", field: &s.ActionTimeout, project: true},
		{Name: "idle-timeout", Arg: "SECONDS", Help: "the daemon exits after this long unused (default: 3600)", field: &s.IdleTimeout, project: true},
		{Name: "screenshot-max-dim", Arg: "PIXELS", Help: "shrink screenshots to this size", field: &s.ScreenshotMaxDim, project: true,
			also: []string{"BU_BROWSER_SCREENSHOT_MAX_DIM"}},
		{Name: "lock", Help: "run one script at a time in this session", field: &s.Lock, project: true},
		{Name: "allowed-domains", Arg: "LIST", Help: "reach only these hosts (a.com,*.b.com)", field: &g.Allowed, project: true},
		{Name: "denied-domains", Arg: "LIST", Help: "never reach these hosts", field: hostsField{&g.Denied}, project: true},
		{Name: "policy", Arg: "FILE", Help: "allow, deny or confirm helpers by class", field: pathsField{&g.Policies}, project: true},
		{Name: "confirm-timeout", Arg: "SECONDS", Help: "how long an action waits for `bexec confirm` (default: 60)", field: &g.ConfirmTimeout, project: true},
		{Name: "max-output", Arg: "CHARS", Help: "cut the output after this many characters", field: limitField{&g.MaxOutput}, project: true},
		{Name: "content-boundaries", Help: "mark page text in the output", field: guardSwitch{&g.ContentBoundaries}, project: true},
	}
}

// Variable is the option's environment variable.
func (o Option) Variable() string {
	return "BEXEC_" + strings.ToUpper(strings.ReplaceAll(o.Name, "-", "_"))
}

// origin is where a value was written.
type origin struct {
	// dir is what relative paths start from; "" is the working directory.
	dir string
	// tighten makes guards add to those already set instead of replacing them.
	tighten bool
}

// set stores the values that one source gives for o. Lists take them all; any
// other option takes the last.
func (o Option) set(values []string, from origin) (err error) {
	last := ""
	if len(values) > 0 {
		last = values[len(values)-1]
	}
	if o.choices != nil && !slices.Contains(o.choices, last) {
		return fmt.Errorf("%q is not one of %s", last, strings.Join(o.choices, ", "))
	}
	switch f := o.field.(type) {
	case *string:
		*f = last
	case *[]string:
		*f = values
	case *bool:
		*f, err = ParseBool(last)
	case *int:
		*f, err = parseCount(last)
	case *Seconds:
		*f, err = parseSeconds(last)
	case pathField:
		*f.to, err = from.path(last)
	case programField:
		if *f.to = last; strings.ContainsAny(last, `/\`) {
			*f.to, err = from.path(last)
		}
	default:
		return o.setGuard(values, last, from)
	}
	return err
}

func (o Option) setGuard(values []string, last string, from origin) error {
	switch f := o.field.(type) {
	case guardSwitch:
		on, err := ParseBool(last)
		*f.to = on || from.tighten && *f.to
		return err
	case limitField:
		n, err := parseCount(last)
		if !from.tighten || *f.to == 0 || n > 0 && n < *f.to {
			*f.to = n
		}
		return err
	case *[][]string:
		hosts := splitHosts(values)
		if len(hosts) == 0 {
			return errors.New("the list names no host")
		}
		*f = append(kept(*f, from), hosts)
	case hostsField:
		*f.to = append(*f.to, splitHosts(values)...)
	case pathsField:
		*f.to = kept(*f.to, from)
		for _, value := range values {
			if value == "" {
				return errors.New("the file name is empty")
			}
			path, err := from.path(value)
			if err != nil {
				return err
			}
			*f.to = append(*f.to, path)
		}
	}
	return nil
}

func kept[T any](earlier []T, from origin) []T {
	if from.tighten {
		return earlier
	}
	return nil
}

func splitHosts(values []string) []string {
	return strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return strings.ContainsRune(",; \t\r\n", r) })
}

func (from origin) path(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	if from.dir != "" && !filepath.IsAbs(name) && name[0] != '~' {
		name = filepath.Join(from.dir, name)
	}
	return AbsPath(name)
}

// AbsPath makes name absolute, reading a leading ~ as the home folder.
func AbsPath(name string) (string, error) {
	if name == "~" || strings.HasPrefix(name, "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, name[1:]), err
	}
	return filepath.Abs(name)
}

// ParseBool reads a yes or a no as people write them.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

func parseCount(text string) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%q is not a whole number of 0 or more", text)
	}
	return n, nil
}

func parseSeconds(text string) (Seconds, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(n) || n <= 0 {
		return 0, fmt.Errorf("%q is not a number of seconds above 0", text)
	}
	return Seconds(min(n, math.MaxFloat32)), nil
}
