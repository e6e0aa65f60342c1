package parse

import (
	"slices"

	"go.starlark.net/syntax"
)

func (p *parser) startsExpression() bool {
	switch p.kind {
	case nameToken, numberToken, stringToken, bytesToken, formatStartToken:
		return true
	case symbolToken:
		switch p.text {
		case "(", "[", "{", "-", "+", "~", "*", "...", "not", "lambda", "None", "True", "False", "await":
			return true
		}
	}
	return false
}

// tuple parses items between commas, without brackets. One item with no comma stands for itself.
func (p *parser) tuple(item func() Expr) Expr {
	at, first := p.Pos, item()
	if !p.is(",") {
		return first
	}
	tuple := &Display{at, TupleKind, []Expr{first}}
	for p.accept(",") && p.startsExpression() {
		tuple.Items = append(tuple.Items, item())
	}
	return tuple
}

// value parses what may stand on the right of "=".
func (p *parser) value() Expr {
	at := p.Pos
	switch {
	case !p.accept("yield"):
		return p.tuple(p.item)
	case p.accept("from"):
		return &Yield{at, p.expression(), true}
	case p.startsExpression():
		return &Yield{Pos: at, Value: p.tuple(p.item)}
	}
	return &Yield{Pos: at}
}

// item parses a member of a display or of a call's arguments.
func (p *parser) item() Expr {
	if at := p.Pos; p.accept("*") {
		return &Starred{at, p.expression()}
	}
	return p.named()
}

func (p *parser) named() Expr {
	if p.kind == nameToken && p.ahead().is(":=") {
		target := p.name()
		return &Walrus{p.advance().Pos, target, p.expression()}
	}
	return p.expression()
}

func (p *parser) expression() Expr {
	p.nest()
	x := p.conditional()
	p.depth--
	return x
}

func (p *parser) conditional() Expr {
	at := p.Pos
	if p.accept("lambda") {
		return &Lambda{at, p.params(":"), p.expression()}
	}
	x := p.operation(orLevel)
	if !p.accept("if") {
		return x
	}
	test := p.operation(orLevel)
	p.expect("else")
	return &Conditional{at, test, x, p.expression()}
}

// The operators' levels, loosest first.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	compareLevel
	pipeLevel
	xorLevel
	ampLevel
	shiftLevel
	sumLevel
	productLevel
	unaryLevel
	powerLevel
)

// infix returns the operator that text names and its level, or level 0.
func infix(text string) (op syntax.Token, level int) {
	switch text {
	case "or":
		return syntax.OR, orLevel
	case "and":
		return syntax.AND, andLevel
	case "==":
		return syntax.EQL, compareLevel
	case "!=":
		return syntax.NEQ, compareLevel
	case "<":
		return syntax.LT, compareLevel
	case "<=":
		return syntax.LE, compareLevel
	case ">":
		return syntax.GT, compareLevel
	case ">=":
		return syntax.GE, compareLevel
	case "in":
		return syntax.IN, compareLevel
	case "not":
		return syntax.NOT_IN, compareLevel
	case "is":
		return Is, compareLevel
	case "|":
		return syntax.PIPE, pipeLevel
	case "^":
		return syntax.CIRCUMFLEX, xorLevel
	case "&":
		return syntax.AMP, ampLevel
	case "<<":
		return syntax.LTLT, shiftLevel
	case ">>":
		return syntax.GTGT, shiftLevel
	case "+":
		return syntax.PLUS, sumLevel
	case "-":
		return syntax.MINUS, sumLevel
	case "*":
		return syntax.STAR, productLevel
	case "/":
		return syntax.SLASH, productLevel
	case "//":
		return syntax.SLASHSLASH, productLevel
	case "%":
		return syntax.PERCENT, productLevel
	case "**":
		return syntax.STARSTAR, powerLevel
	}
	return 0, 0
}

func (p *parser) operator() (op syntax.Token, level int) {
	if p.kind != symbolToken {
		return 0, 0
	}
	return infix(p.text)
}

// operation parses operators of at least the given level.
func (p *parser) operation(least int) Expr {
	p.nest()
	x := p.prefixed(least)
	for op, level := p.operator(); level >= least; op, level = p.operator() {
		switch level {
		case compareLevel:
			x = p.comparison(x)
		case powerLevel:
			x = &Binary{p.advance().Pos, op, x, p.operation(unaryLevel)}
		default:
			x = &Binary{p.advance().Pos, op, x, p.operation(level + 1)}
		}
	}
	p.depth--
	return x
}

