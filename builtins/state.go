package builtins

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/savedstate"
	"bexec/internal/session"
)

func stateHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "cookies", Class: guard.State,
			Summary: "Returns the session's cookies, HttpOnly ones too, or those that a request to url would carry.",
			Details: "Each is {name, value, domain, path, expires, httpOnly, secure, sameSite}; expires is -1 for a session cookie. " +
				"In your own browser, without url, only the sites that this session has used are listed.",
			Example: `print([c["name"] for c in cookies("https://example.com")])`,
		}, cookies),
		inDaemon(Doc{
			Name: "set_cookies", Class: guard.State,
			Summary: "Sets cookies, and raises if the browser refuses one.",
			Details: "A cookie without a domain or url of its own is for url, or else for the current page. A domain with a leading dot includes subdomains.",
			Example: `set_cookies([{"name": "theme", "value": "dark"}], url="https://example.com")`,
		}, setCookies),
		inDaemon(Doc{
			Name: "clear_cookies", Class: guard.State,
			Summary: "Removes the session's cookies, or only those of one site or name, and returns how many.",
			Details: "In your own browser, without url, only the sites that this session has used are cleared.",
			Example: `clear_cookies()`,
		}, clearCookies),
		inDaemon(Doc{
			Name: "import_cookies", Class: guard.State,
			Summary: "Sets the cookies in a file, and returns how many.",
			Details: "It reads JSON, a Netscape cookies.txt, a Cookie header, and DevTools' Copy as cURL for bash or cmd. " +
				"Cookies that name no site are for url, or else for the current page.",
			Example: `import_cookies("cookies.txt", url="https://example.com")`,
		}, importCookies),
		inDaemon(Doc{
			Name: "save_state", Class: guard.State,
			Summary: "Saves cookies and web storage in Playwright's storageState format, and returns the path.",
			Details: "It has the localStorage of every origin visited and the sessionStorage of open tabs, but not IndexedDB. " +
				"The file is owner-only, and is replaced whole or not at all.",
			Example: `save_state("state.json")`,
		}, saveState),
		inDaemon(Doc{
			Name: "load_state", Class: guard.State,
			Summary: "Adds a saved state's cookies and storage to the session, without a request to any site.",
			Details: "It reads the files of save_state, Playwright and agent-browser, and returns {cookies, origins} as counts. Open pages are not reloaded.",
			Example: `load_state("state.json")`,
		}, loadState),
	}
}

type cookiesArgs struct {
	URL string `json:"url" arg:"nonempty" default:"None" help:"an address or a host"`
}

func cookies(ctx context.Context, c *Call, a cookiesArgs) ([]savedstate.Cookie, error) {
	pages, err := c.Pages(ctx)
	if err != nil {
		return nil, err
	}
	if a.URL == "" {
		return pages.Cookies(ctx)
	}
	site, err := savedstate.ParseSite(a.URL)
	if err != nil {
		return nil, err
	}
	all, err := pages.AllCookies(ctx)
	return slices.DeleteFunc(all, func(one savedstate.Cookie) bool { return !one.Reaches(site) }), err
}

type setCookiesArgs struct {
	Cookies jsontext.Value `json:"cookies" arg:"secret" help:"a list of dicts like those of cookies(), or one"`
	URL     string         `json:"url" default:"None" help:"the site of cookies that name none"`
}

func setCookies(ctx context.Context, c *Call, a setCookiesArgs) (None, error) {
	pages, err := c.Pages(ctx)
	if err != nil {
		return None{}, err
	}
	list, err := savedstate.CookiesFromJSON(a.Cookies, "set_cookies")
	if err == nil {
		err = savedstate.Place(list, c.urlOrCurrent(a.URL), "set_cookies")
	}
	if err != nil {
		return None{}, err
	}
	return None{}, pages.SetCookies(ctx, list)
}

// urlOrCurrent is address, or else that of the calling thread's tab or frame. It starts no browser.
func (c *Call) urlOrCurrent(address string) string {
	tab, pages := c.Session.LastTab(), c.Session.Pages()
	if c.Cursor.Tab != "" && pages != nil {
		tab, _ = pages.Tab(c.Cursor.Tab)
	}
	if address != "" || tab == nil {
		return address
	}
	frame, err := tab.Frame(c.Cursor.Frame)
	if err != nil {
		frame = tab.Main()
	}
	return savedstate.OriginOf(frame.Origin())
}

type clearCookiesArgs struct {
	URL  string `json:"url" alias:"domain" arg:"nonempty" default:"None" help:"an address or a host: the cookies that it sees on any path"`
	Name string `json:"name" arg:"nonempty" default:"None" help:"only cookies of this name"`
}

func clearCookies(ctx context.Context, c *Call, a clearCookiesArgs) (int, error) {
	pages, err := c.Pages(ctx)
	if err != nil {
		return 0, err
	}
	read, host := pages.Cookies, ""
	if a.URL != "" {
		site, err := savedstate.ParseSite(strings.TrimPrefix(a.URL, "."))
		if err != nil {
			return 0, err
		}
		read, host = pages.AllCookies, site.Hostname()
	}
	list, err := read(ctx)
	if err != nil {
		return 0, err
	}
	list = slices.DeleteFunc(list, func(one savedstate.Cookie) bool {
		return host != "" && !one.IsFor(host) || a.Name != "" && one.Name != a.Name
	})
	return len(list), pages.DeleteCookies(ctx, list)
}

type importCookiesArgs struct {
	Path Path   `json:"path" help:"the file"`
	URL  string `json:"url" default:"None" help:"the site of cookies that name none"`
}

func importCookies(ctx context.Context, c *Call, a importCookiesArgs) (int, error) {
	data, err := savedstate.ReadFile(string(a.Path))
	if err != nil {
		return 0, err
	}
	list, err := savedstate.ParseCookies(data, a.URL, string(a.Path))
	if err == nil {
		err = savedstate.Place(list, c.urlOrCurrent(a.URL), string(a.Path))
	}
	if err != nil {
		return 0, err
	}
	if !slices.ContainsFunc(list, func(one savedstate.Cookie) bool { return !one.Expired() }) {
		return 0, fault.New(fault.Value, "every cookie in %s has expired", a.Path).WithHint("log in again, and export them afresh")
	}
	pages, err := c.Pages(ctx)
	if err != nil {
		return 0, err
	}
	return session.SetCookies(ctx, pages, list)
}

type saveStateArgs struct {
	Path    Path  `json:"path" help:"the file"`
	Encrypt *bool `json:"encrypt" default:"None" help:"encrypt it with the vault's key; None does if the name ends in .age or the file was encrypted"`
}

func saveState(ctx context.Context, c *Call, a saveStateArgs) (Path, error) {
	pages, err := c.Pages(ctx)
	if err == nil {
		err = session.SaveState(ctx, c.Settings, pages, string(a.Path), a.Encrypt)
	}
	if err == nil {
		notice.Artifact(ctx, "state", string(a.Path))
	}
	return a.Path, err
}

type loadStateArgs struct {
	Path Path `json:"path" help:"the file"`
}

type loadedState struct {
	Cookies int `json:"cookies"`
	Origins int `json:"origins"`
}

func loadState(ctx context.Context, c *Call, a loadStateArgs) (loadedState, error) {
	state, err := session.ReadStateFile(c.Settings, string(a.Path))
	if err != nil {
		return loadedState{}, err
	}
	pages, err := c.Pages(ctx)
	if err == nil {
		err = session.LoadState(ctx, pages, state)
	}
	return loadedState{len(slices.DeleteFunc(state.Cookies, savedstate.Cookie.Expired)), len(state.Origins)}, err
}
