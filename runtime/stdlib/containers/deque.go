package containers

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// deque is a ring of size items that starts at head.
type deque struct {
	bind.Object[*deque]
	ring       []bind.Value
	head, size int
	// limit is maxlen, or -1.
	limit   int
	changes int
	guard   bind.CycleGuard
}

func (d *deque) Attr(name string) (bind.Value, error) { return bind.Attr(d, name) }
func (d *deque) Truth() starlark.Bool                 { return d.size > 0 }
func (d *deque) Len() int                             { return d.size }
func (d *deque) Index(i int) bind.Value               { return *d.slot(i) }
func (d *deque) SetIndex(i int, v bind.Value) error   { *d.slot(i) = v; return nil }
func (d *deque) slot(i int) *bind.Value               { return &d.ring[(d.head+i)%len(d.ring)] }

func (d *deque) items() []bind.Value {
	items := make([]bind.Value, d.size)
	for i := range items {
		items[i] = d.Index(i)
	}
	return items
}

func (d *deque) reset(items []bind.Value) any {
	d.ring, d.head, d.size = items, 0, len(items)
	d.changes++
	return nil
}

func (d *deque) String() string {
	text := "deque(" + d.guard.Repr(starlark.NewList(d.items()))
	if d.limit >= 0 {
		text += fmt.Sprintf(", maxlen=%d", d.limit)
	}
	return text + ")"
}

func (d *deque) CompareSameType(op syntax.Token, other bind.Value, _ int) (bool, error) {
	return d.guard.Compare(op, starlark.Tuple(d.items()), starlark.Tuple(other.(*deque).items()))
}

func (d *deque) Iter() pyvalue.Next {
	i, changes := 0, d.changes
	return func(*starlark.Thread) (bind.Value, error) {
		if d.changes != changes {
			return nil, pyvalue.Errorf(pyvalue.RuntimeError, "deque mutated during iteration")
		}
		if i++; i > d.size {
			return nil, nil
		}
		return d.Index(i - 1), nil
	}
}

func (d *deque) push(v bind.Value, left bool) any {
	if d.size == len(d.ring) {
		bind.CheckSize(d.size, pyvalue.MaxItems)
		d.ring, d.head = append(d.items(), make([]bind.Value, d.size+4)...), 0
	}
	if left {
		d.head = (d.head + len(d.ring) - 1) % len(d.ring)
		*d.slot(0) = v
	} else {
		*d.slot(d.size) = v
	}
	d.changes++
	if d.size++; d.limit >= 0 && d.size > d.limit {
		d.pop(!left)
	}
	return nil
}

func (d *deque) pop(left bool) (v bind.Value) {
	if d.size == 0 {
		bind.Raise(pyvalue.IndexError, "pop from an empty deque")
	}
	slot := d.slot(d.size - 1)
	if left {
		slot, d.head = d.slot(0), (d.head+1)%len(d.ring)
	}
	d.size--
	d.changes++
	v, *slot = *slot, nil
	return v
}

func (d *deque) extend(c *bind.Call, left bool) any {
	source := c.Arg("iterable")
	if source == bind.Value(d) {
		source = starlark.Tuple(d.items())
	}
	c.Each(source, func(v bind.Value) { d.push(v, left) })
	return nil
}

func newDeque(c *bind.Call) any {
	d := &deque{limit: c.IntOr("maxlen", -1)}
	if d.limit < 0 && c.Has("maxlen") {
		bind.Raise(pyvalue.ValueError, "maxlen must be non-negative")
	}
	if c.Arg("iterable") != nil {
		d.extend(c, false)
	}
	return d
}

func (*deque) Spec() bind.Spec[*deque] {
	asList := func(d *deque, c *bind.Call, method string) bind.Value {
		return c.Method(starlark.NewList(d.items()), method, c.Arg("x"))
	}
	return bind.Spec[*deque]{Name: "collections.deque", New: bind.Def("deque(iterable?, maxlen=None)", newDeque), Methods: bind.Methods[*deque]{
		"append(x)":            func(d *deque, c *bind.Call) any { return d.push(c.Arg("x"), false) },
		"appendleft(x)":        func(d *deque, c *bind.Call) any { return d.push(c.Arg("x"), true) },
		"pop()":                func(d *deque, _ *bind.Call) any { return d.pop(false) },
		"popleft()":            func(d *deque, _ *bind.Call) any { return d.pop(true) },
		"extend(iterable)":     func(d *deque, c *bind.Call) any { return d.extend(c, false) },
		"extendleft(iterable)": func(d *deque, c *bind.Call) any { return d.extend(c, true) },
		"clear()":              func(d *deque, _ *bind.Call) any { return d.reset(nil) },
		"copy()":               func(d *deque, _ *bind.Call) any { return &deque{ring: d.items(), size: d.size, limit: d.limit} },
		"count(x)":             func(d *deque, c *bind.Call) any { return asList(d, c, "count") },
		"index(x)":             func(d *deque, c *bind.Call) any { return asList(d, c, "index") },
		"remove(x)": func(d *deque, c *bind.Call) any {
			i := bind.Int(asList(d, c, "index"))
			return d.reset(slices.Delete(d.items(), i, i+1))
		},
		"reverse()": func(d *deque, _ *bind.Call) any { d.reset(d.items()); slices.Reverse(d.ring); return nil },
		"rotate(n=1)": func(d *deque, c *bind.Call) any {
			n := c.Int("n") % max(d.size, 1)
			for range max(n, -n) {
				d.push(d.pop(n < 0), n > 0)
			}
			return nil
		},
		"maxlen": func(d *deque, _ *bind.Call) any {
			if d.limit < 0 {
				return nil
			}
			return d.limit
		},
	}}
}
