package pyvalue

import (
	"strings"

	"go.starlark.net/starlark"
)

// template is the state of one str.format.
type template struct {
	thread *Thread
	args   starlark.Tuple
	named  Value
	// next is the argument of the next {}; manual is set once a field has given a number.
	next   int
	manual bool
}

func strFormat(s starlark.String, c call) (Value, error) {
	t := template{thread: c.thread, args: c.args}
	named := starlark.NewDict(len(c.kwargs))
	for _, pair := range c.kwargs {
		_ = named.SetKey(pair[0], pair[1]) // a str is hashable
	}
	t.named = named
	out, err := t.expand(string(s), 0)
	return starlark.String(out), err
}

func strFormatMap(thread *Thread, s starlark.String, mapping Value) (Value, error) {
	out, err := (&template{thread: thread, named: mapping}).expand(string(s), 0)
	return starlark.String(out), err
}

func (t *template) expand(s string, depth int) (string, error) {
	var out strings.Builder
	for {
		at := strings.IndexAny(s, "{}")
		if at < 0 {
			return out.String() + s, nil
		}
		out.WriteString(s[:at])
		brace := s[at]
		switch s = s[at+1:]; {
		case s != "" && s[0] == brace:
			out.WriteByte(brace)
			s = s[1:]
			continue
		case brace == '}' || s == "":
			return "", Errorf(ValueError, "Single '%c' encountered in format string", brace)
		case depth > 1:
			return "", Errorf(ValueError, "Max string recursion exceeded")
		}
		end := closingBrace(s)
		if end < 0 {
			return "", Errorf(ValueError, "expected '}' before end of string")
		}
		field, err := t.field(s[:end], depth)
		if err == nil {
			err = checkBytes(out.Len() + len(field))
		}
		if err != nil {
			return "", err
		}
		out.WriteString(field)
		s = s[end+1:]
	}
}

func closingBrace(s string) int {
	open := 1
	for i := range len(s) {
		switch s[i] {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				return i
			}
		}
	}
	return -1
}

// cutAny splits s before the first of the given bytes.
func cutAny(s, stops string) (before, rest string) {
	if at := strings.IndexAny(s, stops); at >= 0 {
		return s[:at], s[at:]
	}
	return s, ""
}

// field formats name.attr[key]!conversion:spec.
func (t *template) field(field string, depth int) (string, error) {
	name, rest := cutAny(field, ".[!:")
	v, err := t.argument(name)
	for err == nil && rest != "" && (rest[0] == '.' || rest[0] == '[') {
		v, rest, err = t.member(v, rest)
	}
	if err == nil && strings.HasPrefix(rest, "!") {
		if len(rest) < 2 || len(rest) > 2 && rest[2] != ':' {
			return "", Errorf(ValueError, "expected ':' after conversion specifier")
		}
		v, err = Convert(v, rest[1])
		rest = rest[2:]
	}
	if err != nil {
		return "", err
	}
	spec, hasSpec := strings.CutPrefix(rest, ":")
	if rest != "" && !hasSpec {
		return "", Errorf(ValueError, "Only '.' or '[' may follow ']' in format field specifier")
	}
	if spec, err = t.expand(spec, depth+1); err != nil {
		return "", err
	}
	return Format(v, spec)
}

func (t *template) argument(name string) (Value, error) {
	i, rest := leadingNumber(name)
	switch {
	case rest != "":
		return GetItem(t.thread, t.named, starlark.String(name))
	case name == "" && t.manual:
		return nil, Errorf(ValueError, "cannot switch from manual field specification to automatic field numbering")
	case name == "":
		i = t.next
		t.next++
	case t.next > 0:
		return nil, Errorf(ValueError, "cannot switch from automatic field numbering to manual field specification")
	default:
		t.manual = true
	}
	if i >= len(t.args) {
		return nil, Errorf(IndexError, "Replacement index %d out of range for positional args tuple", i)
	}
	return t.args[i], nil
}

// member follows the .attr or [key] that path starts with.
func (t *template) member(v Value, path string) (member Value, rest string, err error) {
	if path[0] == '.' {
		name, rest := cutAny(path[1:], ".[!:")
		member, err = GetAttr(v, name)
		return member, rest, err
	}
	name, rest, closed := strings.Cut(path[1:], "]")
	if !closed {
		return nil, "", Errorf(ValueError, "expected '}' before end of string")
	}
	var key Value = starlark.String(name)
	if i, tail := leadingNumber(name); tail == "" && name != "" {
		key = starlark.MakeInt(i)
	}
	member, err = GetItem(t.thread, v, key)
	return member, rest, err
}
