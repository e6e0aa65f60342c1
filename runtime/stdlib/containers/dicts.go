// Package containers holds the collections, itertools, functools, operator and copy modules.
package containers

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Collections returns the collections module.
func Collections(*starlark.Thread) *pyvalue.Module {
	return bind.Module("collections", bind.Funcs{"namedtuple(typename, field_names, *, defaults=None)": namedTuple}, bind.Values{
		"defaultdict": bind.ClassOf[*defaultDict](), "OrderedDict": bind.ClassOf[*orderedDict](),
		"Counter": bind.ClassOf[*counter](), "deque": bind.ClassOf[*deque](),
	})
}

func namedTuple(c *bind.Call) any {
	var fields []string
	if text, ok := pyvalue.AsString(c.Arg("field_names")); ok {
		fields = strings.Fields(strings.ReplaceAll(text, ",", " "))
	} else {
		c.Each(c.Arg("field_names"), func(v bind.Value) { fields = append(fields, bind.Str(v)) })
	}
	for i, field := range fields {
		if c.Method(starlark.String(field), "isidentifier") == starlark.False || field[0] == '_' || slices.Index(fields, field) < i {
			bind.Raise(pyvalue.ValueError, "Field names must be distinct identifiers that do not start with an underscore: '%s'", field)
		}
	}
	t := bind.NewRecordType("__main__."+c.Str("typename"), fields...)
	if c.Has("defaults") {
		t.Defaults = c.Items("defaults")
	}
	return t.Class
}

// subdict is what the subclasses of dict share.
type subdict[T any] struct {
	bind.Object[T]
	dict  *starlark.Dict
	guard bind.CycleGuard
}

func (d subdict[T]) Unwrap() bind.Value   { return d.dict }
func (d subdict[T]) Truth() starlark.Bool { return d.dict.Truth() }

// newDict is dict(*args, **kwargs).
func newDict[T any](c *bind.Call, args ...bind.Value) subdict[T] {
	return subdict[T]{dict: bind.Must(starlark.Call(c.Thread, pyvalue.DictClass, args, c.Keywords)).(*starlark.Dict)}
}

func (d subdict[T]) clone() subdict[T] { return subdict[T]{dict: d.dict.Union(new(starlark.Dict))} }

func (d subdict[T]) get(key, fallback bind.Value) bind.Value {
	if v := bind.Must(pyvalue.DictGet(d.dict, key)); v != nil {
		return v
	}
	return fallback
}

type defaultDict struct {
	subdict[*defaultDict]
	factory bind.Value
}

func (d *defaultDict) Attr(name string) (bind.Value, error) { return bind.Attr(d, name) }

func (d *defaultDict) String() string {
	return "defaultdict(" + pyvalue.Repr(d.factory) + ", " + d.guard.Repr(d.dict) + ")"
}

func (*defaultDict) Spec() bind.Spec[*defaultDict] {
	return bind.Spec[*defaultDict]{
		Name: "collections.defaultdict", Base: pyvalue.DictClass,
		New: bind.Def("defaultdict(factory=None, *args, **kwargs)", func(c *bind.Call) any {
			if _, ok := c.Arg("factory").(starlark.Callable); !ok && c.Has("factory") {
				bind.Raise(pyvalue.TypeError, "first argument must be callable or None")
			}
			return &defaultDict{newDict[*defaultDict](c, c.Rest...), c.Arg("factory")}
		}),
		Methods: bind.Methods[*defaultDict]{
			"default_factory": func(d *defaultDict, _ *bind.Call) any { return d.factory },
			"copy()":          func(d *defaultDict, _ *bind.Call) any { return &defaultDict{d.clone(), d.factory} },
		},
	}
}

func (d *defaultDict) GetItem(thread *starlark.Thread, key bind.Value) (bind.Value, error) {
	v, err := pyvalue.DictGet(d.dict, key)
	switch {
	case v != nil || err != nil:
		return v, err
	case d.factory == starlark.None:
		return nil, pyvalue.NewException(pyvalue.KeyError, key)
	}
	if v, err = pyvalue.Call(thread, d.factory); err != nil {
		return nil, err
	}
	return v, pyvalue.DictSet(d.dict, key, v)
}

type orderedDict struct{ subdict[*orderedDict] }

func (d *orderedDict) Attr(name string) (bind.Value, error) { return bind.Attr(d, name) }

func (d *orderedDict) String() string {
	return "OrderedDict(" + strings.TrimPrefix(d.guard.Repr(pairList(d.dict)), "[]") + ")"
}

func (d *orderedDict) CompareSameType(op syntax.Token, other bind.Value, _ int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return pyvalue.Compare(op, d.dict, pyvalue.Unwrap(other))
	}
	return d.guard.Compare(op, pairList(d.dict), pairList(other.(*orderedDict).dict))
}

func pairList(dict *starlark.Dict) *starlark.List {
	pairs := make([]bind.Value, dict.Len())
	for i, pair := range dict.Items() {
		pairs[i] = pair
	}
	return starlark.NewList(pairs)
}

func (*orderedDict) Spec() bind.Spec[*orderedDict] {
	return bind.Spec[*orderedDict]{
		Name: "collections.OrderedDict", Base: pyvalue.DictClass,
		New: bind.Def("OrderedDict(*args, **kwargs)", func(c *bind.Call) any { return &orderedDict{newDict[*orderedDict](c, c.Rest...)} }),
		Funcs: bind.Funcs{"fromkeys(*args)": func(c *bind.Call) any {
			return &orderedDict{newDict[*orderedDict](c, c.Method(pyvalue.DictClass, "fromkeys", c.Rest...))}
		}},
		Methods: bind.Methods[*orderedDict]{
			"copy()":                      func(d *orderedDict, _ *bind.Call) any { return &orderedDict{d.clone()} },
			"move_to_end(key, last=True)": (*orderedDict).moveToEnd,
			"popitem(last=True)": func(d *orderedDict, c *bind.Call) any {
				if c.Bool("last") || d.dict.Len() == 0 {
					return c.Method(d.dict, "popitem")
				}
				key := firstKey(d.dict)
				return bind.Tuple(key, c.Method(d.dict, "pop", key))
			},
		},
	}
}

func firstKey(dict *starlark.Dict) bind.Value { return bind.Must(bind.Must(pyvalue.Iter(dict))(nil)) }

func (d *orderedDict) moveToEnd(c *bind.Call) any {
	bind.Put(d.dict, c.Arg("key"), c.Method(d.dict, "pop", c.Arg("key")))
	if !c.Bool("last") {
		for _, key := range d.dict.Keys()[:d.dict.Len()-1] {
			bind.Put(d.dict, key, bind.Must(pyvalue.DictPop(d.dict, key)))
		}
	}
	return nil
}
