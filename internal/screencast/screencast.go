// Package screencast follows what a tab shows, for recordings and live views.
package screencast

import (
	"context"
	"sync"
	"time"

	cdppage "github.com/chromedp/cdproto/page"

	"bexec/internal/lenient"
	"bexec/internal/page"
)

const (
	jpegQuality = 80
	// lease is how long a tab goes on casting after the last request for a frame.
	lease = 5 * time.Second
	// stillAfter is how long after a change the picture is taken again: the browser may drop the last of a burst.
	stillAfter = 300 * time.Millisecond
)

// Frame is one picture of a tab.
type Frame struct {
	// Number rises with each new picture of the tab.
	Number int    `json:"number"`
	JPEG   []byte `json:"jpeg"`
	// Width and Height are the viewport's, in CSS pixels.
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// cast is one tab's. The browser sends a picture only when something has changed.
type cast struct {
	mu      sync.Mutex
	latest  Frame
	changed chan struct{}
	expiry  *time.Timer
	still   *time.Timer
	// retaking is set while the next picture is one that retake asked for.
	retaking bool
}

// Next returns the tab's picture as soon as its Number is above after, or when
// ctx ends the one that there is, which may be none. Casting starts with the
// first call, and stops by itself when the calls do.
func Next(ctx context.Context, tab *page.Tab, after int) Frame {
	c := page.Local[cast](&tab.Locals)
	for {
		frame, changed := c.renew(tab)
		if frame.JPEG != nil && frame.Number > after {
			return frame
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return frame
		}
	}
}

func (c *cast) renew(tab *page.Tab) (Frame, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed != nil {
		c.expiry.Reset(lease)
		return c.latest, c.changed
	}
	c.changed = make(chan struct{})
	c.still = time.AfterFunc(stillAfter, func() { c.retake(tab) })
	unobserve := tab.Observe(c.onEvent)
	startCast(tab)
	c.expiry = time.AfterFunc(lease, sync.OnceFunc(func() {
		unobserve()
		c.mu.Lock()
		defer c.mu.Unlock()
		tab.Session.Send(cdppage.CommandStopScreencast, nil)
		close(c.changed)
		c.changed, c.latest.JPEG = nil, nil
	}))
	return c.latest, c.changed
}

func startCast(tab *page.Tab) {
	tab.Session.Send(cdppage.CommandStartScreencast, cdppage.StartScreencastParams{Format: "jpeg", Quality: new(int64(jpegQuality))})
}

// retake starts the cast again, which makes the browser send the present picture.
func (c *cast) retake(tab *page.Tab) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed != nil {
		c.retaking = true
		tab.Session.Send(cdppage.CommandStopScreencast, nil)
		startCast(tab)
	}
}

func (c *cast) onEvent(e page.Event) {
	if e.Method == "Page.frameStoppedLoading" {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.still.Reset(stillAfter)
		return
	}
	var p struct {
		Data     []byte `json:"data"`
		ID       int64  `json:"sessionId"`
		Metadata struct {
			Width  float64 `json:"deviceWidth"`
			Height float64 `json:"deviceHeight"`
		} `json:"metadata"`
	}
	if e.Method != "Page.screencastFrame" || lenient.Unmarshal(e.Params, &p) != nil {
		return
	}
	e.Session.Send(cdppage.CommandScreencastFrameAck, cdppage.ScreencastFrameAckParams{SessionID: p.ID})
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.changed != nil {
		if !c.retaking {
			c.still.Reset(stillAfter)
		}
		c.retaking = false
		c.latest = Frame{c.latest.Number + 1, p.Data, p.Metadata.Width, p.Metadata.Height}
		close(c.changed)
		c.changed = make(chan struct{})
	}
}
