package dialect

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/dialect/parse"
)

// maxNativeArgs is how many positional arguments one of Starlark's calls can list.
const maxNativeArgs = 255

func (l *lowerer) display(x *parse.Display) expr {
	if x.Kind == parse.ListKind && !anyStarred(x.Items) {
		return &syntax.ListExpr{Lbrack: l.pos(), List: l.exprs(x.Items)}
	}
	items := l.items(x.Items)
	switch x.Kind {
	case parse.ListKind:
		return l.apply1("list", items, func(items value) (value, error) { return starlark.NewList(items.(starlark.Tuple)), nil })
	case parse.SetKind:
		return l.toSet(items)
	}
	return items
}

func (l *lowerer) toSet(items expr) expr {
	run := l.m.run
	return l.apply1("set", items, func(items value) (value, error) { return pyvalue.NewSet(run.Current(), items) })
}

// spread holds the items of a *x until they are spliced in among its neighbours.
type spread struct {
	intrinsic
	items []value
}

// items gives a new tuple of xs, with the starred ones spread out.
func (l *lowerer) items(xs []parse.Expr) expr {
	if !anyStarred(xs) {
		return l.tuple(l.exprs(xs)...)
	}
	run, parts := l.m.run, make([]expr, len(xs))
	for i, x := range xs {
		starred, ok := x.(*parse.Starred)
		if !ok {
			parts[i] = l.expr(x)
			continue
		}
		parts[i] = l.apply1("spread", l.expr(starred.Value), func(v value) (value, error) {
			items, err := pyvalue.Collect(run.Current(), v)
			return &spread{items: items}, err
		})
	}
	return l.apply1("splice", l.tuple(parts...), splice)
}

func splice(parts value) (value, error) {
	var items starlark.Tuple
	for _, part := range parts.(starlark.Tuple) {
		if s, ok := part.(*spread); ok {
			items = append(items, s.items...)
		} else {
			items = append(items, part)
		}
	}
	return items, nil
}

func (l *lowerer) dict(x *parse.Dict) expr {
	if distinctTexts(x.Keys) {
		native := &syntax.DictExpr{Lbrace: l.pos()}
		for i, key := range x.Keys {
			native.List = append(native.List, &syntax.DictEntry{Key: l.expr(key), Colon: l.pos(), Value: l.expr(x.Values[i])})
		}
		return native
	}
	parts := make([]expr, len(x.Keys))
	for i, key := range x.Keys {
		if key == nil {
			parts[i] = l.apply1("pairs", l.expr(x.Values[i]), spreadPairs)
		} else {
			parts[i] = l.tuple(l.expr(key), l.expr(x.Values[i]))
		}
	}
	return l.apply1("dict", l.apply1("splice", l.tuple(parts...), splice), fromPairs)
}

// distinctTexts reports whether keys are different string literals, for which Starlark's dict display is right.
func distinctTexts(keys []parse.Expr) bool {
	seen := make(map[starlark.String]bool, len(keys))
	for _, key := range keys {
		c, ok := key.(*parse.Constant)
		if !ok {
			return false
		}
		text, ok := c.Value.(starlark.String)
		if !ok || seen[text] {
			return false
		}
		seen[text] = true
	}
	return true
}

func spreadPairs(v value) (value, error) {
	mapping, ok := pyvalue.Unwrap(v).(starlark.IterableMapping)
	if !ok {
		return nil, pyvalue.Errorf(pyvalue.TypeError, "'%s' object is not a mapping", pyvalue.TypeName(v))
	}
	pairs := &spread{}
	for _, pair := range mapping.Items() {
		pairs.items = append(pairs.items, pair)
	}
	return pairs, nil
}

// fromPairs makes a dict of a list or tuple of (key, value) tuples.
func fromPairs(v value) (value, error) {
	pairs, dict := v.(starlark.Indexable), new(starlark.Dict)
	for i := range pairs.Len() {
		pair := pairs.Index(i).(starlark.Tuple)
		if err := pyvalue.DictSet(dict, pair[0], pair[1]); err != nil {
			return nil, err
		}
	}
	return dict, nil
}

func (l *lowerer) callExpr(x *parse.Call) expr {
	l.scope.function().calls = true
	fn := l.expr(x.Func)
	if len(x.Args) <= maxNativeArgs && !anyStarred(x.Args) {
		return l.call(fn, append(l.exprs(x.Args), l.keywords(x.Keywords, false)...)...)
	}
	args := &syntax.UnaryExpr{OpPos: l.pos(), Op: syntax.STAR, X: l.items(x.Args)}
	return l.call(fn, append([]expr{args}, l.keywords(x.Keywords, true)...)...)
}

// keywords lowers a call's keyword arguments. After *args they must be one **dict, to be evaluated in order.
func (l *lowerer) keywords(keywords []parse.Keyword, afterStar bool) []expr {
	merged := afterStar || slices.ContainsFunc(keywords, func(k parse.Keyword) bool { return k.Name == "" })
	parts := make([]expr, len(keywords))
	for i, k := range keywords {
		switch {
		case !merged:
			parts[i] = l.native(syntax.EQ, l.ident(k.Name), l.expr(k.Value))
		case k.Name == "":
			parts[i] = l.apply1("pairs", l.expr(k.Value), spreadPairs)
		default:
			parts[i] = l.tuple(l.constant(starlark.String(k.Name)), l.expr(k.Value))
		}
	}
	if !merged || len(parts) == 0 {
		return parts
	}
	dict := l.apply1("keywords", l.apply1("splice", l.tuple(parts...), splice), keywordDict)
	return []expr{&syntax.UnaryExpr{OpPos: l.pos(), Op: syntax.STARSTAR, X: dict}}
}

func keywordDict(pairs value) (value, error) {
	dict := new(starlark.Dict)
	for i, item := range pairs.(starlark.Tuple) {
		pair := item.(starlark.Tuple)
		name, ok := pair[0].(starlark.String)
		if !ok {
			return nil, pyvalue.Errorf(pyvalue.TypeError, "keywords must be strings")
		}
		if _ = dict.SetKey(name, pair[1]); dict.Len() == i { // a str is hashable
			return nil, pyvalue.Errorf(pyvalue.TypeError, "got multiple values for keyword argument '%s'", string(name))
		}
	}
	return dict, nil
}
