package dialect

import (
	"slices"
	"strconv"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/dialect/parse"
)

// pattern is the shape of a target that unpacks, such as a, (b, *c). A nil pattern is a single target.
type pattern struct {
	parts []*pattern
	// star is the place of the starred part, or -1; flat says that all parts are single and none is starred.
	star int
	flat bool
}

// patternOf returns target's shape, and its single targets from left to right.
func patternOf(target parse.Expr) (*pattern, []parse.Expr) {
	display, ok := target.(*parse.Display)
	if !ok || display.Kind == parse.SetKind {
		return nil, []parse.Expr{target}
	}
	p := &pattern{star: -1, flat: true}
	var leaves []parse.Expr
	for i, item := range display.Items {
		if starred, ok := item.(*parse.Starred); ok {
			if p.star >= 0 {
				refuse(starred.Pos, "", "multiple starred expressions in assignment")
			}
			p.star, item = i, starred.Value
		}
		part, inner := patternOf(item)
		p.parts, leaves = append(p.parts, part), append(leaves, inner...)
		p.flat = p.flat && part == nil && p.star < 0
	}
	return p, leaves
}

// String tells patterns apart, so that equal ones share their intrinsics.
func (p *pattern) String() string {
	if p == nil {
		return "_"
	}
	text := []byte(strconv.Itoa(p.star) + "(")
	for _, part := range p.parts {
		text = append(text, part.String()...)
	}
	return string(append(text, ')'))
}

// unpack returns a tuple with a value for each of the pattern's single targets.
func (p *pattern) unpack(thread *thread, v value) (value, error) {
	if tuple, ok := v.(starlark.Tuple); ok && p.flat && len(tuple) == len(p.parts) {
		return v, nil
	}
	return p.flatten(thread, make(starlark.Tuple, 0, len(p.parts)), v)
}

func (p *pattern) flatten(thread *thread, leaves starlark.Tuple, v value) (starlark.Tuple, error) {
	if p == nil {
		return append(leaves, v), nil
	}
	items, err := p.split(thread, v)
	for i := 0; err == nil && i < len(items); i++ {
		leaves, err = p.parts[i].flatten(thread, leaves, items[i])
	}
	return leaves, err
}

// split returns a value for each of the pattern's parts.
func (p *pattern) split(thread *thread, v value) ([]value, error) {
	want := len(p.parts)
	if tuple, ok := v.(starlark.Tuple); ok && p.star < 0 && len(tuple) == want {
		return tuple, nil
	}
	next, err := pyvalue.Iter(v)
	if err != nil {
		return nil, pyvalue.Errorf(pyvalue.TypeError, "cannot unpack non-iterable %s object", pyvalue.TypeName(v))
	}
	if p.star >= 0 {
		return p.splitStarred(thread, v)
	}
	for items := make([]value, 0, want); ; {
		switch item, err := next(thread); {
		case err != nil:
			return nil, err
		case item != nil && len(items) == want:
			return nil, pyvalue.Errorf(pyvalue.ValueError, "too many values to unpack (expected %d)", want)
		case item != nil:
			items = append(items, item)
		case len(items) < want:
			return nil, pyvalue.Errorf(pyvalue.ValueError, "not enough values to unpack (expected %d, got %d)", want, len(items))
		default:
			return items, nil
		}
	}
}

func (p *pattern) splitStarred(thread *thread, v value) ([]value, error) {
	items, err := pyvalue.Collect(thread, v)
	fixed := len(p.parts) - 1
	if err != nil {
		return nil, err
	} else if len(items) < fixed {
		return nil, pyvalue.Errorf(pyvalue.ValueError, "not enough values to unpack (expected at least %d, got %d)", fixed, len(items))
	}
	end := p.star + len(items) - fixed
	return slices.Concat(items[:p.star], []value{starlark.NewList(items[p.star:end:end])}, items[end:]), nil
}

