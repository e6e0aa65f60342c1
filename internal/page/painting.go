package page

import (
	"context"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
)

// keepPainting makes the tabs that may be behind another draw their frames, until we let go
// of them. Otherwise animation frames come once a second or stop, and a screenshot takes as long.
// A window for each would paint too, but costs more, and the first click there would raise it.
// The context's lock is held.
func (c *Context) keepPainting() {
	if b := c.Browser; b.Shell || b.Owned && len(c.tabs) == 1 {
		return
	}
	for _, t := range c.tabs {
		if !t.painted.Swap(true) {
			go t.paint()
		}
	}
}

// paint records the tab at a few pixels and takes none of the pictures. It does so on a
// second session, which leaves the tab's own free for a real recording.
func (t *Tab) paint() {
	b := t.Context.Browser
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	defer cancel()
	_, second, _ := b.attach(ctx, target.CommandAttachToTarget, target.AttachToTargetParams{TargetID: target.ID(t.ID), Flatten: new(true)})
	if second == nil {
		return // The tab has closed.
	}
	if s := b.Conn.Attached(second.SessionID); s != nil {
		const pixels = 16
		s.Send(page.CommandStartScreencast, page.StartScreencastParams{Format: "jpeg", MaxWidth: pixels, MaxHeight: pixels})
		<-t.Session.Done()
		b.release(*second)
	}
}
