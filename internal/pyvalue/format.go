package pyvalue

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// maxWidth bounds the width and precision of a formatted field.
const maxWidth = 1 << 24

// formatSpec is [[fill]align][sign][z][#][0][width][grouping][.precision][verb].
type formatSpec struct {
	fill                        string
	align, sign, grouping, verb byte
	alternate, zero, noNegZero  bool
	width, precision            int
}

// Format is Python's format(v, spec).
func Format(v Value, spec string) (string, error) {
	if f, ok := v.(Formatter); ok {
		return f.Format(spec)
	}
	if spec == "" {
		return Str(v), nil
	}
	s, isText := AsString(v)
	f, isNumber := AsFloat(v)
	if !isText && !isNumber {
		return "", Errorf(TypeError, "unsupported format string passed to %s.__format__", TypeName(v))
	}
	parsed, err := parseSpec(spec, v)
	if err != nil {
		return "", err
	}
	_, isInt := asInteger(v)
	switch {
	case isText && parsed.takes("s"):
		return parsed.text(s)
	case isInt && parsed.takes("bcdnoxX"):
		if parsed.precision >= 0 {
			return "", Errorf(ValueError, "Precision not allowed in integer format specifier")
		}
		return parsed.integer(v)
	case isInt && math.IsInf(f, 0):
		return "", intTooLarge()
	case isNumber && parsed.takes("eEfFgGn%"):
		return parsed.float(f), nil
	}
	return "", Errorf(ValueError, "Unknown format code '%c' for object of type '%s'", parsed.verb, TypeName(v))
}

func (f formatSpec) takes(verbs string) bool { return f.verb == 0 || containsByte(verbs, f.verb) }

func parseSpec(spec string, v Value) (formatSpec, error) {
	f, rest := formatSpec{precision: -1}, spec
	take := func(set string) (b byte) {
		if rest != "" && containsByte(set, rest[0]) {
			b, rest = rest[0], rest[1:]
		}
		return b
	}
	if _, size := utf8.DecodeRuneInString(rest); size < len(rest) && containsByte("<>=^", rest[size]) {
		f.fill, rest = rest[:size], rest[size:]
	}
	f.align, f.sign = take("<>=^"), take("+- ")
	f.noNegZero, f.alternate, f.zero = take("z") != 0, take("#") != 0, take("0") != 0
	f.width, rest = leadingNumber(rest)
	f.grouping = take(",_")
	if take(".") != 0 {
		if skipDigits(rest, 0) == 0 {
			return f, Errorf(ValueError, "Format specifier missing precision")
		}
		f.precision, rest = leadingNumber(rest)
	}
	if len(rest) > 1 {
		return f, Errorf(ValueError, "Invalid format specifier '%s' for object of type '%s'", spec, TypeName(v))
	} else if rest != "" {
		f.verb = rest[0]
	}
	if f.grouping != 0 && !f.takes("deEfFgG%") && (f.grouping == ',' || !f.takes("boxX")) {
		return f, Errorf(ValueError, "Cannot specify '%c' with '%c'.", f.grouping, f.verb)
	}
	return f, f.checkSize()
}

func (f formatSpec) checkSize() error {
	if f.width > maxWidth || f.precision > maxWidth {
		return Errorf(ValueError, "Too many decimal digits in format string")
	}
	return nil
}

func leadingNumber(s string) (n int, rest string) {
	end := skipDigits(s, 0)
	if end > 0 {
		n, _ = strconv.Atoi(s[:end]) // one out of range comes back as the largest int
	}
	return n, s[end:]
}

func (f formatSpec) text(s string) (string, error) {
	switch {
	case f.sign != 0:
		return "", Errorf(ValueError, "Sign not allowed in string format specifier")
	case f.alternate:
		return "", Errorf(ValueError, "Alternate form (#) not allowed in string format specifier")
	case f.grouping != 0:
		return "", Errorf(ValueError, "Cannot specify '%c' with 's'.", f.grouping)
	case f.align == '=':
		return "", Errorf(ValueError, "'=' alignment not allowed in string format specifier")
	case f.precision >= 0:
		s = s[:ByteOffset(s, f.precision)]
	}
	return f.pad("", s, '<'), nil
}

// pad fills prefix+body to the width. The '=' alignment fills between the two.
func (f formatSpec) pad(prefix, body string, align byte) string {
	if f.width == 0 {
		return prefix + body
	}
	missing := max(f.width-len(prefix)-RuneLen(body), 0)
	fill := f.filler()
	if f.align != 0 {
		align = f.align
	}
	switch align {
	case '<':
		return prefix + body + strings.Repeat(fill, missing)
	case '^':
		return strings.Repeat(fill, missing/2) + prefix + body + strings.Repeat(fill, missing-missing/2)
	case '=':
		return prefix + strings.Repeat(fill, missing) + body
	}
	return strings.Repeat(fill, missing) + prefix + body
}

