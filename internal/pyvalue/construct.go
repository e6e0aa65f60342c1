package pyvalue

import "go.starlark.net/starlark"

// construct calls one of the built-in classes.
func construct(thread *Thread, class *Class, args starlark.Tuple, kwargs []starlark.Tuple) (Value, error) {
	c := call{thread, class.ClassName, args, kwargs}
	switch class {
	case StrClass:
		return newStr(c)
	case IntClass:
		return newInt(c)
	case FloatClass:
		return newFloat(c)
	case BoolClass:
		var truth bool
		err := c.unpack("x?", &truth)
		return starlark.Bool(truth), err
	case BytesClass:
		return newBytes(c)
	case ListClass, TupleClass, SetClass, FrozenSetClass:
		return newCollection(class, c)
	case DictClass:
		d := new(starlark.Dict)
		_, err := dictUpdate(d, c)
		return d, err
	case RangeClass:
		return newRange(c)
	case SliceClass:
		s := &Slice{Start: starlark.None, Step: starlark.None}
		if len(args) == 1 {
			return s, c.unpack("stop", &s.Stop)
		}
		return s, c.unpack("start", &s.Start, "stop", &s.Stop, "step?", &s.Step)
	case TypeClass:
		v, err := c.one()
		if err != nil {
			return nil, err
		}
		return ClassOf(v), nil
	case ObjectClass:
		return newSentinel("<object object>"), c.unpack()
	case NoneClass:
		return starlark.None, c.unpack()
	}
	return nil, Errorf(TypeError, "cannot create '%s' instances", class.ClassName)
}

func newStr(c call) (Value, error) {
	if len(c.args) == 1 && len(c.kwargs) == 0 {
		return starlark.String(Str(c.args[0])), nil
	}
	var v Value = starlark.String("")
	var encoding, onError string
	if err := c.unpack("object?", &v, "encoding?", &encoding, "errors?", &onError); err != nil {
		return nil, err
	}
	if encoding == "" && onError == "" {
		return starlark.String(Str(v)), nil
	}
	data, ok := Unwrap(v).(starlark.Bytes)
	if !ok {
		return nil, Errorf(TypeError, "decoding to str: need a bytes-like object, %s found", TypeName(v))
	}
	s, err := Decode(string(data), encoding, onError)
	return starlark.String(s), err
}

func newCollection(class *Class, c call) (Value, error) {
	var source Value = starlark.Tuple(nil)
	if err := c.unpack("iterable?", &source); err != nil {
		return nil, err
	}
	if class == SetClass || class == FrozenSetClass {
		set, err := NewSet(c.thread, source)
		if class == FrozenSetClass {
			return &FrozenSet{set}, err
		}
		return set, err
	}
	items, err := Collect(c.thread, source)
	if class == TupleClass {
		return starlark.Tuple(items), err
	}
	return starlark.NewList(items), err
}

// sentinel is a value that is equal only to itself.
type sentinel struct {
	Object
	repr string
}

// newSentinel returns a value like object()'s, which prints as repr.
func newSentinel(repr string) Value { return &sentinel{repr: repr} }

// Ellipsis is the value of the literal "...".
var Ellipsis Value = &sentinel{repr: "Ellipsis"}

func (s *sentinel) Class() *Class         { return ObjectClass }
func (s *sentinel) Type() string          { return "object" }
func (s *sentinel) String() string        { return s.repr }
func (s *sentinel) Hash() (uint32, error) { return 0, nil }
