package stdlib

import (
	"context"
	"testing"
	"time"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

// awkwardValues returns arguments of every kind, with the sizes and signs that break careless code.
func awkwardValues() []starlark.Value {
	return []starlark.Value{
		starlark.None, starlark.MakeInt(0), starlark.MakeInt(-1), starlark.MakeInt(2), starlark.MakeInt(1).Lsh(70), starlark.Float(-0.5),
		starlark.String(""), starlark.String("é%"), starlark.Bytes("\xff"), starlark.Tuple{starlark.MakeInt(1), starlark.String("a")},
		new(starlark.List), new(starlark.Dict),
	}
}

// prober calls what it is given, and then the members of each new type that comes back.
type prober struct {
	*testing.T
	run  *pyvalue.Run
	seen map[*pyvalue.Class]bool
}

func (p prober) call(name string, fn starlark.Value, args ...starlark.Value) {
	ctx, cancel := context.WithTimeout(p.Context(), 2*time.Millisecond)
	defer cancel()
	var result starlark.Value
	err := p.run.Do(ctx, func(thread *starlark.Thread) (err error) {
		if result, err = pyvalue.Call(thread, fn, args...); err == nil {
			_, _ = pyvalue.Repr(result), pyvalue.Str(result)
			if lazy, ok := result.(pyvalue.Nexter); ok {
				_, err = lazy.Next(thread)
			}
		}
		return err
	})
	if pyvalue.Raised(err, pyvalue.SystemError) {
		p.Fatalf("%s%s: %v", name, pyvalue.Repr(starlark.Tuple(args)), err)
	}
	if _, ok := result.(pyvalue.Classed); ok && !p.seen[pyvalue.ClassOf(result)] {
		p.seen[pyvalue.ClassOf(result)] = true
		p.members(pyvalue.TypeName(result), result)
	}
}

func (p prober) members(owner string, v starlark.Value) {
	for _, name := range pyvalue.AttrNames(v) {
		fn, _ := pyvalue.GetAttr(v, name)
		if _, ok := fn.(starlark.Callable); !ok {
			continue
		}
		name = owner + "." + name
		p.call(name, fn)
		for _, a := range awkwardValues() {
			p.call(name, fn, a)
			for _, b := range awkwardValues() {
				p.call(name, fn, a, b)
				p.call(name, fn, a, b, b)
			}
		}
	}
}

func TestAwkwardArgumentsNeverPanic(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			thread := new(starlark.Thread)
			module, _ := Load(thread, name)
			pyvalue.Blocking(thread, func() { prober{t, pyvalue.RunOf(thread), map[*pyvalue.Class]bool{}}.members(name, module) })
		})
	}
}
