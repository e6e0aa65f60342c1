package containers

import (
	"math"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Itertools returns the itertools module.
func Itertools(*starlark.Thread) *pyvalue.Module {
	chainClass := bind.NewClass("itertools.chain", nil)
	chainClass.New = bind.Def("chain(*iterables)", func(c *bind.Call) any { return chain(c.Rest) })
	chainClass.Static = bind.Module("", bind.Funcs{"from_iterable(iterable)": func(c *bind.Call) any { return chain(c.Arg("iterable")) }}, nil).Lookup
	return bind.Module("itertools", bind.Funcs{
		"repeat(object, times?)": func(c *bind.Call) any { return repeat(c.Arg("object"), c.IntOr("times", math.MaxInt)) },
		"count(start=0, step=1)": count, "cycle(iterable)": cycle, "islice(iterable, *bounds)": islice,
		"accumulate(iterable, func=None, *, initial=None)": accumulate,
		"groupby(iterable, key=None)":                      groupBy,
		"zip_longest(*iterables, fillvalue=None)":          zipLongest,
		"takewhile(predicate, iterable)":                   takeWhile,
		"dropwhile(predicate, iterable)": func(c *bind.Call) any {
			dropping := true
			return keep(c, "iterable", func(now *bind.Call, v bind.Value) bool {
				dropping = dropping && bool(now.Invoke(c.Arg("predicate"), v).Truth())
				return !dropping
			})
		},
		"filterfalse(function, iterable)": func(c *bind.Call) any {
			return keep(c, "iterable", func(now *bind.Call, v bind.Value) bool { return !bool(apply(now, c.Arg("function"), v).Truth()) })
		},
		"starmap(function, iterable)": func(c *bind.Call) any {
			next := pull(c.Arg("iterable"))
			return bind.Iterator("starmap", func(now *bind.Call) bind.Value {
				if args := next(now); args != nil {
					return now.Invoke(c.Arg("function"), now.Collect(args)...)
				}
				return nil
			})
		},
		"pairwise(iterable)": pairwise, "batched(iterable, n)": batched, "tee(iterable, n=2)": tee,
		"product(*iterables, repeat=1)":              product,
		"permutations(iterable, r=None)":             permutations,
		"combinations(iterable, r)":                  func(c *bind.Call) any { return combinations(c, 1) },
		"combinations_with_replacement(iterable, r)": func(c *bind.Call) any { return combinations(c, 0) },
	}, bind.Values{"chain": chainClass})
}

// source gives the next item, or nil at the end. now is the call that wants it.
type source = func(now *bind.Call) bind.Value

// pull starts iterating v. The result notices the script's deadline.
func pull(v bind.Value) source {
	next, n := bind.Must(pyvalue.Iter(v)), 0
	return func(now *bind.Call) bind.Value {
		if n++; n%1024 == 0 {
			now.Tick()
		}
		return bind.Must(next(now.Thread))
	}
}

// apply is fn(v), where None is the identity.
func apply(now *bind.Call, fn, v bind.Value) bind.Value {
	if fn == starlark.None {
		return v
	}
	return now.Invoke(fn, v)
}

func chain(iterables bind.Value) bind.Value {
	outer, inner := pull(iterables), pull(starlark.Tuple{})
	return bind.Iterator("chain", func(now *bind.Call) bind.Value {
		for {
			if v := inner(now); v != nil {
				return v
			}
			iterable := outer(now)
			if iterable == nil {
				return nil
			}
			inner = pull(iterable)
		}
	})
}

func repeat(v bind.Value, times int) bind.Value {
	return bind.Iterator("repeat", func(*bind.Call) bind.Value {
		if times--; times < 0 {
			return nil
		}
		return v
	})
}

func count(c *bind.Call) any {
	next, step := c.Arg("start"), c.Arg("step")
	_, _ = c.Float("start"), c.Float("step")
	return bind.Iterator("count", func(*bind.Call) (v bind.Value) {
		v, next = next, bind.Must(pyvalue.Binary(syntax.PLUS, next, step))
		return v
	})
}

func cycle(c *bind.Call) any {
	next, i := pull(c.Arg("iterable")), 0
	var seen []bind.Value
	return bind.Iterator("cycle", func(now *bind.Call) bind.Value {
		if i == len(seen) {
			if v := next(now); v != nil {
				seen = append(seen, v)
			}
		}
		if i++; len(seen) == 0 {
			return nil
		}
		return seen[(i-1)%len(seen)]
	})
}

func islice(c *bind.Call) any {
	bounds, given := [3]int{0, math.MaxInt, 1}, c.Rest
	if len(given) == 1 {
		given = bind.Tuple(nil, given[0])
	}
	if len(given) == 0 || len(given) > 3 {
		bind.Raise(pyvalue.TypeError, "islice expected 2 to 4 arguments")
	}
	for i, v := range given {
		if v != starlark.None {
			bounds[i] = bind.Int(v)
		}
	}
	if slices.Min(bounds[:]) < 0 || bounds[2] == 0 {
		bind.Raise(pyvalue.ValueError, "Indices for islice() must be None or not negative, and its step positive")
	}
	next, taken := pull(c.Arg("iterable")), 0
	return bind.Iterator("islice", func(now *bind.Call) bind.Value {
		for taken < max(bounds[0], bounds[1]) {
			v := next(now)
			if taken++; v == nil || taken > bounds[0] && (taken-1-bounds[0])%bounds[2] == 0 {
				return v
			}
		}
		return nil
	})
}

func accumulate(c *bind.Call) any {
	next := pull(c.Arg("iterable"))
	var total bind.Value
	return bind.Iterator("accumulate", func(now *bind.Call) bind.Value {
		if total == nil && c.Has("initial") {
			total = c.Arg("initial")
			return total
		}
		switch v := next(now); {
		case v == nil || total == nil:
			total = v
		case c.Has("func"):
			total = now.Invoke(c.Arg("func"), total, v)
		default:
			total = bind.Must(pyvalue.Binary(syntax.PLUS, total, v))
		}
		return total
	})
}

func groupBy(c *bind.Call) any {
	next, groups := pull(c.Arg("iterable")), 0
	var item, key, groupKey bind.Value
	// inGroup reads ahead, and reports whether item belongs to the current group.
	inGroup := func(now *bind.Call) bool {
		if item == nil {
			if item = next(now); item != nil {
				key = apply(now, c.Arg("key"), item)
			}
		}
		return item != nil && groupKey != nil && bind.Must(pyvalue.Equal(groupKey, key))
	}
	return bind.Iterator("groupby", func(now *bind.Call) bind.Value {
		for groups++; inGroup(now); {
			item = nil
		}
		if item == nil {
			return nil
		}
		own := groups
		groupKey = key
		return bind.Tuple(key, bind.Iterator("_grouper", func(now *bind.Call) (v bind.Value) {
			if own == groups && inGroup(now) {
				v, item = item, nil
			}
			return v
		}))
	})
}

func zipLongest(c *bind.Call) any {
	var sources []source
	for _, iterable := range c.Rest {
		sources = append(sources, pull(iterable))
	}
	return bind.Iterator("zip_longest", func(now *bind.Call) (result bind.Value) {
		row := make(starlark.Tuple, len(sources))
		for i, next := range sources {
			if row[i] = next(now); row[i] == nil {
				row[i] = c.Arg("fillvalue")
			} else {
				result = row
			}
		}
		return result
	})
}

func takeWhile(c *bind.Call) any {
	next := pull(c.Arg("iterable"))
	return bind.Iterator("takewhile", func(now *bind.Call) bind.Value {
		if v := next(now); v != nil && now.Invoke(c.Arg("predicate"), v).Truth() {
			return v
		}
		return nil
	})
}

func keep(c *bind.Call, name string, wanted func(now *bind.Call, v bind.Value) bool) bind.Value {
	next := pull(c.Arg(name))
	return bind.Iterator("filter", func(now *bind.Call) bind.Value {
		for {
			if v := next(now); v == nil || wanted(now, v) {
				return v
			}
		}
	})
}

func pairwise(c *bind.Call) any {
	next := pull(c.Arg("iterable"))
	var last bind.Value
	return bind.Iterator("pairwise", func(now *bind.Call) bind.Value {
		if last == nil {
			last = next(now)
		}
		pair := starlark.Tuple{last, next(now)}
		if last = pair[1]; last == nil {
			return nil
		}
		return pair
	})
}

func batched(c *bind.Call) any {
	next, n := pull(c.Arg("iterable")), c.Int("n")
	if n < 1 {
		bind.Raise(pyvalue.ValueError, "n must be at least one")
	}
	bind.CheckSize(n, pyvalue.MaxItems)
	return bind.Iterator("batched", func(now *bind.Call) bind.Value {
		var batch starlark.Tuple
		for v := next(now); v != nil; v = next(now) {
			if batch = append(batch, v); len(batch) == n {
				break
			}
		}
		if batch == nil {
			return nil
		}
		return batch
	})
}

func tee(c *bind.Call) any {
	type link struct {
		item bind.Value
		next *link
	}
	next, start, copies := pull(c.Arg("iterable")), &link{}, make(starlark.Tuple, length(c, "n", 2))
	for i := range copies {
		at := start
		copies[i] = bind.Iterator("_tee", func(now *bind.Call) bind.Value {
			if at.next == nil {
				at.next = &link{item: next(now)}
			}
			at = at.next
			return at.item
		})
	}
	return copies
}
