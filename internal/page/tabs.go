package page

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"bexec/internal/fault"
)

const (
	blankURL = "about:blank"
	// closedKept is how many closed tabs are remembered by name.
	closedKept = 256
	// maxTabs stops a script that never closes its tabs. A batch's 1,024 workers fit.
	maxTabs = 2000
)

type closedTab struct{ id, alias, label string }

// TabOptions describes a new tab.
type TabOptions struct {
	// Label is a name of the user's choice, unique among the open tabs.
	Label string
}

// TabInfo describes a tab to a script.
type TabInfo struct {
	ID        string
	Alias     string // empty for a person's tab that we have not switched to
	Label     string
	URL       string
	Title     string
	ContextID string
	OpenerID  string
}

// NewTab returns a blank tab that no other call of NewTab returns. It takes the
// spare tab if nobody has used that yet.
func (c *Context) NewTab(ctx context.Context, o TabOptions) (*Tab, error) {
	if err := c.checkLabel(o.Label); err != nil {
		return nil, err
	}
	t := c.spare(true)
	if t == nil {
		var err error
		if t, err = c.openTab(ctx); err != nil {
			return nil, err
		}
	}
	if o.Label != "" {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.find(o.Label) != nil {
			t.sendClose()
			return nil, labelTaken(o.Label)
		}
		t.update(func() { t.label = o.Label })
	}
	return t, nil
}

// FreshTab opens a tab for a helper's own use. Unlike NewTab it never takes over a script's blank one.
func (c *Context) FreshTab(ctx context.Context) (*Tab, error) { return c.openTab(ctx) }

// SpareTab returns a blank tab for a script that has no current one. NewTab may
// take it over until it is navigated or runs a script.
func (c *Context) SpareTab(ctx context.Context) (*Tab, error) {
	if t := c.spare(false); t != nil {
		return t, nil
	}
	t, err := c.openTab(ctx)
	if err == nil {
		t.spare.Store(true)
	}
	return t, err
}

func (c *Context) spare(take bool) *Tab {
	for _, t := range c.Tabs() {
		if t.spare.CompareAndSwap(true, !take) {
			return t
		}
	}
	return nil
}

