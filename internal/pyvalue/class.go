package pyvalue

import (
	"slices"
	"sync"

	"go.starlark.net/starlark"
)

// Class is what type returns, and what isinstance and except take. Declare one
// as a package-level &Class{…}, which costs nothing at start-up.
type Class struct {
	// ClassName is the bare name, and Module the module that holds it, if any.
	ClassName, Module string
	// Base is the parent; Mixins are further parents.
	Base   *Class
	Mixins []*Class
	// New makes an instance. An exception class needs none.
	New func(thread *Thread, args starlark.Tuple, kwargs []starlark.Tuple) (Value, error)
	// Static returns a class attribute, such as datetime.now, or nil.
	Static func(name string) Value
	// Fields name an exception's positional arguments, which become attributes.
	Fields []string
	// Describe words an exception of this class, where its arguments alone do not.
	Describe func(e *Exception) string
}

// The classes of the built-in values.
var (
	ObjectClass    = &Class{ClassName: "object"}
	TypeClass      = &Class{ClassName: "type"}
	NoneClass      = &Class{ClassName: "NoneType"}
	IntClass       = &Class{ClassName: "int"}
	BoolClass      = &Class{ClassName: "bool", Base: IntClass}
	FloatClass     = &Class{ClassName: "float"}
	StrClass       = &Class{ClassName: "str"}
	BytesClass     = &Class{ClassName: "bytes"}
	ListClass      = &Class{ClassName: "list"}
	TupleClass     = &Class{ClassName: "tuple"}
	DictClass      = &Class{ClassName: "dict"}
	SetClass       = &Class{ClassName: "set"}
	FrozenSetClass = &Class{ClassName: "frozenset"}
	RangeClass     = &Class{ClassName: "range"}
	SliceClass     = &Class{ClassName: "slice"}
)

// namedClasses holds the classes that ClassOf made up, by name.
var namedClasses sync.Map

func (c *Class) Name() string          { return c.ClassName }
func (c *Class) Type() string          { return "type" }
func (c *Class) Freeze()               {}
func (c *Class) Truth() starlark.Bool  { return true }
func (c *Class) Hash() (uint32, error) { return starlark.String(c.ClassName).Hash() }
func (c *Class) AttrNames() []string   { return []string{"__name__"} }

func (c *Class) String() string {
	if c.Module != "" {
		return "<class '" + c.Module + "." + c.ClassName + "'>"
	}
	return "<class '" + c.ClassName + "'>"
}

func (c *Class) Attr(name string) (Value, error) {
	switch name {
	case "__name__", "__qualname__":
		return starlark.String(c.ClassName), nil
	case "__module__":
		if c.Module == "" {
			return starlark.String("builtins"), nil
		}
		return starlark.String(c.Module), nil
	}
	if c.Static != nil {
		return c.Static(name), nil
	}
	return builtinStatic(c, name), nil
}

func (c *Class) CallInternal(thread *Thread, args starlark.Tuple, kwargs []starlark.Tuple) (Value, error) {
	switch {
	case c.New != nil:
		return c.New(thread, args, kwargs)
	case c.Extends(BaseException):
		return constructException(c, args, kwargs)
	}
	return construct(thread, c, args, kwargs)
}

// Extends reports whether c is other or descends from it.
func (c *Class) Extends(other *Class) bool {
	for ; c != nil; c = c.Base {
		if c == other || slices.ContainsFunc(c.Mixins, func(m *Class) bool { return m.Extends(other) }) {
			return true
		}
	}
	return other == ObjectClass
}

// ClassOf returns the class of v. A value that names none gets one named after its Type.
func ClassOf(v Value) *Class {
	switch v := v.(type) {
	case starlark.String:
		return StrClass
	case starlark.Int:
		return IntClass
	case starlark.Float:
		return FloatClass
	case starlark.Bool:
		return BoolClass
	case starlark.NoneType:
		return NoneClass
	case starlark.Bytes:
		return BytesClass
	case *starlark.List:
		return ListClass
	case starlark.Tuple:
		return TupleClass
	case *starlark.Dict:
		return DictClass
	case *starlark.Set:
		return SetClass
	case *Class:
		return TypeClass
	case Classed:
		return v.Class()
	case Wrapper:
		return ClassOf(v.Unwrap())
	}
	class, ok := namedClasses.Load(v.Type())
	if !ok {
		class, _ = namedClasses.LoadOrStore(v.Type(), &Class{ClassName: v.Type()})
	}
	return class.(*Class)
}

// TypeName is the name of v's class, for messages.
func TypeName(v Value) string { return ClassOf(v).ClassName }

// IsInstance reports whether v, or the value that it wraps, belongs to class.
func IsInstance(v Value, class *Class) bool {
	return ClassOf(v).Extends(class) || ClassOf(Unwrap(v)).Extends(class)
}
