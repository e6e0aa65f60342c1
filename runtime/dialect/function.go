package dialect

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/dialect/parse"
)

const generatorName = "$generator$"

// openFunction lowers params in the current scope, then opens the function's own.
func (l *lowerer) openFunction(kind scopeKind, params []parse.Param) ([]expr, *scope) {
	lowered := make([]expr, len(params))
	for i, param := range params {
		switch lowered[i] = l.ident(param.Name); {
		case param.Name == "":
			lowered[i] = &syntax.UnaryExpr{OpPos: l.pos(), Op: syntax.STAR}
		case param.Stars == 1:
			lowered[i] = &syntax.UnaryExpr{OpPos: l.pos(), Op: syntax.STAR, X: lowered[i]}
		case param.Stars == 2:
			lowered[i] = &syntax.UnaryExpr{OpPos: l.pos(), Op: syntax.STARSTAR, X: lowered[i]}
		case param.Default != nil:
			lowered[i] = l.native(syntax.EQ, lowered[i], l.expr(param.Default))
		}
	}
	s := l.openScope(kind)
	for _, param := range params {
		if param.Name != "" {
			s.bind(param.Name).given = true
		}
	}
	return lowered, s
}

// enter starts a function that calls others. It is true, unless calls are nested too deeply.
func (l *lowerer) enter() expr {
	run := l.m.run
	return l.act("enter", func() error {
		run.GiveWay()
		return run.CheckDepth(countsAsCall)
	})
}

func (l *lowerer) lambda(x *parse.Lambda) expr {
	params, s := l.openFunction(lambdaScope, x.Params)
	result := l.expr(x.Body)
	l.closeScope()
	if l.at = x.Pos; s.calls {
		result = l.native(syntax.AND, l.enter(), result)
	}
	return &syntax.LambdaExpr{Lambda: l.pos(), Params: params, Body: l.let(l.boxes(s), result)}
}

func docstring(stmts []parse.Stmt) (starlark.String, bool) {
	if s, ok := stmts[0].(*parse.ExprStmt); ok {
		if c, ok := s.X.(*parse.Constant); ok {
			doc, ok := c.Value.(starlark.String)
			return doc, ok
		}
	}
	return "", false
}

func (l *lowerer) def(d *parse.Def) {
	decorators := make([]string, len(d.Decorators))
	for i, decorator := range d.Decorators {
		decorators[i] = l.keep(l.expr(decorator))
	}
	params, s := l.openFunction(functionScope, d.Params)
	outer := l.body
	l.body = &body{}
	code := l.collect(l.then(d.Body))
	l.closeScope()
	l.at = d.Pos
	stmts := l.collect(func() {
		if doc, ok := docstring(d.Body); ok {
			l.do(l.constant(doc))
		}
		if s.yields {
			l.generatorBody(d.Name.ID, s, code)
		} else {
			l.functionBody(s, code)
		}
	})
	l.body = outer
	// The def binds a plain Starlark variable, which is the script's own unless that lives in a cell.
	l.emit(&syntax.DefStmt{Def: l.pos(), Name: l.ident(d.Name.ID), Params: params, Body: stmts})
	fn := expr(l.ident(d.Name.ID))
	for _, decorator := range slices.Backward(decorators) {
		fn = l.call(l.ident(decorator), fn)
	}
	l.set(l.target(d.Name), fn)
}

func (l *lowerer) functionBody(s *scope, code []stmt) {
	if s.calls {
		l.do(l.enter())
	}
	for _, box := range l.boxes(s) {
		l.set(l.ident(box.name), box.value)
	}
	l.emit(code...)
}

// generatorBody moves the code to an inner function, which gets the same arguments when the generator starts.
func (l *lowerer) generatorBody(name string, s *scope, code []stmt) {
	var params, args []expr
	for _, v := range s.order {
		if v.given {
			params, args = append(params, l.ident(v.name)), append(args, l.ident(v.name))
		}
	}
	stmts := l.collect(func() { l.functionBody(s, code) })
	l.emit(&syntax.DefStmt{Def: l.labelled(name), Name: l.ident(generatorName), Params: params, Body: stmts})
	m := l.m
	l.returns(l.apply2("", l.ident(generatorName), l.tuple(args...), func(fn, args value) (value, error) {
		m.newest, m.born = pyvalue.NewGenerator(name, fn, args.(starlark.Tuple)), m.run.Current().Steps
		return m.newest, nil
	}))
}
