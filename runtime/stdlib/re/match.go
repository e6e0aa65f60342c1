package re

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

type match struct {
	bind.Object[*match]
	scanner *scanner
	spans   []int32
}

func (m *match) Attr(name string) (bind.Value, error) { return bind.Attr(m, name) }

func (m *match) String() string {
	return fmt.Sprintf("<re.Match object; span=%s, match=%.50s>", pyvalue.Repr(m.span(0)), pyvalue.Repr(m.group(0, nil)))
}

func (*match) Spec() bind.Spec[*match] {
	return bind.Spec[*match]{Name: "re.Match", Methods: bind.Methods[*match]{
		"group(*groups)":       (*match).pick,
		"groups(default=None)": func(m *match, c *bind.Call) any { return m.groupValues(c.Arg("default")) },
		"groupdict(default=None)": func(m *match, c *bind.Call) any {
			return m.scanner.byName(func(group int) any { return m.group(group, c.Arg("default")) })
		},
		"span(group=0)":  func(m *match, c *bind.Call) any { return m.span(m.number(c.Arg("group"))) },
		"start(group=0)": func(m *match, c *bind.Call) any { return m.position(int(m.spans[2*m.number(c.Arg("group"))])) },
		"end(group=0)":   func(m *match, c *bind.Call) any { return m.position(int(m.spans[2*m.number(c.Arg("group"))+1])) },
		"expand(template)": func(m *match, c *bind.Call) any {
			var out strings.Builder
			m.expand(&out, m.scanner.parseTemplate(c.Arg("template")))
			return m.scanner.value(out.String())
		},
		"string": func(m *match, _ *bind.Call) any { return m.scanner.value(m.scanner.subject) },
		"re":     func(m *match, _ *bind.Call) any { return m.scanner.pattern },
		"pos":    func(m *match, _ *bind.Call) any { return m.position(m.scanner.from) },
		"endpos": func(m *match, _ *bind.Call) any { return m.position(m.scanner.to) },
		"lastindex": func(m *match, _ *bind.Call) any {
			if last := m.spans[len(m.spans)-1]; last > 0 {
				return int(last)
			}
			return nil
		},
		"lastgroup": func(m *match, _ *bind.Call) any {
			if name := m.scanner.program.Names[max(m.spans[len(m.spans)-1], 0)]; name != "" {
				return name
			}
			return nil
		},
	}}
}

func (m *match) GetItem(_ *starlark.Thread, key bind.Value) (bind.Value, error) {
	return bind.Try(func() any { return m.group(m.number(key), starlark.None) })
}

func (m *match) pick(c *bind.Call) any {
	for i, key := range c.Rest {
		c.Rest[i] = m.group(m.number(key), starlark.None)
	}
	switch len(c.Rest) {
	case 0:
		return m.group(0, nil)
	case 1:
		return c.Rest[0]
	}
	return c.Rest
}

func (m *match) number(key bind.Value) int {
	group, ok := pyvalue.AsInt(key)
	if name, _ := pyvalue.AsString(key); name != "" {
		group, ok = slices.Index(m.scanner.program.Names, name), true
	}
	if !ok || group < 0 || group > m.scanner.groups() {
		bind.Raise(pyvalue.IndexError, "no such group")
	}
	return group
}

func (m *match) text(group int) (text string, matched bool) {
	from, to := m.spans[2*group], m.spans[2*group+1]
	if from < 0 || to < from {
		return "", false
	}
	return m.scanner.subject[from:to], true
}

func (m *match) group(group int, fallback bind.Value) bind.Value {
	if text, matched := m.text(group); matched {
		return m.scanner.value(text)
	}
	return fallback
}

func (m *match) groupValues(fallback bind.Value) starlark.Tuple {
	values := make(starlark.Tuple, m.scanner.groups())
	for i := range values {
		values[i] = m.group(i+1, fallback)
	}
	return values
}

// position turns a byte offset into the script's.
func (m *match) position(offset int) int {
	if offset < 0 || m.scanner.binary {
		return offset
	}
	return pyvalue.RuneOffset(m.scanner.subject, offset)
}

func (m *match) span(group int) starlark.Tuple {
	return bind.Tuple(m.position(int(m.spans[2*group])), m.position(int(m.spans[2*group+1])))
}
