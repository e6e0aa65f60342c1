package builtins

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/notice"
	"bexec/internal/page"
)

func escapeHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "js", Class: guard.Eval, PageText: true,
			Summary: "Runs JavaScript in the page, once, and returns its value.",
			Details: "It takes an expression, statements whose last value counts, a body with return, or a function, which is called with the arguments. " +
				"await works at the top level and a promise is awaited. const and let last for the call; keep values on window. " +
				"undefined is None, a Map a dict, a Set or NodeList a list, and an element its tag. A throw raises JSError.",
			Example: "print(js(\"document.title\"))\nprint(js(\"(a, b) => a + b\", 1, 2))",
		}, runJS),
		inDaemon(Doc{
			Name: "cdp", Class: guard.Eval,
			Summary: "Sends one Chrome DevTools Protocol command and returns its result.",
			Details: "Target and Browser commands go to the browser, for this session's context; the rest go to the current tab. A command has 30 s.",
			Example: `print(cdp("Runtime.evaluate", expression="1 + 1"))`,
		}, func(ctx context.Context, c *Call, a cdpArgs) (jsontext.Value, error) {
			tab, err := c.Tab(ctx)
			if err != nil {
				return nil, err
			}
			command := page.RawCommand{Method: a.Method, Params: a.Params}
			if err := command.Address(a.SessionID); err != nil {
				return nil, err
			}
			return tab.Command(ctx, command)
		}),
		inDaemon(Doc{
			Name: "cdp_batch", Class: guard.Eval,
			Summary: "Sends several protocol commands, one after another, and returns their results.",
			Details: "The first that fails raises, and the rest are not sent.",
			Example: `cdp_batch([("DOM.enable", {}), {"method": "DOM.getDocument", "depth": 1}])`,
		}, cdpBatch),
		inDaemon(Doc{
			Name: "drain_events", Class: guard.Eval,
			Summary: "Takes the current tab's protocol events since the last call.",
			Details: "Each is {method, params, session_id}. A tab keeps its last 500, up to 1 MB; a notice counts any that were dropped. Waits and logs do not depend on them.",
			Example: `print([e["method"] for e in drain_events()])`,
		}, func(ctx context.Context, c *Call, _ struct{}) ([]page.RawEvent, error) {
			tab, err := c.Tab(ctx)
			if err != nil {
				return nil, err
			}
			events, dropped := tab.DrainEvents()
			if dropped > 0 {
				notice.Add(ctx, "%d older events were dropped", dropped)
			}
			return events, nil
		}),
		inDaemon(Doc{
			Name: "add_init_script", Class: guard.Eval,
			Summary: "Runs JavaScript at the start of every later page and frame of the session.",
			Details: "It runs before the page's own scripts, until the session is closed. The same script is added only once.",
			Example: `add_init_script("window.testing = true")`,
		}, func(ctx context.Context, c *Call, a initScriptArgs) (None, error) {
			pages, err := c.Pages(ctx)
			if err != nil {
				return None{}, err
			}
			return None{}, pages.AddInitScript(ctx, a.Source)
		}),
	}
}

// targetIDLength is the number of hexadecimal digits in the id of a tab or frame.
const targetIDLength = 32

type jsArgs struct {
	Expression string           `json:"expression" help:"the JavaScript"`
	Args       []jsontext.Value `json:"args" arg:"variadic" help:"values for the function, as JSON can hold them"`
	TargetID   string           `json:"target_id" default:"None" help:"the frame or tab to run in, as iframe_target gives it"`
	ByValue    bool             `json:"returnByValue" default:"True" help:"False returns the protocol's RemoteObject, for use with cdp"`
}

func runJS(ctx context.Context, c *Call, a jsArgs) (jsontext.Value, error) {
	script := page.Script{Source: a.Expression, Args: a.Args, ByHandle: !a.ByValue}
	// js(expression, target_id) is how browser-harness spells it.
	var id string
	if len(a.Args) == 1 && a.TargetID == "" && lenient.Unmarshal(a.Args[0], &id) == nil && len(id) == targetIDLength && !script.IsFunction() {
		if frame, err := c.frameByID(ctx, id); err == nil {
			a.TargetID, script.Args = frame.ID, nil
		}
	}
	frame, err := c.frameByID(ctx, a.TargetID)
	if err != nil {
		return nil, err
	}
	return frame.Evaluate(ctx, script)
}

type cdpArgs struct {
	Method    string                    `json:"method" help:"such as \"Page.getLayoutMetrics\""`
	SessionID jsontext.Value            `json:"session_id" default:"None" help:"a CDP session to send it to; a dict in this place is the parameters"`
	Params    map[string]jsontext.Value `json:"params" arg:"keywords" help:"the command's parameters"`
}

type cdpBatchArgs struct {
	Calls []page.RawCommand `json:"calls" help:"each is (method, params), or a dict of method, session_id and the parameters"`
}

func cdpBatch(ctx context.Context, c *Call, a cdpBatchArgs) ([]jsontext.Value, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return nil, err
	}
	results := make([]jsontext.Value, len(a.Calls))
	for i, command := range a.Calls {
		if results[i], err = tab.Command(ctx, command); err != nil {
			return nil, fault.From(fmt.Errorf("call %d of %d: %w", i+1, len(a.Calls), err), fault.Browser)
		}
	}
	return results, nil
}

type initScriptArgs struct {
	Source string `json:"source" alias:"script" help:"the JavaScript"`
}
