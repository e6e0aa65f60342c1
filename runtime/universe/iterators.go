package universe

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
)

func enumerate(c call) (value, error) {
	var source, count value = nil, starlark.MakeInt(0)
	if err := c.unpack("iterable", &source, "start?", &count); err != nil {
		return nil, err
	}
	if _, err := pyvalue.Index(count); err != nil {
		return nil, err
	}
	count, _ = pyvalue.Unary(syntax.PLUS, count)
	next, err := pyvalue.Iter(source)
	n, one := count.(starlark.Int), starlark.MakeInt(1)
	return pyvalue.NewIterator(c.name, func(thread *thread) (value, error) {
		item, err := next(thread)
		if item == nil {
			return nil, err
		}
		pair := starlark.Tuple{n, item}
		n = n.Add(one)
		return pair, nil
	}), err
}

func filter(c call) (value, error) {
	var test, source value
	if err := c.unpack("function", &test, "iterable", &source); err != nil {
		return nil, err
	}
	next, err := pyvalue.Iter(source)
	rest := pyvalue.NewIterator(c.name, next)
	return pyvalue.NewIterator(c.name, func(thread *thread) (found value, err error) {
		err = pyvalue.Iterate(thread, rest, func(item value) (err error) {
			verdict := item
			if test != starlark.None {
				verdict, err = pyvalue.Call(thread, test, item)
			}
			if err == nil && verdict.Truth() {
				found, err = item, pyvalue.ErrBreak
			}
			return err
		})
		return found, err
	}), err
}

// lockstep advances several iterations together.
type lockstep []pyvalue.Next

func newLockstep(sources starlark.Tuple) (all lockstep, err error) {
	all = make(lockstep, len(sources))
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = pyvalue.Iter(sources[i])
	}
	return all, err
}

// row returns an item from each, or from as many as came before the first that ended.
func (all lockstep) row(thread *thread) (starlark.Tuple, error) {
	row := make(starlark.Tuple, 0, len(all))
	for _, next := range all {
		item, err := next(thread)
		if item == nil {
			return row, err
		}
		row = append(row, item)
	}
	return row, nil
}

// unequal returns zip's strict error, if any, after the iteration at place ended.
func (all lockstep) unequal(thread *thread, ended int) error {
	complain := func(place int, how string) error {
		others := "argument 1"
		if place > 1 {
			others = fmt.Sprintf("arguments 1-%d", place)
		}
		return pyvalue.Errorf(pyvalue.ValueError, "zip() argument %d is %s than %s", place+1, how, others)
	}
	if ended > 0 {
		return complain(ended, "shorter")
	}
	for i := 1; i < len(all); i++ {
		if item, err := all[i](thread); err != nil {
			return err
		} else if item != nil {
			return complain(i, "longer")
		}
	}
	return nil
}

func zip(c call) (value, error) {
	var strict bool
	if err := pyvalue.Unpack(c.name, nil, c.kwargs, "strict?", &strict); err != nil {
		return nil, err
	}
	all, err := newLockstep(c.args)
	return pyvalue.NewIterator(c.name, func(thread *thread) (value, error) {
		row, err := all.row(thread)
		switch {
		case len(row) == len(all) && len(row) > 0:
			return row, nil
		case err == nil && strict:
			err = all.unequal(thread, len(row))
		}
		return nil, err
	}), err
}

func mapped(c call) (value, error) {
	if len(c.args) < 2 || len(c.kwargs) > 0 {
		return nil, pyvalue.Errorf(pyvalue.TypeError, "map() must have at least two arguments.")
	}
	all, err := newLockstep(c.args[1:])
	return pyvalue.NewIterator(c.name, func(thread *thread) (value, error) {
		row, err := all.row(thread)
		if len(row) < len(all) {
			return nil, err
		}
		return pyvalue.Call(thread, c.args[0], row...)
	}), err
}

func reversed(c call, x value) (value, error) {
	sequence, ok := pyvalue.Unwrap(x).(*starlark.List)
	var items starlark.Indexable = sequence
	if r, isRange := x.(*pyvalue.Range); isRange {
		items = r
	} else if !ok {
		if _, err := pyvalue.Len(x); err != nil || pyvalue.IsInstance(x, pyvalue.SetClass) || pyvalue.IsInstance(x, pyvalue.FrozenSetClass) {
			return nil, pyvalue.Errorf(pyvalue.TypeError, "'%s' object is not reversible", pyvalue.TypeName(x))
		}
		all, err := pyvalue.Collect(c.thread, x)
		if items = starlark.Tuple(all); err != nil {
			return nil, err
		}
	}
	left := items.Len()
	return pyvalue.NewIterator(c.name, func(*thread) (value, error) {
		if left--; left < 0 || left >= items.Len() {
			return nil, nil
		}
		return items.Index(left), nil
	}), nil
}

func iter(c call) (value, error) {
	var source, sentinel value
	if err := c.unpack("object", &source, "sentinel?", &sentinel); err != nil {
		return nil, err
	}
	if sentinel == nil {
		return pyvalue.IterValue(source)
	}
	return pyvalue.NewIterator("callable_iterator", func(thread *thread) (value, error) {
		item, err := pyvalue.Call(thread, source)
		if err != nil {
			return nil, err
		}
		if ended, err := pyvalue.Equal(item, sentinel); ended || err != nil {
			return nil, err
		}
		return item, nil
	}), nil
}

func next(c call) (value, error) {
	var iterator, fallback value
	if err := c.unpack("iterator", &iterator, "default?", &fallback); err != nil {
		return nil, err
	}
	item, err := pyvalue.Advance(c.thread, iterator)
	if fallback != nil && pyvalue.Raised(err, pyvalue.StopIteration) {
		return fallback, nil
	}
	return item, err
}
