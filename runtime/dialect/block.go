package dialect

import (
	"cmp"
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/dialect/parse"
)

// block is the function that holds the clauses of a try or a with, so that Go can
// see them fail. It returns None at its end, a 1-tuple for return, or the number
// of the token for break and continue; the statement then does that in its stead.
type block struct {
	leaves   bool
	branches map[syntax.Token]parse.Pos
}

// The parameters of a block: which clause to run, and the exception or the value of the with.
const (
	clauseParam = "$clause$"
	valueParam  = "$value$"
)

// The clauses of a try.
const (
	bodyClause = iota
	exceptClause
	elseClause
	finallyClause
)

// runBlock emits fill's statements as a block, then run(block), then whatever the block asked for.
func (l *lowerer) runBlock(fill func(), run func(block expr) expr) {
	outer, b := l.body, &block{branches: map[syntax.Token]parse.Pos{}}
	l.body = &body{block: b}
	stmts := l.collect(fill)
	l.body = outer
	l.emit(&syntax.DefStmt{Def: l.pos(), Name: l.ident(blockName), Params: []expr{l.ident(clauseParam), l.ident(valueParam)}, Body: stmts})
	outcome, at := l.keep(run(l.ident(blockName))), l.at
	for _, op := range []syntax.Token{syntax.BREAK, syntax.CONTINUE} {
		if where, ok := b.branches[op]; ok {
			l.at = where
			l.when(l.native(syntax.EQL, l.ident(outcome), l.number(int(op))), func() { l.branch(op) }, nil)
		}
	}
	if l.at = at; b.leaves {
		l.when(l.ident(outcome), func() { l.leave(l.index(l.ident(outcome), l.number(0))) }, nil)
	}
}

func (l *lowerer) try(s *parse.Try) {
	clause := func(n int, fill func()) {
		if fill != nil {
			l.when(l.native(syntax.EQL, l.ident(clauseParam), l.number(n)), func() {
				fill()
				l.returns(l.none())
			}, nil)
		}
	}
	t := tryRun{run: l.m.run, catches: s.Handlers != nil, hasElse: s.Else != nil, hasFinally: s.Finally != nil}
	l.runBlock(func() {
		outer := l.catching
		for _, handler := range s.Handlers {
			l.noteExpected(handler.Class)
		}
		clause(bodyClause, l.then(s.Body))
		l.catching = outer
		clause(elseClause, l.then(s.Else))
		clause(finallyClause, l.then(s.Finally))
		for _, handler := range s.Handlers {
			l.handler(handler)
		}
		l.at = s.Pos
		l.returns(l.constant(starlark.False))
	}, func(block expr) expr {
		return l.apply1(fmt.Sprint("try", t.catches, t.hasElse, t.hasFinally), block, t.execute)
	})
}

// noteExpected lets a script test for a name or a module by catching the error.
func (l *lowerer) noteExpected(class parse.Expr) {
	switch class := class.(type) {
	case *parse.Display:
		for _, item := range class.Items {
			l.noteExpected(item)
		}
	case *parse.Name:
		switch class.ID {
		case "NameError":
			l.catching.name++
		case "ImportError", "ModuleNotFoundError":
			l.catching.module++
		}
	}
}

func (l *lowerer) handler(h parse.Handler) {
	l.at = h.Pos
	handle := func() {
		if h.Name != nil {
			l.set(l.target(h.Name), l.ident(valueParam))
		}
		if l.stmts(h.Body); h.Name != nil {
			l.do(l.apply1("unbind", l.variable(h.Name, boxing), unbind))
		}
		l.returns(l.none())
	}
	if h.Class == nil {
		handle()
	} else {
		l.when(l.apply2("catches", l.ident(valueParam), l.expr(h.Class), catches), handle, nil)
	}
}

