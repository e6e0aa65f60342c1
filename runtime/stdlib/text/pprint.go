package text

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Pprint returns the pprint module.
func Pprint(*starlark.Thread) *pyvalue.Module {
	const options = "indent=1, width=80, depth=None, *, sort_dicts="
	show := func(c *bind.Call) any {
		text := pretty(c) + "\n"
		if c.Has("stream") {
			c.Method(c.Arg("stream"), "write", starlark.String(text))
		} else {
			bind.Must(pyvalue.RunOf(c.Thread).Stdout.Write([]byte(text)))
		}
		return nil
	}
	return bind.Module("pprint", bind.Funcs{
		"pformat(object, " + options + "True)":             func(c *bind.Call) any { return pretty(c) },
		"pprint(object, stream=None, " + options + "True)": show,
		"pp(object, stream=None, " + options + "False)":    show,
	}, nil)
}

// layout is a value's text on one line, and its parts if it is a container.
type layout struct {
	value             bind.Value
	flat, open, close string
	// label is a dict's key and colon.
	label string
	parts []*layout
}

type prettyPrinter struct {
	call          *bind.Call
	indent, width int
	inside        []bind.Value
	out           strings.Builder
}

func pretty(c *bind.Call) string {
	p := prettyPrinter{call: c, indent: c.Int("indent"), width: c.Int("width")}
	if p.indent < 0 || p.indent > 1000 || p.width == 0 {
		bind.Raise(pyvalue.ValueError, "indent must be from 0 to 1000, and width not 0")
	}
	p.write(p.measure(c.Arg("object")), 0, 0, true)
	return p.out.String()
}

// sorted orders items if they can be compared.
func (p *prettyPrinter) sorted(items []bind.Value) []bind.Value {
	if ordered := slices.Clone(items); pyvalue.Sort(p.call.Thread, ordered, nil, false) == nil {
		return ordered
	}
	return items
}

func (p *prettyPrinter) measure(v bind.Value) *layout {
	l := &layout{value: v}
	brackets := map[string]string{"list": "[]", "tuple": "()", "dict": "{}", "set": "{}"}[v.Type()]
	if brackets == "" || !v.Truth() {
		l.flat = pyvalue.Repr(v)
		return l
	}
	l.open, l.close = brackets[:1], brackets[1:]
	items := p.call.Collect(v)
	if v.Type() == "tuple" && len(items) == 1 {
		l.close = ",)"
	}
	if len(p.inside) >= min(p.call.IntOr("depth", pyvalue.MaxDepth), pyvalue.MaxDepth) || slices.ContainsFunc(p.inside, func(outer bind.Value) bool { return pyvalue.Is(outer, v) }) {
		l.flat = l.open + "..." + l.close
		return l
	}
	p.call.Tick()
	p.inside = append(p.inside, v)
	p.measureItems(l, items)
	p.inside = p.inside[:len(p.inside)-1]
	return l
}

func (p *prettyPrinter) measureItems(l *layout, items []bind.Value) {
	dict, isDict := l.value.(*starlark.Dict)
	if isDict && p.call.Bool("sort_dicts") || l.value.Type() == "set" {
		items = p.sorted(items)
	}
	flats := make([]string, len(items))
	for i, item := range items {
		part := p.measure(item)
		if isDict {
			label := part.flat + ": "
			part = p.measure(bind.Must(pyvalue.DictGet(dict, item)))
			part.label = label
		}
		l.parts, flats[i] = append(l.parts, part), part.label+part.flat
	}
	l.flat = l.open + strings.Join(flats, ", ") + l.close
}

// write prints l at a column, leaving reserve columns free after it.
func (p *prettyPrinter) write(l *layout, column, reserve int, top bool) {
	text, isText := l.value.(starlark.String)
	switch fits := size(l.flat) <= p.width-column-reserve; {
	case !fits && isText && text != "":
		p.writeText(text, column, reserve, top)
	case fits || l.parts == nil:
		p.out.WriteString(l.flat)
	default:
		column += p.indent
		p.out.WriteString(l.open + strings.Repeat(" ", max(p.indent-1, 0)))
		for i, part := range l.parts {
			if p.out.WriteString(part.label); i == len(l.parts)-1 {
				p.write(part, column+size(part.label), reserve+len(l.close), false)
			} else {
				p.write(part, column+size(part.label), 1, false)
				p.out.WriteString(",\n" + strings.Repeat(" ", column))
			}
		}
		p.out.WriteString(l.close)
	}
}

// writeText splits a long str into adjacent literals, at line ends and spaces.
func (p *prettyPrinter) writeText(text starlark.String, column, reserve int, top bool) {
	if top {
		column, reserve = column+1, reserve+1
	}
	var literals []string
	lines := p.call.Collect(p.call.Method(text, "splitlines", starlark.True))
	for i, line := range lines {
		current, words := "", pieces(p.call, `\S*\s*`, bind.Str(line))
		for j, word := range words {
			room := p.width - column
			if i == len(lines)-1 && j == len(words)-1 {
				room -= reserve
			}
			if current != "" && size(pyvalue.Repr(starlark.String(current+word))) > room {
				literals, current = append(literals, pyvalue.Repr(starlark.String(current))), ""
			}
			current += word
		}
		literals = append(literals, pyvalue.Repr(starlark.String(current)))
	}
	joined := strings.Join(literals, "\n"+strings.Repeat(" ", column))
	if top && len(literals) > 1 {
		joined = "(" + joined + ")"
	}
	p.out.WriteString(joined)
}
