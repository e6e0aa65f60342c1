package session

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/safefile"
	"bexec/internal/web/fetch"
)

const (
	stickyFile    = "settings.json"
	stickyVersion = 1
	stickyWait    = 10 * time.Second
)

// sticky is what stays with a session until it is closed. It is a file so that
// it binds scripts that never start the daemon, and outlives a killed one.
type sticky struct {
	Version int `json:"version"`
	// Name is set where the folder's name is not the session's.
	Name string `json:"name,omitzero"`
	// Live says that a daemon has a browser for the session, started with Launch.
	Live              bool           `json:"live,omitzero"`
	Launch            config.Launch  `json:"launch,omitzero"`
	Restore           config.Restore `json:"restore,omitzero"`
	Rules             guard.Rules    `json:"rules,omitzero"`
	MaxOutput         int            `json:"maxOutput,omitzero"`
	ContentBoundaries bool           `json:"contentBoundaries,omitzero"`
	// Refs is the highest ref that the session's browsers may have given out.
	Refs int `json:"refs,omitzero"`
}

// LoadRules reads the guards that the settings ask for.
func LoadRules(g config.Guards) (guard.Rules, error) {
	rules, err := guard.Load(nil, g.Denied, g.Policies)
	for _, allowed := range g.Allowed {
		if err != nil {
			break
		}
		var more guard.Rules
		more, err = guard.Load(allowed, nil, nil)
		rules = rules.Tighten(more)
	}
	return rules, err
}

// Join adds the guards and proxy in s to those that its session keeps, and
// completes s with them. It returns the rules now in force.
func Join(ctx context.Context, s *config.Settings, asked guard.Rules) (guard.Rules, error) {
	if _, err := fetch.ParseProxy(s.Launch.Proxy); err != nil {
		return guard.Rules{}, err // before the session keeps it
	}
	kept, err := updateSticky(ctx, s.Home, s.Session, func(k *sticky) {
		if tighter := k.Rules.Tighten(asked); !tighter.Equal(k.Rules) {
			k.Rules = tighter
		}
		k.ContentBoundaries = k.ContentBoundaries || s.Guards.ContentBoundaries
		if limit := s.Guards.MaxOutput; limit > 0 && (k.MaxOutput == 0 || limit < k.MaxOutput) {
			k.MaxOutput = limit
		}
		if !k.Live {
			k.Launch.Proxy = cmp.Or(s.Launch.Proxy, k.Launch.Proxy)
		}
	})
	s.Guards.MaxOutput, s.Guards.ContentBoundaries = kept.MaxOutput, kept.ContentBoundaries
	s.Launch = s.Launch.Over(config.Launch{Proxy: kept.Launch.Proxy, IgnoreHTTPSErrors: kept.Launch.IgnoreHTTPSErrors})
	if s.Preference == "local" || s.Preference == "cloud" || kept.Launch.Source == Local {
		CarryEnviron(s)
	}
	return kept.Rules, err
}

// NarrowsLive reports whether the rules add a guard to a session that has a browser.
func NarrowsLive(s *config.Settings, asked guard.Rules) bool {
	if asked.IsZero() {
		return false
	}
	kept, _ := readSticky(filepath.Join(s.Home.SessionDir(s.Session), stickyFile))
	return kept.Live && !kept.Rules.Tighten(asked).Equal(kept.Rules)
}

// Forget drops what a session keeps, and reports whether it kept anything.
// Its logs and files stay.
func Forget(ctx context.Context, home config.Home, name string) (had bool, err error) {
	path := filepath.Join(home.SessionDir(name), stickyFile)
	if _, err := readSticky(path); err != nil {
		return true, os.Remove(path)
	}
	_, err = updateSticky(ctx, home, name, func(k *sticky) {
		empty := sticky{Version: k.Version, Name: k.Name}
		had, *k = had || !reflect.DeepEqual(*k, empty), empty
	})
	return had, err
}

// Stored returns the names of the sessions that have a folder.
func Stored(home config.Home) []string {
	entries, _ := os.ReadDir(home.SessionsDir())
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			k, _ := readSticky(filepath.Join(home.SessionsDir(), entry.Name(), stickyFile))
			names = append(names, cmp.Or(k.Name, entry.Name()))
		}
	}
	return names
}

// updateSticky applies change, which must not modify slices in place, and
// writes only if it changed something.
func updateSticky(ctx context.Context, home config.Home, name string, change func(*sticky)) (sticky, error) {
	dir := home.SessionDir(name)
	path := filepath.Join(dir, stickyFile)
	apply := func() (k sticky, changed bool, err error) {
		before, err := readSticky(path)
		if k = before; filepath.Base(dir) != name {
			k.Name = name
		}
		change(&k)
		return k, err == nil && !reflect.DeepEqual(k, before), err
	}
	if k, changed, err := apply(); !changed {
		return k, err
	}
	ctx, cancel := context.WithTimeout(ctx, stickyWait)
	defer cancel()
	unlock, err := safefile.Lock(ctx, filepath.Join(dir, ".settings.lock"))
	if err != nil {
		return sticky{}, err
	}
	defer unlock()
	k, _, err := apply()
	if err != nil {
		return k, err
	}
	if reflect.DeepEqual(k, sticky{Version: stickyVersion}) {
		_ = os.Remove(path) // which, unlike a write, works on a full disk
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			return k, nil
		}
	}
	data, err := lenient.Marshal(k)
	if err != nil {
		return k, err
	}
	return k, safefile.Write(path, data)
}

func readSticky(path string) (sticky, error) {
	k := sticky{Version: stickyVersion}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return k, nil
	}
	if err == nil {
		err = lenient.Unmarshal(data, &k)
	}
	if err == nil && k.Version > stickyVersion {
		err = errors.New("a later bexec wrote it")
	}
	if err != nil {
		return k, fault.New(fault.Usage, "cannot read the session's guards in %s: %v", path, err).
			WithHint("check BEXEC_HOME; `bexec session close` starts the session afresh")
	}
	return k, nil
}
