// Package react reads a page's React components from their fibers. It needs no
// DevTools hook and no reload, and works on production builds, where names may
// be minified.
package react

import (
	"context"
	_ "embed"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/page"
)

//go:embed fibers.js
var fibersScript string

// Question is one of fibers.js's operations and its argument.
type Question struct {
	// Op is tree, inspect, suspense, or start, read or stop for counting renders.
	Op      string `json:"op"`
	Subject any    `json:"subject"`
}

// Ask returns the frame's answer as JSON.
func Ask(ctx context.Context, frame *page.Frame, q Question) (jsontext.Value, error) {
	world, err := frame.PageWorld(ctx)
	if err != nil {
		return nil, err
	}
	var reply struct {
		Value   jsontext.Value `json:"value"`
		Problem string         `json:"problem"`
		Matches []int          `json:"matches"`
	}
	if err := world.Call(ctx, fibersScript, &reply, q); err != nil {
		return nil, err
	}
	switch reply.Problem {
	case "":
		return reply.Value, nil
	case "no-react":
		return nil, fault.New(fault.Browser, "nothing at %s has been rendered by React", frame.URL()).
			WithHint("wait until the app shows, or choose its iframe with frame()")
	case "not-counting":
		return nil, fault.New(fault.Browser, "renders are not being counted on this page").WithHint(`call react_renders("start"), act, and then ask again`)
	case "ambiguous":
		return nil, fault.New(fault.Element, "several components are named %v", q.Subject).WithHint("pass one of their ids: %v", reply.Matches)
	}
	return nil, fault.New(fault.Element, "no mounted component is %v", q.Subject).WithHint("react_tree() shows their ids and names")
}
