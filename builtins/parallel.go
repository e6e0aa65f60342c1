package builtins

import (
	"context"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
	"bexec/internal/wire"
)

func parallelHelpers() []*Helper {
	return []*Helper{
		inCaller(Doc{
			Name: "parallel_map", Inert: true, Reentrant: true,
			Summary: "Calls fn on each item from several threads, and returns the results in order.",
			Details: "Threads share variables and overlap their waiting. Each has its own current tab: its first goto_url opens one, " +
				"which closes when it ends. The first error stops the rest and is raised.",
			Example: "def title(url):\n    return goto_url(url)[\"title\"]\n\nprint(parallel_map(title, [\"https://example.com/a\", \"https://example.com/b\"]))",
		}, parallelMap),
		inDaemon(Doc{Name: "release_tab", Hidden: true}, releaseTab),
	}
}

type parallelArgs struct {
	Fn      starlark.Callable `json:"fn" help:"a function of one item"`
	Items   starlark.Value    `json:"items" help:"any iterable"`
	Workers int               `json:"workers" default:"4" alias:"max_workers" help:"how many threads"`
}

func parallelMap(ctx context.Context, _ *Env, a parallelArgs) (starlark.Value, error) {
	if a.Workers < 1 {
		return nil, fault.New(fault.Value, "parallel_map() needs at least 1 worker, not %d", a.Workers)
	}
	return pyvalue.ParallelMap(interpreter(ctx), a.Fn, a.Items, a.Workers)
}

func releaseTab(ctx context.Context, c *Call, _ struct{}) (None, error) {
	id := c.Cursor.Scratch
	c.Cursor = wire.Cursor{Worker: true, Borrowed: true}
	if pages := c.Session.Pages(); pages != nil {
		if tab, err := pages.Tab(id); err == nil {
			return None{}, tab.Close(ctx)
		}
	}
	return None{}, nil
}
