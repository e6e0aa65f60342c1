package page

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"bexec/internal/clip"
	"bexec/internal/fault"
)

// Each wait returns what was still pending when its time ran out, or "" if it ended well.

// answerGrace is how long after its deadline a wait gives the page for one last answer.
const answerGrace = time.Second

// ElementState is what an element is waited for to be.
type ElementState struct{ Visible, Gone bool }

// WaitForElement waits until the target has a match, in this document or a later one.
func (f *Frame) WaitForElement(ctx context.Context, target Target, state ElementState, limit time.Duration) (pending string, err error) {
	const present = "(steps, ms, visible, gone) => waitForElement(steps, ms, visible, gone)"
	return f.waitInPage(ctx, limit, func(ctx context.Context, slice time.Duration) (string, error) {
		w, out, err := f.runOn(ctx, target, waitLibrary(), present, []any{slice.Milliseconds(), state.Visible, state.Gone})
		switch {
		case state.Gone && target.is("ref") && fault.Is(err, fault.Element):
			return "", nil
		case err != nil || out.Miss == "":
			return "", err
		case out.Miss == missInvalid || out.Miss == MissStale:
			return "", w.explainMiss(ctx, target, out, 0)
		case slice == waitSlice:
			return "no element matches " + target.String(), nil
		}
		return w.explainMiss(ctx, target, out, 0).Error(), nil
	})
}

// WaitForText waits until the frame shows the text, or with gone until it does not. Spacing and letter case are ignored.
func (f *Frame) WaitForText(ctx context.Context, text string, gone bool, limit time.Duration) (pending string, err error) {
	if strings.TrimSpace(text) == "" {
		return "", fault.New(fault.Value, "the text to wait for is empty")
	}
	return f.waitInPage(ctx, limit, func(ctx context.Context, slice time.Duration) (string, error) {
		var met bool
		err := f.InWorld(ctx, func(w *World) error {
			w.Install(elementLibrary())
			w.Install(waitLibrary())
			return w.Call(ctx, "waitForText", &met, slice.Milliseconds(), text, gone)
		})
		if met {
			return "", nil
		}
		verb := map[bool]string{false: "does not show", true: "still shows"}[gone]
		return fmt.Sprintf("the page at %s %s %q", clip.Chars(f.URL(), maxQuoted), verb, clip.Chars(text, maxQuoted)), err
	})
}

// WaitForScript waits until a script gives a truthy value. One that throws has not yet; one that does not compile never will.
func (f *Frame) WaitForScript(ctx context.Context, script Script, limit time.Duration) (pending string, err error) {
	script.finish = "(value) => (typeof value === 'object' || typeof value === 'function' ? value && true : value)"
	return f.waitInPage(ctx, limit, func(ctx context.Context, slice time.Duration) (string, error) {
		object, err := f.run(ctx, script)
		pending := "the script gives " + object.Unserializable + string(object.Value)
		switch {
		case err == nil && object.truthy():
			return "", nil
		case err == nil && object.Type == "undefined":
			pending += "undefined"
		case errors.Is(err, ErrNavigated) || fault.Is(err, fault.JS) && !isCompileError(err):
			first, _, _ := strings.Cut(err.Error(), "\n")
			pending = "the script fails with " + first
		case err != nil:
			return "", err
		}
		// A script's variables change unobserved, so it is run again after a frame's time at the latest.
		return pending, f.InWorld(ctx, func(w *World) error {
			w.Install(elementLibrary())
			return w.Call(ctx, "pageChange", nil, min(slice.Milliseconds(), 16), 2)
		})
	})
}

// waitInPage repeats a bounded wait in the page until it has nothing pending or the time is over.
func (f *Frame) waitInPage(ctx context.Context, limit time.Duration, once func(context.Context, time.Duration) (string, error)) (string, error) {
	deadline := time.Now().Add(limit)
	bounded, cancel := withLimit(ctx, limit+answerGrace)
	defer cancel()
	for {
		left := max(0, time.Until(deadline))
		pending, err := once(bounded, min(left, waitSlice))
		switch {
		case err != nil && limitReached(bounded):
			return f.Tab.silence(), nil
		case err != nil || pending == "":
			return "", err
		case time.Now().After(deadline) && left < waitSlice:
			return pending, nil
		}
	}
}

// silence says why the page has not answered.
func (t *Tab) silence() string {
	if other := t.Context.dialogTab(); other != nil {
		return fmt.Sprintf("a dialog in tab %s holds the page up", other.Alias)
	}
	if url := t.awaitedURL(); url != "" {
		return "the tab is still waiting for " + url
	}
	return "the page gave no answer in time"
}

// WaitForURL waits until the frame's address fits, and its page is parsed. pattern is for messages.
func (f *Frame) WaitForURL(ctx context.Context, pattern string, fits func(address string) bool, limit time.Duration) (pending string, err error) {
	if pattern == "" {
		return "", fault.New(fault.Value, "the URL to wait for is empty")
	}
	arrived := func() bool { return fits(f.url) && f.document.failure == "" }
	pending, err = f.Tab.waitUntilQuiet(ctx, limit, func() (time.Time, bool) {
		return time.Time{}, arrived() && (f.document.parsed || f.commits == 0)
	}, func() string {
		if err := f.loadFailure(); err != nil {
			return err.Error()
		} else if locked(f.Tab, arrived) {
			return ""
		}
		return fmt.Sprintf("the address is %s, not %s", clip.Chars(f.URL(), maxQuoted), clip.Chars(pattern, maxQuoted))
	})
	return pending, err
}
