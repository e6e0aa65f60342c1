package dialect

import (
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
)

// intrinsic is embedded in the values that only generated code sees.
type intrinsic struct{ pyvalue.Object }

func (intrinsic) Type() string   { return "intrinsic" }
func (intrinsic) String() string { return "<intrinsic>" }

// action is used as +op, which is True unless it fails.
type action struct {
	intrinsic
	act func() error
}

func (a *action) Unary(syntax.Token) (value, error) { return starlark.True, a.act() }

// unary is used as op[x]. One with a store is also assigned to: op[x] = v.
type unary struct {
	intrinsic
	apply func(x value) (value, error)
	store func(x, v value) error
}

func (u *unary) Get(x value) (value, bool, error) {
	z, err := u.apply(x)
	return z, true, err
}

func (u *unary) SetKey(x, v value) error { return u.store(x, v) }

// binary is used as op[x][y]. One with a store is also assigned to: op[x][y] = v.
type binary struct {
	intrinsic
	machine *Machine
	apply   func(x, y value) (value, error)
	store   func(x, y, v value) error
}

func (b *binary) Get(x value) (value, bool, error) {
	p := b.machine.spare
	if p == nil {
		p = new(partial)
	}
	b.machine.spare, p.op, p.x = p.next, b, x
	return p, true, nil
}

// partial is a binary that has its first operand. It is used once, then goes back to the free list.
type partial struct {
	intrinsic
	op   *binary
	x    value
	next *partial
}

func (p *partial) release() (*binary, value) {
	op, x := p.op, p.x
	p.x, p.next, op.machine.spare = nil, op.machine.spare, p
	return op, x
}

func (p *partial) Get(y value) (value, bool, error) {
	op, x := p.release()
	z, err := op.apply(x, y)
	return z, true, err
}

func (p *partial) SetKey(y, v value) error {
	op, x := p.release()
	return op.store(x, y, v)
}

// loopSource is a Python iteration as Starlark's for sees it. Starlark's iterators
// cannot fail, so an error ends every enclosing loop of the same comprehension
// and waits in the machine for the check that follows.
type loopSource struct {
	intrinsic
	machine *Machine
	next    pyvalue.Next
	// owned is a generator that only this loop refers to. CPython closes such a one when the loop ends.
	owned *pyvalue.Generator
}

// stepsFromBirth is the number of instructions from a generator's making to a
// loop that was given the call itself: the return, and the loop's subscript.
const stepsFromBirth = 2

func (m *Machine) iterate(x value) (value, error) {
	next, err := pyvalue.Iter(x)
	source := &loopSource{machine: m, next: next}
	if g, ok := x.(*pyvalue.Generator); ok && g == m.newest && m.run.Current().Steps == m.born+stepsFromBirth {
		source.owned = g
	}
	return source, err
}

func (s *loopSource) Iterate() starlark.Iterator { return s }

func (s *loopSource) Next(item *value) bool {
	m := s.machine
	if m.pending != nil {
		return false
	}
	m.run.GiveWay()
	thread := m.run.Current()
	v, err := s.next(thread)
	if err != nil {
		m.pending = err
		thread.Uncancel() // the check must be reached; a stopped thread is cancelled again at its next turn
		return false
	}
	*item = v
	return v != nil
}

func (s *loopSource) Done() {
	if s.owned != nil && s.machine.pending == nil {
		_ = s.owned.Close(s.machine.run.Current()) // as in CPython, an error while finalizing is not raised
	}
}

// check raises the error that ended a loop, or passes x through.
func (m *Machine) check(x value) (value, error) {
	err := m.pending
	m.pending = nil
	return x, err
}
