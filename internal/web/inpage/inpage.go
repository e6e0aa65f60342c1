// Package inpage does the parts of fetching and reading that need a live page.
package inpage

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"time"

	"bexec/internal/page"
	"bexec/internal/web/reader"
)

const (
	// maxView bounds the HTML taken from a page, in characters.
	maxView = 32 << 20
	// A page is quiet after idleGap without a request. One that streams or polls is not waited for beyond idleLimit.
	idleGap    = 100 * time.Millisecond
	idleLimit  = 2 * time.Second
	closeWait  = 5 * time.Second
	maxDialogs = 5
)

//go:embed view.js
var viewSource string

var viewLibrary = &page.Library{Name: "view.js", Source: viewSource}

// View returns what the frame shows now, and what selector, if given, matches in it.
func View(ctx context.Context, frame *page.Frame, selector string) (*reader.View, error) {
	target, err := page.ParseTarget(cmp.Or(selector, "html"))
	if err != nil {
		return nil, err
	}
	view := &reader.View{}
	_, err = frame.OnElements(ctx, target, page.ElementCall{Fn: "viewOfPage", Library: viewLibrary, Args: []any{selector != "", maxView}}, view)
	return view, err
}

// Visit loads a page in a new tab, which it closes again. Unless the visit is
// logged in, the tab has a context of its own, with the session's proxy and guards.
func Visit(ctx context.Context, pages *page.Context, v reader.Visit) (*reader.View, error) {
	closing := func(finish func(context.Context) error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeWait)
		defer cancel()
		_ = finish(ctx) // what cannot be closed has gone already
	}
	if !v.LoggedIn {
		options := pages.ContextOptions
		options.Default = false
		isolated, err := pages.Browser.NewContext(ctx, options)
		if err != nil {
			return nil, err
		}
		defer closing(isolated.Close)
		pages = isolated
	}
	tab, err := pages.NewTab(ctx, page.TabOptions{})
	if err != nil {
		return nil, err
	}
	defer closing(tab.Close)
	if _, err := tab.Goto(ctx, v.URL, v.Timeout()); err != nil {
		return nil, err
	}
	return reader.Settle(v, func(patience time.Duration) (*reader.View, error) {
		view, err := look(ctx, tab, v, patience)
		for n := 0; page.IsDialog(err) && n < maxDialogs; n++ { // reading agrees to nothing
			if _, err = tab.AnswerDialog(ctx, false, nil); err == nil {
				view, err = look(ctx, tab, v, 0)
			}
		}
		return view, err
	})
}

// look waits up to patience for a change, then for the page to be quiet.
func look(ctx context.Context, tab *page.Tab, v reader.Visit, patience time.Duration) (*reader.View, error) {
	if patience > 0 {
		world, err := tab.Main().World(ctx)
		if err == nil {
			world.Install(viewLibrary)
			err = world.Call(ctx, "nextMutation", nil, patience.Milliseconds())
		}
		if err != nil && !errors.Is(err, page.ErrNavigated) {
			return nil, err
		}
	}
	pending, err := tab.WaitForNetworkIdle(ctx, idleLimit, idleGap)
	if err == nil {
		_, err = tab.Main().WaitForLoad(ctx, v.Timeout())
	}
	if err != nil {
		return nil, err
	}
	view, err := View(ctx, tab.Main(), v.Selector)
	if err == nil {
		view.Busy = pending != ""
	}
	return view, err
}
