package pyvalue

import (
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"weak"

	"go.starlark.net/starlark"

	"bexec/internal/suggest"
)

// call is one call of a built-in method.
type call struct {
	thread *Thread
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

func (c call) unpack(pairs ...any) error { return Unpack(c.name, c.args, c.kwargs, pairs...) }

// one returns the method's only argument.
func (c call) one() (Value, error) {
	if len(c.args) != 1 || len(c.kwargs) > 0 {
		return nil, Errorf(TypeError, "%s() takes exactly one argument (%d given)", c.name, len(c.args)+len(c.kwargs))
	}
	return c.args[0], nil
}

type methodFunc func(self Value, c call) (Value, error)

// method adapts a function of a concrete receiver.
func method[T Value](fn func(self T, c call) (Value, error)) methodFunc {
	return func(self Value, c call) (Value, error) { return fn(self.(T), c) }
}

// nullary adapts a method that takes no arguments.
func nullary[T Value](fn func(self T) (Value, error)) methodFunc {
	return func(self Value, c call) (Value, error) {
		if n := len(c.args) + len(c.kwargs); n > 0 {
			return nil, Errorf(TypeError, "%s() takes no arguments (%d given)", c.name, n)
		}
		return fn(self.(T))
	}
}

type methodTable = map[string]methodFunc

// lazyMethods builds a table on first use. (sync.OnceValue would make an initialization cycle.)
type lazyMethods struct {
	once  sync.Once
	table methodTable
}

func (l *lazyMethods) get(build func() methodTable) methodTable {
	l.once.Do(func() { l.table = build() })
	return l.table
}

var methodTables struct{ str, bytes, list, tuple, dict, set, frozenSet, integer, float lazyMethods }

func methodsOf(class *Class) methodTable {
	switch t := &methodTables; class {
	case StrClass:
		return t.str.get(strMethods)
	case ListClass:
		return t.list.get(listMethods)
	case DictClass:
		return t.dict.get(dictMethods)
	case BytesClass:
		return t.bytes.get(bytesMethods)
	case TupleClass, RangeClass:
		return t.tuple.get(sequenceMethods)
	case SetClass:
		return t.set.get(setMethods)
	case FrozenSetClass:
		return t.frozenSet.get(frozenSetMethods)
	case IntClass, BoolClass:
		return t.integer.get(intMethods)
	case FloatClass:
		return t.float.get(floatMethods)
	}
	return nil
}

// builtinClass returns v's class if its methods are in this package's tables, or nil.
func builtinClass(v Value) *Class {
	switch v.(type) {
	case starlark.String, *starlark.List, *starlark.Dict, starlark.Bytes, starlark.Tuple, *starlark.Set,
		*FrozenSet, *Range, starlark.Int, starlark.Bool, starlark.Float:
		return ClassOf(v)
	}
	return nil
}

// boundMethod is a method of a built-in value, with its receiver.
type boundMethod struct {
	Object
	self Value
	name string
	fn   methodFunc
}

func (m *boundMethod) Hash() (uint32, error) { return starlark.String(m.name).Hash() }
func (m *boundMethod) Name() string          { return m.name }
func (m *boundMethod) Type() string          { return "builtin_function_or_method" }

func (m *boundMethod) String() string {
	return "<built-in method " + m.name + " of " + TypeName(m.self) + " object>"
}

func (m *boundMethod) CallInternal(thread *Thread, args starlark.Tuple, kwargs []starlark.Tuple) (Value, error) {
	return m.fn(m.self, call{thread, m.name, args, kwargs})
}

// GetAttr is Python's v.name.
func GetAttr(v Value, name string) (Value, error) {
	attr, err := findAttr(v, name)
	if attr != nil || err != nil {
		return attr, err
	}
	e := Errorf(AttributeError, "'%s' object has no attribute '%s'", TypeName(v), name)
	if class, ok := v.(*Class); ok {
		e = Errorf(AttributeError, "type object '%s' has no attribute '%s'", class.ClassName, name)
	} else if module, ok := v.(*Module); ok {
		e = Errorf(AttributeError, "module '%s' has no attribute '%s'", module.Name, name)
	}
	e.Hint = suggest.DidYouMean(name, AttrNames(v))
	if dict, ok := v.(*starlark.Dict); ok {
		if _, found, _ := dict.Get(starlark.String(name)); found {
			e.Hint = "a dict's items are read with brackets: [" + Repr(starlark.String(name)) + "]"
		}
	}
	return nil, e
}

func findAttr(v Value, name string) (Value, error) {
	if class := builtinClass(v); class != nil {
		if fn := methodsOf(class)[name]; fn != nil {
			return &boundMethod{self: v, name: name, fn: fn}, nil
		}
		if r, ok := v.(*Range); ok && r.field(name) != nil {
			return r.field(name), nil
		}
	} else if holder, ok := v.(starlark.HasAttrs); ok {
		attr, err := holder.Attr(name)
		if _, missing := errors.AsType[starlark.NoSuchAttrError](err); !missing && (attr != nil || err != nil) {
			return attr, err
		}
	}
	if name == "__class__" {
		return ClassOf(v), nil
	}
	switch v := v.(type) {
	case Wrapper:
		return findAttr(v.Unwrap(), name)
	case starlark.Callable:
		return functionAttr(v, name), nil
	}
	return protocolMethod(v, name), nil
}

// protocolMethod returns the few special methods that scripts pass around, as in key=d.__getitem__.
func protocolMethod(v Value, name string) Value {
	var fn methodFunc
	_, sized := v.(Sized)
	_, nexter := v.(Nexter)
	switch {
	case name == "__str__" || name == "__repr__":
		fn = nullary(func(self Value) (Value, error) { return Convert(self, name[2]) })
	case name == "__len__" && sized:
		fn = nullary(func(self Value) (Value, error) {
			n, err := Len(self)
			return starlark.MakeInt(n), err
		})
	case name == "__getitem__" && sized:
		fn = withOne(GetItem)
	case name == "__contains__" && sized:
		fn = withOne(func(thread *Thread, self, item Value) (Value, error) {
			found, err := Contains(thread, self, item)
			return starlark.Bool(found), err
		})
	case name == "__next__" && nexter:
		fn = func(self Value, c call) (Value, error) { return Advance(c.thread, self) }
	case name == "__iter__" && (sized || nexter):
		fn = nullary(IterValue)
	default:
		return nil
	}
	return &boundMethod{self: v, name: name, fn: fn}
}

// withOne adapts a method that takes exactly one argument.
func withOne[T Value](fn func(thread *Thread, self T, arg Value) (Value, error)) methodFunc {
	return func(self Value, c call) (Value, error) {
		arg, err := c.one()
		if err != nil {
			return nil, err
		}
		return fn(c.thread, self.(T), arg)
	}
}

// functionAttrs holds the attributes that scripts set on their functions, which have no room for any.
var functionAttrs sync.Map

type functionKey struct {
	fn   weak.Pointer[starlark.Function]
	name string
}

func functionAttr(callable starlark.Callable, name string) Value {
	fn, scripted := callable.(*starlark.Function)
	if scripted {
		if v, ok := functionAttrs.Load(functionKey{weak.Make(fn), name}); ok {
			return v.(Value)
		}
	}
	switch name {
	case "__name__", "__qualname__":
		if callable.Name() == "lambda" {
			return starlark.String("<lambda>")
		}
		return starlark.String(callable.Name())
	case "__doc__":
		if documented, ok := callable.(interface{ Doc() string }); ok && documented.Doc() != "" {
			return starlark.String(documented.Doc())
		}
		return starlark.None
	case "__call__":
		return callable
	}
	return nil
}

// SetAttr is Python's v.name = attr.
func SetAttr(v Value, name string, attr Value) error {
	switch v := v.(type) {
	case *starlark.Function:
		key := functionKey{weak.Make(v), name}
		if _, known := functionAttrs.Swap(key, attr); !known {
			runtime.AddCleanup(v, func(key functionKey) { functionAttrs.Delete(key) }, key)
		}
		return nil
	case starlark.HasSetField:
		err := v.SetField(name, attr)
		if _, missing := errors.AsType[starlark.NoSuchAttrError](err); !missing {
			return err
		}
	}
	if _, err := GetAttr(v, name); err != nil {
		return err
	}
	return Errorf(AttributeError, "'%s' object attribute '%s' is read-only", TypeName(v), name)
}

// AttrNames is Python's dir(v), without the special names.
func AttrNames(v Value) []string {
	var names []string
	if class := builtinClass(v); class != nil {
		names = slices.Collect(maps.Keys(methodsOf(class)))
	} else if class, ok := v.(*Class); ok {
		names = slices.Collect(maps.Keys(methodsOf(class)))
	} else if holder, ok := v.(starlark.HasAttrs); ok {
		names = slices.Clone(holder.AttrNames())
	}
	if w, ok := v.(Wrapper); ok {
		names = append(names, AttrNames(w.Unwrap())...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// builtinStatic returns an attribute of a built-in class: dict.fromkeys, or a method unbound, as str.lower.
func builtinStatic(class *Class, name string) Value {
	fn := methodsOf(class)[name]
	switch {
	case fn == nil:
		return nil
	case slices.Contains([]string{"fromkeys", "maketrans", "fromhex", "from_bytes"}, name):
		return &boundMethod{self: class, name: name, fn: fn}
	}
	return NewFunc(name, func(thread *Thread, args starlark.Tuple, kwargs []starlark.Tuple) (Value, error) {
		if len(args) == 0 {
			return nil, Errorf(TypeError, "unbound method %s.%s() needs an argument", class.ClassName, name)
		}
		self := Unwrap(args[0])
		if !builtinClass(self).Extends(class) {
			return nil, Errorf(TypeError, "descriptor '%s' for '%s' objects doesn't apply to a '%s' object", name, class.ClassName, TypeName(self))
		}
		return fn(self, call{thread, name, args[1:], kwargs})
	})
}
