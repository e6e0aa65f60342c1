package containers

import (
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Functools returns the functools module.
func Functools(*starlark.Thread) *pyvalue.Module {
	return bind.Module("functools", bind.Funcs{
		"partial(func, *args, **kwargs)":       partial,
		"reduce(function, iterable, initial?)": reduce,
		"cache(function)":                      func(c *bind.Call) any { return newCache(c.Arg("function"), starlark.None) },
		"lru_cache(maxsize=128)": func(c *bind.Call) any {
			if fn, ok := c.Arg("maxsize").(starlark.Callable); ok {
				return newCache(fn, starlark.MakeInt(128))
			}
			return bind.Func("lru_cache(function)", func(use *bind.Call) any { return newCache(use.Arg("function"), c.Arg("maxsize")) })
		},
		"wraps(wrapped)": func(c *bind.Call) any {
			return bind.Func("wraps(wrapper)", func(use *bind.Call) any {
				for _, name := range []string{"__name__", "__qualname__", "__doc__"} {
					if v, err := pyvalue.GetAttr(c.Arg("wrapped"), name); err == nil {
						bind.Check(pyvalue.SetAttr(use.Arg("wrapper"), name, v))
					}
				}
				bind.Check(pyvalue.SetAttr(use.Arg("wrapper"), "__wrapped__", c.Arg("wrapped")))
				return use.Arg("wrapper")
			})
		},
		"cmp_to_key(mycmp)": func(c *bind.Call) any {
			return bind.Func("key(obj)", func(use *bind.Call) any {
				return &comparedKey{run: pyvalue.RunOf(use.Thread), compare: c.Arg("mycmp"), item: use.Arg("obj")}
			})
		},
	}, nil)
}

func partial(c *bind.Call) any {
	return bind.Func("partial(*args, **kwargs)", func(use *bind.Call) any {
		keywords := newDict[any](c).dict
		for _, pair := range use.Keywords {
			bind.Put(keywords, pair[0], pair[1])
		}
		return bind.Must(starlark.Call(use.Thread, c.Arg("func"), slices.Concat(c.Rest, use.Rest), keywords.Items()))
	})
}

func reduce(c *bind.Call) any {
	total := c.Arg("initial")
	c.Each(c.Arg("iterable"), func(v bind.Value) {
		if total != nil {
			v = c.Invoke(c.Arg("function"), total, v)
		}
		total = v
	})
	if total == nil {
		bind.Raise(pyvalue.TypeError, "reduce() of empty iterable with no initial value")
	}
	return total
}

// cache is a function with its results, the least recently used first.
type cache struct {
	bind.Object[*cache]
	fn           starlark.Callable
	limit        bind.Value
	results      starlark.Dict
	hits, misses int
}

func newCache(fn, limit bind.Value) *cache {
	callable, ok := fn.(starlark.Callable)
	if !ok {
		bind.Raise(pyvalue.TypeError, "the first argument must be callable")
	}
	return &cache{fn: callable, limit: limit}
}

func (k *cache) Name() string                         { return k.fn.Name() }
func (k *cache) Attr(name string) (bind.Value, error) { return bind.Attr(k, name) }

func (*cache) Spec() bind.Spec[*cache] {
	info := bind.NewRecordType("functools.CacheInfo", "hits", "misses", "maxsize", "currsize")
	return bind.Spec[*cache]{Name: "functools._lru_cache_wrapper", Methods: bind.Methods[*cache]{
		"__wrapped__":   func(k *cache, _ *bind.Call) any { return k.fn },
		"cache_info()":  func(k *cache, _ *bind.Call) any { return info.New(k.hits, k.misses, k.limit, k.results.Len()) },
		"cache_clear()": func(k *cache, _ *bind.Call) any { k.hits, k.misses = 0, 0; return bind.Done(k.results.Clear()) },
	}}
}

func (k *cache) CallInternal(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (v bind.Value, err error) {
	defer bind.Catch(&err)
	key := append(starlark.Tuple{starlark.MakeInt(len(args))}, args...)
	for _, pair := range kwargs {
		key = append(key, pair...)
	}
	if v = bind.Must(pyvalue.DictPop(&k.results, key)); v != nil {
		k.hits++
	} else {
		k.misses++
		v = bind.Must(starlark.Call(thread, k.fn, args, kwargs))
	}
	bind.Put(&k.results, key, v)
	if k.limit != starlark.None && k.results.Len() > bind.Int(k.limit) {
		bind.Must(pyvalue.DictPop(&k.results, firstKey(&k.results)))
	}
	return v, nil
}

// comparedKey orders an item with an old-style comparison function.
type comparedKey struct {
	pyvalue.Object
	run           *pyvalue.Run
	compare, item bind.Value
}

func (k *comparedKey) Type() string   { return "KeyWrapper" }
func (k *comparedKey) String() string { return "<functools.KeyWrapper object>" }

func (k *comparedKey) CompareSameType(op syntax.Token, other bind.Value, _ int) (bool, error) {
	order, err := pyvalue.Call(k.run.Current(), k.compare, k.item, other.(*comparedKey).item)
	if err != nil {
		return false, err
	}
	return pyvalue.Compare(op, order, starlark.MakeInt(0))
}
