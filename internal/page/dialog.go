package page

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"bexec/cdpconn"
	"bexec/internal/clip"
	"bexec/internal/fault"
)

const (
	// maxAlerts in a row, each within alertGap of the last, are taken for a loop that will not end.
	maxAlerts = 200
	alertGap  = 250 * time.Millisecond
)

// alertRun counts the alerts of one burst.
type alertRun struct {
	count int
	last  time.Time
}

// isEndless counts one more.
func (r *alertRun) isEndless() bool {
	if time.Since(r.last) > alertGap {
		r.count = 0
	}
	r.count, r.last = r.count+1, time.Now()
	return r.count%maxAlerts == 0
}

// Dialog is a confirm or prompt that waits for an answer.
type Dialog struct {
	Type          string `json:"type"`
	Message       string `json:"message"`
	DefaultPrompt string `json:"defaultPrompt"`
	URL           string `json:"url"`

	origin string // of the frame that asks
}

func (d *Dialog) String() string {
	return fmt.Sprintf("%s dialog %q", d.Type, clip.Chars(d.Message, maxQuoted))
}

const dialogHint = "answer it with accept_dialog() or dismiss_dialog()"

// dialogError fails a call that an open dialog holds up.
type dialogError struct{ cause *fault.Error }

func (e dialogError) Error() string { return e.cause.Message }

func (e dialogError) Unwrap() error { return e.cause }

func (d *Dialog) asError() error {
	return dialogError{fault.New(fault.Browser, "a %s is open", d).WithHint(dialogHint)}
}

// IsDialog reports whether err says that a dialog is open.
func IsDialog(err error) bool {
	_, ok := errors.AsType[dialogError](err)
	return ok
}

// Dialog returns the tab's open dialog, or nil.
func (t *Tab) Dialog() *Dialog { return locked(t, func() *Dialog { return t.dialog }) }

// dialogTab returns a tab that shows a dialog, which stops every tab in its process.
func (c *Context) dialogTab() *Tab {
	for _, t := range c.Tabs() {
		if t.Dialog() != nil {
			return t
		}
	}
	return nil
}

// onDialog has the lock held.
func (t *Tab) onDialog(from *cdpconn.Session, d Dialog, frameID string) {
	switch d.Type {
	case "alert":
		t.notices.add("accepted an " + d.String())
		if t.alerts.isEndless() {
			t.notices.add(fmt.Sprintf("stopped a script in tab %s after %d alerts in a row", t.Alias, maxAlerts))
			from.Send(runtime.CommandTerminateExecution, nil)
		}
	case "beforeunload":
		t.notices.add("accepted a beforeunload dialog: the page asked whether to leave it")
	default:
		if t.dialog = &d; t.frames[frameID] != nil {
			d.origin = t.frames[frameID].origin
		}
		t.notices.add(fmt.Sprintf("a %s is open; %s", &d, dialogHint))
		return
	}
	t.Session.Send(page.CommandHandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
}

// AnswerDialog accepts or dismisses the open dialog, and returns it. A prompt
// that is accepted without text gets its default.
func (t *Tab) AnswerDialog(ctx context.Context, accept bool, text *string) (*Dialog, error) {
	d := t.Dialog()
	if d == nil {
		return nil, fault.New(fault.Browser, "no dialog is open in tab %s", t.Alias).
			WithHint("alerts are accepted for you; dialog_status() tells whether a confirm or prompt is waiting")
	}
	params := page.HandleJavaScriptDialogParams{Accept: accept, PromptText: d.DefaultPrompt}
	if text != nil {
		params.PromptText = *text
	}
	if expand := t.Context.Hooks.Expand; expand != nil && text != nil {
		var err error
		if params.PromptText, err = expand(ctx, *text, originName(d.origin)); err != nil {
			return nil, err
		}
	}
	before := t.main.mark()
	if err := t.Session.Call(ctx, page.CommandHandleJavaScriptDialog, params, nil); err != nil {
		return nil, err
	}
	t.update(func() {
		if t.dialog == d {
			t.dialog = nil
		}
	})
	before.blocked = false // the script that asked goes on now, and may navigate or ask again
	return d, t.main.conclude(ctx, before, t.main.flush(ctx))
}
