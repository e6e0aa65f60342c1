package pyvalue

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// interpolation is the state of one format % operand.
type interpolation struct {
	rest    string
	operand Value
	args    starlark.Tuple
	binary  bool
}

func interpolate(format string, operand Value, binary bool) (string, error) {
	in := interpolation{rest: format, operand: operand, binary: binary}
	var isTuple bool
	if in.args, isTuple = Unwrap(operand).(starlark.Tuple); !isTuple {
		in.args = starlark.Tuple{operand}
	}
	var out strings.Builder
	for {
		literal, rest, found := strings.Cut(in.rest, "%")
		out.WriteString(literal)
		if in.rest = rest; !found {
			break
		}
		field, err := in.field(format)
		if err == nil {
			err = checkBytes(out.Len() + len(field))
		}
		if err != nil {
			return "", err
		}
		out.WriteString(field)
	}
	if _, isList := operand.(*starlark.List); len(in.args) > 0 && !isList && !isMapping(operand) {
		return "", Errorf(TypeError, "not all arguments converted during string formatting")
	}
	return out.String(), nil
}

func isMapping(v Value) bool {
	_, ok := Unwrap(v).(starlark.Mapping)
	return ok
}

func (in *interpolation) take(b byte) bool {
	found := in.rest != "" && in.rest[0] == b
	if found {
		in.rest = in.rest[1:]
	}
	return found
}

func (in *interpolation) next() (Value, error) {
	if len(in.args) == 0 {
		return nil, Errorf(TypeError, "not enough arguments for format string")
	}
	v := in.args[0]
	in.args = in.args[1:]
	return v, nil
}

// field formats what follows one percent sign.
func (in *interpolation) field(format string) (string, error) {
	if in.take('%') {
		return "%", nil
	}
	if in.take('(') {
		if err := in.lookUp(); err != nil {
			return "", err
		}
	}
	f, err := in.spec()
	if err != nil {
		return "", err
	}
	if in.rest == "" {
		return "", Errorf(ValueError, "incomplete format")
	}
	v, err := in.next()
	if err != nil {
		return "", err
	}
	if f.verb = in.rest[0]; !containsByte("srac"+"diuoxX"+"eEfFgG", f.verb) && (f.verb != 'b' || !in.binary) {
		verb, _ := utf8.DecodeRuneInString(in.rest)
		return "", Errorf(ValueError, "unsupported format character '%c' (%#x) at index %d", verb, verb, RuneOffset(format, len(format)-len(in.rest)))
	}
	in.rest = in.rest[1:]
	if containsByte("sracb", f.verb) {
		return in.text(f, v)
	}
	return percentNumber(f, v)
}

func (in *interpolation) lookUp() error {
	key, rest, closed := strings.Cut(in.rest, ")")
	if !isMapping(in.operand) {
		return Errorf(TypeError, "format requires a mapping")
	} else if !closed {
		return Errorf(ValueError, "incomplete format key")
	}
	v, err := GetItem(nil, in.operand, text{binary: in.binary}.wrap(key))
	in.rest, in.args = rest, starlark.Tuple{v}
	return err
}

func (in *interpolation) spec() (f formatSpec, err error) {
	for f.precision = -1; in.rest != "" && containsByte("-+ #0", in.rest[0]); in.rest = in.rest[1:] {
		switch flag := in.rest[0]; {
		case flag == '-':
			f.align = '<'
		case flag == '#':
			f.alternate = true
		case flag == '0':
			f.zero = true
		case f.sign != '+':
			f.sign = flag
		}
	}
	if f.width, err = in.size(); f.width < 0 {
		f.width, f.align = -f.width, '<'
	}
	if err == nil && in.take('.') {
		f.precision, err = in.size()
		f.precision = max(f.precision, 0)
	}
	_ = in.take('l') || in.take('h') || in.take('L')
	f.zero = f.zero && f.align == 0
	if err != nil {
		return f, err
	}
	return f, f.checkSize()
}

func (in *interpolation) size() (n int, err error) {
	if !in.take('*') {
		n, in.rest = leadingNumber(in.rest)
		return n, nil
	}
	v, err := in.next()
	if err != nil {
		return 0, err
	}
	n, ok := AsInt(v)
	if !ok {
		return 0, Errorf(TypeError, "* wants int")
	}
	return n, nil
}

func (in *interpolation) text(f formatSpec, v Value) (string, error) {
	padding := formatSpec{align: cmp.Or(f.align, '>'), width: f.width, precision: f.precision}
	t, isText := asText(v)
	switch code, isInt := AsInt(v); {
	case f.verb == 'c' && isInt && in.binary:
		t.s = string([]byte{byte(code)})
	case f.verb == 'c' && isInt:
		padding.verb = 'c'
		return padding.integer(v)
	case f.verb == 'c' && (!isText || t.length() != 1):
		return "", Errorf(TypeError, "%%c requires int or char")
	case in.binary && (f.verb == 's' || f.verb == 'b'):
		if !t.binary {
			return "", Errorf(TypeError, "%%b requires a bytes-like object, not '%s'", TypeName(v))
		}
	case f.verb != 'c':
		converted, _ := Convert(v, f.verb)
		t.s = Str(converted)
	}
	return padding.text(t.s)
}

func percentNumber(f formatSpec, v Value) (string, error) {
	x, isNumber := AsFloat(v)
	_, isInt := asInteger(v)
	switch {
	case containsByte("oxX", f.verb) && !isInt:
		return "", Errorf(TypeError, "%%%c format: an integer is required, not %s", f.verb, TypeName(v))
	case containsByte("eEfFgG", f.verb):
		if !isNumber {
			return "", Errorf(TypeError, "must be real number, not %s", TypeName(v))
		} else if isInt && math.IsInf(x, 0) {
			return "", intTooLarge()
		}
		return f.float(x), nil
	case !isNumber:
		return "", Errorf(TypeError, "%%%c format: a real number is required, not %s", f.verb, TypeName(v))
	case !isInt:
		var err error
		if v, err = floatToInt(x); err != nil {
			return "", err
		}
	}
	return f.integer(v)
}
