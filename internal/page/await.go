package page

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"bexec/cdpconn"
	"bexec/internal/fault"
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
	defer time.AfterFunc(suspectAfter, func() { t.watch(reply, true) }).Stop()
	return t.awaitPatiently(ctx, reply, result)
}

// awaitScript is Await for a user's script, which may rightly keep the page busy until ctx ends.
func (t *Tab) awaitScript(ctx context.Context, reply *cdpconn.Reply, result any) error {
	defer time.AfterFunc(suspectAfter, func() { t.watch(reply, false) }).Stop()
	return t.awaitPatiently(ctx, reply, result)
}

// awaitPatiently is Await with no limit but ctx's.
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