func (p *parser) prefixed(least int) Expr {
	switch at := p.Pos; {
	case p.kind != symbolToken:
	case least <= notLevel && p.accept("not"):
		return &Unary{at, syntax.NOT, p.operation(notLevel)}
	case p.accept("-"):
		return &Unary{at, syntax.MINUS, p.operation(unaryLevel)}
	case p.accept("+"):
		return &Unary{at, syntax.PLUS, p.operation(unaryLevel)}
	case p.accept("~"):
		return &Unary{at, syntax.TILDE, p.operation(unaryLevel)}
	}
	return p.primary()
}

func (p *parser) comparison(first Expr) Expr {
	chain := &Compare{Pos: p.Pos, Operands: []Expr{first}}
	for op, level := p.operator(); level == compareLevel; op, level = p.operator() {
		if p.advance(); op == syntax.NOT_IN {
			p.expect("in")
		} else if op == Is && p.accept("not") {
			op = IsNot
		}
		chain.Ops = append(chain.Ops, op)
		chain.Operands = append(chain.Operands, p.operation(pipeLevel))
	}
	return chain
}

func (p *parser) primary() Expr {
	for x := p.atom(); ; {
		switch at := p.Pos; {
		case p.kind != symbolToken:
			return x
		case p.accept("("):
			x = p.call(at, x)
		case p.accept("."):
			name := p.name()
			x = &Attribute{name.Pos, x, name.ID}
		case p.accept("["):
			x = &Subscript{at, x, p.tuple(p.slice)}
			p.expect("]")
		default:
			return x
		}
	}
}

func (p *parser) slice() Expr {
	slice := &Slice{Pos: p.Pos}
	if !p.is(":") {
		if slice.Start = p.item(); !p.is(":") {
			return slice.Start
		}
	}
	if p.advance(); p.startsExpression() {
		slice.Stop = p.expression()
	}
	if p.accept(":") && p.startsExpression() {
		slice.Step = p.expression()
	}
	return slice
}

func (p *parser) call(at Pos, fn Expr) Expr {
	call := &Call{Pos: at, Func: fn}
	p.commas(")", func() {
		switch start := p.Pos; {
		case p.accept("**"):
			call.Keywords = append(call.Keywords, Keyword{Value: p.expression()})
		case p.kind == nameToken && p.ahead().is("="):
			name := p.advance().text
			if slices.ContainsFunc(call.Keywords, func(k Keyword) bool { return k.Name == name }) {
				fail(start, "", "keyword argument repeated: %s", name)
			}
			p.advance()
			call.Keywords = append(call.Keywords, Keyword{name, p.expression()})
		case len(call.Keywords) > 0 && !p.is("*"):
			fail(start, "", "positional argument follows keyword argument")
		default:
			call.Args = append(call.Args, p.argument(call))
		}
		if len(call.Keywords) > maxParams {
			fail(at, "pass a dict, as **options", "a call may have %d keyword arguments", maxParams)
		}
	})
	return call
}

func (p *parser) argument(call *Call) Expr {
	at, arg := p.Pos, p.item()
	if !p.is("for") {
		return arg
	}
	arg = p.comprehension(at, GeneratorKind, arg)
	if len(call.Args) > 0 || !p.is(")") {
		fail(at, "put the generator expression in its own parentheses", "Generator expression must be parenthesized")
	}
	return arg
}

// maxParams bounds a function's parameters and a call's keywords.
const maxParams = 255

// params parses parameters up to closer. Annotations are read and dropped.
func (p *parser) params(closer string) (params []Param) {
	p.commas(closer, func() {
		if p.accept("/") {
			return
		}
		param := Param{Pos: p.Pos}
		if p.is("*") || p.is("**") {
			param.Stars = len(p.advance().text)
		}
		if param.Stars != 1 || p.kind == nameToken {
			param.Name = p.name().ID
		}
		if closer == ")" && p.accept(":") {
			p.item()
		}
		if param.Stars == 0 && p.accept("=") {
			param.Default = p.expression()
		}
		checkParam(params, param)
		params = append(params, param)
	})
	for i, param := range params {
		if param.Name == "" && (i+1 == len(params) || params[i+1].Stars > 0) {
			fail(param.Pos, "", "named arguments must follow bare *")
		}
	}
	return params
}

func checkParam(earlier []Param, param Param) {
	starred := slices.ContainsFunc(earlier, func(e Param) bool { return e.Stars == 1 })
	for _, e := range earlier {
		switch {
		case len(earlier) >= maxParams:
			fail(param.Pos, "", "a function may have %d parameters", maxParams)
		case e.Stars == 2:
			fail(param.Pos, "", "arguments cannot follow var-keyword argument")
		case starred && param.Stars == 1:
			fail(param.Pos, "", "* argument may appear only once")
		case e.Name == param.Name:
			fail(param.Pos, "", "duplicate argument '%s' in function definition", param.Name)
		case e.Default != nil && param.Default == nil && param.Stars == 0 && !starred:
			fail(param.Pos, "", "non-default argument follows default argument")
		}
	}
}
