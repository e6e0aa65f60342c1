package universe

import (
	"math"
	"math/big"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
)

func abs(_ call, x value) (value, error) {
	switch x := x.(type) {
	case starlark.Float:
		return starlark.Float(math.Abs(float64(x))), nil
	case interface{ Abs() (value, error) }:
		return x.Abs()
	}
	negated, err := pyvalue.Unary(syntax.MINUS, x)
	if err != nil {
		return nil, pyvalue.Errorf(pyvalue.TypeError, "bad operand type for abs(): '%s'", pyvalue.TypeName(x))
	}
	if negative, err := pyvalue.Compare(syntax.LT, x, negated); negative || err != nil {
		return negated, err
	}
	return pyvalue.Unary(syntax.MINUS, negated)
}

// inBase is bin, oct and hex.
func inBase(c call, x value) (value, error) {
	if _, err := pyvalue.Index(x); err != nil {
		return nil, err
	}
	spec := "#" + c.name[:1]
	if c.name == "hex" {
		spec = "#x"
	}
	s, err := pyvalue.Format(x, spec)
	return starlark.String(s), err
}

func divmod(c call) (value, error) {
	var x, y value
	if err := c.unpack("x", &x, "y", &y); err != nil {
		return nil, err
	}
	quotient, err := pyvalue.Binary(syntax.SLASHSLASH, x, y)
	if err != nil {
		return nil, err
	}
	remainder, err := pyvalue.Binary(syntax.PERCENT, x, y)
	return starlark.Tuple{quotient, remainder}, err
}

func pow(c call) (value, error) {
	var base, exponent, modulus value
	if err := c.unpack("base", &base, "exp", &exponent, "mod??", &modulus); err != nil {
		return nil, err
	}
	if modulus == nil {
		return pyvalue.Binary(syntax.STARSTAR, base, exponent)
	}
	b, ok1 := base.(starlark.Int)
	e, ok2 := exponent.(starlark.Int)
	m, ok3 := modulus.(starlark.Int)
	switch {
	case !ok1 || !ok2 || !ok3:
		return nil, pyvalue.Errorf(pyvalue.TypeError, "pow() 3rd argument not allowed unless all arguments are integers")
	case m.Sign() == 0:
		return nil, pyvalue.Errorf(pyvalue.ValueError, "pow() 3rd argument cannot be 0")
	case max(e.BigInt().BitLen(), m.BigInt().BitLen()) > maxModularBits:
		return nil, pyvalue.Errorf(pyvalue.OverflowError, "pow() takes an exponent and a modulus of up to %d bits", maxModularBits)
	}
	size := new(big.Int).Abs(m.BigInt())
	result := new(big.Int).Exp(new(big.Int).Mod(b.BigInt(), size), e.BigInt(), size)
	if result == nil {
		return nil, pyvalue.Errorf(pyvalue.ValueError, "base is not invertible for the given modulus")
	}
	return starlark.MakeBigInt(result).Mod(m), nil
}

// maxModularBits keeps one modular power, which no deadline interrupts, to about a second.
const maxModularBits = 16384

func round(c call) (value, error) {
	var x, digits value = nil, starlark.None
	if err := c.unpack("number", &x, "ndigits?", &digits); err != nil {
		return nil, err
	}
	if rounder, ok := x.(interface {
		Round(digits value) (value, error)
	}); ok {
		return rounder.Round(digits)
	}
	return pyvalue.Round(x, digits)
}

func chr(_ call, x value) (value, error) {
	code, err := pyvalue.Index(x)
	if code < 0 || code > utf8.MaxRune {
		return nil, pyvalue.Errorf(pyvalue.ValueError, "chr() arg not in range(0x110000)")
	}
	return starlark.String(rune(code)), err
}

func ord(_ call, x value) (value, error) {
	var codes []rune
	switch x := pyvalue.Unwrap(x).(type) {
	case starlark.String:
		codes = []rune(string(x))
	case starlark.Bytes:
		for _, b := range []byte(x) {
			codes = append(codes, rune(b))
		}
	default:
		return nil, pyvalue.Errorf(pyvalue.TypeError, "ord() expected string of length 1, but %s found", pyvalue.TypeName(x))
	}
	if len(codes) != 1 {
		return nil, pyvalue.Errorf(pyvalue.TypeError, "ord() expected a character, but string of length %d found", len(codes))
	}
	return starlark.MakeInt(int(codes[0])), nil
}
