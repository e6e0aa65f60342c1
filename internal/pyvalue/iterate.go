package pyvalue

import (
	"errors"
	"slices"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// Next returns an iteration's next item, or nil at its end.
type Next func(thread *Thread) (Value, error)

// Iterator is a lazy, one-pass value, such as map and zip return.
type Iterator struct {
	Object
	name string
	next Next
}

// NewIterator returns an iterator of the named type. next is not called again
// once it has returned nil.
func NewIterator(name string, next Next) *Iterator { return &Iterator{name: name, next: next} }

func (it *Iterator) Type() string          { return it.name }
func (it *Iterator) String() string        { return "<" + it.name + " object>" }
func (it *Iterator) Hash() (uint32, error) { return 0, nil }
func (it *Iterator) Iter() Next            { return it.Next }

// Next advances the iterator.
func (it *Iterator) Next(thread *Thread) (Value, error) {
	if it.next == nil {
		return nil, nil
	}
	v, err := it.next(thread)
	if v == nil && err == nil {
		it.next = nil
	}
	return v, err
}

// Nexter is a value that the built-in next accepts: an iterator, a generator, a file.
type Nexter interface {
	Next(thread *Thread) (Value, error)
}

// ErrBreak is what Iterate's callback returns to end the iteration without an error.
var ErrBreak = errors.New("break")

// Iterate calls fn with each item of v. It notices the script's deadline.
func Iterate(thread *Thread, v Value, fn func(item Value) error) error {
	next, err := Iter(v)
	if err != nil {
		return err
	}
	t := taskOf(thread)
	for {
		if t.ticks++; t.ticks%1024 == 0 && t.context().Err() != nil {
			return Stopped(thread)
		}
		item, err := next(thread)
		if item == nil || err != nil {
			return err
		}
		if err := fn(item); err == ErrBreak { //nolint:errorlint // a signal from the callback, never wrapped
			return nil
		} else if err != nil {
			return err
		}
	}
}

// Collect returns the items of v in a new slice.
func Collect(thread *Thread, v Value) ([]Value, error) {
	var items []Value
	switch v := v.(type) {
	case starlark.Tuple:
		return slices.Clone(v), nil
	case *starlark.List:
		return listItems(v), nil
	case Sized:
		items = make([]Value, 0, min(v.Len(), 1<<20))
	}
	err := Iterate(thread, v, func(item Value) error {
		items = append(items, item)
		return checkItems(len(items))
	})
	return items, err
}

func listItems(list *starlark.List) []Value {
	items := make([]Value, list.Len())
	for i := range items {
		items[i] = list.Index(i)
	}
	return items
}

// Iter starts an iteration of v. It locks nothing and needs no closing.
func Iter(v Value) (Next, error) {
	switch v := v.(type) {
	case *starlark.List:
		return indexIter(v), nil
	case starlark.Tuple:
		return indexIter(v), nil
	case starlark.String:
		return charIter(string(v)), nil
	case starlark.Bytes:
		return byteIter(string(v)), nil
	case *starlark.Dict:
		return tableIter(v, "dictionary"), nil
	case *starlark.Set:
		return setIter(v), nil
	case Iterable:
		return v.Iter(), nil
	case Nexter:
		return v.Next, nil
	case Wrapper:
		return Iter(v.Unwrap())
	case starlark.Iterable:
		return starlarkIter(v.Iterate()), nil
	case starlark.Indexable:
		return indexIter(v), nil
	}
	return nil, Errorf(TypeError, "'%s' object is not iterable", TypeName(v))
}

func indexIter(v starlark.Indexable) Next {
	i := 0
	return func(*Thread) (Value, error) {
		if i >= v.Len() {
			return nil, nil
		}
		i++
		return v.Index(i - 1), nil
	}
}

func charIter(s string) Next {
	return func(*Thread) (Value, error) {
		if s == "" {
			return nil, nil
		}
		_, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		s = s[size:]
		return starlark.String(char), nil
	}
}

func byteIter(s string) Next {
	return func(*Thread) (Value, error) {
		if s == "" {
			return nil, nil
		}
		b := s[0]
		s = s[1:]
		return starlark.MakeInt(int(b)), nil
	}
}

func starlarkIter(it starlark.Iterator) Next {
	var item Value
	return func(*Thread) (Value, error) {
		if it != nil && it.Next(&item) {
			return item, nil
		}
		if it != nil {
			it.Done()
			it = nil
		}
		return nil, nil
	}
}

// tableIter walks a dict's or set's keys. Done is called first: it only lifts
// Starlark's lock on the table, and Python lets a loop assign to existing keys.
func tableIter(table starlark.Sequence, noun string) Next {
	it, size := table.Iterate(), table.Len()
	it.Done()
	var key Value
	return func(*Thread) (Value, error) {
		switch {
		case table.Len() != size:
			return nil, Errorf(RuntimeError, "%s changed size during iteration", noun)
		case !it.Next(&key):
			return nil, nil
		case key == nil:
			return nil, Errorf(RuntimeError, "%s keys changed during iteration", noun)
		}
		return key, nil
	}
}

// setIter gives a set of integers in ascending order, as CPython does for small
// ones, and any other set in the order of insertion.
func setIter(set *starlark.Set) Next {
	var ints starlark.Tuple
	for item := range set.Elements() {
		if _, ok := item.(starlark.Int); !ok {
			return tableIter(set, "Set")
		}
		ints = append(ints, item)
	}
	slices.SortFunc(ints, func(a, b Value) int {
		order, _ := a.(starlark.Int).Cmp(b, 1)
		return order
	})
	next := indexIter(ints)
	return func(thread *Thread) (Value, error) {
		if set.Len() != len(ints) {
			return nil, Errorf(RuntimeError, "Set changed size during iteration")
		}
		return next(thread)
	}
}
