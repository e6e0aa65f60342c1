package universe

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
)

func length(_ call, x value) (value, error) {
	n, err := pyvalue.Len(x)
	return starlark.MakeInt(n), err
}

func allOrAny(c call, items value) (value, error) {
	decisive := starlark.Bool(c.name == "any")
	result := !decisive
	err := pyvalue.Iterate(c.thread, items, func(item value) error {
		if item.Truth() != decisive {
			return nil
		}
		result = decisive
		return pyvalue.ErrBreak
	})
	return result, err
}

// extreme is min and max.
func extreme(c call) (value, error) {
	var key, fallback value
	if err := pyvalue.Unpack(c.name, nil, c.kwargs, "key??", &key, "default?", &fallback); err != nil {
		return nil, err
	}
	var items value = c.args
	switch {
	case len(c.args) == 0:
		return nil, pyvalue.Errorf(pyvalue.TypeError, "%s expected at least 1 argument, got 0", c.name)
	case len(c.args) == 1:
		items = c.args[0]
	case fallback != nil:
		return nil, pyvalue.Errorf(pyvalue.TypeError, "Cannot specify a default for %s() with multiple positional arguments", c.name)
	}
	beats := syntax.LT
	if c.name == "max" {
		beats = syntax.GT
	}
	var best, bestRank value = fallback, nil
	err := pyvalue.Iterate(c.thread, items, func(item value) (err error) {
		rank, better := item, true
		if key != nil {
			rank, err = pyvalue.Call(c.thread, key, item)
		}
		if err == nil && bestRank != nil {
			better, err = pyvalue.Compare(beats, rank, bestRank)
		}
		if better {
			best, bestRank = item, rank
		}
		return err
	})
	if best == nil && err == nil {
		return nil, pyvalue.Errorf(pyvalue.ValueError, "%s() arg is an empty sequence", c.name)
	}
	return best, err
}

func sum(c call) (value, error) {
	var items, total value = nil, starlark.MakeInt(0)
	if err := c.unpack("iterable", &items, "start?", &total); err != nil {
		return nil, err
	}
	if _, ok := total.(starlark.String); ok {
		return nil, pyvalue.Errorf(pyvalue.TypeError, "sum() can't sum strings [use ''.join(seq) instead]")
	}
	err := pyvalue.Iterate(c.thread, items, func(item value) (err error) {
		total, err = pyvalue.Binary(syntax.PLUS, total, item)
		return err
	})
	return total, err
}

func sorted(c call) (value, error) {
	var source, key value
	var reverse bool
	if err := c.unpack("iterable", &source, "key?", &key, "reverse?", &reverse); err != nil {
		return nil, err
	}
	items, err := pyvalue.Collect(c.thread, source)
	if err != nil {
		return nil, err
	}
	return starlark.NewList(items), pyvalue.Sort(c.thread, items, key, reverse)
}
