package page

import (
	"context"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
)

// keepPainting makes a background tab of a browser that we did not launch draw its
// frames, until we let go of it. Otherwise animation frames stop and a screenshot takes
// seconds. A window of its own would paint too, but the first click there would raise it.
//
// It records the tab at a few pixels and takes none of the pictures. It does so on a
// second session, which leaves the tab's own free for a real recording.
func (t *Tab) keepPainting() {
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
