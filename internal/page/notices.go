package page

import (
	"fmt"
	"slices"
	"time"

	"bexec/internal/clip"
)

// maxNotices bounds the different notices that a tab keeps between two calls.
const maxNotices = 30

// notices is a bounded list of lines that counts repeats and what it drops.
type notices struct {
	lines   []string
	times   []int
	dropped int
}

func (n *notices) add(line string) {
	if i := slices.Index(n.lines, line); i >= 0 {
		n.times[i]++
	} else if len(n.lines) < maxNotices {
		n.lines, n.times = append(n.lines, line), append(n.times, 1)
	} else {
		n.dropped++
	}
}

func (n *notices) take() []string {
	lines := n.lines
	for i, times := range n.times {
		if times > 1 {
			lines[i] += fmt.Sprintf(" (%d times)", times)
		}
	}
	if n.dropped > 0 {
		lines = append(lines, fmt.Sprintf("%d more notices were dropped", n.dropped))
	}
	*n = notices{}
	return lines
}

// Notify leaves a line for the next caller of TakeNotices.
func (t *Tab) Notify(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.notices.add(fmt.Sprintf(format, args...))
}

// TakeNotices returns what has happened in the tab since it was last asked:
// popups, downloads, dialogs.
func (t *Tab) TakeNotices() []string {
	t.mu.Lock()
	lines, popups := t.notices.take(), t.popups
	t.popups = nil
	t.mu.Unlock()
	for _, popup := range popups {
		lines = append(lines, popup.announcement())
	}
	return lines
}

// TakeNotices returns what tabs that have since closed had left to say.
func (c *Context) TakeNotices() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.notices.take()
}

// expectsTab reports whether the page has just sent a link to a new tab, as a middle click does.
func (t *Tab) expectsTab(contextID string) bool {
	return (t.Context.Default || t.Context.ID == contextID) && locked(t, func() bool { return time.Since(t.wantsTabAt) < popupGrace })
}

func (t *Tab) onPopup(popup *Tab) {
	url := locked(t, func() string { return t.windowURL })
	popup.update(func() {
		if popup.opener = t; url != "" && url != blankURL && popup.main.loading.url == "" {
			popup.main.loading.url = url
		}
	})
	t.update(func() {
		t.windowsCame, t.windowURL, t.wantsTabAt = t.windowsCame+1, "", time.Time{}
		if len(t.popups) < maxNotices {
			t.popups = append(t.popups, popup)
		} else {
			t.notices.dropped++
		}
	})
}

// announcement is worded late, when the popup's address is more likely to be known.
func (t *Tab) announcement() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	url := t.main.url
	if t.main.loading.url != "" {
		url = t.main.loading.url
	}
	if t.closed {
		return fmt.Sprintf("a new tab %s opened at %s, and has closed", t.Alias, clip.Chars(url, maxQuoted))
	}
	return fmt.Sprintf("a new tab %s opened at %s; switch_tab(%q) goes there", t.Alias, clip.Chars(url, maxQuoted), t.Alias)
}

// maxQuoted is how much of a page's text or address a message repeats.
const maxQuoted = 300
