package pyvalue

import (
	"fmt"
	"math"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Range is the value of range(…).
type Range struct{ start, stop, step, count int }

func newRange(c call) (Value, error) {
	if len(c.kwargs) > 0 || len(c.args) < 1 || len(c.args) > 3 {
		return nil, Errorf(TypeError, "range expected 1 to 3 positional arguments, got %d", len(c.args))
	}
	r := &Range{step: 1}
	targets := []*int{&r.start, &r.stop, &r.step}
	if len(c.args) == 1 {
		targets = targets[1:]
	}
	for i, arg := range c.args {
		n, err := Index(arg)
		if err != nil {
			return nil, err
		}
		if exact, _ := Equal(starlark.MakeInt(n), arg); !exact {
			return nil, Errorf(OverflowError, "a range's bounds must fit in 64 bits")
		}
		*targets[i] = n
	}
	if r.step == 0 {
		return nil, Errorf(ValueError, "range() arg 3 must not be zero")
	}
	if r.count = countSteps(r.start, r.stop, r.step); r.count < 0 {
		return nil, Errorf(OverflowError, "a range's length must fit in 64 bits")
	}
	return r, nil
}

func (r *Range) Class() *Class         { return RangeClass }
func (r *Range) Type() string          { return "range" }
func (r *Range) Freeze()               {}
func (r *Range) Truth() starlark.Bool  { return r.count > 0 }
func (r *Range) Hash() (uint32, error) { return uint32(r.count), nil }
func (r *Range) Len() int              { return r.count }
func (r *Range) Index(i int) Value     { return starlark.MakeInt(r.start + i*r.step) }

func (r *Range) String() string {
	if r.step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.start, r.stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.start, r.stop, r.step)
}

func (r *Range) Iter() Next {
	next, left := r.start, r.count
	return func(*Thread) (Value, error) {
		if left == 0 {
			return nil, nil
		}
		left--
		next += r.step
		return starlark.MakeInt(next - r.step), nil
	}
}

func (r *Range) GetItem(_ *Thread, key Value) (Value, error) {
	slice, ok := key.(*Slice)
	if !ok {
		item, err := sequenceItem(r, key)
		if Raised(err, IndexError) {
			err = Errorf(IndexError, "range object index out of range")
		}
		return item, err
	}
	first, step, count, err := slice.Indices(r.count)
	if err != nil {
		return nil, err
	}
	last := r.count
	if i, ok := AsInt(slice.Stop); ok {
		if i < 0 {
			i += r.count
		}
		last = min(max(i, -1), r.count)
	} else if step < 0 {
		last = -1
	}
	if step > 0 {
		last = max(last, 0)
	} else {
		last = min(last, r.count-1)
	}
	return &Range{r.start + first*r.step, r.start + last*r.step, step * r.step, count}, nil
}

func (r *Range) Has(item Value) (bool, error) {
	n, ok := AsInt(item)
	if f, isFloat := item.(starlark.Float); isFloat && math.Abs(float64(f)) < 1<<62 {
		n, ok = int(f), f == starlark.Float(int(f))
	}
	if !ok || (n-r.start)%r.step != 0 {
		return false, nil
	}
	if r.step > 0 {
		return r.start <= n && n < r.stop, nil
	}
	return r.stop < n && n <= r.start, nil
}

func (r *Range) CompareSameType(op syntax.Token, y Value, _ int) (bool, error) {
	other := y.(*Range)
	if op != syntax.EQL && op != syntax.NEQ {
		return false, Errorf(TypeError, "'%s' not supported between instances of 'range' and 'range'", op)
	}
	same := r.count == other.count && (r.count == 0 || r.start == other.start && (r.count == 1 || r.step == other.step))
	return same == (op == syntax.EQL), nil
}

func (r *Range) field(name string) Value {
	switch name {
	case "start":
		return starlark.MakeInt(r.start)
	case "stop":
		return starlark.MakeInt(r.stop)
	case "step":
		return starlark.MakeInt(r.step)
	}
	return nil
}
