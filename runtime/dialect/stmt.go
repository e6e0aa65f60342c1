package dialect

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/dialect/parse"
)

// body is the Starlark function whose statements are being emitted.
type body struct {
	stmts []stmt
	// loops holds, for each open loop, the variable that a break clears so that its else is skipped, or "".
	loops []string
	// block is set if the function holds the clauses of a try or a with.
	block *block
}

func (l *lowerer) module(stmts []parse.Stmt) []stmt {
	if len(stmts) > 0 {
		if doc, ok := docstring(stmts); ok {
			l.ns.Set("__doc__", doc)
		}
		l.stmts(stmts)
		if _, ok := stmts[len(stmts)-1].(*parse.ExprStmt); ok {
			if last, ok := l.body.stmts[len(l.body.stmts)-1].(*syntax.ExprStmt); ok {
				last.X = l.index(l.slot(l.program.result), last.X)
			}
		}
	}
	l.closeModule()
	code := l.body.stmts
	l.at = parse.Pos{Line: 1, Col: 1}
	return slices.Concat(l.collect(func() { l.set(l.tuple(l.slots...), l.ident(intrinsicsName)) }), code)
}

func (l *lowerer) stmts(stmts []parse.Stmt) {
	outer := l.at
	for _, s := range stmts {
		l.at = s.At()
		l.stmt(s)
	}
	l.at = outer
}

// then returns a function that emits stmts, or nil if there are none.
func (l *lowerer) then(stmts []parse.Stmt) func() {
	if stmts == nil {
		return nil
	}
	return func() { l.stmts(stmts) }
}

func (l *lowerer) stmt(s parse.Stmt) {
	switch s := s.(type) {
	case *parse.ExprStmt:
		if !l.load(s.X) {
			l.do(l.expr(s.X))
		}
	case *parse.Assign:
		l.assign(s)
	case *parse.Update:
		l.update(s)
	case *parse.If:
		l.when(l.expr(s.Test), l.then(s.Body), l.then(s.Else))
	case *parse.Loop:
		l.loop(s)
	case *parse.Branch:
		l.branch(s.Op)
	case *parse.Return:
		if l.scope.kind != functionScope {
			refuse(s.Pos, "print the result, or end the script with sys.exit()", "'return' outside function")
		}
		l.leave(l.optional(s.Value))
	case *parse.Def:
		l.def(s)
	case *parse.Try:
		l.try(s)
	case *parse.With:
		l.with(s)
	case *parse.Raise:
		l.raise(s)
	case *parse.Assert:
		l.when(l.not(l.expr(s.Test)), func() { l.failAssertion(s.Message) }, nil)
	case *parse.Delete:
		l.del(s.Target)
	case *parse.Declare:
		l.declare(s)
	case *parse.Import:
		l.importStmt(s)
	case *parse.ExceptionClass:
		l.exceptionClass(s)
	default:
		panic(fmt.Sprintf("unexpected statement %T", s))
	}
}

func (l *lowerer) loop(s *parse.Loop) {
	unbroken := ""
	if s.Else != nil {
		unbroken = l.keep(l.constant(starlark.True))
	}
	head := l.expr(s.Head)
	l.body.loops = append(l.body.loops, unbroken)
	if s.Target == nil {
		run := l.m.run
		repeat := l.act("repeat", func() error {
			run.GiveWay()
			return nil
		})
		l.emit(&syntax.WhileStmt{While: l.pos(), Cond: l.native(syntax.AND, repeat, head), Body: l.collect(l.then(s.Body))})
	} else {
		loop := &syntax.ForStmt{For: l.pos()}
		if shape, leaves := patternOf(s.Target); shape == nil {
			loop.Vars, loop.X = l.target(s.Target), l.iterate(head)
		} else {
			loop.Vars, loop.X = l.targets(leaves), l.unpackEach(shape, head)
		}
		loop.Body = l.collect(l.then(s.Body))
		l.emit(loop)
		l.do(l.checked(l.none()))
	}
	l.body.loops = l.body.loops[:len(l.body.loops)-1]
	if s.Else != nil {
		l.when(l.ident(unbroken), l.then(s.Else), nil)
	}
}

func (l *lowerer) branch(op syntax.Token) {
	switch loops := l.body.loops; {
	case op == syntax.PASS:
	case len(loops) > 0:
		if unbroken := loops[len(loops)-1]; unbroken != "" && op == syntax.BREAK {
			l.set(l.ident(unbroken), l.constant(starlark.False))
		}
		l.emit(&syntax.BranchStmt{Token: op, TokenPos: l.pos()})
	case l.body.block != nil:
		l.body.block.branches[op] = l.at
		l.returns(l.number(int(op)))
	default:
		refuse(l.at, "", "'%s' outside loop", op)
	}
}

func (l *lowerer) returns(x expr) { l.emit(&syntax.ReturnStmt{Return: l.pos(), Result: x}) }

// leave returns x from the script's function, through any blocks on the way.
func (l *lowerer) leave(x expr) {
	if b := l.body.block; b != nil {
		b.leaves, x = true, l.tuple(x)
	}
	l.returns(x)
}

func (l *lowerer) raise(s *parse.Raise) {
	run := l.m.run
	switch {
	case s.Value == nil:
		l.do(l.apply1("raise again", l.none(), func(value) (value, error) {
			if e := pyvalue.Handling(run.Current()); e != nil {
				return nil, e
			}
			return nil, pyvalue.Errorf(pyvalue.RuntimeError, "No active exception to reraise")
		}))
	case s.Cause == nil:
		l.do(l.apply1("raise", l.expr(s.Value), func(v value) (value, error) { return nil, raise(run.Current(), v, nil) }))
	default:
		l.do(l.apply2("raise", l.expr(s.Value), l.expr(s.Cause), func(v, cause value) (value, error) {
			return nil, raise(run.Current(), v, cause)
		}))
	}
}

func raise(thread *thread, v, cause value) error {
	e, err := pyvalue.Instantiate(thread, v)
	if err != nil {
		return err
	}
	if handling := pyvalue.Handling(thread); handling != e && e.Context == nil {
		e.Context = handling
	}
	if cause != nil {
		if e.Cause, e.HideContext = nil, true; cause != starlark.None {
			if e.Cause, err = pyvalue.Instantiate(thread, cause); err != nil {
				return err
			}
		}
	}
	return e
}

func (l *lowerer) failAssertion(message parse.Expr) {
	var args []expr
	if message != nil {
		args = append(args, l.expr(message))
	}
	l.do(l.apply1("assert", l.tuple(args...), func(args value) (value, error) {
		return nil, pyvalue.NewException(pyvalue.AssertionError, args.(starlark.Tuple)...)
	}))
}

func (l *lowerer) exceptionClass(s *parse.ExceptionClass) {
	name, module := s.Name.ID, l.ns.name
	l.set(l.target(s.Name), l.apply1("", l.items(s.Bases), func(v value) (value, error) {
		var bases []*pyvalue.Class
		for _, base := range v.(starlark.Tuple) {
			class, ok := base.(*pyvalue.Class)
			if !ok || !class.Extends(pyvalue.BaseException) {
				return nil, pyvalue.Errorf(pyvalue.TypeError, "class %s can only extend exceptions, not %s", name, pyvalue.Repr(base))
			}
			bases = append(bases, class)
		}
		return &pyvalue.Class{ClassName: name, Module: module, Base: bases[0], Mixins: bases[1:]}, nil
	}))
}
