package re

import (
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/internal/regex"
	"bexec/runtime/stdlib/bind"
)

type pattern struct {
	bind.Object[*pattern]
	source
	program *regex.Program
}

func (p *pattern) Attr(name string) (bind.Value, error) { return bind.Attr(p, name) }
func (p *pattern) Hash() (uint32, error)                { return starlark.String(p.text).Hash() }
func (p *pattern) value(s string) bind.Value            { return bind.TextValue(s, p.binary) }
func (p *pattern) groups() int                          { return len(p.program.Names) - 1 }

// Regex gives the pattern to a helper that takes one.
func (p *pattern) Regex() (text string, flags regex.Flags) { return p.text, p.program.Flags }

func (p *pattern) String() string {
	var flags []string
	for i, name := range []string{1: "IGNORECASE", 3: "MULTILINE", 4: "DOTALL", 6: "VERBOSE", 8: "ASCII"} {
		if name != "" && p.program.Flags&(1<<i) != 0 {
			flags = append(flags, "re."+name)
		}
	}
	return "re.compile(" + pyvalue.Repr(p.value(p.text)) + strings.TrimSuffix(", "+strings.Join(flags, "|"), ", ") + ")"
}

func (*pattern) Spec() bind.Spec[*pattern] {
	const within = "(string, pos=0, endpos=None)"
	return bind.Spec[*pattern]{Name: "re.Pattern", Methods: bind.Methods[*pattern]{
		"search" + within:             func(p *pattern, c *bind.Call) any { return p.scanWithin(c, regex.Anywhere).first() },
		"match" + within:              func(p *pattern, c *bind.Call) any { return p.scanWithin(c, regex.AtStart).first() },
		"fullmatch" + within:          func(p *pattern, c *bind.Call) any { return p.scanWithin(c, regex.Whole).first() },
		"findall" + within:            func(p *pattern, c *bind.Call) any { return p.scanWithin(c, regex.Anywhere).all() },
		"finditer" + within:           func(p *pattern, c *bind.Call) any { return p.scanWithin(c, regex.Anywhere).iterator() },
		"split(string, maxsplit=0)":   (*pattern).split,
		"sub(repl, string, count=0)":  func(p *pattern, c *bind.Call) any { return p.substitute(c)[0] },
		"subn(repl, string, count=0)": func(p *pattern, c *bind.Call) any { return p.substitute(c) },
		"pattern":                     func(p *pattern, _ *bind.Call) any { return p.value(p.text) },
		"flags":                       func(p *pattern, _ *bind.Call) any { return int(p.program.Flags) },
		"groups":                      func(p *pattern, _ *bind.Call) any { return p.groups() },
		"groupindex":                  func(p *pattern, _ *bind.Call) any { return p.byName(func(group int) any { return group }) },
	}}
}

// byName returns a dict with a value for each named group.
func (p *pattern) byName(value func(group int) any) *starlark.Dict {
	dict := new(starlark.Dict)
	for group, name := range p.program.Names {
		if name != "" {
			bind.Put(dict, name, value(group))
		}
	}
	return dict
}

// scanner goes through the matches in one text.
type scanner struct {
	*pattern
	subject  string
	from, to int
	matcher  *regex.Matcher
	thread   *starlark.Thread
}

func (p *pattern) newScanner(c *bind.Call) *scanner {
	text, binary, ok := bind.Text(c.Arg("string"))
	switch {
	case !ok:
		bind.Raise(pyvalue.TypeError, "expected string or bytes-like object, got '%s'", pyvalue.TypeName(c.Arg("string")))
	case binary && !p.binary:
		bind.Raise(pyvalue.TypeError, "cannot use a string pattern on a bytes-like object")
	case p.binary && !binary:
		bind.Raise(pyvalue.TypeError, "cannot use a bytes pattern on a string-like object")
	}
	return &scanner{pattern: p, subject: text, to: len(text), thread: c.Thread}
}

func (s *scanner) start(mode regex.Mode) *scanner {
	s.matcher = s.program.Matcher(s.subject[:s.to], s.from, mode, func() error { return pyvalue.Stopped(s.thread) })
	return s
}

