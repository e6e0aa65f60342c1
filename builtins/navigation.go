package builtins

import (
	"context"
	"time"

	"bexec/internal/config"
	"bexec/internal/guard"
	"bexec/internal/page"
)

func navigationHelpers() []*Helper {
	const arrives = "It waits, and returns, as goto_url does."
	return []*Helper{
		mentioningSkills(inDaemon(Doc{
			Name: "goto_url", Aliases: []string{"goto"}, Class: guard.Navigate,
			Summary: "Loads a page in the current tab and waits for it.",
			Details: "Returns {url, title, status, frameId, loaderId}, after any redirects, and domain_skills if there are notes on the site. An HTTP error status is a result; a network failure raises NavigationError. " +
				"Once the page is parsed, its pictures and frames get 3 s more. An address without a scheme gets https://, or http:// on this machine.",
			Example: `print(goto_url("https://example.com")["status"])`,
		}, gotoURL)),
		inDaemon(Doc{
			Name: "go_back", Class: guard.Navigate,
			Summary: "Goes back one page in the tab's history.", Details: arrives + " With no earlier page it raises NavigationError.",
			Example: `go_back()`,
		}, inHistory(-1)),
		inDaemon(Doc{
			Name: "go_forward", Class: guard.Navigate,
			Summary: "Goes forward one page in the tab's history.", Details: arrives + " With no later page it raises NavigationError.",
			Example: `go_forward()`,
		}, inHistory(1)),
		inDaemon(Doc{
			Name: "reload", Class: guard.Navigate,
			Summary: "Loads the current page again.", Details: arrives,
			Example: `reload()`,
		}, inHistory(0)),
		inDaemon(Doc{
			Name: "push_state", Class: guard.Navigate,
			Summary: "Moves a single-page application to another address without loading a page.",
			Details: "Returns the new address. It uses Next.js's router where there is one, and otherwise history.pushState and a popstate event.",
			Example: `push_state("/settings")`,
		}, pushState),
	}
}

type loadArgs struct {
	Timeout config.Seconds `json:"timeout" default:"30" help:"seconds for the page to arrive and be parsed"`
}

type gotoArgs struct {
	URL string `json:"url" help:"the page's address"`
	loadArgs
}

// arrivalResult is where a navigation ended.
type arrivalResult struct {
	page.Arrival `json:",inline"`
	Navigation   navigationReport `json:"navigation"`
}

// navigationReport is the form in which Browser Use Terminal's scripts look for success.
type navigationReport struct {
	URL    string `json:"url"`
	Status string `json:"status"`
	Waited bool   `json:"waited_for_load"`
}

func (c *Call) arrive(tab *page.Tab, at page.Arrival, err error) (arrivalResult, error) {
	c.Cursor.Frame = "" // any frame has gone with its page
	status := "navigation_ready"
	if tab.Dialog() != nil {
		status = "navigation_sent"
	}
	return arrivalResult{at, navigationReport{at.URL, status, true}}, err
}

func gotoURL(ctx context.Context, c *Call, a gotoArgs) (arrivalResult, error) {
	tab, err := c.tabToNavigate(ctx)
	if err != nil {
		return arrivalResult{}, err
	}
	at, err := tab.Goto(ctx, a.URL, a.Timeout.Duration())
	return c.arrive(tab, at, err)
}

// inHistory moves so many entries through the tab's history; zero reloads.
func inHistory(step int) func(context.Context, *Call, loadArgs) (arrivalResult, error) {
	return func(ctx context.Context, c *Call, a loadArgs) (arrivalResult, error) {
		tab, err := c.Tab(ctx)
		if err != nil {
			return arrivalResult{}, err
		}
		move := tab.Reload
		if step != 0 {
			move = func(ctx context.Context, limit time.Duration) (page.Arrival, error) {
				return tab.Traverse(ctx, step, limit)
			}
		}
		at, err := move(ctx, a.Timeout.Duration())
		return c.arrive(tab, at, err)
	}
}

type pushStateArgs struct {
	URL string `json:"url" help:"an address of the page's own origin, whole or relative"`
}

func pushState(ctx context.Context, c *Call, a pushStateArgs) (string, error) {
	frame, err := c.Frame(ctx)
	if err != nil {
		return "", err
	}
	return frame.PushState(ctx, a.URL)
}
