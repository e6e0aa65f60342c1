package bind

import (
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
)

// CycleGuard keeps a container that holds itself from being printed or compared without end.
type CycleGuard struct{ inside bool }

// Repr returns the repr of the container's content, or "..." within that.
func (g *CycleGuard) Repr(content Value) string {
	if g.inside {
		return "..."
	}
	g.inside = true
	defer func() { g.inside = false }()
	return pyvalue.Repr(content)
}

// Compare is content op other, or a RecursionError within that.
func (g *CycleGuard) Compare(op syntax.Token, content, other Value) (bool, error) {
	if g.inside {
		return false, pyvalue.Errorf(pyvalue.RecursionError, "maximum recursion depth exceeded in comparison")
	}
	g.inside = true
	defer func() { g.inside = false }()
	return pyvalue.Compare(op, content, other)
}
