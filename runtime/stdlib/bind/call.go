// Package bind declares Python functions, types and modules in Go.
//
// A function is a signature in Python's notation and a body. Inside a body, Raise,
// Check and Must end the call with an exception. As in text/template they panic
// with a private type, which this package recovers where the call began.
package bind

import (
	"fmt"
	"math/big"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

// Value is any value of a script.
type Value = starlark.Value

// Call is one call in progress, with its arguments bound by name.
type Call struct {
	Thread *starlark.Thread
	// Rest and Keywords hold what *args and **kwargs took.
	Rest     starlark.Tuple
	Keywords []starlark.Tuple

	sig    *signature
	values []Value
	room   [6]Value
}

type raised struct{ err error }

// Raise ends the call with an exception of class.
func Raise(class *pyvalue.Class, format string, args ...any) {
	Check(pyvalue.Errorf(class, format, args...))
}

// Check ends the call with err, unless it is nil.
func Check(err error) {
	if err != nil {
		panic(raised{err})
	}
}

// Must returns v, or ends the call with err.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Catch stores in err what Raise, Check or Must raised. It must be deferred.
func Catch(err *error) {
	switch p := recover().(type) {
	case nil:
	case raised:
		*err = p.err
	default:
		panic(p)
	}
}

// Try runs a body outside a call, as an operator does.
func Try(body func() any) (v Value, err error) {
	defer Catch(&err)
	return ToValue(body()), nil
}

// Arg returns an argument or its default. It is nil for an absent "name?".
func (c *Call) Arg(name string) Value {
	for i := range c.sig.params {
		if c.sig.params[i].name == name {
			return c.values[i]
		}
	}
	panic("bind: " + c.sig.name + " has no parameter " + name)
}

// Has reports whether an argument is present and not None.
func (c *Call) Has(name string) bool {
	v := c.Arg(name)
	return v != nil && v != starlark.None
}

func (c *Call) wrongType(name, want string) {
	Raise(pyvalue.TypeError, "%s() argument '%s' must be %s, not %s", c.sig.name, name, want, pyvalue.TypeName(c.Arg(name)))
}

// Str returns an argument that must be a str.
func (c *Call) Str(name string) string {
	s, ok := pyvalue.AsString(c.Arg(name))
	if !ok {
		c.wrongType(name, "str")
	}
	return s
}

// StrOr is Str with a fallback for None.
func (c *Call) StrOr(name, fallback string) string {
	if !c.Has(name) {
		return fallback
	}
	return c.Str(name)
}

// Bytes returns an argument that must be bytes.
func (c *Call) Bytes(name string) string {
	s, binary, _ := Text(c.Arg(name))
	if !binary {
		c.wrongType(name, "bytes")
	}
	return s
}

// Text returns an argument that is a str or bytes, and whether it is bytes.
func (c *Call) Text(name string) (s string, binary bool) {
	s, binary, ok := Text(c.Arg(name))
	if !ok {
		c.wrongType(name, "str or bytes")
	}
	return s, binary
}

// Int returns an argument that must be an int.
func (c *Call) Int(name string) int {
	n, ok := pyvalue.AsInt(c.Arg(name))
	if !ok {
		c.wrongType(name, "int")
	}
	return n
}

// IntOr is Int with a fallback for None.
func (c *Call) IntOr(name string, fallback int) int {
	if !c.Has(name) {
		return fallback
	}
	return c.Int(name)
}

// Float returns an argument that must be a number.
func (c *Call) Float(name string) float64 { return Float(c.Arg(name)) }

// Bool returns an argument's truth.
func (c *Call) Bool(name string) bool { return bool(c.Arg(name).Truth()) }

// Items returns the items of an iterable argument, in a new slice.
func (c *Call) Items(name string) []Value { return c.Collect(c.Arg(name)) }

// Collect returns the items of v in a new slice.
func (c *Call) Collect(v Value) []Value { return Must(pyvalue.Collect(c.Thread, v)) }

// Each calls fn with each item of v.
func (c *Call) Each(v Value, fn func(item Value)) {
	Check(pyvalue.Iterate(c.Thread, v, func(item Value) error {
		fn(item)
		return nil
	}))
}

// Invoke calls a function of the script.
func (c *Call) Invoke(fn Value, args ...Value) Value {
	return Must(pyvalue.Call(c.Thread, fn, args...))
}

// Method calls a method of v.
func (c *Call) Method(v Value, name string, args ...Value) Value {
	return c.Invoke(Must(pyvalue.GetAttr(v, name)), args...)
}

// Tick ends the call if the script must stop. Long loops call it.
func (c *Call) Tick() { Check(pyvalue.Stopped(c.Thread)) }

// Text returns the content of a str or bytes.
func Text(v Value) (s string, binary, ok bool) {
	if s, ok := pyvalue.AsString(v); ok {
		return s, false, true
	}
	b, ok := pyvalue.Unwrap(v).(starlark.Bytes)
	return string(b), ok, ok
}

// TextValue returns s as bytes or as a str.
func TextValue(s string, binary bool) Value {
	if binary {
		return starlark.Bytes(s)
	}
	return starlark.String(s)
}

// Str returns the text of v, which must be a str.
func Str(v Value) string {
	s, ok := pyvalue.AsString(v)
	if !ok {
		Raise(pyvalue.TypeError, "expected str, not %s", pyvalue.TypeName(v))
	}
	return s
}

// Int returns v, which must be an int.
func Int(v Value) int {
	n, ok := pyvalue.AsInt(v)
	if !ok {
		Raise(pyvalue.TypeError, "'%s' object cannot be interpreted as an integer", pyvalue.TypeName(v))
	}
	return n
}

// Float returns v, which must be a number.
func Float(v Value) float64 {
	f, ok := pyvalue.AsFloat(v)
	if !ok {
		Raise(pyvalue.TypeError, "must be real number, not %s", pyvalue.TypeName(v))
	}
	return f
}

// Tuple returns a tuple of converted values.
func Tuple(items ...any) starlark.Tuple { return pyvalue.Values(items, ToValue) }

// ToValue converts what a body returns: nil is None, and a slice is a list.
func ToValue(v any) Value {
	switch v := v.(type) {
	case nil:
		return starlark.None
	case string:
		return starlark.String(v)
	case bool:
		return starlark.Bool(v)
	case int:
		return starlark.MakeInt(v)
	case int64:
		return starlark.MakeInt64(v)
	case float64:
		return starlark.Float(v)
	case []byte:
		return starlark.Bytes(v)
	case []Value:
		return starlark.NewList(v)
	case []string:
		return starlark.NewList(Strings(v))
	case Value:
		return v
	}
	panic(fmt.Sprintf("bind: no script value for %T", v))
}

// Done is the result of a body that only acts: None, or else err raised.
func Done(err error) any {
	Check(err)
	return nil
}

// CheckSize refuses to build a value of n items or bytes, if n is above limit.
func CheckSize(n, limit int) {
	if n > limit {
		Raise(pyvalue.MemoryError, "the result would have %d items; the limit is %d", n, limit)
	}
}

// Strings returns a tuple of strs.
func Strings(texts []string) starlark.Tuple {
	return pyvalue.Values(texts, func(s string) Value { return starlark.String(s) })
}

// Exact returns a finite number as a fraction, or nil for another value.
func Exact(v Value) *big.Rat {
	if n, ok := v.(starlark.Int); ok {
		return new(big.Rat).SetInt(n.BigInt())
	}
	if f, ok := pyvalue.AsFloat(v); ok {
		return new(big.Rat).SetFloat64(f)
	}
	return nil
}
