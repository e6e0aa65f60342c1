package parse

import (
	"slices"
	"strings"

	"bexec/internal/pyvalue"
)

// statement appends the statements of one line, or one compound statement.
func (p *parser) statement(stmts []Stmt) []Stmt {
	var stmt Stmt
	switch at := p.Pos; {
	case p.accept("if"):
		stmt = p.ifStatement(at)
	case p.accept("while"):
		stmt = &Loop{at, nil, p.named(), p.block(), p.clause("else")}
	case p.accept("for"):
		target := p.tuple(p.target)
		p.expect("in")
		stmt = &Loop{at, target, p.tuple(p.item), p.block(), p.clause("else")}
	case p.accept("try"):
		stmt = p.tryStatement(at)
	case p.accept("with"):
		stmt = p.withStatement(at, p.bracketedManagers() && p.accept("("))
	case p.is("def") || p.is("@"):
		stmt = p.def()
	case p.is("class"):
		stmt = p.class()
	case p.kind == nameToken && p.text == "match" && p.lineEndsWithColon():
		fail(at, "write if and elif", "match statements are not supported")
	default:
		return p.simpleLine(stmts)
	}
	return append(stmts, stmt)
}

func (p *parser) lineEndsWithColon() bool {
	end := slices.IndexFunc(p.tokens, func(t token) bool { return t.kind == newlineToken })
	return p.tokens[end-1].is(":")
}

// block parses a colon and the statements under it.
func (p *parser) block() (stmts []Stmt) {
	p.expect(":")
	if p.kind != newlineToken {
		return p.simpleLine(nil)
	}
	header := p.advance()
	if p.kind != indentToken {
		panic(&Error{Pos: header.Pos, Message: "expected an indented block after this line", Incomplete: p.atEnd()})
	}
	p.nest()
	for p.advance(); p.kind != dedentToken; {
		stmts = p.statement(stmts)
	}
	p.advance()
	p.depth--
	return stmts
}

func (p *parser) atEnd() bool {
	return !slices.ContainsFunc(p.tokens, func(t token) bool { return t.kind != dedentToken && t.kind != endToken })
}

// clause parses the block under keyword, if keyword comes next.
func (p *parser) clause(keyword string) []Stmt {
	if p.accept(keyword) {
		return p.block()
	}
	return nil
}

func (p *parser) ifStatement(at Pos) Stmt {
	stmt := &If{Pos: at, Test: p.named(), Body: p.block()}
	if at = p.Pos; p.accept("elif") {
		p.nest()
		stmt.Else = []Stmt{p.ifStatement(at)}
		p.depth--
	} else {
		stmt.Else = p.clause("else")
	}
	return stmt
}

func (p *parser) tryStatement(at Pos) Stmt {
	stmt := &Try{Pos: at, Body: p.block()}
	for p.is("except") {
		if n := len(stmt.Handlers); n > 0 && stmt.Handlers[n-1].Class == nil {
			fail(stmt.Handlers[n-1].Pos, "", "default 'except:' must be last")
		}
		stmt.Handlers = append(stmt.Handlers, p.handler())
	}
	if stmt.Handlers != nil {
		stmt.Else = p.clause("else")
	}
	if stmt.Finally = p.clause("finally"); stmt.Handlers == nil && stmt.Finally == nil {
		panic(&Error{Pos: at, Message: "expected 'except' or 'finally' block", Incomplete: p.atEnd()})
	}
	return stmt
}

func (p *parser) handler() Handler {
	handler := Handler{Pos: p.advance().Pos}
	if p.is("*") {
		fail(p.Pos, "write a plain except", "except* is not supported")
	}
	if !p.is(":") {
		if handler.Class = p.expression(); p.accept("as") {
			handler.Name = p.name()
		} else if p.is(",") {
			fail(p.Pos, "write except (A, B):", "multiple exception types must be parenthesized")
		}
	}
	handler.Body = p.block()
	return handler
}

// bracketedManagers tells with (a as b, c): from with (a) as b:.
func (p *parser) bracketedManagers() bool {
	if !p.is("(") {
		return false
	}
	depth := 0
	for i, t := range p.tokens {
		if t.is("(") {
			depth++
		} else if t.is(")") {
			if depth--; depth == 0 {
				return i > 1 && p.tokens[i+1].is(":")
			}
		}
	}
	return false
}

func (p *parser) withStatement(at Pos, bracketed bool) Stmt {
	stmt := &With{Pos: at, Manager: p.named()}
	if p.accept("as") {
		stmt.Target = p.target()
	}
	if p.accept(",") && !p.is(")") {
		p.nest()
		stmt.Body = []Stmt{p.withStatement(p.Pos, bracketed)}
		p.depth--
		return stmt
	}
	if bracketed {
		p.expect(")")
	}
	stmt.Body = p.block()
	return stmt
}

func (p *parser) def() Stmt {
	def := &Def{}
	for p.accept("@") {
		if def.Decorators = append(def.Decorators, p.named()); p.kind != newlineToken || len(def.Decorators) > MaxNesting {
			p.unexpected("the end of the line")
		}
		if p.advance(); p.atEnd() {
			panic(&Error{Pos: p.Pos, Message: "expected a def after the decorator", Incomplete: true})
		}
	}
	if p.is("class") {
		refuseClass(p.Pos)
	}
	def.Pos = p.Pos
	p.expect("def")
	def.Name = p.name()
	p.expect("(")
	def.Params = p.params(")")
	p.after("->")
	def.Body = p.block()
	return def
}

func refuseClass(at Pos) {
	fail(at, "keep the data in a dict or a collections.namedtuple, and write plain functions; only an empty exception class works: class MyError(Exception): pass",
		"class definitions are not supported")
}

func (p *parser) class() Stmt {
	class := &ExceptionClass{Pos: p.advance().Pos, Name: p.name()}
	if !p.accept("(") {
		refuseClass(class.Pos)
	}
	bases := p.call(p.Pos, nil).(*Call)
	if class.Bases = bases.Args; len(bases.Args) == 0 || len(bases.Keywords) > 0 || !p.namesExceptions(bases.Args) {
		refuseClass(class.Pos)
	}
	for _, stmt := range p.block() {
		_, empty := stmt.(*Branch)
		if x, ok := stmt.(*ExprStmt); ok {
			_, empty = x.X.(*Constant)
		}
		if !empty {
			refuseClass(class.Pos)
		}
	}
	p.exceptions = append(p.exceptions, class.Name.ID)
	return class
}

// namesExceptions judges by the names alone; the classes are checked when the statement runs.
func (p *parser) namesExceptions(bases []Expr) bool {
	for _, base := range bases {
		name := ""
		switch base := base.(type) {
		case *Name:
			name = base.ID
		case *Attribute:
			name = base.Name
		}
		if !strings.HasSuffix(name, "Error") && !strings.HasSuffix(name, "Exception") && pyvalue.ExceptionNamed(name) == nil && !slices.Contains(p.exceptions, name) {
			return false
		}
	}
	return true
}
