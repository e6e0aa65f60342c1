package builtins

import (
	"cmp"
	"context"
	"time"

	"bexec/internal/page"
)

// Frame returns the calling thread's current frame: the tab's main one, unless frame() chose another.
func (c *Call) Frame(ctx context.Context) (*page.Frame, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return nil, err
	}
	return tab.Frame(c.Cursor.Frame)
}

// actionTimeout is how long to wait for a target: the seconds given, or else the setting.
func (c *Call) actionTimeout(seconds *float64) time.Duration {
	const forever = 365 * 24 * 3600 // far more would overflow
	if seconds != nil {
		return time.Duration(min(max(*seconds, 0), forever) * float64(time.Second))
	}
	if pages := c.Session.Pages(); pages != nil {
		return cmp.Or(c.Settings.ActionTimeout.Duration(), pages.ActionTimeout)
	}
	return c.Settings.ActionTimeout.Duration()
}
