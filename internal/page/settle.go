package page

import (
	"context"
	"errors"
	"time"

	"bexec/cdpconn"
	"bexec/internal/fault"
	"bexec/internal/notice"
)

// popupGrace is how long a window that the page has asked for may take to appear.
const popupGrace = 2 * time.Second

// mark is a tab's state before an action, to tell afterwards what the action caused.
type mark struct {
	loaders     [2]string // of the main frame and of the action's
	asked, came int
	blocked     bool // by a dialog
}

func (f *Frame) mark() mark {
	t := f.Tab
	return locked(t, func() mark {
		return mark{[2]string{t.main.document.loader, f.document.loader}, t.windowsAsked, t.windowsCame, t.dialog != nil}
	})
}

// unlessDialog is for the end of an action, which has done its work if it opened a dialog.
func unlessDialog(err error, before mark) error {
	if IsDialog(err) && !before.blocked {
		return nil
	}
	return err
}

// act sends input and waits for what it causes.
func (f *Frame) act(ctx context.Context, send func() error) error {
	return f.attempt(ctx, func() error {
		if err := send(); err != nil {
			return err
		}
		return f.flush(ctx)
	})
}

// attempt is act for work that ends with a call into the page, and so needs no flush.
func (f *Frame) attempt(ctx context.Context, work func() error) error {
	if err := f.Tab.Err(); err != nil {
		return err
	}
	before := f.mark()
	return f.conclude(ctx, before, work())
}

// conclude ends an action that gave err. A dialog that opened, a navigation, or
// a tab that closed itself is its effect and no failure.
func (f *Frame) conclude(ctx context.Context, before mark, err error) error {
	t := f.Tab
	if err == nil || errors.Is(err, ErrNavigated) {
		err = f.settle(ctx, before)
	}
	if t.Closed() && t.Context.Browser.Conn.Err() == nil {
		notice.Add(ctx, "tab %s closed", t.Alias)
		return nil
	}
	return unlessDialog(err, before)
}

// flush returns when the page has reported all that the input made it ask for.
// Input is acknowledged on another channel than those reports take.
func (f *Frame) flush(ctx context.Context) error {
	if f.leaving() || f.Detached() {
		return nil
	}
	w, err := f.World(ctx)
	if err == nil {
		w.Install(viewLibrary())
		_, err = w.Send("nextTask").unlessLeaving(ctx, nil)
	}
	if f.Detached() {
		return nil
	}
	return err
}

// leaving reports whether the frame or its tab has begun to load another document.
func (f *Frame) leaving() bool { return locked(f.Tab, f.isLeaving) }

func (f *Frame) isLeaving() bool { return f.loading.loader != "" || f.Tab.main.loading.loader != "" }

// unlessLeaving is Wait, but gives up when the document begins to go: the
// browser holds calls back until the next one has come.
func (p Pending) unlessLeaving(ctx context.Context, result any) (answered bool, err error) {
	if p.err != nil {
		return false, p.err
	}
	f := p.world.Frame
	stop := f.Tab.Observe(func(e Event) {
		if e.Method == "Page.frameStartedNavigating" && f.leaving() {
			p.reply.Abandon(ErrNavigated)
		}
	})
	defer stop()
	if f.leaving() {
		p.reply.Abandon(ErrNavigated)
	}
	if err = p.Wait(ctx, result); errors.Is(err, ErrNavigated) {
		return false, nil
	}
	return err == nil, err
}

// acknowledged waits for input events that were sent together.
func (t *Tab) acknowledged(ctx context.Context, replies ...*cdpconn.Reply) error {
	for _, reply := range replies {
		if err := t.Await(ctx, reply, nil); err != nil {
			return err
		}
	}
	return nil
}

// settle waits for the windows and navigations that began since before.
func (f *Frame) settle(ctx context.Context, before mark) error {
	t := f.Tab
	arrived := func() bool { return t.windowsCame-before.came >= t.windowsAsked-before.asked }
	if !locked(t, arrived) {
		brief, cancel := withLimit(ctx, popupGrace)
		_ = t.until(brief, arrived) // a blocked popup never comes
		cancel()
	}
	for i, frame := range []*Frame{t.main, f} {
		moved := func() bool { return frame.document.loader != before.loaders[i] }
		if i > 0 && f == t.main || !locked(t, func() bool { return frame.loading.url != "" || moved() }) {
			continue
		}
		if err := frame.follow(ctx); err != nil {
			return unlessDialog(err, before)
		}
		if err := frame.loadFailure(); err != nil && locked(t, moved) {
			failure := fault.From(err, fault.Navigation)
			failure.Message = "the action was done, but " + failure.Message
			return failure
		}
	}
	return nil
}

// follow waits for a navigation that the page started. It is not ours to stop, however slow.
func (f *Frame) follow(ctx context.Context) error {
	bounded, cancel := withLimit(ctx, navigationLimit)
	defer cancel()
	err := f.awaitDocument(bounded)
	if err != nil && limitReached(bounded) {
		notice.Add(ctx, "the next page has not loaded after %s%s", seconds(navigationLimit), f.Tab.pendingNote())
		return nil
	} else if ctx.Err() != nil {
		go f.Tab.giveUp(ctx, f.Tab.Session)
	}
	return err
}

// AwaitFirstPage gives a tab or frame that has just opened the time to show its page.
func (f *Frame) AwaitFirstPage(ctx context.Context) error {
	if !locked(f.Tab, func() bool { return f.loading.url != "" || f.commits > 0 && !f.document.parsed }) {
		return nil
	}
	if err := f.follow(ctx); ctx.Err() != nil {
		return err
	}
	return nil // a dialog or a crash is for the next helper to report
}
