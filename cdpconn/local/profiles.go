package local

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bexec/internal/fault"
	"bexec/internal/lenient"
)

// Profile is one set of logins in a browser.
type Profile struct {
	// ID is the profile's folder, such as "Profile 1".
	ID string `json:"profile_id"`
	// Label is its name, with its account if it has one.
	Label string `json:"label"`

	name, account string
}

func readProfiles(dir string) []Profile {
	var state struct {
		Profile struct {
			Cache map[string]struct {
				Name    string `json:"name"`
				Account string `json:"user_name"`
			} `json:"info_cache"`
		} `json:"profile"`
	}
	data, _ := os.ReadFile(filepath.Join(dir, "Local State"))
	_ = lenient.Unmarshal(data, &state)
	var profiles []Profile
	for _, id := range slices.Sorted(maps.Keys(state.Profile.Cache)) {
		info := state.Profile.Cache[id]
		p := Profile{ID: id, Label: info.Name, name: info.Name, account: info.Account}
		if info.Account != "" {
			p.Label += " (" + info.Account + ")"
		}
		profiles = append(profiles, p)
	}
	return profiles
}

// Profile finds a profile by its folder, or else by its name or account.
func (b Browser) Profile(want string) (Profile, error) {
	var named []Profile
	for _, p := range b.Profiles {
		if strings.EqualFold(p.ID, want) {
			return p, nil
		}
		if strings.EqualFold(p.name, want) || strings.EqualFold(p.account, want) || p.Label == want {
			named = append(named, p)
		}
	}
	if len(named) != 1 {
		return Profile{}, fault.New(fault.Usage, "%s has %d profiles called %q", b.Name, len(named), want).
			WithHint("give a profile's id: %s", listProfiles(b.Profiles))
	}
	return named[0], nil
}

func listProfiles(profiles []Profile) string {
	if len(profiles) == 0 {
		return "none are known"
	}
	var list []string
	for _, p := range profiles {
		list = append(list, `"`+p.ID+`" is `+p.Label)
	}
	return strings.Join(list, "; ")
}
