package builtins

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/page"
)

func tabHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "new_tab", Class: guard.Navigate,
			Summary: "Opens a page in a new tab, which becomes the current one.",
			Details: "Returns the tab's id. It waits as goto_url does. The session's first, unused blank tab is reused.",
			Example: `new_tab("https://example.com", label="docs")`,
		}, newTab),
		inDaemon(Doc{
			Name: "page_info", Class: guard.Get, PageText: true,
			Summary: "Describes the current page: address, title, viewport and scroll position.",
			Details: "Returns {url, title, readyState, w, h, sx, sy, pw, ph, scale, target}: the viewport's size, its scroll position, the page's size, " +
				"devicePixelRatio, and current_tab(). While a dialog is open it returns {dialog, url, target} instead.",
			Example: `print(page_info()["title"])`,
		}, pageInfo),
		inDaemon(Doc{
			Name: "current_tab", Class: guard.Get,
			Summary: "Describes the current tab.",
			Details: "Returns {targetId, alias, label, url, title, active, openerId, sessionId, browserContextId}; the ids are also there in snake_case.",
			Example: `print(current_tab()["url"])`,
		}, func(ctx context.Context, c *Call, _ struct{}) (*tabDict, error) {
			tab, err := c.Tab(ctx)
			if err != nil {
				return nil, err
			}
			return describeCurrent(ctx, tab)
		}),
		inDaemon(Doc{
			Name: "list_tabs", Class: guard.Get, PageText: true,
			Summary: "Lists the session's tabs, oldest first.",
			Details: "Each is a dict like current_tab()'s, without the session id. In your own Chrome your tabs are listed too, and have no alias until you switch to them.",
			Example: "for tab in list_tabs():\n    print(tab[\"alias\"], tab[\"url\"])",
		}, listTabs),
		inDaemon(Doc{
			Name: "switch_tab", Class: guard.Navigate,
			Summary: "Makes another tab the current one.",
			Details: "Returns its CDP session id. A tab that has just opened is waited for. No window is raised unless activate is set.",
			Example: `switch_tab("t2")`,
		}, switchTab),
		inDaemon(Doc{
			Name: "close_tab", Class: guard.Navigate,
			Summary: "Closes a tab, by default the current one.",
			Details: "After closing its current tab, a script goes on in the tab that it was in before, or in a blank one; never in one that another running script has opened.",
			Example: `close_tab()`,
		}, closeTab),
		inDaemon(Doc{
			Name: "activate_tab", Class: guard.Navigate,
			Summary: "Raises a tab in its window, for a person to see.",
			Details: "The script's current tab stays as it is.",
			Example: `activate_tab()`,
		}, func(ctx context.Context, c *Call, a optionalTabArgs) (None, error) {
			tab, err := c.namedTab(ctx, a.Target)
			if err != nil {
				return None{}, err
			}
			return None{}, tab.Activate(ctx)
		}),
		inDaemon(Doc{
			Name: "ensure_real_tab", Class: guard.Navigate,
			Summary: "Leaves a closed tab or one of the browser's own pages for an ordinary tab.",
			Details: "Returns the tab as current_tab() does, or None if the session has no such tab. It never picks a tab of your own that the session has not switched to.",
			Example: `ensure_real_tab()`,
		}, ensureRealTab),
	}
}

// tabName is a tab's id, alias or label, or a dict that describes it.
type tabName string

func (n *tabName) UnmarshalJSON(data []byte) error {
	var dict tabDict
	if lenient.Unmarshal(data, (*string)(n)) != nil && lenient.Unmarshal(data, &dict) == nil {
		*n = tabName(max(dict.ID, dict.SnakeID))
	}
	if *n == "" {
		return fault.New(fault.Type, `a tab is named by its id, an alias such as "t2", a label, or a dict from list_tabs(), not %.100s`, data)
	}
	return nil
}

type tabDict struct {
	ID           string `json:"targetId"`
	Alias        string `json:"alias"`
	Label        string `json:"label"`
	URL          string `json:"url"`
	Title        string `json:"title"`
	Active       bool   `json:"active"`
	Opener       string `json:"openerId,omitzero"`
	Session      string `json:"sessionId,omitzero"`
	Context      string `json:"browserContextId"`
	SnakeID      string `json:"target_id"`
	SnakeSession string `json:"session_id,omitzero"`
	SnakeContext string `json:"browser_context_id"`
}

func dictOf(info page.TabInfo) *tabDict {
	return &tabDict{
		ID: info.ID, Alias: info.Alias, Label: info.Label, URL: info.URL, Title: info.Title, Opener: info.OpenerID,
		Context: info.ContextID, SnakeID: info.ID, SnakeContext: info.ContextID,
	}
}

func describeCurrent(ctx context.Context, tab *page.Tab) (*tabDict, error) {
	info, err := tab.Info(ctx)
	dict := dictOf(info)
	dict.Active, dict.Session, dict.SnakeSession = true, tab.Session.ID(), tab.Session.ID()
	return dict, err
}

// namedTab is the current tab if name is empty.
func (c *Call) namedTab(ctx context.Context, name tabName) (*page.Tab, error) {
	if name == "" {
		return c.Tab(ctx)
	}
	pages, err := c.Pages(ctx)
	if err != nil {
		return nil, err
	}
	return pages.Adopt(ctx, string(name))
}

// moveTo is setTab that remembers the way back.
func (c *Call) moveTo(tab *page.Tab) {
	from := wayBack{tab: c.Cursor.Tab, own: true}
	if last := c.Session.LastTab(); from.tab == "" && last != nil {
		from = wayBack{tab: last.ID}
	}
	if from.tab != tab.ID && !c.Cursor.Borrowed {
		page.Local[cameFrom](&tab.Locals).Store(&from)
	}
	c.setTab(tab)
}

