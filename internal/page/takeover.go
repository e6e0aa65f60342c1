package page

import (
	"context"
	"strconv"
	"strings"
)

// TakeOver attaches c to the tabs that old had when its connection dropped, under
// the same short names and labels, and returns how many are still there. Nothing
// that old sent is sent again.
func (c *Context) TakeOver(ctx context.Context, old *Context) (taken int) {
	c.storage().inherit(old.storage())
	for _, was := range old.Tabs() {
		number, _ := strconv.Atoi(strings.TrimPrefix(was.Alias, "t"))
		c.numberTabsAfter(number - 1)
		t, err := c.Adopt(ctx, was.ID)
		if err != nil {
			continue
		}
		label, borrowed := was.Label(), was.isBorrowed()
		t.update(func() { t.label, t.borrowed = label, borrowed })
		taken++
	}
	old.mu.Lock()
	last := old.lastAlias
	old.mu.Unlock()
	c.numberTabsAfter(last)
	return taken
}

func (c *Context) numberTabsAfter(number int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastAlias = max(c.lastAlias, number)
}
