package parse

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"
)

// simpleLine parses statements between semicolons, to the end of the line.
func (p *parser) simpleLine(stmts []Stmt) []Stmt {
	first := p.token
	for {
		stmts = append(stmts, p.simple())
		if !p.accept(";") || p.kind == newlineToken {
			break
		}
	}
	if p.kind != newlineToken {
		if first.kind == nameToken && first.text == "print" {
			fail(first.Pos, "write print(…)", "Missing parentheses in call to 'print'")
		} else if first.kind == nameToken && slices.Contains([]string{"const", "let", "var", "function"}, first.text) {
			fail(first.Pos, `scripts are Python; JavaScript goes in a string, as js("…")`, "invalid syntax: %s is JavaScript", first.text)
		}
		p.unexpected("the end of the statement")
	}
	p.advance()
	return stmts
}

func (p *parser) simple() Stmt {
	switch at := p.Pos; {
	case p.kind == nameToken && p.text == "assert" && !p.ahead().is(".") && !p.ahead().is("="): // in Starlark it is a plain name
		p.advance()
		return &Assert{at, p.expression(), p.after(",")}
	case p.kind != symbolToken:
	case p.accept("pass"):
		return &Branch{at, syntax.PASS}
	case p.accept("break"):
		return &Branch{at, syntax.BREAK}
	case p.accept("continue"):
		return &Branch{at, syntax.CONTINUE}
	case p.accept("return"):
		if p.startsExpression() {
			return &Return{at, p.tuple(p.item)}
		}
		return &Return{Pos: at}
	case p.accept("raise"):
		if p.startsExpression() {
			return &Raise{at, p.expression(), p.after("from")}
		}
		return &Raise{Pos: at}
	case p.accept("del"):
		return &Delete{at, p.tuple(p.target)}
	case p.is("global") || p.is("nonlocal"):
		declare := &Declare{at, p.advance().text == "global", []*Name{p.name()}}
		for p.accept(",") {
			declare.Names = append(declare.Names, p.name())
		}
		return declare
	case p.accept("import"):
		return &Import{Pos: at, Names: p.aliases(p.dotted)}
	case p.accept("from"):
		return p.fromImport(at)
	}
	return p.assignment()
}

// after parses the expression that follows symbol, if symbol comes next.
func (p *parser) after(symbol string) Expr {
	if p.accept(symbol) {
		return p.expression()
	}
	return nil
}

func (p *parser) assignment() Stmt {
	at, x := p.Pos, p.value()
	if p.kind != symbolToken {
		return &ExprStmt{at, x}
	}
	if op, level := infix(strings.TrimSuffix(p.text, "=")); level >= pipeLevel {
		return &Update{p.advance().Pos, op, x, p.value()}
	}
	assign := &Assign{Pos: at, Value: x}
	if p.after(":") != nil && !p.is("=") {
		return &Assign{Pos: at, Targets: []Expr{x}}
	}
	for p.accept("=") {
		assign.Targets = append(assign.Targets, assign.Value)
		assign.Value = p.value()
	}
	if assign.Targets == nil {
		return &ExprStmt{at, x}
	}
	return assign
}

func (p *parser) dotted() string {
	parts := []string{p.name().ID}
	for p.accept(".") {
		parts = append(parts, p.name().ID)
	}
	return strings.Join(parts, ".")
}

func (p *parser) aliases(name func() string) (aliases []Alias) {
	for {
		alias := Alias{Pos: p.Pos}
		if alias.Name = name(); p.accept("as") {
			alias.As = p.name().ID
		}
		if aliases = append(aliases, alias); !p.accept(",") || p.is(")") {
			return aliases
		}
	}
}

func (p *parser) fromImport(at Pos) Stmt {
	if p.is(".") || p.is("...") {
		fail(p.Pos, "write from mylib import name: files beside the script are found by their name", "relative imports are not supported")
	}
	stmt := &Import{Pos: p.Pos}
	stmt.From = p.dotted()
	p.expect("import")
	if p.accept("*") {
		stmt.Names = []Alias{{Pos: at, Name: "*"}}
		return stmt
	}
	bracketed := p.accept("(")
	if stmt.Names = p.aliases(func() string { return p.name().ID }); bracketed {
		p.expect(")")
	}
	return stmt
}
