package containers

import (
	"slices"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Copy returns the copy module.
func Copy(*starlark.Thread) *pyvalue.Module {
	return bind.Module("copy", bind.Funcs{
		"copy(x)":     func(c *bind.Call) any { return shallowCopy(c, c.Arg("x")) },
		"deepcopy(x)": func(c *bind.Call) any { return copier{c, map[bind.Value]bind.Value{}}.copy(c.Arg("x"), 0) },
	}, nil)
}

func mutable(v bind.Value) bool {
	switch pyvalue.Unwrap(v).(type) {
	case *starlark.List, *starlark.Dict, *starlark.Set, *deque:
		return true
	}
	return false
}

// shallowCopy returns an immutable value itself, and refuses one that has other state.
func shallowCopy(c *bind.Call, v bind.Value) bind.Value {
	_, isTuple := pyvalue.Unwrap(v).(starlark.Tuple)
	_, holdsItems := v.(starlark.HasSetField)
	if mutable(v) {
		return c.Method(v, "copy")
	}
	if _, err := v.Hash(); holdsItems || err != nil && !isTuple {
		bind.Raise(pyvalue.TypeError, "cannot copy '%s' object", pyvalue.TypeName(v))
	}
	return v
}

type copier struct {
	call *bind.Call
	made map[bind.Value]bind.Value
}

func (k copier) copy(v bind.Value, depth int) bind.Value {
	if depth++; depth > pyvalue.MaxDepth {
		bind.Raise(pyvalue.RecursionError, "maximum recursion depth exceeded while copying")
	}
	if tuple, ok := pyvalue.Unwrap(v).(starlark.Tuple); ok {
		tuple = slices.Clone(tuple)
		for i, item := range tuple {
			tuple[i] = k.copy(item, depth)
		}
		if record, ok := v.(*bind.Record); ok {
			return record.With(tuple)
		}
		return tuple
	}
	if !mutable(v) {
		return shallowCopy(k.call, v)
	}
	if made, ok := k.made[v]; ok {
		return made
	}
	k.call.Tick()
	made := shallowCopy(k.call, v)
	k.made[v] = made
	switch inner := pyvalue.Unwrap(made).(type) {
	case *starlark.Dict:
		for _, pair := range inner.Items() {
			bind.Put(inner, pair[0], k.copy(pair[1], depth))
		}
	case starlark.HasSetIndex:
		for i := range inner.Len() {
			bind.Check(inner.SetIndex(i, k.copy(inner.Index(i), depth)))
		}
	}
	return made
}
