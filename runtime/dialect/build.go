package dialect

import (
	"fmt"
	"strconv"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/runtime/dialect/parse"
)

type (
	expr = syntax.Expr
	stmt = syntax.Stmt
)

// lowerer turns a parsed file into Starlark's tree. What it builds stands at its current position.
type lowerer struct {
	program  *Program
	ns       *Namespace
	m        *Machine
	filename *string
	at       parse.Pos

	// slots names the intrinsics, in the order of program.intrinsics; shared finds them by key.
	slots  []expr
	shared map[slotKey]*syntax.Ident
	temps  int
	depth  int

	scope *scope
	// uses holds the unresolved uses of all open scopes, outermost first.
	uses    []use
	idents  slab[syntax.Ident]
	indexes slab[syntax.IndexExpr]
	parens  slab[syntax.ParenExpr]
	body    *body
	// catching counts the enclosing try statements that expect a missing name or module.
	catching struct{ name, module int }
}

// slab allocates nodes of one kind several at a time.
type slab[T any] []T

func (s *slab[T]) new(node T) *T {
	if len(*s) == cap(*s) {
		*s = make([]T, 0, min(2*cap(*s)+4, 128))
	}
	*s = append(*s, node)
	return &(*s)[len(*s)-1]
}

// slotKey names an intrinsic that all its uses share.
type slotKey struct{ kind, name string }

func newLowerer(ns *Namespace, filename string) *lowerer {
	return &lowerer{
		program: &Program{Defined: map[string]bool{}, result: &cell{}},
		ns:      ns, m: ns.machine, filename: &filename, at: parse.Pos{Line: 1, Col: 1},
		shared: map[slotKey]*syntax.Ident{}, scope: &scope{kind: moduleScope}, body: &body{},
	}
}

func refuse(at parse.Pos, hint, format string, args ...any) {
	panic(&parse.Error{Pos: at, Message: fmt.Sprintf(format, args...), Hint: hint})
}

func (l *lowerer) pos() syntax.Position { return syntax.MakePosition(l.filename, l.at.Line, l.at.Col) }

// labelled is the position of a generated function that shows as label in tracebacks.
func (l *lowerer) labelled(label string) syntax.Position {
	return syntax.MakePosition(new(*l.filename+labelMark+label), l.at.Line, l.at.Col)
}

// slot makes v available to the program.
func (l *lowerer) slot(v value) *syntax.Ident {
	id := l.ident("$" + strconv.Itoa(len(l.slots)))
	l.slots = append(l.slots, id)
	l.program.intrinsics = append(l.program.intrinsics, v)
	return id
}

// sharedSlot is slot, made once for each key. Each use gets its own position: Starlark's
// line table pays for the distance between neighbours, which made long files quadratic.
func (l *lowerer) sharedSlot(kind, name string, build func() value) *syntax.Ident {
	key := slotKey{kind, name}
	id := l.shared[key]
	if id == nil {
		id = l.slot(build())
		l.shared[key] = id
	}
	return l.ident(id.Name)
}

// act calls fn, and gives True. All uses of one name share the first one's fn.
func (l *lowerer) act(name string, fn func() error) expr {
	return &syntax.UnaryExpr{OpPos: l.pos(), Op: syntax.PLUS, X: l.sharedSlot("action", name, func() value { return &action{act: fn} })}
}

// apply1 gives fn(x). All uses of one name share the first one's fn; "" shares nothing.
func (l *lowerer) apply1(name string, x expr, fn func(x value) (value, error)) expr {
	if name == "" {
		return l.index(l.slot(&unary{apply: fn}), x)
	}
	return l.index(l.sharedSlot("unary", name, func() value { return &unary{apply: fn} }), x)
}

