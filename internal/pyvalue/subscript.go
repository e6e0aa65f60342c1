package pyvalue

import (
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// Slice is the key of x[start:stop:step]; a part left out is None.
type Slice struct {
	Object
	Start, Stop, Step Value
}

func (s *Slice) Type() string        { return "slice" }
func (s *Slice) Class() *Class       { return SliceClass }
func (s *Slice) String() string      { return "slice" + Repr(starlark.Tuple{s.Start, s.Stop, s.Step}) }
func (s *Slice) AttrNames() []string { return []string{"start", "stop", "step"} }

func (s *Slice) Attr(name string) (Value, error) {
	if i := slices.Index(s.AttrNames(), name); i >= 0 {
		return []Value{s.Start, s.Stop, s.Step}[i], nil
	}
	return nil, nil
}

// Indices applies s to a sequence of n items: it takes count of them, from start, step apart.
func (s *Slice) Indices(n int) (start, step, count int, err error) {
	if step, err = sliceIndex(s.Step, 1); err != nil {
		return 0, 0, 0, err
	} else if step == 0 {
		return 0, 0, 0, Errorf(ValueError, "slice step cannot be zero")
	}
	low, high := 0, n
	first, last := low, high
	if step < 0 {
		low, high = -1, n-1
		first, last = high, low
	}
	bound := func(v Value, missing int) int {
		i, ok := AsInt(v)
		switch {
		case v == starlark.None:
			return missing
		case !ok:
			_, err = sliceIndex(v, 0)
		case i < 0:
			i += n
		}
		return min(max(i, low), high)
	}
	start = bound(s.Start, first)
	count = countSteps(start, bound(s.Stop, last), step)
	return start, step, count, err
}

func sliceIndex(v Value, missing int) (int, error) {
	if v == starlark.None {
		return missing, nil
	}
	i, ok := AsInt(v)
	if !ok {
		return 0, Errorf(TypeError, "slice indices must be integers or None or have an __index__ method")
	}
	return i, nil
}

func countSteps(start, stop, step int) int {
	switch {
	case step > 0 && start < stop:
		return int((uint(stop-start)-1)/uint(step) + 1)
	case step < 0 && start > stop:
		return int((uint(start-stop)-1)/uint(-step) + 1)
	}
	return 0
}

// Len is Python's len(v).
func Len(v Value) (int, error) {
	switch v := v.(type) {
	case starlark.String:
		return RuneLen(string(v)), nil
	case Wrapper:
		return Len(v.Unwrap())
	case Sized:
		return v.Len(), nil
	}
	return 0, Errorf(TypeError, "object of type '%s' has no len()", TypeName(v))
}

// GetItem is Python's v[key].
func GetItem(thread *Thread, v, key Value) (Value, error) {
	switch v := v.(type) {
	case *starlark.Dict:
		item, err := DictGet(v, key)
		if item == nil && err == nil {
			err = NewException(KeyError, key)
		}
		return item, err
	case *starlark.List:
		return sequenceItem(v, key)
	case starlark.String:
		return textItem(string(v), key)
	case Subscriptable:
		return v.GetItem(thread, key)
	case starlark.Mapping:
		item, found, err := v.Get(hashable(key))
		if !found && err == nil {
			return nil, NewException(KeyError, key)
		}
		return item, err
	case Wrapper:
		return GetItem(thread, v.Unwrap(), key)
	case starlark.Indexable:
		return sequenceItem(v, key)
	case *Class:
		return v, nil // list[int] in a type alias
	}
	return nil, Errorf(TypeError, "'%s' object is not subscriptable", TypeName(v))
}

// position turns key into a place in sequence; doing is "" or "assignment ".
func position(sequence starlark.Indexable, key Value, doing string) (int, error) {
	i, ok := AsInt(key)
	if !ok {
		return 0, Errorf(TypeError, "%s indices must be integers or slices, not %s", TypeName(sequence), TypeName(key))
	}
	n := sequence.Len()
	if i < 0 {
		i += n
	}
	if i < 0 || i >= n {
		if _, ok := sequence.(starlark.Bytes); ok {
			return 0, Errorf(IndexError, "index out of range")
		}
		return 0, Errorf(IndexError, "%s %sindex out of range", TypeName(sequence), doing)
	}
	return i, nil
}

func sequenceItem(v starlark.Indexable, key Value) (Value, error) {
	if slice, ok := key.(*Slice); ok {
		sliceable, ok := v.(starlark.Sliceable)
		if !ok {
			return nil, Errorf(TypeError, "sequence index must be integer, not 'slice'")
		}
		start, step, count, err := slice.Indices(v.Len())
		switch {
		case err != nil:
			return nil, err
		case count == 0:
			return sliceable.Slice(0, 0, 1), nil
		case count == 1:
			step = 1
		}
		return sliceable.Slice(start, start+(count-1)*step+min(max(step, -1), 1), step), nil
	}
	i, err := position(v, key, "")
	if err != nil {
		return nil, err
	}
	if b, ok := v.(starlark.Bytes); ok {
		return starlark.MakeInt(int(b[i])), nil
	}
	return v.Index(i), nil
}

func textItem(s string, key Value) (Value, error) {
	if slice, ok := key.(*Slice); ok {
		return textSlice(s, slice)
	}
	i, ok := AsInt(key)
	if !ok {
		return nil, Errorf(TypeError, "string indices must be integers, not '%s'", TypeName(key))
	}
	if i < 0 {
		i += RuneLen(s)
	}
	if i >= 0 {
		rest := s[ByteOffset(s, i):]
		if _, size := utf8.DecodeRuneInString(rest); size > 0 {
			return starlark.String(rest[:size]), nil
		}
	}
	return nil, Errorf(IndexError, "string index out of range")
}

func textSlice(s string, slice *Slice) (Value, error) {
	if slice.Step == starlark.None {
		from, to, err := textWindow(s, slice.Start, slice.Stop)
		if err != nil || from >= to {
			return starlark.String(""), err
		}
		return starlark.String(s[from:to]), nil
	}
	start, step, count, err := slice.Indices(RuneLen(s))
	if err != nil || count == 0 {
		return starlark.String(""), err
	}
	first, last := start, start+(count-1)*step
	if step < 0 {
		first, last = last, first
	}
	runes := []rune(s[ByteOffset(s, first):ByteOffset(s, last+1)])
	out := make([]rune, count)
	for i := range out {
		out[i] = runes[start-first+i*step]
	}
	return starlark.String(out), nil
}

// textWindow returns the byte offsets of s[start:stop]. It counts all of s only for a negative bound.
func textWindow(s string, start, stop Value) (from, to int, err error) {
	offset := func(v Value, missing int) int {
		i, bad := sliceIndex(v, missing)
		if bad != nil {
			err = bad
		} else if i < 0 {
			i = max(i+RuneLen(s), 0)
		}
		return ByteOffset(s, i)
	}
	from, to = offset(start, 0), offset(stop, len(s))
	return from, to, err
}

// SetItem is Python's v[key] = item.
func SetItem(thread *Thread, v, key, item Value) error {
	switch v := v.(type) {
	case *starlark.Dict:
		return DictSet(v, key, item)
	case ItemSetter:
		return v.SetItem(thread, key, item)
	case starlark.HasSetKey:
		return v.SetKey(hashable(key), item)
	case starlark.HasSetIndex:
		slice, isSlice := key.(*Slice)
		if list, ok := v.(*starlark.List); ok && isSlice {
			return assignSlice(thread, list, slice, item)
		}
		i, err := position(v, key, "assignment ")
		if err != nil {
			return err
		}
		return v.SetIndex(i, item)
	case Wrapper:
		return SetItem(thread, v.Unwrap(), key, item)
	}
	return Errorf(TypeError, "'%s' object does not support item assignment", TypeName(v))
}

func assignSlice(thread *Thread, list *starlark.List, slice *Slice, source Value) error {
	items, err := Collect(thread, source)
	if err != nil {
		return err
	}
	start, step, count, err := slice.Indices(list.Len())
	switch {
	case err != nil:
		return err
	case step == 1 && count != len(items):
		return replaceItems(list, slices.Replace(listItems(list), start, start+count, items...))
	case count != len(items):
		return Errorf(ValueError, "attempt to assign sequence of size %d to extended slice of size %d", len(items), count)
	}
	for i, item := range items {
		if err := list.SetIndex(start+i*step, item); err != nil {
			return err
		}
	}
	return nil
}

// DelItem is Python's del v[key].
func DelItem(thread *Thread, v, key Value) error {
	switch v := v.(type) {
	case *starlark.Dict:
		item, err := DictPop(v, key)
		if item == nil && err == nil {
			return NewException(KeyError, key)
		}
		return err
	case *starlark.List:
		if slice, ok := key.(*Slice); ok {
			return deleteSlice(v, slice)
		}
		i, err := position(v, key, "assignment ")
		if err == nil {
			_, err = removeAt(v, i)
		}
		return err
	case ItemDeleter:
		return v.DelItem(thread, key)
	case Wrapper:
		return DelItem(thread, v.Unwrap(), key)
	}
	return Errorf(TypeError, "'%s' object doesn't support item deletion", TypeName(v))
}

func deleteSlice(list *starlark.List, slice *Slice) error {
	start, step, count, err := slice.Indices(list.Len())
	if err != nil {
		return err
	}
	items := listItems(list)
	for i := range count {
		items[start+i*step] = nil
	}
	return replaceItems(list, slices.DeleteFunc(items, func(v Value) bool { return v == nil }))
}

// Contains is Python's item in container.
func Contains(thread *Thread, container, item Value) (bool, error) {
	switch c := container.(type) {
	case starlark.String:
		part, ok := AsString(item)
		if !ok {
			return false, Errorf(TypeError, "'in <string>' requires string as left operand, not %s", TypeName(item))
		}
		return strings.Contains(string(c), part), nil
	case starlark.Bytes:
		part, err := text{binary: true}.needle(item)
		return err == nil && strings.Contains(string(c), part), err
	case *starlark.Dict:
		v, err := DictGet(c, item)
		return v != nil, err
	case *starlark.Set:
		return setHas(c, item)
	case *starlark.List, starlark.Tuple:
		i, err := find(c.(starlark.Indexable), item, 0, MaxItems)
		return i >= 0, err
	case starlark.Container:
		return c.Has(hashable(item))
	case Wrapper:
		return Contains(thread, c.Unwrap(), item)
	case starlark.Mapping:
		_, found, err := c.Get(hashable(item))
		return found, err
	}
	if _, err := Iter(container); err != nil {
		return false, Errorf(TypeError, "argument of type '%s' is not iterable", TypeName(container))
	}
	found := false
	err := Iterate(thread, container, func(v Value) (err error) {
		if found, err = sameOrEqual(v, item, 0); found {
			return ErrBreak
		}
		return err
	})
	return found, err
}

// find returns the first place in [from, to) where sequence holds item, or -1.
func find(sequence starlark.Indexable, item Value, from, to int) (int, error) {
	for i := from; i < min(to, sequence.Len()); i++ {
		if equal, err := sameOrEqual(sequence.Index(i), item, 0); err != nil {
			return -1, err
		} else if equal {
			return i, nil
		}
	}
	return -1, nil
}