func (p *pattern) scan(c *bind.Call, mode regex.Mode) *scanner { return p.newScanner(c).start(mode) }

// scanWithin is scan between the call's pos and endpos.
func (p *pattern) scanWithin(c *bind.Call, mode regex.Mode) *scanner {
	s := p.newScanner(c)
	offset := func(i int) int {
		if p.binary {
			return min(max(i, 0), len(s.subject))
		}
		return pyvalue.ByteOffset(s.subject, max(i, 0))
	}
	s.from, s.to = offset(c.Int("pos")), offset(c.IntOr("endpos", len(s.subject)))
	return s.start(mode)
}

func (s *scanner) next() bool {
	found, err := s.matcher.Next()
	if errors.Is(err, regex.ErrTooComplex) {
		err = pyvalue.Errorf(pyvalue.MemoryError, "%s", err).WithHint(`repeat a set, such as [\s\S]*, rather than a group`)
	}
	return bind.Must(found, err)
}

// current is the latest match, valid until the next.
func (s *scanner) current() match { return match{scanner: s, spans: s.matcher.Spans()} }

func (s *scanner) keep() *match { return &match{scanner: s, spans: slices.Clone(s.matcher.Spans())} }

func (s *scanner) first() any {
	if !s.next() {
		return nil
	}
	return s.keep()
}

func (s *scanner) iterator() bind.Value {
	return bind.Iterator("callable_iterator", func(c *bind.Call) bind.Value {
		if s.thread = c.Thread; !s.next() {
			return nil
		}
		return s.keep()
	})
}

func (s *scanner) all() []bind.Value {
	var found []bind.Value
	for empty := s.value(""); s.next(); {
		if len(found) == cap(found) {
			bind.CheckSize(len(found), pyvalue.MaxItems)
			found = slices.Grow(found, len(found))
		}
		if m := s.current(); s.groups() > 1 {
			found = append(found, m.groupValues(empty))
		} else {
			found = append(found, m.group(s.groups(), empty))
		}
	}
	return found
}

func (p *pattern) split(c *bind.Call) any {
	s, limit, done := p.scan(c, regex.Anywhere), c.Int("maxsplit"), 0
	var parts []bind.Value
	for n := 0; (limit == 0 || n < limit) && s.next(); n++ {
		m := s.current()
		parts = append(append(parts, p.value(s.subject[done:m.spans[0]])), m.groupValues(starlark.None)...)
		done = int(m.spans[1])
		bind.CheckSize(len(parts), pyvalue.MaxItems)
	}
	return append(parts, p.value(s.subject[done:]))
}

// substitute returns the new text and the number of replacements.
func (p *pattern) substitute(c *bind.Call) starlark.Tuple {
	fn, isFunc := c.Arg("repl").(starlark.Callable)
	var pieces []piece
	if !isFunc {
		pieces = p.parseTemplate(c.Arg("repl"))
	}
	s, limit, done, n := p.scan(c, regex.Anywhere), c.Int("count"), 0, 0
	var out strings.Builder
	for ; (limit == 0 || n < limit) && s.next(); n++ {
		m := s.current()
		out.WriteString(s.subject[done:m.spans[0]])
		done = int(m.spans[1])
		if !isFunc {
			m.expand(&out, pieces)
		} else if result := c.Invoke(fn, s.keep()); result != starlark.None {
			out.WriteString(p.sameKind(result))
		}
		bind.CheckSize(out.Len(), pyvalue.MaxBytes)
	}
	if n == 0 {
		return bind.Tuple(p.value(s.subject), 0)
	}
	out.WriteString(s.subject[done:])
	return bind.Tuple(p.value(out.String()), n)
}

// sameKind returns the content of v, which must be of the pattern's type.
func (p *pattern) sameKind(v bind.Value) string {
	text, binary, ok := bind.Text(v)
	if !ok || binary != p.binary {
		bind.Raise(pyvalue.TypeError, "expected %s instance, %s found", pyvalue.TypeName(p.value("")), pyvalue.TypeName(v))
	}
	return text
}
