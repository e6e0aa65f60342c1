package page

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"bexec/internal/savedstate"
	"bexec/internal/weburl"
)

// maxOrigins is how many origins a context remembers having visited.
const maxOrigins = 5000

// visits are the origins whose storage a context may have written to.
type visits struct {
	// busy is held while storage is read or written.
	busy sync.Mutex

	mu       sync.Mutex
	origins  map[string]*visit
	overflow bool
	// cookieSites are the sites that were given cookies.
	cookieSites map[string]bool
}

// visit is what was last read of one origin.
type visit struct {
	// stale says that a page of the origin may have run since. It is guarded by mu, the rest by busy.
	stale     bool
	items     []savedstate.Item
	indexedDB bool
}

func (c *Context) storage() *visits { return Local[visits](&c.Locals) }

// noteVisit remembers the origin of the frame's new document. The tab's lock is held.
func (f *Frame) noteVisit() {
	if origin := f.storageOrigin(); origin != "" {
		f.Tab.Context.storage().touch(origin)
	}
}

// storageOrigin is "" for a frame of another site than its tab's, whose storage
// is kept apart from the origin's own. The tab's lock is held.
func (f *Frame) storageOrigin() string {
	origin := savedstate.OriginOf(f.origin)
	if origin != "" && f.parent != nil && siteOfOrigin(origin) != siteOfOrigin(f.Tab.main.origin) {
		return ""
	}
	return origin
}

func (v *visits) touch(origin string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case v.origins[origin] != nil:
		v.origins[origin].stale = true
	case len(v.origins) >= maxOrigins:
		v.overflow = true
	case v.origins == nil:
		v.origins = map[string]*visit{origin: {stale: true}}
	default:
		v.origins[origin] = &visit{stale: true}
	}
}

// take returns an origin's record, and whether it must be read again; it then counts as fresh.
func (v *visits) take(origin string) (one *visit, stale bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	one = v.origins[origin]
	stale, one.stale = one.stale, false
	return one, stale
}

func (v *visits) list() (origins []string, complete bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Sorted(maps.Keys(v.origins)), !v.overflow
}

// inherit takes on the origins of a context whose connection dropped.
func (v *visits) inherit(old *visits) {
	origins, _ := old.list()
	for _, origin := range origins {
		v.touch(origin)
	}
	for site := range old.sites() {
		v.useSite(site)
	}
}

func (v *visits) useSite(host string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.cookieSites == nil {
		v.cookieSites = map[string]bool{}
	}
	v.cookieSites[siteOfHost(host)] = true
}

func (v *visits) sites() map[string]bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	sites := map[string]bool{}
	maps.Copy(sites, v.cookieSites)
	for origin := range v.origins {
		sites[siteOfOrigin(origin)] = true
	}
	return sites
}

func siteOfOrigin(origin string) string {
	u, err := url.Parse(origin)
	if err != nil {
		return ""
	}
	return siteOfHost(u.Hostname())
}

// siteOfHost also takes a cookie's domain, or an IPv6 address in brackets.
func siteOfHost(host string) string { return weburl.Registrable(strings.Trim(host, ".[]")) }
