package pyvalue

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

// Str is Python's str(v).
func Str(v Value) string {
	switch v := v.(type) {
	case starlark.String:
		return string(v)
	case starlark.Int:
		return v.String()
	case Stringer:
		return v.Str()
	case Wrapper:
		if s, ok := v.Unwrap().(starlark.String); ok {
			return string(s)
		}
	}
	return Repr(v)
}

// Repr is Python's repr(v). What is nested deeper than MaxDepth shows as "...".
func Repr(v Value) string {
	var p printer
	p.value(v)
	return string(p.out)
}

type printer struct {
	out []byte
	// open holds the containers being printed; a tuple's entry is nil.
	open []Value
}

func (p *printer) text(s string) { p.out = append(p.out, s...) }

func (p *printer) value(v Value) {
	switch v := v.(type) {
	case starlark.String:
		p.out = appendQuoted(p.out, string(v), false)
	case starlark.Bytes:
		p.out = appendQuoted(append(p.out, 'b'), string(v), true)
	case starlark.Float:
		p.out = AppendFloat(p.out, float64(v))
	case *starlark.List:
		p.items(v, "[", indexIter(v), "]")
	case starlark.Tuple:
		if len(v) == 1 {
			p.items(nil, "(", indexIter(v), ",)")
		} else {
			p.items(nil, "(", indexIter(v), ")")
		}
	case *starlark.Set:
		if v.Len() == 0 {
			p.text("set()")
		} else {
			p.items(nil, "{", setIter(v), "}")
		}
	case *starlark.Dict:
		p.items(v, "{", tableIter(v, ""), "}")
	case *Exception:
		p.items(v, v.class.ClassName+"(", indexIter(v.Args), ")")
	case *starlarkstruct.Struct:
		p.fields(v)
	default:
		p.text(foreignRepr(v))
	}
}

// fields prints a struct. Only a list or dict inside can lead back to it, and those notice.
func (p *printer) fields(s *starlarkstruct.Struct) {
	p.text("struct(")
	for i, name := range s.AttrNames() {
		if i > 0 {
			p.text(", ")
		}
		p.text(name + " = ")
		field, _ := s.Attr(name)
		p.value(field)
	}
	p.text(")")
}

// printing holds the Go-made containers whose String is running, as that starts a printer of its own.
var printing sync.Map

func foreignRepr(v Value) string {
	_, sized := v.(Sized)
	if _, wraps := v.(Wrapper); (sized || wraps) && reflect.TypeOf(v).Kind() == reflect.Pointer {
		if _, again := printing.LoadOrStore(v, true); again {
			return "..."
		}
		defer printing.Delete(v)
	}
	return v.String()
}

func (p *printer) items(container Value, before string, next Next, after string) {
	p.text(before)
	defer p.text(after)
	if len(p.open) >= MaxDepth || len(p.out) > MaxBytes || container != nil && slices.Contains(p.open, container) {
		p.text("...")
		return
	}
	p.open = append(p.open, container)
	dict, _ := container.(*starlark.Dict)
	for separator := ""; ; separator = ", " {
		item, _ := next(nil)
		if item == nil {
			break
		}
		p.text(separator)
		p.value(item)
		if dict != nil {
			p.text(": ")
			v, _, _ := dict.Get(item)
			p.value(v)
		}
	}
	p.open = p.open[:len(p.open)-1]
}

func appendQuoted(out []byte, s string, binary bool) []byte {
	quote := rune('\'')
	if containsByte(s, '\'') && !containsByte(s, '"') {
		quote = '"'
	}
	out = append(out, byte(quote))
	for len(s) > 0 {
		r, size := rune(s[0]), 1
		if r >= utf8.RuneSelf && !binary {
			r, size = utf8.DecodeRuneInString(s)
		}
		s = s[size:]
		switch {
		case r == quote || r == '\\':
			out = append(out, '\\', byte(r))
		case r >= ' ' && r < 0x7f, !binary && r > 0x7f && unicode.IsPrint(r):
			out = utf8.AppendRune(out, r)
		default:
			out = appendEscape(out, r)
		}
	}
	return append(out, byte(quote))
}

func containsByte(s string, b byte) bool { return strings.IndexByte(s, b) >= 0 }

func appendEscape(out []byte, r rune) []byte {
	switch {
	case r == '\n':
		return append(out, `\n`...)
	case r == '\r':
		return append(out, `\r`...)
	case r == '\t':
		return append(out, `\t`...)
	case r < 0x100:
		return fmt.Appendf(out, `\x%02x`, r)
	case r < 0x10000:
		return fmt.Appendf(out, `\u%04x`, r)
	}
	return fmt.Appendf(out, `\U%08x`, r)
}

// ASCII is Python's ascii(v).
func ASCII(v Value) string {
	var out []byte
	for _, r := range Repr(v) {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
		} else {
			out = appendEscape(out, r)
		}
	}
	return string(out)
}

// AppendFloat appends Python's repr of f.
func AppendFloat(out []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(out, "nan"...)
	case math.IsInf(f, 1):
		return append(out, "inf"...)
	case math.IsInf(f, -1):
		return append(out, "-inf"...)
	case size >= 1e16 || size < 1e-4 && f != 0:
		return strconv.AppendFloat(out, f, 'e', -1, 64)
	}
	start := len(out)
	out = strconv.AppendFloat(out, f, 'f', -1, 64)
	if bytes.IndexByte(out[start:], '.') < 0 {
		out = append(out, ".0"...)
	}
	return out
}
