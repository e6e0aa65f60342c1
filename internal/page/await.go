package page

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"bexec/cdpconn"
	"bexec/internal/fault"
)

const (
	// stuckAfter is how long a page may keep from answering before its script is ended.
	stuckAfter = 8 * time.Second
	// stuckAfterCancel replaces it once the caller has given up or wants another page.
	stuckAfterCancel = time.Second
	// suspectAfter is how long a reply may take before we ask whether the page is stuck.
	suspectAfter = 2 * time.Second
)

// ErrNavigated is in the chain of an error when the document that a call was
// meant for has gone, by navigation or with its frame.
var ErrNavigated = errors.New("the page navigated")

// errNotRun is an ErrNavigated that came before the call began, so that it is safe to repeat.
var errNotRun = errors.Join(ErrNavigated)

// errLimit is the cause of a context that withLimit ended.
var errLimit = errors.New("the helper's own time is over")

// withLimit bounds a wait in a way that limitReached can tell from the caller's own deadline.
func withLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, errLimit)
}

func limitReached(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errLimit) }

// isRefusal reports whether the browser answered a command with an error.
func isRefusal(err error) bool {
	_, ok := errors.AsType[*cdpconn.Error](err)
	return ok
}

// Do runs a typed command on one of the tab's sessions, as Await does.
func Do[P, R any](ctx context.Context, t *Tab, s *cdpconn.Session, c cdp.Command[P, R], params P) (result R, err error) {
	if err = t.Err(); err == nil {
		err = t.Await(ctx, s.Send(c.Method, params), &result)
	}
	return result, err
}

// Await is Reply.Wait for a command that the page must answer. It fails at once
// if the tab closes, crashes or opens a dialog, and it ends a script that keeps
// the page from answering, so that the tab stays usable.
func (t *Tab) Await(ctx context.Context, reply *cdpconn.Reply, result any) error {
	suspicion := time.AfterFunc(suspectAfter, func() { t.rescue(reply.Session(), stuckAfter) })
	defer suspicion.Stop()
	return t.awaitPatiently(ctx, reply, result)
}

// awaitPatiently is Await for work that may rightly keep the page busy until ctx ends.
func (t *Tab) awaitPatiently(ctx context.Context, reply *cdpconn.Reply, result any) error {
	for {
		t.mu.Lock()
		obstacle, changed := t.obstacle(), t.nextChange()
		t.mu.Unlock()
		if obstacle != nil {
			reply.Abandon(obstacle)
		}
		select {
		case <-reply.Done():
			return t.explain(reply.Wait(ctx, result))
		case <-changed:
		case <-ctx.Done():
			go t.giveUp(ctx, reply.Session())
			return t.explain(reply.Wait(ctx, result))
		}
	}
}

// explain puts the protocol's ways of saying "gone" into ours.
func (t *Tab) explain(err error) error {
	refusal, refused := errors.AsType[*cdpconn.Error](err)
	if !refused && !errors.Is(err, cdpconn.ErrDetached) {
		return err
	}
	if obstacle := t.Err(); obstacle != nil {
		return obstacle
	}
	switch {
	case !refused:
		return ErrNavigated
	case containsAny(refusal.Message, "Cannot find context", "uniqueContextId not found", "Session with given id not found"):
		return errNotRun
	case containsAny(refusal.Message, "context was destroyed", "navigated or closed", "Not attached to an active page", "Could not find object with given id"):
		return ErrNavigated
	case strings.Contains(refusal.Message, "Execution was terminated"):
		return fault.New(fault.Browser, "the script was stopped because the page in tab %s did not respond", t.Alias)
	}
	return err
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// giveUp leaves the tab usable after a wait that ctx ended. If the caller
// itself has gone, a load that holds up every command is stopped too.
func (t *Tab) giveUp(ctx context.Context, s *cdpconn.Session) {
	if limitReached(ctx) {
		t.rescue(s, stuckAfter)
		return
	}
	t.endStuckScript(s, s.Send(runtime.CommandEvaluate, probe), stuckAfterCancel)
}

// probe is a command that a page answers at once unless it is busy.
var probe = runtime.EvaluateParams{Expression: "0"}

// rescue ends the page's running script if the page stays silent for patience.
func (t *Tab) rescue(s *cdpconn.Session, patience time.Duration) {
	if t.rescuing.CompareAndSwap(false, true) {
		defer t.rescuing.Store(false)
		t.endStuckScript(s, s.Send(runtime.CommandEvaluate, probe), patience)
	}
}

func (t *Tab) endStuckScript(s *cdpconn.Session, probed *cdpconn.Reply, patience time.Duration) {
	if answersWithin(probed, patience) {
		return
	}
	defer probed.Abandon(context.DeadlineExceeded)
	// A dialog and a pending load keep a page silent too.
	if t.Err() != nil || t.Context.dialogTab() != nil {
		return
	}
	if url := locked(t, func() string { return t.main.loading.url }); url != "" {
		if patience == stuckAfterCancel {
			t.Session.Send(page.CommandStopLoading, nil)
			t.Notify("stopped loading %s in tab %s: it had not answered", url, t.Alias)
		}
		return
	}
	t.terminate(s)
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
		return false
	}
}
