package pyvalue

import "go.starlark.net/starlark"

// twin returns the other key that Python takes for the same one, as 1 is to True, or nil.
func twin(key Value) Value {
	switch key := key.(type) {
	case starlark.Bool:
		n, _ := asInteger(key)
		return n
	case starlark.Int, starlark.Float:
		if f, _ := AsFloat(key); f == 0 || f == 1 {
			return starlark.Bool(f == 1)
		}
	}
	return nil
}

// hashable unwraps a key, except one that would lose its fields, such as a named tuple.
func hashable(key Value) Value {
	if w, ok := key.(Wrapper); ok {
		switch inner := w.Unwrap().(type) {
		case starlark.String, starlark.Bytes:
			return inner
		}
	}
	return key
}

// storedKey returns the form of key under which table holds it, or would.
func storedKey(key Value, has func(Value) bool) Value {
	if _, ok := key.(starlark.String); ok {
		return key
	}
	if items, ok := Unwrap(key).(starlark.Tuple); ok {
		return tupleKey(key, items, has)
	}
	if other := twin(key); other != nil && has(other) {
		return other
	}
	return hashable(key)
}

func dictKey(d *starlark.Dict, key Value) Value {
	return storedKey(key, func(k Value) bool {
		_, found, _ := d.Get(k)
		return found
	})
}

func setKey(s *starlark.Set, key Value) Value {
	return storedKey(key, func(k Value) bool {
		found, _ := s.Has(k)
		return found
	})
}

// DictGet returns d[key], or nil if there is none. Like the other functions in
// this file it knows that True is 1 and that a response is its text.
func DictGet(d *starlark.Dict, key Value) (Value, error) {
	v, found, err := d.Get(dictKey(d, key))
	if !found {
		return nil, err
	}
	return v, nil
}

// DictSet is d[key] = v.
func DictSet(d *starlark.Dict, key, v Value) error { return d.SetKey(dictKey(d, key), v) }

// DictPop removes and returns d[key], or nil if there is none.
func DictPop(d *starlark.Dict, key Value) (Value, error) {
	v, found, err := d.Delete(dictKey(d, key))
	if !found {
		return nil, err
	}
	return v, nil
}

// DictUpdate is d.update(source), for a mapping or an iterable of pairs.
func DictUpdate(thread *Thread, d *starlark.Dict, source Value) error {
	if mapping, ok := Unwrap(source).(starlark.IterableMapping); ok {
		for _, pair := range mapping.Items() {
			if err := DictSet(d, pair[0], pair[1]); err != nil {
				return err
			}
		}
		return nil
	}
	i := 0
	return Iterate(thread, source, func(item Value) error {
		if _, err := Iter(item); err != nil {
			return Errorf(TypeError, "cannot convert dictionary update sequence element #%d to a sequence", i)
		}
		pair, err := Collect(thread, item)
		if err != nil {
			return err
		}
		if len(pair) != 2 {
			return Errorf(ValueError, "dictionary update sequence element #%d has length %d; 2 is required", i, len(pair))
		}
		i++
		return DictSet(d, pair[0], pair[1])
	})
}

// setHas is item in s.
func setHas(s *starlark.Set, item Value) (bool, error) { return s.Has(setKey(s, item)) }

// setAdd is s.add(item).
func setAdd(s *starlark.Set, item Value) error { return s.Insert(setKey(s, item)) }
