// Package universe holds the built-in functions and classes that every script sees.
package universe

import (
	"maps"
	"slices"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib"
)

type (
	value  = starlark.Value
	thread = starlark.Thread
)

// call is one call of a built-in function.
type call struct {
	thread *thread
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

func (c call) unpack(pairs ...any) error { return pyvalue.Unpack(c.name, c.args, c.kwargs, pairs...) }

// ofOne adapts a function of exactly one argument.
func ofOne(fn func(c call, x value) (value, error)) func(call) (value, error) {
	return func(c call) (value, error) {
		if len(c.args) != 1 || len(c.kwargs) > 0 {
			return nil, pyvalue.Errorf(pyvalue.TypeError, "%s() takes exactly one argument (%d given)", c.name, len(c.args)+len(c.kwargs))
		}
		return fn(c, c.args[0])
	}
}

var functions = sync.OnceValue(func() map[string]func(call) (value, error) {
	return map[string]func(call) (value, error){
		"abs": ofOne(abs), "bin": ofOne(inBase), "oct": ofOne(inBase), "hex": ofOne(inBase), "divmod": divmod, "pow": pow, "round": round,
		"chr": ofOne(chr), "ord": ofOne(ord), "repr": ofOne(repr), "ascii": ofOne(repr), "format": format,
		"all": ofOne(allOrAny), "any": ofOne(allOrAny), "min": extreme, "max": extreme, "sum": sum, "sorted": sorted, "len": ofOne(length),
		"enumerate": enumerate, "filter": filter, "map": mapped, "zip": zip, "reversed": ofOne(reversed), "iter": iter, "next": next,
		"callable": ofOne(callable), "dir": ofOne(dir), "vars": ofOne(vars), "hash": ofOne(hash), "id": ofOne(id),
		"getattr": getattr, "hasattr": hasattr, "setattr": setattr, "isinstance": belongs, "issubclass": belongs,
		"print": printLine, "input": input, "exit": exit, "quit": exit, "fail": fail,
		"open": func(c call) (value, error) { return stdlib.Open(c.thread, c.args, c.kwargs) },
		"struct": func(c call) (value, error) {
			if len(c.args) > 0 {
				return nil, pyvalue.Errorf(pyvalue.TypeError, "struct() takes only keyword arguments")
			}
			return starlarkstruct.FromKeywords(starlarkstruct.Default, c.kwargs), nil
		},
	}
})

func classes() []*pyvalue.Class {
	return []*pyvalue.Class{
		pyvalue.StrClass, pyvalue.IntClass, pyvalue.FloatClass, pyvalue.BoolClass, pyvalue.BytesClass, pyvalue.ListClass,
		pyvalue.TupleClass, pyvalue.DictClass, pyvalue.SetClass, pyvalue.FrozenSetClass, pyvalue.RangeClass,
		pyvalue.SliceClass, pyvalue.TypeClass, pyvalue.ObjectClass,
	}
}

// Lookup returns the built-in with this name, or nil.
func Lookup(name string) starlark.Value {
	if fn := functions()[name]; fn != nil {
		return starlark.NewBuiltin(name, func(thread *thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (value, error) {
			return fn(call{thread, name, args, kwargs})
		})
	}
	for _, class := range classes() {
		if class.ClassName == name {
			return class
		}
	}
	if class := pyvalue.ExceptionNamed(name); class != nil && class.Module == "" {
		return class
	}
	if name == "Ellipsis" {
		return pyvalue.Ellipsis
	}
	return nil
}

// Names lists what Lookup knows, for suggestions.
func Names() []string {
	names := append(slices.Sorted(maps.Keys(functions())), "True", "False", "None")
	for _, class := range append(classes(), pyvalue.ExceptionClasses()...) {
		names = append(names, class.ClassName)
	}
	return names
}