// unpackEach iterates x, unpacking every item by shape.
func (l *lowerer) unpackEach(shape *pattern, x expr) expr {
	return l.apply1("each "+shape.String(), l.iterate(x), func(v value) (value, error) {
		source := v.(*loopSource)
		next := source.next
		source.next = func(thread *thread) (value, error) {
			item, err := next(thread)
			if item == nil || err != nil {
				return nil, err
			}
			return shape.unpack(thread, item)
		}
		return source, nil
	})
}

// target lowers a single target.
func (l *lowerer) target(x parse.Expr) expr {
	switch x := x.(type) {
	case *parse.Name:
		return l.variable(x, writing)
	case *parse.Attribute, *parse.Subscript:
		return l.expr(x)
	}
	refuse(x.At(), "to compare, write ==", "cannot assign to this expression")
	return nil
}

func (l *lowerer) targets(leaves []parse.Expr) expr {
	lowered := make([]expr, len(leaves))
	for i, leaf := range leaves {
		lowered[i] = l.target(leaf)
	}
	return l.tuple(lowered...)
}

func (l *lowerer) assignTo(target parse.Expr, x expr) {
	shape, leaves := patternOf(target)
	if shape == nil {
		l.set(l.target(target), x)
		return
	}
	if tuple, ok := x.(*syntax.TupleExpr); !ok || !shape.flat || len(tuple.List) != len(leaves) {
		run := l.m.run
		x = l.apply1("unpack "+shape.String(), x, func(v value) (value, error) { return shape.unpack(run.Current(), v) })
	}
	l.set(l.targets(leaves), x)
}

func (l *lowerer) assign(s *parse.Assign) {
	switch {
	case s.Value == nil:
	case len(s.Targets) == 1:
		l.assignTo(s.Targets[0], l.expr(s.Value))
	default:
		v := l.keep(l.expr(s.Value))
		for _, target := range s.Targets {
			l.assignTo(target, l.ident(v))
		}
	}
}

func (l *lowerer) update(s *parse.Update) {
	var read, write expr
	switch target := s.Target.(type) {
	case *parse.Name:
		read, write = l.expr(target), l.target(target)
	case *parse.Attribute:
		x := l.keep(l.expr(target.X))
		read, write = l.attribute(l.ident(x), target.Name), l.attribute(l.ident(x), target.Name)
	case *parse.Subscript:
		x, key := l.keep(l.expr(target.X)), l.keep(l.expr(target.Key))
		read, write = l.item(l.ident(x), l.ident(key)), l.item(l.ident(x), l.ident(key))
	default:
		refuse(s.Target.At(), "", "illegal expression for augmented assignment")
	}
	m, op := l.m, s.Op
	l.set(write, l.operate(op.String()+"=", read, s.Value, func(x, y value) (value, error) {
		if text, ok := x.(starlark.String); ok && op == syntax.PLUS {
			if more, ok := y.(starlark.String); ok {
				return m.texts.Append(text, more)
			}
		}
		return pyvalue.InPlace(m.run.Current(), op, x, y)
	}))
}

func (l *lowerer) del(target parse.Expr) {
	run := l.m.run
	switch x := target.(type) {
	case *parse.Display:
		for _, item := range x.Items {
			l.del(item)
		}
	case *parse.Name:
		l.do(l.apply1("del", l.variable(x, boxing), func(v value) (value, error) {
			c := v.(*cell)
			if c.v == nil {
				return nil, c.unbound()
			}
			return unbind(c)
		}))
	case *parse.Subscript:
		l.do(l.apply2("del", l.expr(x.X), l.expr(x.Key), func(x, key value) (value, error) {
			return starlark.None, pyvalue.DelItem(run.Current(), x, key)
		}))
	default:
		refuse(x.At(), "", "del takes a variable or an item, such as d[key]")
	}
}

func unbind(v value) (value, error) {
	v.(*cell).v = nil
	return starlark.None, nil
}
