package dialect

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/dialect/parse"
)

// maxChain bounds the depth of one expression, such as a sum of that many terms.
const maxChain = 5000

func (l *lowerer) expr(x parse.Expr) expr {
	outer := l.at
	l.at = x.At()
	if l.depth++; l.depth > maxChain {
		refuse(l.at, "split it up, or join a list of the parts", "the expression is nested too deeply")
	}
	lowered := l.dispatch(x)
	l.depth--
	l.at = outer
	return lowered
}

// optional lowers x, or gives None if it was left out.
func (l *lowerer) optional(x parse.Expr) expr {
	if x == nil {
		return l.none()
	}
	return l.expr(x)
}

func (l *lowerer) dispatch(x parse.Expr) expr {
	switch x := x.(type) {
	case *parse.Name:
		return l.variable(x, reading)
	case *parse.Constant:
		return l.constant(x.Value)
	case *parse.Call:
		return l.callExpr(x)
	case *parse.Attribute:
		return l.attribute(l.expr(x.X), x.Name)
	case *parse.Subscript:
		return l.item(l.expr(x.X), l.expr(x.Key))
	case *parse.Slice:
		return l.slice(x)
	case *parse.Unary:
		return l.unary(x)
	case *parse.Binary:
		if x.Op == syntax.AND || x.Op == syntax.OR {
			return l.native(x.Op, l.expr(x.X), l.expr(x.Y))
		}
		return l.operate(x.Op.String(), l.expr(x.X), x.Y, arithmetic(x.Op))
	case *parse.Compare:
		return l.compare(x)
	case *parse.Conditional:
		return &syntax.CondExpr{If: l.pos(), Cond: l.expr(x.Test), True: l.expr(x.Then), False: l.expr(x.Else)}
	case *parse.FString:
		return l.apply1("join", l.tuple(l.exprs(x.Parts)...), join)
	case *parse.Field:
		return l.field(x)
	case *parse.Display:
		return l.display(x)
	case *parse.Dict:
		return l.dict(x)
	case *parse.Comprehension:
		return l.comprehension(x)
	case *parse.Lambda:
		return l.lambda(x)
	case *parse.Walrus:
		return l.walrus(x)
	case *parse.Yield:
		return l.yield(x)
	case *parse.Starred:
		refuse(x.Pos, "put it in a list, a tuple or a call", "can't use starred expression here")
	}
	panic(fmt.Sprintf("unexpected expression %T", x))
}

func (l *lowerer) exprs(xs []parse.Expr) []expr {
	lowered := make([]expr, len(xs))
	for i, x := range xs {
		lowered[i] = l.expr(x)
	}
	return lowered
}

// attribute is x.name, to read or to assign to.
func (l *lowerer) attribute(x expr, name string) expr {
	return l.index(l.sharedSlot("attribute", name, func() value {
		return &unary{
			apply: func(x value) (value, error) { return pyvalue.GetAttr(x, name) },
			store: func(x, v value) error { return pyvalue.SetAttr(x, name, v) },
		}
	}), x)
}

// item is x[key], to read or to assign to.
func (l *lowerer) item(x, key expr) expr {
	run := l.m.run
	return l.index(l.index(l.sharedSlot("item", "", func() value {
		return &binary{
			machine: l.m,
			apply:   func(x, key value) (value, error) { return pyvalue.GetItem(run.Current(), x, key) },
			store:   func(x, key, v value) error { return pyvalue.SetItem(run.Current(), x, key, v) },
		}
	}), x), key)
}

func (l *lowerer) slice(x *parse.Slice) expr {
	if x.Step == nil {
		return l.apply2("slice", l.optional(x.Start), l.optional(x.Stop), func(start, stop value) (value, error) {
			return &pyvalue.Slice{Start: start, Stop: stop, Step: starlark.None}, nil
		})
	}
	return l.apply1("slice", l.tuple(l.optional(x.Start), l.optional(x.Stop), l.expr(x.Step)), func(v value) (value, error) {
		parts := v.(starlark.Tuple)
		return &pyvalue.Slice{Start: parts[0], Stop: parts[1], Step: parts[2]}, nil
	})
}

func (l *lowerer) unary(x *parse.Unary) expr {
	op := x.Op
	if op == syntax.NOT {
		return l.not(l.expr(x.X))
	}
	if c, ok := x.X.(*parse.Constant); ok {
		if folded, err := pyvalue.Unary(op, c.Value); err == nil {
			return l.constant(folded)
		}
	}
	return l.apply1(op.String(), l.expr(x.X), func(x value) (value, error) { return pyvalue.Unary(op, x) })
}

func arithmetic(op syntax.Token) func(x, y value) (value, error) {
	return func(x, y value) (value, error) { return pyvalue.Binary(op, x, y) }
}

