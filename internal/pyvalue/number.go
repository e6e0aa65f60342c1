package pyvalue

import (
	"errors"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.starlark.net/starlark"
)

// numberText returns a str's or bytes' text, trimmed, with any script's digits as ASCII ones.
func numberText(v Value) (string, bool) {
	t, ok := asText(v)
	s := strings.TrimFunc(t.s, isSpace)
	if !isASCII(s) {
		s = strings.Map(func(r rune) rune {
			if !unicode.IsDigit(r) {
				return r
			}
			zero := r // Unicode lays out decimal digits in whole runs of ten
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			return '0' + (r-zero)%10
		}, s)
	}
	return s, ok
}

// dropUnderscores removes those that stand between two digits, and so leaves any other to be refused.
func dropUnderscores(s string, isDigit func(byte) bool) string {
	for i := range len(s) {
		if s[i] == '_' && (i == 0 || i == len(s)-1 || !isDigit(s[i-1]) || !isDigit(s[i+1])) {
			return "?"
		}
	}
	return strings.ReplaceAll(s, "_", "")
}

func newInt(c call) (Value, error) {
	var v Value = starlark.MakeInt(0)
	base := -1
	if err := c.unpack("x?", &v, "base?", &base); err != nil {
		return nil, err
	}
	if s, ok := numberText(v); ok {
		if len(c.args)+len(c.kwargs) < 2 {
			base = 10
		}
		return parseInt(v, s, base)
	}
	if base != -1 {
		return nil, Errorf(TypeError, "int() can't convert non-string with explicit base")
	}
	if i, ok := asInteger(v); ok {
		return i, nil
	}
	if f, ok := v.(starlark.Float); ok {
		return floatToInt(float64(f))
	}
	if n, ok := v.(Number); ok {
		return n.Int()
	}
	return nil, Errorf(TypeError, "int() argument must be a string, a bytes-like object or a real number, not '%s'", TypeName(v))
}

// Number is a Go-made value that int and float convert.
type Number interface {
	Int() (Value, error)
	Float() (Value, error)
}

func parseInt(original Value, s string, base int) (Value, error) {
	if base == 10 {
		if n, err := strconv.Atoi(s); err == nil {
			return starlark.MakeInt(n), nil
		}
	}
	if base != 0 && (base < 2 || base > 36) {
		return nil, Errorf(ValueError, "int() base must be >= 2 and <= 36, or 0")
	}
	digits, negative := strings.CutPrefix(s, "-")
	if !negative {
		digits = strings.TrimPrefix(s, "+")
	}
	radix := base
	if len(digits) > 2 && digits[0] == '0' {
		if named := map[byte]int{'x': 16, 'o': 8, 'b': 2}[digits[1]|0x20]; named != 0 && (base == 0 || base == named) {
			radix, digits = named, strings.TrimPrefix(digits[2:], "_")
		}
	}
	if radix == 0 {
		if radix = 10; strings.HasPrefix(digits, "0") && strings.Trim(digits, "0_") != "" {
			digits = "?"
		}
	}
	if len(digits) > maxDigits && (bits.OnesCount(uint(radix)) != 1 || len(digits) > maxIntBits/5) {
		return nil, tooManyDigits()
	}
	n, ok := new(big.Int).SetString("+"+dropUnderscores(digits, func(b byte) bool { return b != '_' }), radix)
	if !ok {
		return nil, Errorf(ValueError, "invalid literal for int() with base %d: %.200s", base, Repr(Unwrap(original)))
	}
	if negative {
		n.Neg(n)
	}
	return starlark.MakeBigInt(n), nil
}

func newFloat(c call) (Value, error) {
	var v Value = starlark.Float(0)
	if err := c.unpack("x?", &v); err != nil {
		return nil, err
	}
	if f, ok := AsFloat(v); ok {
		if _, isInt := v.(starlark.Int); isInt && math.IsInf(f, 0) {
			return nil, intTooLarge()
		}
		return starlark.Float(f), nil
	}
	if n, ok := v.(Number); ok {
		return n.Float()
	}
	s, ok := numberText(v)
	if !ok {
		return nil, Errorf(TypeError, "float() argument must be a string or a real number, not '%s'", TypeName(v))
	}
	if strings.EqualFold(s, "-nan") || strings.EqualFold(s, "+nan") {
		s = "nan"
	}
	f, err := strconv.ParseFloat(dropUnderscores(s, func(b byte) bool { return b-'0' <= 9 }), 64)
	if err != nil && !math.IsInf(f, 0) || strings.ContainsAny(s, "xX") {
		return nil, Errorf(ValueError, "could not convert string to float: %s", Repr(Unwrap(v)))
	}
	return starlark.Float(f), nil
}

func bigOf(v Value) *big.Int {
	i, _ := asInteger(v)
	return i.BigInt()
}

func intMethods() methodTable {
	return methodTable{
		"bit_length": nullary(func(self Value) (Value, error) { return starlark.MakeInt(bigOf(self).BitLen()), nil }),
		"bit_count": nullary(func(self Value) (Value, error) {
			return starlark.MakeInt(strings.Count(bigOf(self).Text(2), "1")), nil
		}),
		"is_integer": nullary(func(Value) (Value, error) { return starlark.True, nil }),
		"to_bytes":   intToBytes,
		"from_bytes": intFromBytes,
	}
}

func floatMethods() methodTable {
	return methodTable{
		"is_integer": nullary(func(f starlark.Float) (Value, error) { return starlark.Bool(math.Mod(float64(f), 1) == 0), nil }),
		"as_integer_ratio": nullary(func(f starlark.Float) (Value, error) {
			ratio := new(big.Rat).SetFloat64(float64(f))
			if ratio == nil {
				return floatToInt(float64(f))
			}
			return starlark.Tuple{starlark.MakeBigInt(ratio.Num()), starlark.MakeBigInt(ratio.Denom())}, nil
		}),
	}
}

// bigEndian turns data between the named byte order and big-endian.
func bigEndian(data []byte, order string) error {
	if order == "little" {
		slices.Reverse(data)
	} else if order != "big" {
		return Errorf(ValueError, "byteorder must be either 'little' or 'big'")
	}
	return nil
}

func intToBytes(self Value, c call) (Value, error) {
	length, order, signed := 1, "big", false
	if err := c.unpack("length?", &length, "byteorder?", &order, "*signed?", &signed); err != nil {
		return nil, err
	}
	if length < 0 || length > maxIntBits/8 {
		return nil, Errorf(ValueError, "length argument must be between 0 and %d", maxIntBits/8)
	}
	n := bigOf(self)
	negative, needed := n.Sign() < 0, n.BitLen()
	if negative {
		needed = new(big.Int).Not(n).BitLen()
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*length)))
	}
	switch {
	case negative && !signed:
		return nil, Errorf(OverflowError, "can't convert negative int to unsigned")
	case needed > 8*length, signed && needed == 8*length && (negative || needed > 0):
		return nil, Errorf(OverflowError, "int too big to convert")
	}
	data := n.FillBytes(make([]byte, length))
	err := bigEndian(data, order)
	return starlark.Bytes(data), err
}

func intFromBytes(_ Value, c call) (Value, error) {
	var data []byte
	order, signed := "big", false
	if err := c.unpack("bytes", &data, "byteorder?", &order, "*signed?", &signed); err != nil {
		return nil, err
	}
	if err := errors.Join(bigEndian(data, order), checkBits(float64(8*len(data)))); err != nil {
		return nil, err
	}
	n := new(big.Int).SetBytes(data)
	if signed && len(data) > 0 && data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return starlark.MakeBigInt(n), nil
}
