package stdlib

import (
	"io"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

func tracebackModule(*starlark.Thread) *pyvalue.Module {
	format := func(c *bind.Call) string { return bind.Traceback(c.Thread, pyvalue.Handling(c.Thread)) }
	return bind.Module("traceback", bind.Funcs{
		"format_exc()": func(c *bind.Call) any { return format(c) },
		"print_exc(*, file=None)": func(c *bind.Call) any {
			if c.Has("file") {
				c.Method(c.Arg("file"), "write", starlark.String(format(c)))
			} else {
				bind.Must(io.WriteString(pyvalue.RunOf(c.Thread).Stderr, format(c)))
			}
			return nil
		},
	}, nil)
}
