package pyvalue

import (
	"math"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/suggest"
)

// Func is the body of a built-in function or method.
type Func func(thread *Thread, args starlark.Tuple, kwargs []starlark.Tuple) (Value, error)

// NewFunc returns fn as a value that scripts can call.
func NewFunc(name string, fn Func) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(thread *Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (Value, error) {
		return fn(thread, args, kwargs)
	})
}

// Unpack binds a call's arguments, as starlark.UnpackArgs does but with Python's
// conversions and TypeErrors. pairs alternate a parameter's name with a pointer:
// *Value, *string, *[]byte, *int, *int64, *float64, *bool (truthiness),
// **starlark.List, **starlark.Dict, *starlark.Callable or a starlark.Unpacker.
// A name that ends in "?" is optional; with "??", None also leaves the default.
// A name that starts with "*" is keyword-only, as are those after it.
func Unpack(fn string, args starlark.Tuple, kwargs []starlark.Tuple, pairs ...any) error {
	positional, used := len(pairs)/2, 0
	for i := 0; i < len(pairs)/2; i++ {
		spec := pairs[2*i].(string)
		if spec[0] == '*' {
			positional = min(positional, i)
		}
		name := parameterName(spec)
		v := keyword(kwargs, name)
		if v != nil {
			used++
		}
		if i < positional && i < len(args) {
			if v != nil {
				return Errorf(TypeError, "%s() got multiple values for argument '%s'", fn, strings.Clone(name))
			}
			v = args[i]
		}
		switch {
		case v == nil && !strings.HasSuffix(spec, "?"):
			if err := unknownKeyword(fn, kwargs, pairs); err != nil {
				return err
			}
			return Errorf(TypeError, "%s() missing required argument '%s'", fn, strings.Clone(name))
		case v == nil, v == starlark.None && strings.HasSuffix(spec, "??"):
			continue
		}
		if want := store(v, pairs[2*i+1]); want != "" {
			return Errorf(TypeError, "%s() argument '%s' must be %s, not %s", fn, strings.Clone(name), want, TypeName(v))
		}
	}
	if len(args) > positional {
		return Errorf(TypeError, "%s() takes at most %d positional argument%s (%d given)", fn, positional, plural(positional), len(args))
	}
	if used < len(kwargs) {
		return unknownKeyword(fn, kwargs, pairs)
	}
	return nil
}

func plural(n int) string {
	if n == 1 {
		return ""
	}
	return "s"
}

func parameterName(spec string) string {
	return strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(spec, "?"), "?"), "*")
}

func keyword(kwargs []starlark.Tuple, name string) Value {
	for _, pair := range kwargs {
		if string(pair[0].(starlark.String)) == name {
			return pair[1]
		}
	}
	return nil
}

func unknownKeyword(fn string, kwargs []starlark.Tuple, pairs []any) error {
	var names []string
	for i := 0; i < len(pairs); i += 2 {
		names = append(names, strings.Clone(parameterName(pairs[i].(string))))
	}
	for _, pair := range kwargs {
		if name := string(pair[0].(starlark.String)); !slices.Contains(names, name) {
			return Errorf(TypeError, "%s() got an unexpected keyword argument '%s'", fn, name).WithHint("%s", suggest.DidYouMean(name, names))
		}
	}
	return nil
}

// store converts v into target, or names the type that it wanted.
func store(v Value, target any) (want string) {
	ok := true
	switch p := target.(type) {
	case *Value:
		*p = v
	case *bool:
		*p = bool(v.Truth())
	case *string:
		*p, ok = AsString(v)
		want = "str"
	case *[]byte:
		var b starlark.Bytes
		b, ok = Unwrap(v).(starlark.Bytes)
		*p, want = []byte(b), "bytes"
	case *int:
		*p, ok = AsInt(v)
		want = "int"
	case *int64:
		var n int
		n, ok = AsInt(v)
		*p, want = int64(n), "int"
	case *float64:
		*p, ok = AsFloat(v)
		want = "a number"
	case **starlark.List:
		*p, ok = Unwrap(v).(*starlark.List)
		want = "list"
	case **starlark.Dict:
		*p, ok = Unwrap(v).(*starlark.Dict)
		want = "dict"
	case *starlark.Callable:
		*p, ok = v.(starlark.Callable)
		want = "a function"
	case starlark.Unpacker:
		if err := p.Unpack(v); err != nil {
			return "valid (" + err.Error() + ")"
		}
	default:
		panic("pyvalue.Unpack: unsupported target")
	}
	if ok {
		return ""
	}
	return want
}

// AsString returns the text of a str, or of a value that wraps one.
func AsString(v Value) (string, bool) {
	s, ok := v.(starlark.String)
	if !ok {
		s, ok = Unwrap(v).(starlark.String)
	}
	return string(s), ok
}

// AsInt returns an int or a bool. One too large for Go becomes the nearest that fits.
func AsInt(v Value) (int, bool) {
	i, ok := asInteger(v)
	if !ok {
		return 0, false
	}
	n, exact := i.Int64()
	if !exact {
		return i.Sign() * math.MaxInt, true
	}
	return int(n), true
}

func asInteger(v Value) (starlark.Int, bool) {
	switch v := v.(type) {
	case starlark.Int:
		return v, true
	case starlark.Bool:
		if v {
			return starlark.MakeInt(1), true
		}
		return starlark.MakeInt(0), true
	}
	return starlark.Int{}, false
}

// AsFloat returns a float, an int or a bool as a float64.
func AsFloat(v Value) (float64, bool) {
	if f, ok := v.(starlark.Float); ok {
		return float64(f), true
	}
	i, ok := asInteger(v)
	if !ok {
		return 0, false
	}
	return float64(i.Float()), true
}