// apply2 gives fn(x, y), sharing as apply1 does.
func (l *lowerer) apply2(name string, x, y expr, fn func(x, y value) (value, error)) expr {
	if name == "" {
		return l.index(l.index(l.slot(&binary{machine: l.m, apply: fn}), x), y)
	}
	return l.index(l.index(l.sharedSlot("binary", name, func() value { return &binary{machine: l.m, apply: fn} }), x), y)
}

func (l *lowerer) ident(name string) *syntax.Ident {
	return l.idents.new(syntax.Ident{NamePos: l.pos(), Name: name})
}

// temp returns the name of a new variable that no script can mention.
func (l *lowerer) temp() string {
	l.temps++
	return "$t" + strconv.Itoa(l.temps) + "$"
}

func (l *lowerer) index(x, y expr) expr {
	return l.indexes.new(syntax.IndexExpr{X: x, Lbrack: l.pos(), Y: y})
}
func (l *lowerer) tuple(items ...expr) expr { return &syntax.TupleExpr{Lparen: l.pos(), List: items} }
func (l *lowerer) not(x expr) expr          { return &syntax.UnaryExpr{OpPos: l.pos(), Op: syntax.NOT, X: x} }
func (l *lowerer) none() expr               { return l.constant(starlark.None) }
func (l *lowerer) number(n int) expr        { return l.constant(starlark.MakeInt(n)) }

func (l *lowerer) native(op syntax.Token, x, y expr) expr {
	return &syntax.BinaryExpr{X: x, OpPos: l.pos(), Op: op, Y: y}
}

func (l *lowerer) call(fn expr, args ...expr) expr {
	return &syntax.CallExpr{Fn: fn, Lparen: l.pos(), Args: args}
}

func (l *lowerer) constant(v value) expr {
	switch v := v.(type) {
	case starlark.String:
		return &syntax.Literal{Token: syntax.STRING, TokenPos: l.pos(), Value: string(v)}
	case starlark.Int:
		if n, ok := v.Int64(); ok {
			return &syntax.Literal{Token: syntax.INT, TokenPos: l.pos(), Value: n}
		}
	case starlark.NoneType, starlark.Bool:
		return l.sharedSlot("constant", v.String(), func() value { return v })
	}
	return l.slot(v)
}

// binding gives a generated variable its value.
type binding struct {
	name  string
	value expr
}

// let evaluates bindings in order, then x.
func (l *lowerer) let(bindings []binding, x expr) expr {
	if len(bindings) == 0 {
		return x
	}
	once := &syntax.Comprehension{Lbrack: l.pos(), Body: x}
	for _, b := range bindings {
		once.Clauses = append(once.Clauses, &syntax.ForClause{For: l.pos(), Vars: l.ident(b.name), X: l.tuple(b.value)})
	}
	return l.index(once, l.number(0))
}

func (l *lowerer) emit(s ...stmt) { l.body.stmts = append(l.body.stmts, s...) }
func (l *lowerer) do(x expr)      { l.emit(&syntax.ExprStmt{X: x}) }

func (l *lowerer) set(target, x expr) {
	l.emit(&syntax.AssignStmt{OpPos: l.pos(), Op: syntax.EQ, LHS: target, RHS: x})
}

// keep stores x in a new variable, and returns its name.
func (l *lowerer) keep(x expr) string {
	name := l.temp()
	l.set(l.ident(name), x)
	return name
}

// collect returns the statements that fill emits, or a pass.
func (l *lowerer) collect(fill func()) []stmt {
	b := l.body
	outer := b.stmts
	b.stmts = nil
	if fill(); b.stmts == nil {
		l.emit(&syntax.BranchStmt{Token: syntax.PASS, TokenPos: l.pos()})
	}
	inner := b.stmts
	b.stmts = outer
	return inner
}

// when emits an if; otherwise may be nil.
func (l *lowerer) when(test expr, then, otherwise func()) {
	s := &syntax.IfStmt{If: l.pos(), Cond: test, True: l.collect(then)}
	if otherwise != nil {
		s.False = l.collect(otherwise)
	}
	l.emit(s)
}
