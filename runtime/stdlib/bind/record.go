package bind

import (
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
)

// RecordType is the type of a named tuple.
type RecordType struct {
	Class  *pyvalue.Class
	Fields []string
	// Defaults belong to the last fields.
	Defaults []Value
	// Label, if set, stands for the class's name in a repr.
	Label string
	// Extra returns a further attribute, or nil. It may raise.
	Extra func(r *Record, name string) any
}

// NewRecordType returns the named tuple type "module.Name".
func NewRecordType(name string, fields ...string) *RecordType {
	t := &RecordType{Class: NewClass(name, pyvalue.TupleClass), Fields: fields}
	t.Class.New = func(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (Value, error) {
		return Try(func() any { return t.construct(thread, args, kwargs, t.Defaults) })
	}
	t.Class.Static = func(name string) Value {
		return member(name, Funcs{
			"_make(iterable)": func(c *Call) any { return t.construct(c.Thread, c.Items("iterable"), nil, nil) },
		}, Values{"_fields": Strings(t.Fields)})
	}
	return t
}

func (t *RecordType) construct(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple, defaults []Value) *Record {
	sig := &signature{name: t.Class.ClassName, positional: len(t.Fields), params: make([]parameter, len(t.Fields))}
	for i, field := range t.Fields {
		sig.params[i].name = field
		if at := i - len(t.Fields) + len(defaults); at >= 0 {
			sig.params[i].fallback, sig.params[i].optional = defaults[at], true
		}
	}
	return &Record{kind: t, Items: slices.Clone(sig.bind(thread, args, kwargs).values)}
}

// New returns a record of converted values.
func (t *RecordType) New(items ...any) *Record { return &Record{kind: t, Items: Tuple(items...)} }

// Record is a named tuple.
type Record struct {
	pyvalue.Object
	kind  *RecordType
	Items starlark.Tuple
	// Hidden holds attributes that are no part of the tuple.
	Hidden Values
	guard  CycleGuard
}

func (r *Record) Class() *pyvalue.Class { return r.kind.Class }
func (r *Record) Type() string          { return "namedtuple" }
func (r *Record) Unwrap() Value         { return r.Items }
func (r *Record) Truth() starlark.Bool  { return r.Items.Truth() }
func (r *Record) Hash() (uint32, error) { return r.Items.Hash() }

func (r *Record) AttrNames() []string {
	return slices.Concat(r.kind.Fields, slices.Sorted(maps.Keys(r.Hidden)), []string{"_asdict", "_fields", "_replace"})
}

func (r *Record) CompareSameType(op syntax.Token, other Value, _ int) (bool, error) {
	return r.guard.Compare(op, r.Items, pyvalue.Unwrap(other))
}

func (r *Record) String() string {
	parts := make([]string, len(r.Items))
	for i, item := range r.Items {
		parts[i] = r.kind.Fields[i] + "=" + r.guard.Repr(item)
	}
	name := r.kind.Label
	if name == "" {
		name = r.kind.Class.ClassName
	}
	return name + "(" + strings.Join(parts, ", ") + ")"
}

// With returns a record of r's type that holds items.
func (r *Record) With(items starlark.Tuple) *Record {
	return &Record{kind: r.kind, Items: items, Hidden: r.Hidden}
}

func (r *Record) Attr(name string) (v Value, err error) {
	defer Catch(&err)
	if v, ok := r.Hidden[name]; ok {
		return ToValue(v), nil
	}
	if i := slices.Index(r.kind.Fields, name); i >= 0 {
		return r.Items[i], nil
	}
	if r.kind.Extra != nil {
		if v := r.kind.Extra(r, name); v != nil {
			return ToValue(v), nil
		}
	}
	return member(name, Funcs{
		"_replace(**kwargs)": func(c *Call) any { return r.kind.construct(c.Thread, nil, c.Keywords, r.Items) },
		"_asdict()": func(*Call) any {
			dict := starlark.NewDict(len(r.Items))
			for i, item := range r.Items {
				Put(dict, r.kind.Fields[i], item)
			}
			return dict
		},
	}, Values{"_fields": Strings(r.kind.Fields)}), nil
}

// Put is dict[key] = v, for values that ToValue converts.
func Put(dict *starlark.Dict, key, v any) { Check(pyvalue.DictSet(dict, ToValue(key), ToValue(v))) }
