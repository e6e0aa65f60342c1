package page

import (
	"cmp"
	"context"
	"time"

	"bexec/internal/fault"
)

// The scripts are split so that a document parses only those that it needs.
var (
	viewLibrary      = embedded("view.js", "lib/timers.js", "act/view.js", "act/forms.js")
	placementLibrary = overElementLibrary("placement.js", "act/placement.js")
	waitLibrary      = embedded("wait.js", "act/wait.js")
	actionLibrary    = overElementLibrary("act.js", "act/*.js")
)

// Aim says what to act on, and how long to wait until it can be done.
type Aim struct {
	// Frame is where a target is looked for. A ref or a point finds its own.
	Frame   *Frame
	Target  Target
	Timeout time.Duration

	deadline time.Time
}

// begin takes the tab's mouse and keyboard, so that two actions cannot
// interleave, and starts the clock.
func (a *Aim) begin(ctx context.Context) (end func(), err error) {
	t := a.Frame.Tab
	select {
	case t.hands <- struct{}{}:
		a.deadline = time.Now().Add(a.Timeout)
		return func() { <-t.hands }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// at returns the aim with another target and the same deadline.
func (a Aim) at(target Target) Aim {
	a.Target = target
	return a
}

func (a Aim) left() time.Duration {
	if a.Timeout-time.Until(a.deadline) < 50*time.Millisecond {
		return a.Timeout // so that a message gives the round figure
	}
	return max(0, time.Until(a.deadline))
}

// finding has the fields that element functions share.
type finding struct {
	// Number is the element to work on, where that may differ from the target.
	Number  int `json:"number"`
	Refused *struct {
		Who    mention `json:"who"`
		Reason string  `json:"reason"`
		Hint   string  `json:"hint"`
	} `json:"refused"`
}

func (f *finding) common() *finding { return f }

func (f *finding) refusal(w *World) error {
	if r := f.Refused; r != nil {
		return fault.New(fault.Element, "%s %s", w.list([]mention{r.Who}), r.Reason).WithHint("%s", r.Hint)
	}
	return nil
}

// prepare runs an element function of the action library until it is satisfied.
func (a Aim) prepare(ctx context.Context, fn string, result interface{ common() *finding }, args ...any) (Element, error) {
	el, err := a.Frame.onElement(ctx, a.Target, ElementCall{Fn: fn, Args: args, Library: actionLibrary(), Timeout: a.left()}, result)
	if err != nil {
		return el, err
	}
	found := result.common()
	if found.Number != 0 {
		el.number = found.Number
	}
	return el, found.refusal(el.World)
}

// name words the element for a message.
func (e Element) name(ctx context.Context) string {
	var m mention
	if e.Send("mention").Wait(ctx, &m) != nil {
		return e.Ref()
	}
	return e.World.list([]mention{m})
}

func (e Element) failure(ctx context.Context, format string, args ...any) *fault.Error {
	return fault.New(fault.Element, "%s "+format, append([]any{e.name(ctx)}, args...)...)
}

// toolWorld is World with the action library installed.
func (f *Frame) toolWorld(ctx context.Context) (*World, error) {
	w, err := f.World(ctx)
	if err == nil {
		w.Install(actionLibrary())
	}
	return w, err
}

// Focus gives the target the focus.
func (a Aim) Focus(ctx context.Context) error { return a.inPage(ctx, "takeFocus") }

// ScrollIntoView brings the target to the middle of the viewport, as far as the page allows.
func (a Aim) ScrollIntoView(ctx context.Context) error { return a.inPage(ctx, "bringIntoView") }

func (a Aim) inPage(ctx context.Context, fn string) error {
	end, err := a.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	return a.Frame.act(ctx, func() error {
		_, err := a.prepare(ctx, fn, &finding{})
		return err
	})
}

// EnterFrame returns the frame that the target, an iframe, shows, once that has its page.
// A target that is just a name may also be "parent", or a frame's id or name.
func (a Aim) EnterFrame(ctx context.Context, name string) (*Frame, error) {
	if name == "parent" {
		return cmp.Or(a.Frame.Parent(), a.Frame), nil
	}
	for _, f := range a.Frame.Tab.Frames() {
		if f.ID == name || f.Parent() == a.Frame && f.Name() == name {
			return f, f.AwaitFirstPage(ctx)
		}
	}
	a.deadline = time.Now().Add(a.Timeout)
	const wakeIfLazy = `(el) => { if (el.loading === "lazy") el.scrollIntoView({ block: "nearest", behavior: "instant" }) }`
	el, err := a.prepare(ctx, wakeIfLazy, &finding{})
	if err != nil {
		return nil, err
	}
	handle, err := el.Handle(ctx)
	if err != nil {
		return nil, err
	}
	defer handle.Release()
	f, err := handle.contentFrame(ctx)
	if err != nil {
		return nil, err
	} else if f == nil {
		return nil, el.failure(ctx, "is not a frame").WithHint(`name an <iframe>, or "main" for the top page`)
	}
	return f, f.AwaitFirstPage(ctx)
}