func (c *Context) checkLabel(label string) error {
	if digits, ok := strings.CutPrefix(label, "t"); ok && digits != "" && strings.Trim(digits, "0123456789") == "" {
		return fault.New(fault.Value, "the label %q has the form of a tab's own short name", label).WithHint(`choose a word, such as "docs"`)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.find(label) != nil {
		return labelTaken(label)
	}
	return nil
}

func labelTaken(label string) error {
	return fault.New(fault.Value, "a tab with the label %q is already open", label).
		WithHint("use switch_tab(%q), close that tab, or choose another label", label)
}

func (c *Context) openTab(ctx context.Context) (*Tab, error) {
	if len(c.Tabs()) >= maxTabs {
		return nil, fault.New(fault.Browser, "the session has %d tabs open, which is the limit", maxTabs).
			WithHint("close_tab() those that are done with, or run `bexec session close`")
	}
	params := target.CreateTargetParams{URL: blankURL, BrowserContextID: cdp.BrowserContextID(c.ID)}
	// A person keeps their tab and their focus; see keepPainting. In a headless window,
	// a tab behind another spares the browser from redrawing a toolbar that nobody sees.
	params.Background = new(!c.Browser.Owned || !c.Browser.Headed)
	t, err := c.Browser.claim(ctx, c, target.CommandCreateTarget, params)
	if err != nil {
		return nil, err
	}
	if err = t.awaitStart(ctx); err != nil {
		t.sendClose()
		return nil, err
	}
	return t, nil
}

func (c *Context) addTab(a attached, opener *Tab) *Tab {
	t := newTab(c, a)
	c.mu.Lock()
	c.lastAlias++
	t.Alias = fmt.Sprint("t", c.lastAlias)
	if t.Session != nil {
		(&Part{Tab: t, Session: t.Session, Kind: "page"}).start()
		c.tabs = append(slices.Clip(c.tabs), t)
		c.keepPainting()
	} else {
		t.Session, t.closed = c.Browser.Conn.Session, true // it closed as it opened
	}
	c.mu.Unlock()
	if opener != nil {
		opener.onPopup(t)
	}
	return t
}

func (c *Context) removeTab(t *Tab) {
	left, label := t.TakeNotices(), t.Label()
	Local[refTable](&c.Locals).letGo(t)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tabs = slices.DeleteFunc(slices.Clone(c.tabs), func(other *Tab) bool { return other == t })
	c.closed = append(c.closed[max(0, len(c.closed)-closedKept):], closedTab{t.ID, t.Alias, label})
	for _, line := range left {
		c.notices.add(line)
	}
}

// Tabs lists the open tabs that we drive, oldest first. The caller must not change the slice.
func (c *Context) Tabs() []*Tab {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tabs
}

func (c *Context) find(name string) *Tab {
	for _, t := range c.tabs {
		if name != "" && (t.ID == name || t.Alias == name || t.Label() == name) {
			return t
		}
	}
	return nil
}

// Tab returns the open tab with this id, short name ("t2") or label.
func (c *Context) Tab(name string) (*Tab, error) {
	if err := c.Browser.Conn.Err(); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.find(name); t != nil {
		return t, nil
	}
	for _, gone := range slices.Backward(c.closed) {
		if name != "" && (gone.id == name || gone.alias == name || gone.label == name) {
			return nil, errClosed(gone.alias)
		}
	}
	var open []string
	for _, t := range c.tabs[:min(len(c.tabs), 20)] {
		open = append(open, cmp.Or(t.Label(), t.Alias))
	}
	return nil, fault.New(fault.Browser, "there is no tab %q", name).
		WithHint("open tabs: %s; list_tabs() describes them", cmp.Or(strings.Join(open, ", "), "none"))
}

func errClosed(alias string) error {
	return fault.New(fault.Browser, "tab %s was closed", alias).
		WithHint("open another with new_tab(url), or pick one of list_tabs() with switch_tab")
}

// Adopt is Tab, but also takes on one of a person's own tabs, named by its id.
func (c *Context) Adopt(ctx context.Context, name string) (*Tab, error) {
	t, unknown := c.Tab(name)
	if unknown == nil || !c.Default {
		return t, unknown
	}
	infos, err := c.List(ctx, false)
	if err != nil || !slices.ContainsFunc(infos, func(info TabInfo) bool { return info.ID == name }) {
		return nil, cmp.Or(err, unknown)
	}
	t, err = c.Browser.claim(ctx, c, target.CommandAttachToTarget, target.AttachToTargetParams{TargetID: target.ID(name), Flatten: new(true)})
	if err != nil {
		return nil, err
	}
	t.update(func() { t.borrowed = true })
	ctx, cancel := withLimit(ctx, 2*c.ActionTimeout)
	defer cancel()
	if err := t.awaitStart(ctx); err != nil {
		c.Browser.release(attached{SessionID: t.Session.ID()})
		if limitReached(ctx) {
			err = fault.New(fault.Timeout, "the tab %s does not respond", name).WithHint("it may be frozen or showing a dialog; look at it in the browser")
		}
		return nil, err
	}
	return t, nil
}

// List describes the context's tabs, and in a Default context the person's own
// too; with all, every tab of the browser. No page is asked, so a frozen one does no harm.
func (c *Context) List(ctx context.Context, all bool) ([]TabInfo, error) {
	var others target.GetBrowserContextsResult
	var found struct {
		Infos []targetInfo `json:"targetInfos"`
	}
	if c.Default && !all {
		if err := c.Browser.Conn.Call(ctx, target.CommandGetBrowserContexts, nil, &others); err != nil && !isRefusal(err) {
			return nil, err
		}
	}
	if err := c.Browser.Conn.Call(ctx, target.CommandGetTargets, nil, &found); err != nil {
		return nil, err
	}
	byID := map[string]targetInfo{}
	for _, info := range found.Infos {
		byID[info.ID] = info
	}
	var list []TabInfo
	for _, t := range c.Tabs() {
		if info, open := byID[t.ID]; open {
			list = append(list, t.describe(info))
			delete(byID, t.ID)
		}
	}
	for _, info := range found.Infos {
		_, foreign := byID[info.ID]
		inProfile := c.Default && (c.ID == "" || c.ID == info.ContextID) && !slices.Contains(others.BrowserContextIDs, cdp.BrowserContextID(info.ContextID))
		if foreign && info.Type == "page" && info.Subtype == "" && (all || inProfile) {
			list = append(list, TabInfo{ID: info.ID, URL: info.URL, Title: info.Title, ContextID: info.ContextID, OpenerID: info.OpenerID})
		}
	}
	return list, nil
}
