package builtins

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/config"
	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/page"
	"bexec/internal/pause"
	"bexec/internal/regex"
)

func waitHelpers() []*Helper {
	const (
		tells  = "Returns True, or False with a notice of what was still pending. "
		raises = "It raises TimeoutError, which says what was still pending."
	)
	return []*Helper{
		inCaller(Doc{
			Name: "wait", Class: guard.Wait,
			Summary: "Sleeps. A wait for what should happen is faster and surer.",
			Example: `wait(0.5)`,
		}, sleep),
		waitFor(Doc{
			Name:    "wait_for_load",
			Summary: "Waits until the page has loaded.",
			Details: tells + "A page that has been parsed for a second counts as loaded.",
			Example: `wait_for_load()`,
		}, func(ctx context.Context, f *page.Frame, a waitArgs) (string, error) {
			return f.WaitForLoad(ctx, a.limit())
		}),
		waitFor(Doc{
			Name:    "wait_for_element",
			Summary: "Waits until an element is in the page.",
			Details: tells + "Like every wait, it goes on across a navigation.",
			Example: `wait_for_element("#results", visible=True)`,
		}, awaitElement),
		waitFor(Doc{
			Name:    "wait_for_network_idle",
			Summary: "Waits until the tab has had no request in flight for a while.",
			Details: tells + "An event stream or a long poll is a request in flight; a WebSocket is not.",
			Example: `wait_for_network_idle()`,
		}, func(ctx context.Context, f *page.Frame, a idleArgs) (string, error) {
			return f.Tab.WaitForNetworkIdle(ctx, a.limit(), config.Seconds(a.IdleMS/1000).Duration())
		}),
		waitFor(Doc{
			Name:    "wait_for_text",
			Summary: "Waits until the page shows some text.",
			Details: tells + "Only visible text counts; spacing and letter case are ignored.",
			Example: `wait_for_text("Order placed")`,
		}, awaitText),
		waitFor(Doc{
			Name:    "wait_for_url",
			Summary: "Waits until the address fits a pattern and its page is parsed.",
			Details: tells + "* and ** stand for any characters, and the address may have a query or fragment that the pattern leaves out. A pattern with no * and no scheme may match any part of the host and path.",
			Example: `wait_for_url("**/orders/*")`,
		}, awaitURL),
		waitFor(Doc{
			Name: "wait_for_js", Class: guard.Eval,
			Summary: "Waits until JavaScript gives a truthy value.",
			Details: tells + "It takes what js() takes. A script that throws is tried again; one that does not compile raises.",
			Example: `wait_for_js("window.app.ready")`,
		}, func(ctx context.Context, f *page.Frame, a waitJSArgs) (string, error) {
			return f.WaitForScript(ctx, page.Script{Source: a.Expression, Args: a.Args}, a.limit())
		}),
		expect(Doc{
			Name:    "expect_element",
			Summary: "Waits as wait_for_element does, and raises if the element does not come.",
			Details: raises,
			Example: `expect_element("#results")`,
		}, awaitElement),
		expect(Doc{
			Name:    "expect_text",
			Summary: "Waits as wait_for_text does, and raises if the text does not come.",
			Details: raises,
			Example: `expect_text("Order placed")`,
		}, awaitText),
		expect(Doc{
			Name:    "expect_url",
			Summary: "Waits as wait_for_url does, and raises if the address does not come.",
			Details: raises,
			Example: `expect_url("**/account")`,
		}, awaitURL),
	}
}

// awaiting waits in a frame, and returns what was still pending when its time ran out.
type awaiting[A any] func(context.Context, *page.Frame, A) (pending string, err error)

type limited interface{ limit() time.Duration }

// waitFor declares a wait that returns False when its time runs out.
func waitFor[A limited](doc Doc, await awaiting[A]) *Helper {
	return declareWait(doc, await, func(ctx context.Context, failure *fault.Error) error {
		notice.Add(ctx, "%s", failure.Message)
		return nil
	})
}

