package pyvalue

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Slice is the key of x[start:stop:step]; a part left out is None.
type Slice struct {
	Object
	Start, Stop, Step Value
}

func (s *Slice) Type() string   { return "slice" }
func (s *Slice) String() string { return "slice" + Repr(starlark.Tuple{s.Start, s.Stop, s.Step}) }

// Format is Python's format(v, spec).
func Format(v Value, spec string) (string, error) {
	if f, ok := v.(Formatter); ok {
		return f.Format(spec)
	}
	if spec != "" {
		return "", Errorf(NotImplementedError, "format specification %q", spec)
	}
	return Str(v), nil
}

// Binary is Python's x op y for an arithmetic operator; syntax.STARSTAR is **.
func Binary(op syntax.Token, x, y Value) (Value, error) { return starlark.Binary(op, x, y) }

// Len is Python's len(v).
func Len(v Value) (int, error) {
	if s, ok := AsString(v); ok {
		return RuneLen(s), nil
	}
	if s, ok := Unwrap(v).(Sized); ok {
		return s.Len(), nil
	}
	return 0, Errorf(TypeError, "object of type '%s' has no len()", TypeName(v))
}

// GetAttr is Python's v.name.
func GetAttr(v Value, name string) (Value, error) {
	if h, ok := v.(starlark.HasAttrs); ok {
		if attr, err := h.Attr(name); attr != nil || err != nil {
			return attr, err
		}
	}
	return nil, Errorf(AttributeError, "'%s' object has no attribute '%s'", TypeName(v), name)
}

// GetItem is Python's v[key].
func GetItem(thread *Thread, v, key Value) (Value, error) {
	if s, ok := v.(Subscriptable); ok {
		return s.GetItem(thread, key)
	}
	return starlark.EvalOptions(&syntax.FileOptions{}, thread, "", "v[key]", starlark.StringDict{"v": Unwrap(v), "key": key})
}

// Contains is Python's item in container.
func Contains(_ *Thread, container, item Value) (bool, error) {
	found, err := starlark.Binary(syntax.IN, Unwrap(item), Unwrap(container))
	return found == starlark.True, err
}

func setLike(v Value) *starlark.Set {
	set, _ := v.(*starlark.Set)
	return set
}

func builtinStatic(*Class, string) Value { return nil }

func construct(_ *Thread, c *Class, _ starlark.Tuple, _ []starlark.Tuple) (Value, error) {
	return nil, Errorf(TypeError, "cannot create '%s' instances", c.ClassName)
}
