// Package pyvalue gives go.starlark.net's values Python's meaning, and adds the
// values that Starlark lacks: classes, exceptions, iterators and threads.
//
// A str, bytes, int, float, bool, None, list, tuple, dict and set is the
// starlark type of that name. Work on them through this package (Iterate, Equal,
// Repr, DictGet, Call…): starlark's own functions count bytes, lock containers
// and print differently.
//
// A type made in Go is a starlark.Value whose String method is its repr. It
// gains behaviour from the interfaces in this file and from starlark's own:
// HasAttrs, HasSetField, HasBinary, HasUnary, Comparable, TotallyOrdered,
// Mapping, HasSetKey, Indexable, Sliceable, Container, Iterable and Callable.
// Embed Object for the dull methods. Its Type must not be "string", "bytes" or
// another of starlark's own names; implement Wrapper instead.
package pyvalue

import "go.starlark.net/starlark"

// Value is any value of a script.
type Value = starlark.Value

// Thread is one thread of a script.
type Thread = starlark.Thread

// Object supplies the defaults of a Go-made type: true and unhashable.
type Object struct{}

func (Object) Freeze()              {}
func (Object) Truth() starlark.Bool { return true }
func (Object) Hash() (uint32, error) {
	return 0, Errorf(TypeError, "unhashable type: this value cannot be a dict key or a set member")
}

// Wrapper is a value that extends a str, bytes, dict, list or tuple, as a Python
// subclass would: a response, a defaultdict, a named tuple. Whatever it does not
// define itself (methods, operators, iteration, isinstance) is the wrapped value's.
type Wrapper interface {
	Value
	Unwrap() Value
}

// Unwrap returns the value that v wraps, or else v.
func Unwrap(v Value) Value {
	if w, ok := v.(Wrapper); ok {
		return w.Unwrap()
	}
	return v
}

// Classed is a value that names its class, for type and isinstance.
type Classed interface{ Class() *Class }

// Stringer is a value whose str differs from its repr.
type Stringer interface{ Str() string }

// Formatter is a value that takes a format specification, as in f"{v:spec}".
type Formatter interface {
	Format(spec string) (string, error)
}

// Sized is a value with a len.
type Sized interface{ Len() int }

// Iterable is a value whose iteration can fail or call back into the script.
type Iterable interface{ Iter() Next }

// Subscriptable is a value with its own v[key]; key may be a *Slice.
type Subscriptable interface {
	GetItem(thread *Thread, key Value) (Value, error)
}

// ItemSetter is a value with its own v[key] = item.
type ItemSetter interface {
	SetItem(thread *Thread, key, item Value) error
}

// ItemDeleter is a value with its own del v[key].
type ItemDeleter interface {
	DelItem(thread *Thread, key Value) error
}

// ContextManager is a value for the with statement. Exit receives the exception
// that ended the block, or nil, and reports whether to swallow it.
type ContextManager interface {
	Enter(thread *Thread) (Value, error)
	Exit(thread *Thread, raised *Exception) (swallow bool, err error)
}

// JSONValuer is a value that ToJSON writes as another value, as a path is its str.
type JSONValuer interface{ JSONValue() Value }