// expect declares a wait that raises when its time runs out.
func expect[A limited](doc Doc, await awaiting[A]) *Helper {
	return declareWait(doc, await, func(_ context.Context, failure *fault.Error) error {
		return failure.WithHint("snapshot() shows what is there; allow more with timeout=")
	})
}

func declareWait[A limited](doc Doc, await awaiting[A], timedOut func(context.Context, *fault.Error) error) *Helper {
	if doc.Class == "" {
		doc.Class = guard.Wait
	}
	return inDaemon(doc, func(ctx context.Context, c *Call, a A) (bool, error) {
		frame, err := c.Frame(ctx)
		if err != nil {
			return false, err
		}
		pending, err := await(ctx, frame, a)
		if err != nil || pending == "" {
			return true, err
		}
		return false, timedOut(ctx, fault.New(fault.Timeout, "%s timed out after %g s: %s", doc.Name, a.limit().Seconds(), pending))
	})
}

type waitArgs struct {
	Timeout config.Seconds `json:"timeout" default:"10" help:"seconds to wait; 0 looks once"`
}

func (a waitArgs) limit() time.Duration { return max(0, a.Timeout).Duration() }

type idleArgs struct {
	waitArgs
	IdleMS float64 `json:"idle_ms" default:"500" help:"how many milliseconds of quiet count as idle"`
}

type waitElementArgs struct {
	selectorArgs
	waitArgs
	Visible bool `json:"visible" default:"False" help:"count only an element that can be seen"`
	Gone    bool `json:"gone" default:"False" help:"wait instead until no match is visible"`
}

func awaitElement(ctx context.Context, f *page.Frame, a waitElementArgs) (string, error) {
	return f.WaitForElement(ctx, a.Selector, page.ElementState{Visible: a.Visible, Gone: a.Gone}, a.limit())
}

type waitTextArgs struct {
	Text pattern `json:"text" help:"what the page should show, or a pattern from re.compile"`
	waitArgs
	Gone bool `json:"gone" default:"False" help:"wait instead until it is no longer shown"`
}

func awaitText(ctx context.Context, f *page.Frame, a waitTextArgs) (string, error) {
	source, err := a.Text.inPage()
	if err != nil {
		return "", err
	} else if source == "" {
		return f.WaitForText(ctx, a.Text.text, a.Gone, a.limit())
	}
	locator := "getByText(/" + source + "/" + regex.JavaScriptFlags + ")"
	target, err := page.ParseTarget(locator)
	if err != nil {
		return "", err
	}
	pending, err := f.WaitForElement(ctx, target, page.ElementState{Visible: !a.Gone, Gone: a.Gone}, a.limit())
	if pending != "" {
		pending = fmt.Sprintf("the page at %.200s %s %.200s", f.URL(), map[bool]string{false: "does not show", true: "still shows"}[a.Gone], a.Text.text)
	}
	return pending, err
}

type waitURLArgs struct {
	Pattern pattern `json:"pattern" alias:"url" help:"a glob such as **/done, or a pattern from re.compile to search the whole address for"`
	waitArgs
}

func awaitURL(ctx context.Context, f *page.Frame, a waitURLArgs) (string, error) {
	var failure error
	pending, err := f.WaitForURL(ctx, a.Pattern.text, a.Pattern.matcher(page.MatchURL, &failure), a.limit())
	return pending, cmp.Or(failure, err)
}

type waitJSArgs struct {
	Expression string `json:"expression" help:"JavaScript, as js() takes it"`
	waitArgs
	Args []jsontext.Value `json:"args" default:"None" help:"a list of arguments, if the script is a function"`
}

type sleepArgs struct {
	Seconds config.Seconds `json:"seconds" default:"1.0" help:"how long"`
}

func sleep(ctx context.Context, _ *Env, a sleepArgs) (None, error) {
	if pause.For(ctx, max(0, a.Seconds).Duration()) != nil {
		return None{}, ctx.Err()
	}
	return None{}, nil
}