// cameFrom is where a script was before it came to this tab.
type cameFrom struct{ atomic.Pointer[wayBack] }

// wayBack names a tab that was the script's own, or else just the session's last one.
type wayBack struct {
	tab string
	own bool
}

type newTabArgs struct {
	URL   string `json:"url" default:"about:blank" help:"the page to open"`
	Label string `json:"label" default:"None" help:"a name for switch_tab"`
	loadArgs
}

func newTab(ctx context.Context, c *Call, a newTabArgs) (string, error) {
	pages, err := c.Pages(ctx)
	if err != nil {
		return "", err
	}
	if _, err := pages.CheckURL(a.URL); err != nil {
		return "", err
	}
	tab, err := c.OpenTab(ctx, pages, page.TabOptions{Label: a.Label})
	if err != nil {
		return "", err
	}
	c.moveTo(tab)
	if a.URL != "about:blank" {
		_, err = tab.Goto(ctx, a.URL, a.Timeout.Duration())
	}
	return tab.ID, err
}

type pageInfoResult struct {
	*page.View `json:",inline"`
	Target     *tabDict `json:"target"`
}

type dialogInfo struct {
	Dialog *page.Dialog `json:"dialog"`
	URL    string       `json:"url"`
	Target *tabDict     `json:"target"`
}

func pageInfo(ctx context.Context, c *Call, _ struct{}) (any, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return nil, err
	}
	view, viewErr := tab.Main().View(ctx)
	dict, err := describeCurrent(ctx, tab)
	if page.IsDialog(viewErr) {
		return dialogInfo{tab.Dialog(), tab.URL(), dict}, err
	}
	dict.URL, dict.Title = view.URL, view.Title
	return pageInfoResult{&view, dict}, cmp.Or(viewErr, err)
}

type listTabsArgs struct {
	Internal bool `json:"include_chrome" default:"True" help:"also list about:, chrome: and devtools: pages"`
	Others   bool `json:"include_other_contexts" default:"False" help:"also list the tabs of other sessions in the same browser"`
}

func isBrowsersOwn(url string) bool {
	scheme, _, _ := strings.Cut(url, ":")
	return scheme == "about" || scheme == "devtools" || scheme == "edge" || strings.HasPrefix(scheme, "chrome")
}

func listTabs(ctx context.Context, c *Call, a listTabsArgs) (list []*tabDict, err error) {
	pages, err := c.Pages(ctx)
	if err != nil {
		return nil, err
	}
	current := c.Cursor.Tab
	if last := c.Session.LastTab(); current == "" && last != nil {
		current = last.ID
	}
	infos, err := pages.List(ctx, a.Others)
	for _, info := range infos {
		if dict := dictOf(info); a.Internal || !isBrowsersOwn(info.URL) {
			dict.Active = info.ID == current
			list = append(list, dict)
		}
	}
	return list, err
}

type switchTabArgs struct {
	Target   tabName `json:"target" help:"an id, an alias such as \"t2\", a label, or a dict from list_tabs()"`
	Activate bool    `json:"activate" default:"False" help:"also raise it in its window"`
}

func switchTab(ctx context.Context, c *Call, a switchTabArgs) (string, error) {
	tab, err := c.namedTab(ctx, a.Target)
	if err != nil {
		return "", err
	}
	c.moveTo(tab)
	if a.Activate {
		err = tab.Activate(ctx)
	}
	return tab.Session.ID(), cmp.Or(err, tab.Main().AwaitFirstPage(ctx))
}

type optionalTabArgs struct {
	Target tabName `json:"target" default:"None" help:"as switch_tab takes it; None is the current tab"`
}

func closeTab(ctx context.Context, c *Call, a optionalTabArgs) (None, error) {
	if a.Target == "" && c.Cursor.Borrowed {
		return None{}, nil // the worker has opened none, and its parent's is not for it to close
	}
	tab, err := c.namedTab(ctx, a.Target)
	if err != nil {
		return None{}, err
	}
	wasCurrent := c.Cursor.Tab == tab.ID || c.Cursor.Tab == "" && c.Session.LastTab() == tab
	if err := tab.Close(ctx); err != nil || !wasCurrent {
		return None{}, err
	}
	c.Cursor.Tab, c.Cursor.Frame, c.Cursor.Borrowed, c.Cursor.Apart = "", "", c.Cursor.Worker, !c.Cursor.Worker
	if from := page.Local[cameFrom](&tab.Locals).Load(); from != nil {
		if previous, err := tab.Context.Tab(from.tab); err == nil && c.caller.occupy(previous, from.own) {
			c.setTab(previous)
		}
	}
	return None{}, nil
}

func ensureRealTab(ctx context.Context, c *Call, _ struct{}) (*tabDict, error) {
	pages, err := c.Pages(ctx)
	if err != nil {
		return nil, err
	}
	candidates := pages.Tabs()
	if current, err := c.Tab(ctx); err == nil {
		candidates = append([]*page.Tab{current}, candidates...)
	}
	i := slices.IndexFunc(candidates, func(tab *page.Tab) bool { return tab.URL() == "about:blank" || !isBrowsersOwn(tab.URL()) })
	if i < 0 {
		return nil, nil
	}
	if candidates[i].ID != c.Cursor.Tab {
		c.moveTo(candidates[i])
	}
	return describeCurrent(ctx, candidates[i])
}
