package parse

import (
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

func (p *parser) atom() Expr {
	switch at := p.Pos; {
	case p.kind == nameToken:
		return p.name()
	case p.kind == numberToken:
		return number(p.advance())
	case p.atString():
		return p.strings()
	case p.accept("("):
		return p.parenthesized(at)
	case p.accept("["):
		if p.accept("]") {
			return &Display{Pos: at, Kind: ListKind}
		}
		return p.display(at, ListKind, p.item(), "]")
	case p.accept("{"):
		return p.braced(at)
	case p.accept("None"):
		return &Constant{at, starlark.None}
	case p.accept("True"):
		return &Constant{at, starlark.True}
	case p.accept("False"):
		return &Constant{at, starlark.False}
	case p.accept("..."):
		return &Constant{at, pyvalue.Ellipsis}
	}
	p.unexpected("an expression")
	return nil
}

func number(t token) Expr {
	class, args := pyvalue.IntClass, starlark.Tuple{starlark.String(t.text), starlark.MakeInt(0)}
	if strings.ContainsAny(t.text, ".eE") && !strings.ContainsAny(t.text, "xX") {
		class, args = pyvalue.FloatClass, args[:1]
	} else if t.text[0] != '0' || t.text == "0" {
		args = args[:1]
	}
	v, err := class.CallInternal(nil, args, nil)
	if err != nil {
		hint := ""
		if len(t.text) > 1 && t.text[0] == '0' && isDigit(t.text[1]) {
			hint = "drop the leading zeros, or write 0o for an octal number"
		}
		fail(t.Pos, hint, "invalid number %.40s", t.text)
	}
	return &Constant{t.Pos, v}
}

func (p *parser) atString() bool {
	return p.kind == stringToken || p.kind == bytesToken || p.kind == formatStartToken
}

// strings parses adjacent literals as one.
func (p *parser) strings() Expr {
	joined := joiner{FString: FString{Pos: p.Pos}}
	binary := p.kind == bytesToken
	for p.atString() {
		if (p.kind == bytesToken) != binary {
			fail(p.Pos, "", "cannot mix bytes and nonbytes literals")
		}
		if t := p.advance(); t.kind != formatStartToken {
			joined.text = append(joined.text, t.text)
			continue
		}
		p.formatParts(&joined)
		p.advance()
	}
	if binary {
		return &Constant{joined.Pos, starlark.Bytes(strings.Join(joined.text, ""))}
	}
	return joined.result()
}

// joiner builds an FString, merging neighbouring pieces of text.
type joiner struct {
	FString
	text []string
}

func (j *joiner) flush() {
	if text := strings.Join(j.text, ""); text != "" {
		j.Parts = append(j.Parts, &Constant{j.Pos, starlark.String(text)})
	}
	j.text = j.text[:0]
}

func (j *joiner) result() Expr {
	if len(j.Parts) == 0 {
		return &Constant{j.Pos, starlark.String(strings.Join(j.text, ""))}
	}
	j.flush()
	return &FString{j.Pos, j.Parts}
}

func (p *parser) formatParts(joined *joiner) {
	for joined.text = append(joined.text, p.advance().text); p.is("{"); joined.text = append(joined.text, p.advance().text) {
		p.fields++
		field := &Field{Pos: p.advance().Pos, Value: p.value()}
		echoes := p.kind == echoToken
		if echoes {
			joined.text = append(joined.text, p.advance().text)
		}
		if p.kind == conversionToken {
			field.Conversion = p.advance().text[0]
		}
		if p.accept(":") {
			spec := joiner{FString: FString{Pos: p.Pos}}
			p.formatParts(&spec)
			field.Spec = spec.result()
		} else if echoes && field.Conversion == 0 {
			field.Conversion = 'r'
		}
		p.expect("}")
		p.fields--
		joined.flush()
		joined.Parts = append(joined.Parts, field)
	}
}

func (p *parser) parenthesized(at Pos) Expr {
	if p.accept(")") {
		return &Display{Pos: at, Kind: TupleKind}
	}
	var first Expr
	if p.is("yield") {
		first = p.value()
	} else {
		first = p.item()
	}
	if p.accept(")") {
		return first
	}
	return p.display(at, TupleKind, first, ")")
}

// display parses what follows the first item of a list, tuple or set.
func (p *parser) display(at Pos, kind Kind, first Expr, closer string) Expr {
	if p.is("for") {
		if kind == TupleKind {
			kind = GeneratorKind
		}
		x := p.comprehension(at, kind, first)
		p.expect(closer)
		return x
	}
	display := &Display{at, kind, []Expr{first}}
	if p.accept(",") {
		p.commas(closer, func() { display.Items = append(display.Items, p.item()) })
	} else {
		p.expect(closer)
	}
	return display
}

func (p *parser) braced(at Pos) Expr {
	dict := &Dict{Pos: at}
	if !p.is("}") && !p.is("**") {
		first := p.item()
		if !p.accept(":") {
			return p.display(at, SetKind, first, "}")
		}
		dict.Keys, dict.Values = []Expr{first}, []Expr{p.expression()}
		if p.is("for") {
			return p.display(at, DictKind, &Display{at, TupleKind, []Expr{first, dict.Values[0]}}, "}")
		} else if !p.accept(",") {
			p.expect("}")
			return dict
		}
	}
	p.commas("}", func() {
		var key Expr
		if !p.accept("**") {
			key = p.expression()
			p.expect(":")
		}
		dict.Keys, dict.Values = append(dict.Keys, key), append(dict.Values, p.expression())
	})
	return dict
}

func (p *parser) comprehension(at Pos, kind Kind, item Expr) Expr {
	x := &Comprehension{Pos: at, Kind: kind, Item: item}
	depth := p.depth
	for p.accept("for") {
		p.nest()
		clause := Clause{Target: p.tuple(p.target)}
		p.expect("in")
		for clause.Iter = p.operation(orLevel); p.accept("if"); p.nest() {
			clause.Ifs = append(clause.Ifs, p.operation(orLevel))
		}
		x.Clauses = append(x.Clauses, clause)
	}
	p.depth = depth
	return x
}

// target parses what a for assigns to, which stops before "in".
func (p *parser) target() Expr {
	if at := p.Pos; p.accept("*") {
		return &Starred{at, p.operation(pipeLevel)}
	}
	return p.operation(pipeLevel)
}
