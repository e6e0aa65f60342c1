package page

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"bexec/cdpconn"
	"bexec/internal/clip"
	"bexec/internal/fault"
)

const (
	// suspectAfter is how long a reply may take before we ask whether the page is stuck.
	suspectAfter = 2 * time.Second
	// stuckAfter is how much longer the page may then be silent before its script is ended.
	stuckAfter = 8 * time.Second
	// stuckAfterCancel replaces it once the caller has given up or wants another page.
	stuckAfterCancel = time.Second
)

// probe sends a command that a page answers at once unless it is busy, shows a
// dialog or is waiting for its next document.
func probe(s *cdpconn.Session) *cdpconn.Reply {
	return s.Send(runtime.CommandEvaluate, runtime.EvaluateParams{Expression: "0"})
}

// awaitedURL is the address of a load that holds up every command to the page, or "".
func (t *Tab) awaitedURL() string {
	return locked(t, func() string {
		if t.main.loading.loader == "" {
			return ""
		}
		return clip.Chars(t.main.loading.url, maxQuoted)
	})
}

// watch follows a late reply until it comes, and fails it with the reason if it never will.
func (t *Tab) watch(reply *cdpconn.Reply, mayTerminate bool) {
	for {
		probed := probe(reply.Session())
		if err := t.sitOut(probed, reply, mayTerminate); err != nil {
			reply.Abandon(err)
		}
		probed.Abandon(context.Canceled)
		if answersWithin(reply, suspectAfter) {
			return
		}
	}
}

// sitOut waits for either reply, and does what it can about the page's silence.
func (t *Tab) sitOut(probed, reply *cdpconn.Reply, mayTerminate bool) error {
	var loading, busy time.Duration
	for !answersWithin(probed, time.Second) && !answersWithin(reply, 0) {
		if other := t.Context.dialogTab(); other != nil && other != t {
			return fault.New(fault.Browser, "a dialog in tab %s holds up the page in tab %s", other.Alias, t.Alias).
				WithHint("switch_tab(%q), and %s", other.Alias, dialogHint)
		}
		if url := t.awaitedURL(); url != "" {
			if loading += time.Second; loading >= navigationLimit {
				return fault.New(fault.Timeout, "tab %s is still waiting for %s", t.Alias, url).
					WithHint("wait_for_load(timeout) waits longer; goto_url(url) gives it up")
			}
		} else if mayTerminate {
			if busy += time.Second; busy > 2*stuckAfter {
				return fault.New(fault.Timeout, "the page in tab %s does not respond", t.Alias).WithHint("reload() it, or close_tab()")
			} else if busy == stuckAfter {
				t.terminate(reply.Session())
			}
		}
	}
	return nil
}

// giveUp leaves the tab usable after a wait that ctx ended. If the caller itself
// has gone, a load that holds up every command is stopped too.
func (t *Tab) giveUp(ctx context.Context, s *cdpconn.Session) {
	if !limitReached(ctx) {
		t.free(s, stuckAfterCancel, true)
	} else if t.rescuing.CompareAndSwap(false, true) {
		defer t.rescuing.Store(false)
		t.free(s, stuckAfter, false)
	}
}

// free ends whatever keeps the page silent for longer than patience.
func (t *Tab) free(s *cdpconn.Session, patience time.Duration, stopLoad bool) {
	load := locked(t, func() string { return t.main.loading.loader })
	probed := probe(s)
	defer probed.Abandon(context.Canceled)
	if answersWithin(probed, patience) || t.Err() != nil || t.Context.dialogTab() != nil {
		return
	}
	// A load that began since is the next script's.
	switch now := locked(t, func() loading { return t.main.loading }); {
	case now.loader == "":
		t.terminate(s)
	case stopLoad && now.loader == load:
		t.Notify("stopped loading %s in tab %s: it had not answered", clip.Chars(now.url, maxQuoted), t.Alias)
		t.Session.Send(page.CommandStopLoading, nil)
	}
}

// unblockDeparture ends scripts that keep a page from being left.
func (t *Tab) unblockDeparture(ctx context.Context, probed *cdpconn.Reply) {
	for !answersWithin(probed, 2*stuckAfterCancel) && ctx.Err() == nil {
		if t.Context.dialogTab() == nil {
			t.terminate(t.Session)
		}
	}
}

func (t *Tab) terminate(s *cdpconn.Session) {
	t.Notify("stopped a script that kept the page in tab %s from responding", t.Alias)
	s.Send(runtime.CommandTerminateExecution, nil)
}

func answersWithin(reply *cdpconn.Reply, limit time.Duration) bool {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-reply.Done():
		return true
	case <-timer.C:
	}
	select { // both may have been ready
	case <-reply.Done():
		return true
	default:
		return false
	}
}
