package pyvalue

import (
	"maps"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// FrozenSet is an immutable, hashable set.
type FrozenSet struct{ set *starlark.Set }

func (f *FrozenSet) Class() *Class                { return FrozenSetClass }
func (f *FrozenSet) Type() string                 { return "frozenset" }
func (f *FrozenSet) Freeze()                      {}
func (f *FrozenSet) Truth() starlark.Bool         { return f.set.Truth() }
func (f *FrozenSet) Len() int                     { return f.set.Len() }
func (f *FrozenSet) Iter() Next                   { return setIter(f.set) }
func (f *FrozenSet) Has(item Value) (bool, error) { return setHas(f.set, item) }

func (f *FrozenSet) String() string {
	if f.Len() == 0 {
		return "frozenset()"
	}
	return "frozenset(" + Repr(f.set) + ")"
}

func (f *FrozenSet) Hash() (sum uint32, err error) {
	for item := range f.set.Elements() {
		hash, _ := item.Hash()
		sum += hash * (hash>>16 | 1)
	}
	return sum, nil
}

func (f *FrozenSet) CompareSameType(op syntax.Token, y Value, _ int) (bool, error) {
	return Compare(op, f.set, y.(*FrozenSet).set)
}

// NewSet returns the set of source's items.
func NewSet(thread *Thread, source Value) (*starlark.Set, error) {
	set := new(starlark.Set)
	return set, Iterate(thread, source, func(item Value) error { return setAdd(set, item) })
}

// setLike returns the members of a set, a frozenset, or a dict's keys or items; or else nil.
func setLike(v Value) *starlark.Set {
	switch v := v.(type) {
	case *starlark.Set:
		return v
	case *FrozenSet:
		return v.set
	case *dictView:
		if v.class != valuesClass {
			if set, err := NewSet(nil, v); err == nil {
				return set
			}
		}
	}
	return nil
}

func isSetOp(op syntax.Token) bool { return op == syntax.MINUS || isBitwise(op) }

// setOp returns nil unless the operands are sets, or a dict's view and any iterable.
func setOp(op syntax.Token, x, y Value) (Value, error) {
	a, b := setLike(x), setLike(y)
	var err error
	if _, isView := x.(*dictView); isView && a != nil && b == nil {
		b, err = NewSet(nil, y)
	} else if _, isView := y.(*dictView); isView && a == nil && b != nil {
		a, err = NewSet(nil, x)
	}
	if a == nil || b == nil || err != nil {
		return nil, err
	}
	if op == syntax.AMP && a.Len() > b.Len() {
		a, b = b, a
	}
	result := copySet(a)
	return sameKind(x, result), updateSet(op, result, b)
}

func sameKind(model Value, set *starlark.Set) Value {
	if _, frozen := model.(*FrozenSet); frozen {
		return &FrozenSet{set}
	}
	return set
}

func copySet(set *starlark.Set) *starlark.Set {
	result := starlark.NewSet(set.Len())
	for item := range set.Elements() {
		_ = result.Insert(item) // it is hashable, having been in a set
	}
	return result
}

// updateSet is set op= other.
func updateSet(op syntax.Token, set, other *starlark.Set) error {
	walked, probed := other, set
	if op == syntax.AMP || op == syntax.MINUS && set.Len() < other.Len() {
		walked, probed = set, other
	}
	for _, item := range slices.Collect(walked.Elements()) {
		found, err := setHas(probed, item)
		switch {
		case err != nil:
		case op == syntax.AMP && !found, found && (op == syntax.MINUS || op == syntax.CIRCUMFLEX):
			_, err = set.Delete(setKey(set, item))
		case !found && (op == syntax.PIPE || op == syntax.CIRCUMFLEX):
			err = set.Insert(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func asSet(thread *Thread, v Value) (*starlark.Set, error) {
	if set := setLike(v); set != nil {
		return set, nil
	}
	return NewSet(thread, v)
}

func combining(op syntax.Token, inPlace bool) methodFunc {
	return func(self Value, c call) (Value, error) {
		if len(c.kwargs) > 0 {
			return nil, Errorf(TypeError, "%s() takes no keyword arguments", c.name)
		}
		set, result := setLike(self), Value(starlark.None)
		if !inPlace {
			set = copySet(set)
			result = sameKind(self, set)
		}
		for _, arg := range c.args {
			other, err := asSet(c.thread, arg)
			if err == nil {
				err = updateSet(op, set, other)
			}
			if err != nil {
				return nil, err
			}
		}
		return result, nil
	}
}

func relating(test func(a, b *starlark.Set) bool) methodFunc {
	return withOne(func(thread *Thread, self, arg Value) (Value, error) {
		other, err := asSet(thread, arg)
		return starlark.Bool(err == nil && test(setLike(self), other)), err
	})
}

func disjoint(a, b *starlark.Set) bool {
	for item := range b.Elements() {
		if found, _ := setHas(a, item); found {
			return false
		}
	}
	return true
}

func frozenSetMethods() methodTable {
	return methodTable{
		"union": combining(syntax.PIPE, false), "intersection": combining(syntax.AMP, false),
		"difference": combining(syntax.MINUS, false), "symmetric_difference": combining(syntax.CIRCUMFLEX, false),
		"issubset":   relating(func(a, b *starlark.Set) bool { return compareSets(syntax.LE, a, b) }),
		"issuperset": relating(func(a, b *starlark.Set) bool { return compareSets(syntax.GE, a, b) }),
		"isdisjoint": relating(disjoint),
		"copy":       nullary(func(self Value) (Value, error) { return sameKind(self, copySet(setLike(self))), nil }),
	}
}

// smallSet is the size up to which pop takes the item that iteration gives first.
const smallSet = 64

func setMethods() methodTable {
	removing := func(strict bool) methodFunc {
		return withOne(func(_ *Thread, set *starlark.Set, item Value) (Value, error) {
			found, err := set.Delete(setKey(set, item))
			if strict && !found && err == nil {
				err = NewException(KeyError, item)
			}
			return starlark.None, err
		})
	}
	table := methodTable{
		"add":    withOne(func(_ *Thread, set *starlark.Set, item Value) (Value, error) { return starlark.None, setAdd(set, item) }),
		"remove": removing(true), "discard": removing(false),
		"clear": nullary(func(set *starlark.Set) (Value, error) { return starlark.None, set.Clear() }),
		"pop": nullary(func(set *starlark.Set) (Value, error) {
			if set.Len() == 0 {
				return nil, Errorf(KeyError, "pop from an empty set")
			}
			if set.Len() > smallSet {
				return nativeMethod(set, "pop")
			}
			first, _ := setIter(set)(nil)
			_, err := set.Delete(first)
			return first, err
		}),
		"update": combining(syntax.PIPE, true), "intersection_update": combining(syntax.AMP, true),
		"difference_update": combining(syntax.MINUS, true), "symmetric_difference_update": combining(syntax.CIRCUMFLEX, true),
	}
	maps.Copy(table, frozenSetMethods())
	return table
}
