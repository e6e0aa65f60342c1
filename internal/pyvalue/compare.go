package pyvalue

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Equal is Python's x == y.
func Equal(x, y Value) (bool, error) { return compare(syntax.EQL, x, y, 0) }

// Compare is Python's x op y, for op one of syntax.EQL, NEQ, LT, LE, GT and GE.
func Compare(op syntax.Token, x, y Value) (bool, error) { return compare(op, x, y, 0) }

// plainOrder orders two ints or two strs, which is most of what scripts compare.
func plainOrder(x, y Value) (order int, ok bool) {
	switch x := x.(type) {
	case starlark.Int:
		if _, ok := y.(starlark.Int); ok {
			order, _ = x.Cmp(y, 1)
			return order, true
		}
	case starlark.String:
		if y, ok := y.(starlark.String); ok {
			return strings.Compare(string(x), string(y)), true
		}
	}
	return 0, false
}

// rowOrder is plainOrder for two tuples of such items, the usual keys of a sort.
func rowOrder(x, y Value) (order int, ok bool) {
	a, aIsTuple := x.(starlark.Tuple)
	b, bIsTuple := y.(starlark.Tuple)
	if !aIsTuple || !bIsTuple {
		return 0, false
	}
	for i := range min(len(a), len(b)) {
		if order, ok = plainOrder(a[i], b[i]); order != 0 || !ok {
			return order, ok
		}
	}
	return len(a) - len(b), true
}

func compare(op syntax.Token, x, y Value, depth int) (bool, error) {
	if order, ok := plainOrder(x, y); ok {
		return holds(op, order), nil
	}
	if order, ok := rowOrder(x, y); ok {
		return holds(op, order), nil
	}
	if op == syntax.NEQ {
		equal, err := compare(syntax.EQL, x, y, depth)
		return !equal, err
	}
	if depth > MaxDepth {
		return false, tooDeep("in comparison")
	}
	if result, ok := compareNumbers(op, x, y); ok {
		return result, nil
	}
	if result, ok, err := compareContainers(op, x, y, depth+1); ok {
		return result, err
	}
	return compareOthers(op, x, y, depth+1)
}

func holds(op syntax.Token, order int) bool {
	switch op {
	case syntax.EQL:
		return order == 0
	case syntax.NEQ:
		return order != 0
	case syntax.LT:
		return order < 0
	case syntax.LE:
		return order <= 0
	case syntax.GT:
		return order > 0
	}
	return order >= 0
}

func compareNumbers(op syntax.Token, x, y Value) (result, ok bool) {
	a, ok := AsFloat(x)
	if !ok {
		return false, false
	}
	b, ok := AsFloat(y)
	switch {
	case !ok:
		return false, false
	case math.IsNaN(a) || math.IsNaN(b):
		return false, true
	case a == b && math.Abs(a) >= 1<<53: // the conversion may have rounded
		result, _ = starlark.Compare(op, x, y)
		return result, true
	}
	return holds(op, cmp.Compare(a, b)), true
}

func compareContainers(op syntax.Token, x, y Value, depth int) (result, ok bool, err error) {
	switch x := x.(type) {
	case *starlark.List:
		if y, ok := y.(*starlark.List); ok {
			result, err = compareSequences(op, x, y, depth)
			return result, true, err
		}
	case starlark.Tuple:
		if y, ok := y.(starlark.Tuple); ok {
			result, err = compareSequences(op, x, y, depth)
			return result, true, err
		}
	case *starlark.Dict:
		if y, ok := y.(*starlark.Dict); ok && op == syntax.EQL {
			result, err = equalDicts(x, y, depth)
			return result, true, err
		}
	case *dictView: // as sets, items would need hashable values
		if y, ok := y.(*dictView); ok && op == syntax.EQL && x.class == itemsClass && y.class == itemsClass {
			result, err = equalDicts(x.dict, y.dict, depth)
			return result, true, err
		}
	}
	if a := setLike(x); a != nil {
		if b := setLike(y); b != nil {
			return compareSets(op, a, b), true, nil
		}
	}
	return false, false, nil
}

// sameOrEqual is how containers compare their items: identity counts, so a NaN finds itself.
func sameOrEqual(x, y Value, depth int) (bool, error) {
	if Is(x, y) {
		return true, nil
	}
	return compare(syntax.EQL, x, y, depth)
}

