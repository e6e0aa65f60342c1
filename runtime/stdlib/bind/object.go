package bind

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

// Funcs maps signatures to bodies.
type Funcs map[string]Body

// Values maps names to what ToValue converts.
type Values map[string]any

// Module returns a module of one run. A function is built on its first use.
func Module(name string, funcs Funcs, values Values) *pyvalue.Module {
	made := map[string]Value{}
	return &pyvalue.Module{
		Name: name,
		Lookup: func(name string) Value {
			v, ok := made[name]
			if !ok {
				v = member(name, funcs, values)
				made[name] = v
			}
			return v
		},
		Names: func() []string {
			names := slices.Collect(maps.Keys(values))
			for signature := range funcs {
				names = append(names, nameOf(signature))
			}
			slices.Sort(names)
			return names
		},
	}
}

func member(name string, funcs Funcs, values Values) Value {
	if v, ok := values[name]; ok {
		return ToValue(v)
	}
	for signature, body := range funcs {
		if nameOf(signature) == name {
			return Func(signature, body)
		}
	}
	return nil
}

// Methods maps signatures to methods. A key without parentheses is a property,
// whose Call is nil.
type Methods[T any] map[string]func(self T, c *Call) any

// Spec describes a type to scripts.
type Spec[T any] struct {
	// Name is the class's name, after its module's and a dot.
	Name string
	Base *pyvalue.Class
	// New is the constructor, from Def.
	New     pyvalue.Func
	Methods Methods[T]
	// Funcs and Values are the class's own attributes.
	Funcs  Funcs
	Values func() Values
}

// Described is a type with a Spec. The method is called once, on T's zero value.
type Described[T any] interface{ Spec() Spec[T] }

type method[T any] struct {
	sig  *signature
	body func(T, *Call) any
}

type description[T any] struct {
	class   *pyvalue.Class
	methods map[string]method[T]
}

// descriptions holds a *description for each type that has been used.
var descriptions sync.Map

func describe[T any]() *description[T] {
	key := reflect.TypeFor[T]()
	if d, ok := descriptions.Load(key); ok {
		return d.(*description[T])
	}
	var zero T
	spec := any(zero).(Described[T]).Spec()
	d := &description[T]{class: NewClass(spec.Name, spec.Base), methods: map[string]method[T]{}}
	d.class.New = spec.New
	d.class.Static = func(name string) Value {
		if spec.Values != nil {
			return member(name, spec.Funcs, spec.Values())
		}
		return member(name, spec.Funcs, nil)
	}
	for text, body := range spec.Methods {
		m := method[T]{body: body}
		if strings.HasSuffix(text, ")") {
			m.sig = parseSignature(text)
		}
		d.methods[nameOf(text)] = m
	}
	stored, _ := descriptions.LoadOrStore(key, d)
	return stored.(*description[T])
}

// NewClass returns a class named "module.Name".
func NewClass(name string, base *pyvalue.Class) *pyvalue.Class {
	dot := strings.LastIndexByte(name, '.')
	return &pyvalue.Class{ClassName: name[dot+1:], Module: name[:max(dot, 0)], Base: base}
}

// ClassOf returns the class of the Described type T.
func ClassOf[T any]() *pyvalue.Class { return describe[T]().class }

// Object supplies all of a value but its Attr, to the Described type T that embeds it.
type Object[T any] struct{}

func (Object[T]) Freeze()               {}
func (Object[T]) Truth() starlark.Bool  { return true }
func (Object[T]) Class() *pyvalue.Class { return ClassOf[T]() }
func (Object[T]) Type() string          { return ClassOf[T]().ClassName }
func (Object[T]) AttrNames() []string   { return slices.Sorted(maps.Keys(describe[T]().methods)) }

func (o Object[T]) String() string {
	return "<" + strings.TrimPrefix(o.Class().Module+".", ".") + o.Type() + " object>"
}

func (o Object[T]) Hash() (uint32, error) {
	return 0, pyvalue.Errorf(pyvalue.TypeError, "unhashable type: '%s'", o.Type())
}

// Attr returns a property or bound method of self, or nil.
func Attr[T any](self T, name string) (v Value, err error) {
	m, ok := describe[T]().methods[name]
	if !ok {
		return nil, nil
	}
	if m.sig == nil {
		defer Catch(&err)
		return ToValue(m.body(self, nil)), nil
	}
	return starlark.NewBuiltin(name, func(thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (v Value, err error) {
		defer Catch(&err)
		return ToValue(m.body(self, m.sig.bind(thread, args, kwargs))), nil
	}), nil
}

// Lazy returns next, which gives nil at the end and may raise, as a pyvalue.Next.
func Lazy(next func(c *Call) Value) pyvalue.Next {
	return func(thread *starlark.Thread) (v Value, err error) {
		defer Catch(&err)
		return next(&Call{Thread: thread}), nil
	}
}

// Iterator returns a one-pass value of the named type.
func Iterator(name string, next func(c *Call) Value) Value {
	return pyvalue.NewIterator(name, Lazy(next))
}

// IteratorOf returns a one-pass value over items.
func IteratorOf(name string, items []Value) Value {
	return pyvalue.NewIterator(name, Must(pyvalue.Iter(starlark.Tuple(items))))
}

// Identity hashes a value that equals only itself.
func Identity[T any](p *T) uint32 { return uint32(reflect.ValueOf(p).Pointer() >> 4) }
