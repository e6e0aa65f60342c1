package research

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"bexec/internal/config"
	"bexec/internal/fault"
)

// Settings is the "search" section of the user's config.
type Settings struct {
	// Backend is searxng or brave. An Endpoint alone means searxng.
	Backend  string `json:"backend"`
	Endpoint string `json:"endpoint"`
	// Key is Brave's. BRAVE_API_KEY stands in for it, but never chooses the backend.
	Key string `json:"key"`
	// Sites replaces the URLs of plans, by site name. {query} stands for the query.
	Sites map[string]string `json:"sites"`
}

// LoadSettings reads the config, with BEXEC_SEARCH_BACKEND and BEXEC_SEARCH_ENDPOINT over it.
func LoadSettings(home config.Home) (s Settings, err error) {
	if err := home.Section("search", &s); err != nil {
		return s, err
	}
	for _, name := range slices.Sorted(maps.Keys(s.Sites)) {
		if !slices.ContainsFunc(sites, func(known site) bool { return known.name == name }) || !strings.Contains(s.Sites[name], "{query}") {
			return s, fault.New(fault.Usage, "%s: search.sites.%s is not a known site with a {query} in its URL", home.ConfigFile(), name).
				WithHint("the sites are google, scholar, naver, namuwiki and kyobo")
		}
	}
	return s.Over(os.Getenv("BEXEC_SEARCH_BACKEND"), os.Getenv("BEXEC_SEARCH_ENDPOINT")), nil
}

// Over returns s with another backend or endpoint, where one is given.
func (s Settings) Over(backend, endpoint string) Settings {
	if backend != "" && backend != cmp.Or(s.Backend, "searxng") {
		s.Endpoint = "" // it is another provider's, and must not get this one's key
	}
	s.Backend, s.Endpoint = cmp.Or(backend, s.Backend), cmp.Or(endpoint, s.Endpoint)
	return s
}
