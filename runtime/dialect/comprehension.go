package dialect

import (
	"slices"
	"strconv"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/dialect/parse"
)

func (l *lowerer) iterate(x expr) expr { return l.apply1("iterate", x, l.m.iterate) }
func (l *lowerer) checked(x expr) expr { return l.apply1("check", x, l.m.check) }

func (l *lowerer) comprehension(x *parse.Comprehension) expr {
	source := l.expr(x.Clauses[0].Iter)
	switch x.Kind {
	case parse.GeneratorKind:
		return l.generatorExpr(x, source)
	case parse.SetKind:
		return l.toSet(l.listOf(x, source))
	case parse.DictKind:
		return l.apply1("dict", l.listOf(x, source), fromPairs)
	}
	return l.listOf(x, source)
}

// listOf gives the comprehension's items as a list; source is its first iterable.
func (l *lowerer) listOf(x *parse.Comprehension, source expr) expr {
	s := l.openScope(listScope)
	first := &syntax.ParenExpr{Lparen: l.pos(), X: source}
	list := &syntax.Comprehension{Lbrack: l.pos()}
	add := func(target, iterable expr) {
		list.Clauses = append(list.Clauses, &syntax.ForClause{For: l.pos(), Vars: target, X: iterable})
	}
	for i, clause := range x.Clauses {
		iterable := expr(first)
		if i > 0 {
			iterable = l.expr(clause.Iter)
		}
		if shape, leaves := patternOf(clause.Target); shape == nil {
			add(l.target(clause.Target), l.iterate(iterable))
		} else {
			add(l.targets(leaves), l.unpackEach(shape, iterable))
		}
		for _, test := range clause.Ifs {
			list.Clauses = append(list.Clauses, &syntax.IfClause{If: l.pos(), Cond: l.expr(test)})
		}
	}
	list.Body = l.expr(x.Item)
	l.closeScope()
	if l.at = x.Pos; !slices.ContainsFunc(s.order, func(v *variable) bool { return v.captured }) {
		return l.checked(list)
	}
	// Each run of the comprehension needs variables of its own for its closures to keep.
	name := l.temp()
	first.X = l.ident(name)
	return l.call(&syntax.LambdaExpr{Lambda: l.labelled("<listcomp>"), Params: []expr{l.ident(name)}, Body: l.checked(list)}, source)
}

// generatorExpr needs no coroutine: each for clause becomes a function from one
// item to the result, to skipped, or to the generator of the next clause.
func (l *lowerer) generatorExpr(x *parse.Comprehension, source expr) expr {
	s := l.openScope(generatorScope)
	steps := make([]generatorStep, len(x.Clauses))
	for i, clause := range x.Clauses {
		if i > 0 {
			steps[i].source = l.expr(clause.Iter)
		}
		steps[i].shape, steps[i].leaves = patternOf(clause.Target)
		for _, leaf := range steps[i].leaves {
			name, ok := leaf.(*parse.Name)
			if !ok {
				refuse(leaf.At(), "loop over a plain variable", "a generator expression can only assign to names")
			}
			s.bind(name.ID)
		}
		steps[i].tests = l.exprs(clause.Ifs)
	}
	result := l.expr(x.Item)
	l.closeScope()
	l.at = x.Pos
	cells, sourceName := l.boxes(s), l.temp()
	if steps[0].source = source; cells != nil {
		steps[0].source = l.ident(sourceName)
	}
	for i, step := range slices.Backward(steps) {
		result = l.generatorClause(s, step, result, i < len(steps)-1)
	}
	if cells == nil {
		return result
	}
	return l.call(&syntax.LambdaExpr{Lambda: l.labelled("<genexpr>"), Params: []expr{l.ident(sourceName)}, Body: l.let(cells, result)}, source)
}

type generatorStep struct {
	source expr
	shape  *pattern
	leaves []parse.Expr
	tests  []expr
}

// skipped is what a clause's function returns for an item that its ifs reject.
type skipped struct{ intrinsic }

func (l *lowerer) generatorClause(s *scope, step generatorStep, result expr, nested bool) expr {
	for _, test := range slices.Backward(step.tests) {
		result = &syntax.CondExpr{If: l.pos(), Cond: test, True: result, False: l.sharedSlot("skipped", "", func() value { return skipped{} })}
	}
	var params, stores []expr
	for i, leaf := range step.leaves {
		name := leaf.(*parse.Name).ID
		if slices.ContainsFunc(step.leaves[i+1:], func(later parse.Expr) bool { return later.(*parse.Name).ID == name }) {
			name = l.temp()
		} else if s.variables[name].boxed {
			stores = append(stores, l.index(l.ident(boxName(name)), l.ident(name)))
		}
		params = append(params, l.ident(name))
	}
	if stores != nil {
		result = l.native(syntax.AND, l.tuple(stores...), result)
	}
	fn, shape := &syntax.LambdaExpr{Lambda: l.labelled("<genexpr>"), Params: params, Body: result}, step.shape
	run := l.m.run
	return l.apply2("generate "+shape.String()+strconv.FormatBool(nested), step.source, fn, func(source, fn value) (value, error) {
		next, err := pyvalue.Iter(source)
		g := &clauseRun{run: run, next: next, fn: fn, shape: shape, nested: nested}
		return pyvalue.NewGeneratorExpression(g.advance), err
	})
}

// clauseRun is one run of a generator expression's for clause.
type clauseRun struct {
	run    *pyvalue.Run
	next   pyvalue.Next
	fn     value
	shape  *pattern
	nested bool
	inner  *pyvalue.Generator
	args   starlark.Tuple
}

func (g *clauseRun) advance(thread *thread) (value, error) {
	for {
		if g.inner != nil {
			if item, err := g.inner.Next(thread); item != nil || err != nil {
				return item, err
			}
		}
		g.run.GiveWay()
		item, err := g.next(thread)
		if item == nil || err != nil {
			return nil, err
		}
		if g.args, err = g.shape.flatten(thread, g.args[:0], item); err != nil {
			return nil, err
		}
		if item, err = starlark.Call(thread, g.fn, g.args, nil); err != nil {
			return nil, err
		}
		if _, skip := item.(skipped); skip {
			continue
		} else if !g.nested {
			return item, nil
		}
		g.inner = item.(*pyvalue.Generator)
	}
}