func catches(raised, classes value) (value, error) {
	choices, ok := classes.(starlark.Tuple)
	if !ok {
		choices = starlark.Tuple{classes}
	}
	found := false
	for _, choice := range choices {
		class, ok := choice.(*pyvalue.Class)
		if !ok || !class.Extends(pyvalue.BaseException) {
			return nil, pyvalue.Errorf(pyvalue.TypeError, "catching classes that do not inherit from BaseException is not allowed")
		}
		found = found || pyvalue.IsInstance(raised, class)
	}
	return starlark.Bool(found), nil
}

// tryRun runs the block of one try statement, whose except clause returns False if no handler fits.
type tryRun struct {
	run                          *pyvalue.Run
	catches, hasElse, hasFinally bool
}

func runClause(thread *thread, block value, clause int, v value) (value, error) {
	return pyvalue.Call(thread, block, starlark.MakeInt(clause), v)
}

// handling runs a clause while e is the exception being handled.
func handling(thread *thread, block value, clause int, e *pyvalue.Exception) (outcome value, err error) {
	err = pyvalue.Handle(thread, e, func() error {
		outcome, err = runClause(thread, block, clause, e)
		return err
	})
	return outcome, err
}

func (t tryRun) execute(block value) (value, error) {
	thread := t.run.Current()
	outcome, err := runClause(thread, block, bodyClause, starlark.None)
	switch {
	case err != nil && t.catches && pyvalue.Stopped(thread) == nil:
		e := pyvalue.AsException(err)
		if outcome, err = handling(thread, block, exceptClause, e); outcome == starlark.False {
			err = e
		}
	case err == nil && outcome == starlark.None && t.hasElse:
		outcome, err = runClause(thread, block, elseClause, starlark.None)
	}
	if !t.hasFinally {
		return outcome, err
	}
	return finally(thread, block, outcome, err)
}

// finally runs that clause. What it raises or returns replaces the earlier outcome, unless the thread must stop.
func finally(thread *thread, block, outcome value, err error) (value, error) {
	if stop := pyvalue.Stopped(thread); stop != nil {
		pyvalue.CleanUp(thread, func() { _, _ = runClause(thread, block, finallyClause, starlark.None) })
		return nil, cmp.Or(err, stop)
	}
	var last value
	var lastErr error
	if err == nil {
		last, lastErr = runClause(thread, block, finallyClause, starlark.None)
	} else {
		e := pyvalue.AsException(err)
		err = e
		last, lastErr = handling(thread, block, finallyClause, e)
	}
	if lastErr != nil || last != starlark.None {
		return last, lastErr
	}
	return outcome, err
}

func (l *lowerer) with(s *parse.With) {
	run, manager := l.m.run, l.expr(s.Manager)
	l.runBlock(func() {
		if s.Target != nil {
			l.assignTo(s.Target, l.ident(valueParam))
		}
		l.stmts(s.Body)
	}, func(block expr) expr {
		return l.apply2("with", manager, block, func(manager, block value) (value, error) { return with(run.Current(), manager, block) })
	})
}

func with(thread *thread, v, block value) (value, error) {
	manager, ok := v.(pyvalue.ContextManager)
	if !ok {
		return nil, pyvalue.Errorf(pyvalue.TypeError, "'%s' object does not support the context manager protocol", pyvalue.TypeName(v))
	}
	entered, err := manager.Enter(thread)
	if err != nil {
		return nil, err
	}
	outcome, err := runClause(thread, block, bodyClause, entered)
	if stop := pyvalue.Stopped(thread); stop != nil {
		pyvalue.CleanUp(thread, func() { _, _ = manager.Exit(thread, pyvalue.NewException(pyvalue.KeyboardInterrupt)) })
		return nil, cmp.Or(err, stop)
	}
	if err == nil {
		_, err = manager.Exit(thread, nil)
		return outcome, err
	}
	raised := pyvalue.AsException(err)
	return starlark.None, pyvalue.Handle(thread, raised, func() error {
		swallow, err := manager.Exit(thread, raised)
		if err == nil && !swallow {
			return raised
		}
		return err
	})
}
