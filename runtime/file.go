package runtime

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/internal/suggest"
	"bexec/runtime/dialect"
	"bexec/runtime/stdlib"
	"bexec/runtime/universe"
)

// file is the script or one of the files that it imports. It is the dialect.Host of its own code.
type file struct {
	in      *Interpreter
	path    string
	ns      *dialect.Namespace
	program *dialect.Program
	// starred holds what the file's from … import * statements offer.
	starred []offer
	// bundled marks a file of Options.Bundled.
	bundled bool

	// loading is closed when the file's code has run; loader is the context of the thread that runs it.
	loading chan struct{}
	loader  context.Context
}

func (in *Interpreter) newFile(path, module string) *file {
	f := &file{in: in, path: path}
	f.ns = dialect.NewNamespace(in.machine, module, f)
	return f
}

// onDisk tells a path from a label such as "<stdin>".
func (f *file) onDisk() bool {
	return !strings.HasPrefix(f.path, "<") && f.path != "-c" && f.path != "-"
}

// module runs the file's code, unless that has succeeded before, and returns its
// globals. As in Python, a file that imports itself through others gets them as they stand.
func (f *file) module(thread *starlark.Thread) (starlark.Value, error) {
	ctx := pyvalue.Context(thread)
	for f.loader != nil && f.loader != ctx {
		loading := f.loading
		pyvalue.Blocking(thread, func() {
			select {
			case <-loading:
			case <-ctx.Done():
			}
		})
		if err := pyvalue.Stopped(thread); err != nil {
			return nil, err
		}
	}
	if f.loading != nil {
		return f.ns, nil
	}
	f.loading, f.loader = make(chan struct{}), ctx
	_, err := f.program.Run(thread)
	close(f.loading)
	if f.loader = nil; err != nil {
		f.loading = nil
	}
	return f.ns, err
}

// preimported lists the modules that need no import.
var preimported = []string{"json", "re", "time"}

// Builtin returns what name means where the file has not bound it, or nil.
func (f *file) Builtin(name string) starlark.Value {
	if v := f.Helper(name); v != nil {
		return v
	}
	if v := universe.Lookup(name); v != nil {
		return v
	}
	switch {
	case slices.Contains(preimported, name):
		module, _ := stdlib.Load(f.in.run.Current(), name)
		return module
	case name == "__file__" && f.onDisk():
		path, _ := filepath.Abs(f.path)
		return starlark.String(path)
	case name == "__doc__":
		return starlark.None
	case name == "__import__":
		return pyvalue.NewFunc(name, f.importFunc)
	case name == "globals":
		return pyvalue.NewFunc(name, func(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return f.ns.Dict(), pyvalue.Unpack(name, args, kwargs)
		})
	}
	return nil
}

// Advise says what to do about a name that is not defined.
func (f *file) Advise(name string) string {
	if f.program.Defined[name] {
		return "it is used before the line that gives it a value has run"
	}
	known := slices.Concat(f.program.Locals, f.definedNames(), f.helperNames(), universe.Names(), preimported)
	return cmp.Or(nameAdvice(name), suggest.DidYouMean(name, slices.DeleteFunc(known, func(other string) bool { return other == name })))
}

// extras returns the user's helpers file, which is preloaded for every file but itself and the bundled ones.
func (f *file) extras() *file {
	if f.in.preloaded == f || f.bundled {
		return nil
	}
	return f.in.preloaded
}

// Helper returns a preloaded helper, the user's before bexec's, or nil.
func (f *file) Helper(name string) starlark.Value {
	if extras := f.extras(); extras != nil && isPublic(name) {
		if v := extras.ns.Lookup(name); v != nil {
			return v
		}
	}
	if globals := f.in.opts.Globals; globals != nil {
		if v, ok := globals.Lookup(name); ok {
			return v
		}
	}
	return nil
}

// hasHelper is Helper for compile time, when the user's helpers file has not run.
func (f *file) hasHelper(name string) bool {
	return f.extras() != nil && isPublic(name) && f.extras().defines(name) || f.Helper(name) != nil
}

func (f *file) helperNames() (names []string) {
	if globals := f.in.opts.Globals; globals != nil {
		names = slices.Clone(globals.Names())
	}
	if extras := f.extras(); extras != nil {
		names = append(names, slices.DeleteFunc(extras.definedNames(), func(name string) bool { return !isPublic(name) })...)
	}
	return names
}

func isPublic(name string) bool { return !strings.HasPrefix(name, "_") }

// helpersModule is the module helpers, or browser_harness.helpers.
func (f *file) helpersModule() *pyvalue.Module {
	return &pyvalue.Module{Name: "helpers", Names: f.helperNames, Lookup: func(name string) starlark.Value {
		if class := pyvalue.ExceptionNamed(name); class != nil && class.Extends(pyvalue.BrowserError) {
			return class
		}
		return f.Helper(name)
	}}
}
