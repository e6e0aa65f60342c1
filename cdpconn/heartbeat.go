package cdpconn

import (
	"context"
	"fmt"
	"time"
)

const (
	beatEvery = 10 * time.Second
	// silentBeats in a row, with a question open, mean a frozen browser or a dead line.
	silentBeats = 6
)

// heartbeat ends a connection whose browser has fallen silent while calls wait
// on it. The question goes to the browser itself, so a busy page does not count.
func (c *Conn) heartbeat() {
	ticker := time.NewTicker(beatEvery)
	defer ticker.Stop()
	var question *Reply
	for silent := 0; ; {
		select {
		case <-c.done:
			return
		case <-ticker.C:
		}
		socket, remote := c.transport.(*socketTransport)
		switch {
		case c.heard.Swap(false) || remote && socket.moving.Load() > 0: // a large message on a slow line
			if question != nil {
				question.Abandon(context.Canceled)
			}
			question, silent = nil, 0
		case question != nil:
			if silent++; silent == silentBeats {
				c.lost(fmt.Errorf("it did not answer for %v", silentBeats*beatEvery))
			}
		case c.awaited():
			question = c.Send("Browser.getVersion", nil)
		}
	}
}

// awaited reports whether any call is waiting for its reply.
func (c *Conn) awaited() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.pending) > 0
}
