package builtins

import (
	"context"
	"errors"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/guard"
	"bexec/internal/notice"
	"bexec/internal/perf"
	"bexec/internal/react"
)

func devtoolsHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "start_profile", Class: guard.Read,
			Summary: "Starts a performance profile of the current tab.",
			Example: `start_profile()`,
		}, startProfile),
		inDaemon(Doc{
			Name: "stop_profile", Class: guard.Read,
			Summary: "Saves the profile, and returns its path.",
			Details: "DevTools' Performance panel and Perfetto open the file.",
			Example: `stop_profile("load.json")`,
		}, stopProfile),
		inDaemon(Doc{
			Name: "vitals", Class: guard.Read, PageText: true,
			Summary: "Returns the page's Web Vitals so far, without reloading it.",
			Details: "The keys are ttfb, fcp, lcp, inp and load (milliseconds, or None where nothing has happened), cls, lcp_element and url. " +
				"inp is the slowest of the first interaction and those over 104 ms, which are the ones that the browser keeps.",
			Example: `print(vitals()["lcp"])`,
		}, vitals),
		inDaemon(Doc{
			Name: "react_tree", Class: guard.Read, PageText: true,
			Summary: "Returns the React components, one to a line: id, name and key, indented by nesting.",
			Details: "A production build may have minified the names.",
			Example: `print(react_tree())`,
		}, func(ctx context.Context, c *Call, _ struct{}) (jsontext.Value, error) {
			return askReact(ctx, c, "tree", nil)
		}),
		inDaemon(Doc{
			Name: "react_inspect", Class: guard.Eval, PageText: true,
			Summary: "Returns one component's {id, name, key, parents, props, state, context}.",
			Details: "For a function component, `state` lists its state hooks in order.",
			Example: `print(react_inspect("Cart")["state"])`,
		}, func(ctx context.Context, c *Call, a componentArgs) (jsontext.Value, error) {
			return askReact(ctx, c, "inspect", a.Component)
		}),
		inDaemon(Doc{
			Name: "react_renders", Class: guard.Read, PageText: true,
			Summary: "Counts each component's mounts and re-renders.",
			Details: "Returns [{name, mounts, renders, total_ms}], busiest first; total_ms is 0 unless the build measures it. A navigation ends the count.",
			Example: "react_renders(\"start\")\nclick(\"text=Add\")\nprint(react_renders())",
		}, func(ctx context.Context, c *Call, a rendersArgs) (jsontext.Value, error) {
			return askReact(ctx, c, a.Action, nil)
		}),
		inDaemon(Doc{
			Name: "react_suspense", Class: guard.Read, PageText: true,
			Summary: "Returns the Suspense boundaries as [{id, suspended, parents, fallback}].",
			Example: `print([b for b in react_suspense() if b["suspended"]])`,
		}, func(ctx context.Context, c *Call, _ struct{}) (jsontext.Value, error) {
			return askReact(ctx, c, "suspense", nil)
		}),
	}
}

func startProfile(ctx context.Context, c *Call, _ struct{}) (None, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return None{}, err
	}
	return None{}, perf.StartProfile(ctx, tab)
}

func stopProfile(ctx context.Context, c *Call, a outputArgs) (string, error) {
	pages, err := c.Pages(ctx)
	if err != nil {
		return "", err
	}
	// Beside its final name, so that a failure leaves an earlier file whole.
	file, err := c.createOutput(a.Path.with(".part"), "profile", ".json")
	if err != nil {
		return "", err
	}
	path := file.Name()
	if err = errors.Join(perf.StopProfile(ctx, pages, file, c.Session.MaskText), file.Close()); err == nil && a.Path != "" {
		path, err = string(a.Path), os.Rename(path, string(a.Path))
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	notice.Artifact(ctx, "profile", path)
	return path, nil
}

func vitals(ctx context.Context, c *Call, _ struct{}) (perf.Vitals, error) {
	tab, err := c.Tab(ctx)
	if err != nil {
		return perf.Vitals{}, err
	}
	return perf.Measure(ctx, tab)
}

type componentArgs struct {
	Component any `json:"component" help:"an id from react_tree, or a name that only one component has"`
}

type rendersArgs struct {
	Action string `json:"action" default:"read" choices:"start,read,stop" help:"start counts from zero; stop reads for the last time"`
}

func askReact(ctx context.Context, c *Call, op string, subject any) (jsontext.Value, error) {
	frame, err := c.Frame(ctx)
	if err != nil {
		return nil, err
	}
	return react.Ask(ctx, frame, react.Question{Op: op, Subject: subject})
}