// operate gives fn(x, y). A constant y goes into the intrinsic, which saves two instructions.
func (l *lowerer) operate(name string, x expr, y parse.Expr, fn func(x, y value) (value, error)) expr {
	if c, ok := y.(*parse.Constant); ok {
		y := c.Value
		site := l.sharedSlot(name, y.Type()+" "+y.String(), func() value {
			return &unary{apply: func(x value) (value, error) { return fn(x, y) }}
		})
		return l.index(site, x)
	}
	return l.apply2(name, x, l.expr(y), fn)
}

func (m *Machine) comparison(op syntax.Token) (name string, fn func(x, y value) (value, error)) {
	switch op {
	case parse.Is:
		return "is", func(x, y value) (value, error) { return starlark.Bool(pyvalue.Is(x, y)), nil }
	case parse.IsNot:
		return "is not", func(x, y value) (value, error) { return starlark.Bool(!pyvalue.Is(x, y)), nil }
	case syntax.IN, syntax.NOT_IN:
		return op.String(), func(x, y value) (value, error) {
			found, err := pyvalue.Contains(m.run.Current(), y, x)
			return starlark.Bool(found == (op == syntax.IN)), err
		}
	}
	return op.String(), func(x, y value) (value, error) {
		result, err := pyvalue.Compare(op, x, y)
		return starlark.Bool(result), err
	}
}

func (l *lowerer) compare(x *parse.Compare) expr {
	if len(x.Ops) > parse.MaxNesting {
		refuse(x.Pos, "", "a chain may have %d comparisons", parse.MaxNesting)
	}
	return l.chain(l.expr(x.Operands[0]), x.Ops, x.Operands[1:])
}

// chain evaluates each operand once, and stops at the first comparison that fails.
func (l *lowerer) chain(left expr, ops []syntax.Token, operands []parse.Expr) expr {
	name, fn := l.m.comparison(ops[0])
	if len(ops) == 1 {
		return l.operate(name, left, operands[0], fn)
	}
	switch middle := operands[0].(type) {
	case *parse.Name, *parse.Constant:
		return l.native(syntax.AND, l.operate(name, left, middle, fn), l.chain(l.expr(middle), ops[1:], operands[1:]))
	}
	a, b := binding{l.temp(), left}, binding{l.temp(), l.expr(operands[0])}
	first := l.apply2(name, l.ident(a.name), l.ident(b.name), fn)
	return l.let([]binding{a, b}, l.native(syntax.AND, first, l.chain(l.ident(b.name), ops[1:], operands[1:])))
}

func join(parts value) (value, error) {
	size := 0
	for _, part := range parts.(starlark.Tuple) {
		size += len(part.(starlark.String))
	}
	if err := pyvalue.Reserve(size); err != nil {
		return nil, err
	}
	var out strings.Builder
	out.Grow(size)
	for _, part := range parts.(starlark.Tuple) {
		out.WriteString(string(part.(starlark.String)))
	}
	return starlark.String(out.String()), nil
}

func format(v, spec value) (value, error) {
	if _, ok := v.(starlark.String); ok && spec == starlark.String("") {
		return v, nil
	}
	s, err := pyvalue.Format(v, string(spec.(starlark.String)))
	return starlark.String(s), err
}

func (l *lowerer) field(x *parse.Field) expr {
	v := l.expr(x.Value)
	if conversion := x.Conversion; conversion != 0 {
		v = l.apply1("!"+string(conversion), v, func(v value) (value, error) { return pyvalue.Convert(v, conversion) })
	}
	if x.Spec == nil {
		return l.apply1("format", v, func(v value) (value, error) { return format(v, starlark.String("")) })
	}
	return l.operate("format", v, x.Spec, format)
}

func (l *lowerer) walrus(x *parse.Walrus) expr {
	for s := l.scope; s != s.function(); s = s.parent {
		if s.variables[x.Target.ID] != nil {
			refuse(x.Target.Pos, "", "assignment expression cannot rebind comprehension iteration variable '%s'", x.Target.ID)
		}
	}
	l.scope.function().bind(x.Target.ID)
	return l.index(l.mention(x.Target, boxing), l.expr(x.Value))
}

func (l *lowerer) yield(x *parse.Yield) expr {
	if l.scope.kind != functionScope {
		refuse(x.Pos, "put it directly in a def", "'yield' outside function")
	}
	l.scope.yields = true
	run := l.m.run
	if x.From {
		return l.apply1("yield from", l.expr(x.Value), func(v value) (value, error) { return pyvalue.YieldFrom(run.Current(), v) })
	}
	return l.apply1("yield", l.optional(x.Value), func(v value) (value, error) { return pyvalue.Yield(run.Current(), v) })
}

func isStarred(x parse.Expr) bool {
	_, ok := x.(*parse.Starred)
	return ok
}

func anyStarred(xs []parse.Expr) bool { return slices.ContainsFunc(xs, isStarred) }
