package builtins

import (
	"context"
	"sync"

	"bexec/internal/page"
)

// caller stands for one running script in the daemon. It is closed when the script's connection ends.
type caller <-chan struct{}

type callerKey struct{}

// Connected marks ctx as lasting for one client's connection.
func Connected(ctx context.Context) context.Context {
	return context.WithValue(ctx, callerKey{}, caller(ctx.Done()))
}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

// occupant is the script that last opened a tab or moved to it.
type occupant struct {
	sync.Mutex
	caller
}

// occupy makes the tab c's and reports whether it did. Unless it insists, it leaves a running script's tab alone.
func (c caller) occupy(tab *page.Tab, insist bool) bool {
	now := page.Local[occupant](&tab.Locals)
	now.Lock()
	defer now.Unlock()
	if !insist && now.caller != nil && now.caller != c {
		select {
		case <-now.caller:
		default:
			return false
		}
	}
	now.caller = c
	return true
}

// tabApart gives a script that has closed its tab the session's last one if that is free, or else a blank one.
func (c *Call) tabApart(ctx context.Context, pages *page.Context) (tab *page.Tab, err error) {
	if tab = c.Session.LastTab(); tab == nil || !c.caller.occupy(tab, false) {
		if tab, err = c.OpenTab(ctx, pages, page.TabOptions{}); err != nil {
			return nil, err
		}
	}
	c.setTab(tab)
	return tab, nil
}