func (f formatSpec) filler() string {
	switch {
	case f.fill != "":
		return f.fill
	case f.zero:
		return "0"
	}
	return " "
}

// number lays out a sign, a base prefix, whole digits and whatever follows them.
func (f formatSpec) number(negative bool, prefix, digits, tail string) string {
	if negative {
		prefix = "-" + prefix
	} else if f.sign == '+' || f.sign == ' ' {
		prefix = string(f.sign) + prefix
	}
	if f.zero && f.align == 0 {
		f.align = '='
	}
	if f.grouping != 0 && digits != "" {
		size := 3
		if containsByte("boxX", f.verb) {
			size = 4
		}
		if room := f.width - len(prefix) - len(tail); f.align == '=' && f.filler() == "0" {
			digits = strings.Repeat("0", max(room-(room-1)/(size+1)-len(digits), 0)) + digits
		}
		digits = group(digits, size, f.grouping)
	}
	return f.pad(prefix, digits+tail, '>')
}

func group(digits string, size int, separator byte) string {
	out := make([]byte, 0, len(digits)+len(digits)/size)
	for i := range len(digits) {
		if i > 0 && (len(digits)-i)%size == 0 {
			out = append(out, separator)
		}
		out = append(out, digits[i])
	}
	return string(out)
}

// integer formats v; a precision, which only % allows, is the least number of digits.
func (f formatSpec) integer(v Value) (string, error) {
	if f.noNegZero {
		return "", Errorf(ValueError, "Negative zero coercion (z) not allowed in integer format specifier")
	}
	if f.verb == 'c' {
		code, _ := AsInt(v)
		if code < 0 || code > utf8.MaxRune {
			return "", Errorf(OverflowError, "%%c arg not in range(0x110000)")
		}
		return f.pad("", string(rune(code)), '>'), nil
	}
	base, prefix := 10, ""
	if at := strings.IndexByte("boxX", f.verb); at >= 0 {
		if base = []int{2, 8, 16, 16}[at]; f.alternate {
			prefix = "0" + string(f.verb)
		}
	}
	digits, negative := strings.CutPrefix(bigOf(v).Text(base), "-")
	if f.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	return f.number(negative, prefix, strings.Repeat("0", max(f.precision-len(digits), 0))+digits, ""), nil
}

func (f formatSpec) float(x float64) string {
	negative, suffix := math.Signbit(x) && !math.IsNaN(x), ""
	if x = math.Abs(x); f.verb == '%' {
		x, suffix = x*100, "%"
	}
	body := f.magnitude(x)
	if f.verb >= 'A' && f.verb <= 'Z' {
		body = strings.ToUpper(body)
	}
	if f.noNegZero && strings.Trim(body, "0.eE+") == "" {
		negative = false
	}
	whole := skipDigits(body, 0)
	if f.alternate && whole > 0 && !containsByte(body, '.') {
		body = body[:whole] + "." + body[whole:]
	}
	return f.number(negative, "", body[:whole], body[whole:]+suffix)
}

func (f formatSpec) magnitude(x float64) string {
	if math.IsInf(x, 0) || math.IsNaN(x) || f.verb == 0 && f.precision < 0 {
		return string(AppendFloat(nil, x))
	}
	precision := f.precision
	if precision < 0 {
		precision = 6
	}
	switch f.verb {
	case 'e', 'E':
		return strconv.FormatFloat(x, 'e', precision, 64)
	case 'f', 'F', '%':
		return strconv.FormatFloat(x, 'f', precision, 64)
	}
	return f.general(x, max(precision, 1))
}

// general is the 'g' format. With no verb, a whole number keeps ".0", which counts as a digit.
func (f formatSpec) general(x float64, digits int) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', digits-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	fixed := power >= -4 && (power < digits-1 || power < digits && f.verb != 0)
	if fixed {
		mantissa = strconv.FormatFloat(x, 'f', digits-1-power, 64)
	}
	if !f.alternate && containsByte(mantissa, '.') {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	switch {
	case !fixed:
		return mantissa + "e" + exponent
	case f.verb == 0 && !containsByte(mantissa, '.'):
		return mantissa + ".0"
	}
	return mantissa
}

// Convert applies a field's !s, !r or !a.
func Convert(v Value, conversion byte) (Value, error) {
	switch conversion {
	case 's':
		return starlark.String(Str(v)), nil
	case 'r':
		return starlark.String(Repr(v)), nil
	case 'a':
		return starlark.String(ASCII(v)), nil
	}
	return nil, Errorf(ValueError, "Unknown conversion specifier %c", conversion)
}
