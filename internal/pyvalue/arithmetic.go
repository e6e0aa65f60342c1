package pyvalue

import (
	"math"
	"math/big"
	"strconv"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// maxIntBits bounds an int, so that one operation on it cannot outlast a deadline by much.
const maxIntBits = 1 << 22

// arithmetic returns nil unless x and y are numbers that support op.
func arithmetic(op syntax.Token, x, y Value) (Value, error) {
	a, aIsInt := asInteger(x)
	b, bIsInt := asInteger(y)
	if aIsInt && bIsInt {
		z, err := intOp(op, a, b)
		if _, ok := x.(starlark.Bool); ok && isBitwise(op) && y.Type() == "bool" {
			return z.Truth(), nil
		}
		return z, err
	}
	f, ok := AsFloat(x)
	if !ok {
		return nil, nil
	}
	g, ok := AsFloat(y)
	if !ok {
		return nil, nil
	}
	if aIsInt && math.IsInf(f, 0) || bIsInt && math.IsInf(g, 0) {
		return nil, intTooLarge()
	}
	return floatOp(op, f, g)
}

func intTooLarge() error { return Errorf(OverflowError, "int too large to convert to float") }

func isBitwise(op syntax.Token) bool {
	return op == syntax.AMP || op == syntax.PIPE || op == syntax.CIRCUMFLEX
}

func intOp(op syntax.Token, x, y starlark.Int) (Value, error) {
	a, aFits := x.Int64()
	b, bFits := y.Int64()
	if aFits && bFits {
		if z, ok := wordOp(op, a, b); ok {
			return starlark.MakeInt64(z), nil
		}
	}
	if y.Sign() == 0 {
		switch op {
		case syntax.SLASH:
			return nil, Errorf(ZeroDivisionError, "division by zero")
		case syntax.SLASHSLASH:
			return nil, Errorf(ZeroDivisionError, "integer division or modulo by zero")
		case syntax.PERCENT:
			return nil, Errorf(ZeroDivisionError, "integer modulo by zero")
		}
	}
	switch op {
	case syntax.SLASH:
		return intDivide(x, y)
	case syntax.STARSTAR:
		return intPower(x, y)
	case syntax.LTLT, syntax.GTGT:
		return intShift(op, x, y)
	case syntax.STAR:
		if err := checkBits(float64(x.BigInt().BitLen() + y.BigInt().BitLen())); err != nil {
			return nil, err
		}
	}
	return starlark.Binary(op, x, y)
}

// wordOp computes in a machine word, where the result is sure to fit one.
func wordOp(op syntax.Token, a, b int64) (z int64, ok bool) {
	switch op {
	case syntax.PLUS:
		z = a + b
		return z, (z > a) == (b > 0)
	case syntax.MINUS:
		z = a - b
		return z, (z < a) == (b > 0)
	case syntax.STAR:
		return a * b, math.Abs(float64(a)*float64(b)) < 1<<62
	case syntax.SLASHSLASH:
		if b > 0 {
			if z = a / b; a%b < 0 {
				z--
			}
			return z, true
		}
	case syntax.PERCENT:
		if b > 0 {
			if z = a % b; z < 0 {
				z += b
			}
			return z, true
		}
	case syntax.AMP:
		return a & b, true
	case syntax.PIPE:
		return a | b, true
	case syntax.CIRCUMFLEX:
		return a ^ b, true
	case syntax.GTGT:
		if b >= 0 {
			return a >> b, true
		}
	case syntax.LTLT:
		if b >= 0 && b < 63 {
			return a << b, a<<b>>b == a
		}
	}
	return 0, false
}

func checkBits(n float64) error {
	if n > maxIntBits {
		return Errorf(OverflowError, "an int may have %d bits", maxIntBits)
	}
	return nil
}

func intDivide(x, y starlark.Int) (Value, error) {
	a, b := float64(x.Float()), float64(y.Float())
	if math.Abs(a) < 1<<53 && math.Abs(b) < 1<<53 || a == 0 {
		return starlark.Float(a / b), nil
	}
	quotient, _ := new(big.Rat).SetFrac(x.BigInt(), y.BigInt()).Float64()
	if math.IsInf(quotient, 0) {
		return nil, Errorf(OverflowError, "integer division result too large for a float")
	}
	return starlark.Float(quotient), nil
}

func intPower(x, y starlark.Int) (Value, error) {
	if y.Sign() < 0 {
		return arithmetic(syntax.STARSTAR, x, y.Float())
	}
	base := x.BigInt()
	if base.BitLen() > 1 {
		if err := checkBits(float64(base.BitLen()-1) * float64(y.Float())); err != nil {
			return nil, err
		}
	}
	return starlark.MakeBigInt(base.Exp(base, y.BigInt(), nil)), nil
}

func intShift(op syntax.Token, x, y starlark.Int) (Value, error) {
	n, _ := AsInt(y)
	switch {
	case n < 0:
		return nil, Errorf(ValueError, "negative shift count")
	case op == syntax.GTGT || x.Sign() == 0:
		return x.Rsh(uint(n)), nil
	}
	if err := checkBits(float64(x.BigInt().BitLen()) + float64(n)); err != nil {
		return nil, err
	}
	return x.Lsh(uint(n)), nil
}

func floatOp(op syntax.Token, a, b float64) (Value, error) {
	switch op {
	case syntax.PLUS:
		return starlark.Float(a + b), nil
	case syntax.MINUS:
		return starlark.Float(a - b), nil
	case syntax.STAR:
		return starlark.Float(a * b), nil
	case syntax.SLASH:
		if b == 0 {
			return nil, Errorf(ZeroDivisionError, "float division by zero")
		}
		return starlark.Float(a / b), nil
	case syntax.SLASHSLASH:
		if b == 0 {
			return nil, Errorf(ZeroDivisionError, "float floor division by zero")
		}
		quotient, _ := floatDivMod(a, b)
		return starlark.Float(quotient), nil
	case syntax.PERCENT:
		if b == 0 {
			return nil, Errorf(ZeroDivisionError, "float modulo")
		}
		_, remainder := floatDivMod(a, b)
		return starlark.Float(remainder), nil
	case syntax.STARSTAR:
		return floatPower(a, b)
	}
	return nil, nil
}

// floatDivMod derives the quotient from the exact remainder, so 1 // 0.1 is 9.0.
func floatDivMod(a, b float64) (quotient, remainder float64) {
	remainder = math.Mod(a, b)
	quotient = (a - remainder) / b
	switch {
	case remainder == 0:
		remainder = math.Copysign(0, b)
	case (remainder < 0) != (b < 0):
		remainder += b
		quotient--
	}
	if quotient == 0 {
		return math.Copysign(0, a/b), remainder
	}
	if whole := math.Floor(quotient); quotient-whole <= 0.5 {
		return whole, remainder
	}
	return math.Ceil(quotient), remainder
}

func floatPower(a, b float64) (Value, error) {
	finite := !math.IsInf(a, 0) && !math.IsInf(b, 0) && !math.IsNaN(a) && !math.IsNaN(b)
	z := math.Pow(a, b)
	switch {
	case !finite:
	case a == 0 && b < 0:
		return nil, Errorf(ZeroDivisionError, "0.0 cannot be raised to a negative power")
	case math.IsNaN(z):
		return nil, Errorf(ValueError, "a negative number to a fractional power is complex, and there are no complex numbers")
	case math.IsInf(z, 0):
		return nil, NewException(OverflowError, starlark.MakeInt(34), starlark.String("Numerical result out of range"))
	case z != 0:
		z = roundedPower(a, b, z)
	}
	return starlark.Float(z), nil
}

// roundedPower refines z, which is math.Pow(a, b) and may be off in its last
// digits, to the nearest float, which is what C's pow gives CPython.
func roundedPower(a, b, z float64) float64 {
	switch {
	case b == 2:
		return a * a
	case b == 0.5 || math.Abs(b) >= 1<<31:
		return z
	}
	const precision = 128
	number := func(f float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(f) }
	whole, fraction := math.Modf(math.Abs(b))
	result, square := number(1), number(math.Abs(a))
	for n := int64(whole); n > 0; n >>= 1 {
		if n&1 == 1 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	for root, steps := number(math.Abs(a)), 0; fraction > 0 && steps < precision; steps++ {
		root.Sqrt(root)
		if fraction *= 2; fraction >= 1 {
			fraction--
			result.Mul(result, root)
		}
	}
	if b < 0 {
		result.Quo(number(1), result)
	}
	refined, _ := result.Float64()
	return math.Copysign(refined, z)
}

// Round is Python's round(x, digits); digits may be None.
func Round(x, digits Value) (Value, error) {
	f, isFloat := x.(starlark.Float)
	i, isInt := asInteger(x)
	if !isFloat && !isInt {
		return nil, Errorf(TypeError, "type %s doesn't define __round__ method", TypeName(x))
	}
	n := 0
	if digits != starlark.None {
		var err error
		if n, err = Index(digits); err != nil {
			return nil, err
		}
	}
	switch {
	case isInt && n >= 0:
		return i, nil
	case isInt:
		return starlark.MakeBigInt(roundToTens(new(big.Rat).SetInt(i.BigInt()), min(-n, i.BigInt().BitLen()+1))), nil
	case digits == starlark.None:
		return floatToInt(math.RoundToEven(float64(f)))
	case math.IsInf(float64(f), 0) || math.IsNaN(float64(f)) || n > 340:
		return f, nil
	case n >= 0:
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(float64(f), 'f', n, 64), 64)
		return starlark.Float(rounded), nil
	}
	rounded, _ := roundToTens(new(big.Rat).SetFloat64(float64(f)), min(-n, 400)).Float64()
	return starlark.Float(math.Copysign(rounded, float64(f))), nil
}

// roundToTens rounds x to a multiple of 10**n, halves to even.
func roundToTens(x *big.Rat, n int) *big.Int {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
	divisor := new(big.Int).Mul(unit, x.Denom())
	quotient, remainder := new(big.Int).DivMod(x.Num(), divisor, new(big.Int))
	if half := remainder.Lsh(remainder, 1).Cmp(divisor); half > 0 || half == 0 && quotient.Bit(0) == 1 {
		quotient.Add(quotient, big.NewInt(1))
	}
	return quotient.Mul(quotient, unit)
}

func floatToInt(f float64) (Value, error) {
	switch {
	case math.IsNaN(f):
		return nil, Errorf(ValueError, "cannot convert float NaN to integer")
	case math.IsInf(f, 0):
		return nil, Errorf(OverflowError, "cannot convert float infinity to integer")
	}
	return starlark.NumberToInt(starlark.Float(f))
}

// Index returns v where Python requires an integer.
func Index(v Value) (int, error) {
	n, ok := AsInt(v)
	if !ok {
		return 0, Errorf(TypeError, "'%s' object cannot be interpreted as an integer", TypeName(v))
	}
	return n, nil
}
