package containers

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

type counter struct{ subdict[*counter] }

func newCounter() *counter { return &counter{subdict[*counter]{dict: new(starlark.Dict)}} }

func (n *counter) Attr(name string) (bind.Value, error) { return bind.Attr(n, name) }
func (n *counter) count(key bind.Value) bind.Value      { return n.get(key, starlark.MakeInt(0)) }

func (n *counter) GetItem(_ *starlark.Thread, key bind.Value) (v bind.Value, err error) {
	defer bind.Catch(&err)
	return n.count(key), nil
}

func (n *counter) DelItem(_ *starlark.Thread, key bind.Value) error {
	_, err := pyvalue.DictPop(n.dict, key)
	return err
}

func (n *counter) String() string {
	if n.dict.Len() == 0 {
		return "Counter()"
	}
	dict := new(starlark.Dict)
	if pairs, err := n.mostCommon(new(starlark.Thread)); err != nil || pyvalue.DictUpdate(nil, dict, starlark.Tuple(pairs)) != nil {
		dict = n.dict
	}
	return "Counter(" + n.guard.Repr(dict) + ")"
}

func (n *counter) mostCommon(thread *starlark.Thread) ([]bind.Value, error) {
	pairs, _ := pyvalue.Collect(thread, pairList(n.dict)) // a list's items are always there
	second := bind.Func("count(pair)", func(c *bind.Call) any { return c.Arg("pair").(starlark.Tuple)[1] })
	return pairs, pyvalue.Sort(thread, pairs, second, true)
}

func (*counter) Spec() bind.Spec[*counter] {
	return bind.Spec[*counter]{
		Name: "collections.Counter", Base: pyvalue.DictClass,
		New: bind.Def("Counter(iterable=None, **kwargs)", func(c *bind.Call) any { return newCounter().update(c, syntax.PLUS) }),
		Methods: bind.Methods[*counter]{
			"update(iterable=None, **kwargs)":   func(n *counter, c *bind.Call) any { n.update(c, syntax.PLUS); return nil },
			"subtract(iterable=None, **kwargs)": func(n *counter, c *bind.Call) any { n.update(c, syntax.MINUS); return nil },
			"copy()":                            func(n *counter, _ *bind.Call) any { return &counter{n.clone()} },
			"most_common(n=None)": func(n *counter, c *bind.Call) any {
				pairs := bind.Must(n.mostCommon(c.Thread))
				return pairs[:min(max(c.IntOr("n", len(pairs)), 0), len(pairs))]
			},
			"total()": func(n *counter, _ *bind.Call) any {
				total := bind.ToValue(0)
				for _, count := range n.dict.Entries() {
					total = bind.Must(pyvalue.Binary(syntax.PLUS, total, count))
				}
				return total
			},
			"elements()": func(n *counter, _ *bind.Call) any {
				var runs []bind.Value
				for key, count := range n.dict.Entries() {
					runs = append(runs, repeat(key, max(bind.Int(count), 0)))
				}
				return chain(starlark.Tuple(runs))
			},
		},
	}
}

func (n *counter) update(c *bind.Call, op syntax.Token) *counter {
	add := func(key, amount bind.Value) {
		bind.Put(n.dict, key, bind.Must(pyvalue.Binary(op, n.count(key), amount)))
	}
	pairs := c.Keywords
	if dict, ok := pyvalue.Unwrap(c.Arg("iterable")).(*starlark.Dict); ok {
		pairs = append(dict.Items(), pairs...)
	} else if c.Has("iterable") {
		c.Each(c.Arg("iterable"), func(key bind.Value) { add(key, starlark.MakeInt(1)) })
	}
	for _, pair := range pairs {
		add(pair[0], pair[1])
	}
	return n
}

func less(x, y bind.Value) bool { return bind.Must(pyvalue.Compare(syntax.LT, x, y)) }

// Binary gives +, -, | and & between counters, which keep only positive counts.
func (n *counter) Binary(op syntax.Token, y bind.Value, _ starlark.Side) (v bind.Value, err error) {
	other, ok := y.(*counter)
	if !ok || op != syntax.PLUS && op != syntax.MINUS && op != syntax.PIPE && op != syntax.AMP {
		return nil, nil
	}
	defer bind.Catch(&err)
	result := newCounter()
	for _, key := range n.dict.Union(other.dict).Keys() {
		a, b := n.count(key), other.count(key)
		if op == syntax.PLUS || op == syntax.MINUS {
			a = bind.Must(pyvalue.Binary(op, a, b))
		} else if less(a, b) == (op == syntax.PIPE) {
			a = b
		}
		if less(starlark.MakeInt(0), a) {
			bind.Put(result.dict, key, a)
		}
	}
	return result, nil
}

func (n *counter) InPlace(_ *starlark.Thread, op syntax.Token, y bind.Value) (bind.Value, error) {
	result, err := n.Binary(op, y, starlark.Left)
	if result == nil {
		return nil, err
	}
	n.dict = result.(*counter).dict
	return n, nil
}

// CompareSameType counts a missing key as zero.
func (n *counter) CompareSameType(op syntax.Token, y bind.Value, _ int) (result bool, err error) {
	defer bind.Catch(&err)
	other, below, above := y.(*counter), false, false
	for _, key := range n.dict.Union(other.dict).Keys() {
		below, above = below || less(n.count(key), other.count(key)), above || less(other.count(key), n.count(key))
	}
	if below && above {
		return op == syntax.NEQ, nil
	}
	return pyvalue.Compare(op, starlark.Bool(above), starlark.Bool(below))
}