func compareSequences[S starlark.Indexable](op syntax.Token, x, y S, depth int) (bool, error) {
	if op == syntax.EQL && x.Len() != y.Len() {
		return false, nil
	}
	for i := range min(x.Len(), y.Len()) {
		equal, err := sameOrEqual(x.Index(i), y.Index(i), depth)
		switch {
		case err != nil || !equal && op == syntax.EQL:
			return false, err
		case !equal:
			return compare(op, x.Index(i), y.Index(i), depth)
		}
	}
	return holds(op, x.Len()-y.Len()), nil
}

func equalDicts(x, y *starlark.Dict, depth int) (bool, error) {
	if x.Len() != y.Len() {
		return false, nil
	}
	for key, a := range x.Entries() {
		b, err := DictGet(y, key)
		if b == nil {
			return false, err
		}
		if equal, err := sameOrEqual(a, b, depth); !equal {
			return false, err
		}
	}
	return true, nil
}

func compareSets(op syntax.Token, x, y *starlark.Set) bool {
	if !holds(op, x.Len()-y.Len()) {
		return false
	}
	if op == syntax.GT || op == syntax.GE {
		x, y = y, x
	}
	for item := range x.Elements() {
		if found, _ := setHas(y, item); !found {
			return false
		}
	}
	return true
}

func compareOthers(op syntax.Token, x, y Value, depth int) (bool, error) {
	if reflect.TypeOf(x) == reflect.TypeOf(y) {
		switch x := x.(type) {
		case *starlark.Dict:
		case starlark.Comparable:
			return x.CompareSameType(op, y, MaxDepth-depth)
		case starlark.TotallyOrdered:
			order, err := x.Cmp(y, MaxDepth-depth)
			return err == nil && holds(op, order), err
		}
	}
	_, xWraps := x.(Wrapper)
	if _, yWraps := y.(Wrapper); xWraps || yWraps {
		return compare(op, Unwrap(x), Unwrap(y), depth)
	}
	if op == syntax.EQL {
		return Is(x, y) || namesClass(x, y) || namesClass(y, x), nil
	}
	return false, Errorf(TypeError, "'%s' not supported between instances of '%s' and '%s'", op, TypeName(x), TypeName(y))
}

// namesClass keeps Starlark's type(x) == "list" true.
func namesClass(class, name Value) bool {
	c, ok := class.(*Class)
	if !ok {
		return false
	}
	if c == StrClass {
		return name == starlark.String("string")
	}
	return name == starlark.String(c.ClassName)
}

// Is is Python's x is y. Equal numbers, strs and bytes of one type are identical.
func Is(x, y Value) bool {
	switch x := x.(type) {
	case starlark.NoneType, starlark.Bool, starlark.String, starlark.Int, *starlark.List, *starlark.Dict:
		return x == y
	case starlark.Tuple:
		y, ok := y.(starlark.Tuple)
		return ok && len(x) == len(y) && (len(x) == 0 || unsafe.SliceData(x) == unsafe.SliceData(y))
	case starlark.Float:
		y, ok := y.(starlark.Float)
		return ok && math.Float64bits(float64(x)) == math.Float64bits(float64(y))
	}
	return reflect.TypeOf(x) == reflect.TypeOf(y) && reflect.ValueOf(x).Comparable() && x == y
}

// Sort orders items in place, stably, as list.sort does. key may be nil or None.
func Sort(thread *Thread, items []Value, key Value, reverse bool) error {
	type keyed struct {
		key, item Value
		place     int
	}
	rows := make([]keyed, len(items))
	var err error
	for i, item := range items {
		rows[i] = keyed{item, item, i}
		if key != nil && key != starlark.None {
			if rows[i].key, err = Call(thread, key, item); err != nil {
				return err
			}
		}
	}
	comparisons := 0
	less := func(a, b Value) (result bool) {
		if comparisons++; comparisons%(1<<16) == 0 && err == nil {
			err = Stopped(thread)
		}
		if err == nil {
			result, err = compare(syntax.LT, a, b, 0)
		}
		return result
	}
	slices.SortFunc(rows, func(a, b keyed) int {
		if reverse {
			a.key, b.key = b.key, a.key
		}
		if a.place < b.place && !less(b.key, a.key) || a.place > b.place && less(a.key, b.key) {
			return -1
		}
		return 1
	})
	for i, row := range rows {
		items[i] = row.item
	}
	return err
}
