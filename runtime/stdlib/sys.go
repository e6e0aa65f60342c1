package stdlib

import (
	"cmp"
	"math"
	"runtime"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
	"bexec/runtime/stdlib/files"
)

func sysModule(thread *starlark.Thread) *pyvalue.Module {
	run := pyvalue.RunOf(thread)
	stdin, stdout, stderr := files.Standard(run)
	version := bind.NewRecordType("sys.version_info", "major", "minor", "micro", "releaselevel", "serial")
	version.Label = "sys.version_info"
	return bind.Module("sys", bind.Funcs{
		"exit(*status)": func(c *bind.Call) any {
			return bind.Done(pyvalue.NewException(pyvalue.SystemExit, c.Rest...))
		},
		"getrecursionlimit()": func(*bind.Call) any { return cmp.Or(run.RecursionLimit, pyvalue.MaxDepth) },
		"setrecursionlimit(limit)": func(c *bind.Call) any {
			if c.Int("limit") < 1 {
				bind.Raise(pyvalue.ValueError, "recursion limit must be greater or equal than 1")
			}
			run.RecursionLimit = c.Int("limit")
			return nil
		},
		"getdefaultencoding()": func(*bind.Call) any { return "utf-8" },
	}, bind.Values{
		"argv": run.Args, "stdin": stdin, "stdout": stdout, "stderr": stderr,
		"path":    starlark.NewList([]starlark.Value{starlark.String("")}),
		"maxsize": math.MaxInt, "platform": strings.Replace(runtime.GOOS, "windows", "win32", 1),
		"version": "3.11.0 (bexec)", "version_info": version.New(3, 11, 0, "final", 0),
	})
}
