package pyvalue

import (
	"maps"
	"slices"

	"go.starlark.net/starlark"
)

func sequenceMethods() methodTable {
	return methodTable{"index": method(sequenceIndex), "count": withOne(sequenceCount)}
}

func listMethods() methodTable {
	table := methodTable{
		"append": withOne(func(_ *Thread, list *starlark.List, item Value) (Value, error) {
			if err := checkItems(list.Len() + 1); err != nil {
				return nil, err
			}
			return starlark.None, list.Append(item)
		}),
		"extend": withOne(func(thread *Thread, list *starlark.List, items Value) (Value, error) {
			return starlark.None, extend(thread, list, items)
		}),
		"clear": nullary(func(list *starlark.List) (Value, error) { return starlark.None, list.Clear() }),
		"copy":  nullary(func(list *starlark.List) (Value, error) { return starlark.NewList(listItems(list)), nil }),
		"reverse": nullary(func(list *starlark.List) (Value, error) {
			items := listItems(list)
			slices.Reverse(items)
			return starlark.None, replaceItems(list, items)
		}),
		"insert": method(listInsert), "pop": method(listPop), "remove": withOne(listRemove), "sort": method(listSort),
	}
	maps.Copy(table, sequenceMethods())
	return table
}

func extend(thread *Thread, list *starlark.List, source Value) error {
	if Is(list, Unwrap(source)) {
		source = starlark.Tuple(listItems(list))
	}
	return Iterate(thread, source, func(item Value) error {
		if err := checkItems(list.Len() + 1); err != nil {
			return err
		}
		return list.Append(item)
	})
}

func replaceItems(list *starlark.List, items []Value) error {
	if err := list.Clear(); err != nil {
		return err
	}
	for _, item := range items {
		_ = list.Append(item) // Clear showed that the list is mutable
	}
	return nil
}

// nativeMethod calls one of Starlark's own methods, which alone can move a list's items in place.
func nativeMethod(self starlark.HasAttrs, name string, args ...Value) (Value, error) {
	fn, err := self.Attr(name)
	if err != nil {
		return nil, err
	}
	return fn.(starlark.Callable).CallInternal(nil, args, nil)
}

func removeAt(list *starlark.List, i int) (Value, error) {
	return nativeMethod(list, "pop", starlark.MakeInt(i))
}

func listInsert(list *starlark.List, c call) (Value, error) {
	var i int
	var item Value
	if err := c.unpack("index", &i, "object", &item); err != nil {
		return nil, err
	}
	return nativeMethod(list, "insert", starlark.MakeInt(min(max(i, -list.Len()), list.Len())), item)
}

func listPop(list *starlark.List, c call) (Value, error) {
	i, n := -1, list.Len()
	if err := c.unpack("index?", &i); err != nil {
		return nil, err
	}
	switch {
	case n == 0:
		return nil, Errorf(IndexError, "pop from empty list")
	case i < -n || i >= n:
		return nil, Errorf(IndexError, "pop index out of range")
	}
	return removeAt(list, i)
}

func listRemove(_ *Thread, list *starlark.List, item Value) (Value, error) {
	i, err := find(list, item, 0, MaxItems)
	if err != nil {
		return nil, err
	} else if i < 0 {
		return nil, Errorf(ValueError, "list.remove(x): x not in list")
	}
	_, err = removeAt(list, i)
	return starlark.None, err
}

func listSort(list *starlark.List, c call) (Value, error) {
	var key Value
	var reverse bool
	if err := c.unpack("*key?", &key, "reverse?", &reverse); err != nil {
		return nil, err
	}
	items := listItems(list)
	if err := Sort(c.thread, items, key, reverse); err != nil {
		return nil, err
	}
	if list.Len() != len(items) {
		return nil, Errorf(ValueError, "list modified during sort")
	}
	return starlark.None, replaceItems(list, items)
}

func sequenceIndex(sequence starlark.Indexable, c call) (Value, error) {
	var item Value
	window := Slice{Start: starlark.None, Stop: starlark.None, Step: starlark.None}
	if err := c.unpack("value", &item, "start?", &window.Start, "stop?", &window.Stop); err != nil {
		return nil, err
	}
	start, _, count, err := window.Indices(sequence.Len())
	if err != nil {
		return nil, err
	}
	i, err := find(sequence, item, start, start+min(count, MaxItems))
	if i >= 0 || err != nil {
		return starlark.MakeInt(i), err
	}
	if _, ok := sequence.(starlark.Tuple); ok {
		return nil, Errorf(ValueError, "tuple.index(x): x not in tuple")
	}
	return nil, Errorf(ValueError, "%s is not in %s", Repr(item), TypeName(sequence))
}

func sequenceCount(thread *Thread, sequence, item Value) (Value, error) {
	n := 0
	err := Iterate(thread, sequence, func(v Value) error {
		equal, err := sameOrEqual(v, item, 0)
		if equal {
			n++
		}
		return err
	})
	return starlark.MakeInt(n), err
}

// Values converts each of items.
func Values[T any, V Value](items []T, convert func(T) V) []Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return values
}
