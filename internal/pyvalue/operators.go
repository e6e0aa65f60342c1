package pyvalue

import (
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Binary is Python's x op y for an arithmetic operator; syntax.STARSTAR is **.
func Binary(op syntax.Token, x, y Value) (Value, error) {
	z, err := binary(op, x, y)
	if z == nil && err == nil {
		return nil, unsupported(op, x, y)
	}
	return z, err
}

// binary returns nil if the operands do not support op.
func binary(op syntax.Token, x, y Value) (Value, error) {
	if a, ok := x.(starlark.Int); ok {
		if b, ok := y.(starlark.Int); ok {
			return intOp(op, a, b)
		}
	}
	if z, err := arithmetic(op, x, y); z != nil || err != nil {
		return z, err
	}
	if x, ok := x.(starlark.HasBinary); ok {
		if z, err := x.Binary(op, y, starlark.Left); z != nil || err != nil {
			return z, err
		}
	}
	if z, err := containerOp(op, x, y); z != nil || err != nil {
		return z, err
	}
	if y, ok := y.(starlark.HasBinary); ok {
		if z, err := y.Binary(op, x, starlark.Right); z != nil || err != nil {
			return z, err
		}
	}
	_, xWraps := x.(Wrapper)
	if _, yWraps := y.(Wrapper); xWraps || yWraps {
		return binary(op, Unwrap(x), Unwrap(y))
	}
	return nil, nil
}

func unsupported(op syntax.Token, x, y Value) error {
	left, right := TypeName(x), TypeName(y)
	switch Unwrap(x).(type) {
	case starlark.String, *starlark.List, starlark.Tuple:
		switch op {
		case syntax.PLUS:
			return Errorf(TypeError, `can only concatenate %s (not "%s") to %[1]s`, left, right)
		case syntax.STAR:
			return Errorf(TypeError, "can't multiply sequence by non-int of type '%s'", right)
		}
	}
	symbol := op.String()
	if op == syntax.STARSTAR {
		symbol = "** or pow()"
	}
	return Errorf(TypeError, "unsupported operand type(s) for %s: '%s' and '%s'", symbol, left, right)
}

func containerOp(op syntax.Token, x, y Value) (Value, error) {
	switch op {
	case syntax.PLUS:
		return concat(x, y)
	case syntax.STAR:
		if n, ok := AsInt(x); ok {
			return repeat(y, n)
		} else if n, ok := AsInt(y); ok {
			return repeat(x, n)
		}
	case syntax.PERCENT:
		switch x := x.(type) {
		case starlark.String:
			s, err := interpolate(string(x), y, false)
			return starlark.String(s), err
		case starlark.Bytes:
			s, err := interpolate(string(x), y, true)
			return starlark.Bytes(s), err
		}
	case syntax.PIPE, syntax.AMP, syntax.MINUS, syntax.CIRCUMFLEX:
		a, aIsDict := x.(*starlark.Dict)
		if b, bIsDict := y.(*starlark.Dict); aIsDict && bIsDict && op == syntax.PIPE {
			union := a.Union(new(starlark.Dict))
			return union, DictUpdate(nil, union, b)
		}
		if op == syntax.PIPE && (isClassUnion(x) || isClassUnion(y)) {
			return starlark.Tuple{x, y}, nil
		}
		return setOp(op, x, y)
	}
	return nil, nil
}

// isClassUnion lets isinstance(x, int | str) work: the union is a tuple.
func isClassUnion(v Value) bool {
	if union, ok := v.(starlark.Tuple); ok {
		return slices.ContainsFunc(union, isClassUnion)
	}
	_, ok := v.(*Class)
	return ok
}

func concat(x, y Value) (Value, error) {
	switch x := x.(type) {
	case starlark.String:
		if y, ok := y.(starlark.String); ok {
			if err := Reserve(len(x) + len(y)); err != nil {
				return nil, err
			}
			return x + y, nil
		}
	case starlark.Bytes:
		if y, ok := y.(starlark.Bytes); ok {
			if err := Reserve(len(x) + len(y)); err != nil {
				return nil, err
			}
			return x + y, nil
		}
	case starlark.Tuple:
		if y, ok := y.(starlark.Tuple); ok {
			if err := reserveItems(len(x) + len(y)); err != nil {
				return nil, err
			}
			return slices.Concat(x, y), nil
		}
	case *starlark.List:
		if y, ok := y.(*starlark.List); ok {
			if err := reserveItems(x.Len() + y.Len()); err != nil {
				return nil, err
			}
			return starlark.Binary(syntax.PLUS, x, y)
		}
	}
	return nil, nil
}

// product multiplies two sizes without overflowing; the limits are far below the result's cap.
func product(size, n int) int { return size * min(max(n, 0), 1<<31) }

func repeat(v Value, n int) (Value, error) {
	switch v := v.(type) {
	case starlark.String:
		s, err := repeatText(string(v), n)
		return starlark.String(s), err
	case starlark.Bytes:
		s, err := repeatText(string(v), n)
		return starlark.Bytes(s), err
	case starlark.Tuple:
		items, err := repeatItems(v, n)
		return starlark.Tuple(items), err
	case *starlark.List:
		items, err := repeatItems(listItems(v), n)
		return starlark.NewList(items), err
	}
	return nil, nil
}

func repeatText(s string, n int) (string, error) {
	if err := Reserve(product(len(s), n)); err != nil {
		return "", err
	}
	return strings.Repeat(s, max(n, 0)), nil
}

func repeatItems(items []Value, n int) ([]Value, error) {
	if err := reserveItems(product(len(items), n)); err != nil || len(items) == 0 {
		return nil, err
	}
	return slices.Repeat(items, max(n, 0)), nil
}

// InPlace is Python's x op= y: it changes a list, dict or set, and otherwise is Binary.
func InPlace(thread *Thread, op syntax.Token, x, y Value) (Value, error) {
	switch target := x.(type) {
	case starlark.Int:
		if y, ok := y.(starlark.Int); ok {
			return intOp(op, target, y)
		}
	case *starlark.List:
		if op == syntax.PLUS {
			return x, extend(thread, target, y)
		}
	case *starlark.Dict:
		if op == syntax.PIPE {
			return x, DictUpdate(thread, target, y)
		}
	case *starlark.Set:
		if other := setLike(y); other != nil && isSetOp(op) {
			return x, updateSet(op, target, other)
		}
	case InPlacer:
		if z, err := target.InPlace(thread, op, y); z != nil || err != nil {
			return z, err
		}
	}
	z, err := binary(op, x, y)
	if z == nil && err == nil {
		e := AsException(unsupported(op, x, y))
		return nil, Errorf(TypeError, "%s", strings.Replace(e.Str(), op.String()+":", op.String()+"=:", 1))
	}
	if list, ok := x.(*starlark.List); ok && err == nil && op == syntax.STAR {
		return x, replaceItems(list, listItems(z.(*starlark.List)))
	}
	if wrapped, ok := Unwrap(x).(*starlark.Dict); ok && err == nil {
		if result, ok := Unwrap(z).(*starlark.Dict); ok && result != wrapped {
			return x, errors.Join(wrapped.Clear(), DictUpdate(thread, wrapped, result))
		}
	}
	return z, err
}

// InPlacer is a value that x op= y changes. It returns nil to fall back on x op y.
type InPlacer interface {
	InPlace(thread *Thread, op syntax.Token, y Value) (Value, error)
}

// Unary is Python's -x, +x or ~x.
func Unary(op syntax.Token, x Value) (Value, error) {
	if i, ok := asInteger(x); ok {
		return i.Unary(op)
	}
	if x, ok := x.(starlark.HasUnary); ok {
		if y, err := x.Unary(op); y != nil || err != nil {
			return y, err
		}
	}
	return nil, Errorf(TypeError, "bad operand type for unary %s: '%s'", op, TypeName(x))
}
