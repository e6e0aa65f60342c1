// Package dialect compiles Python to a program that go.starlark.net runs.
//
// Control flow, calls, displays and local variables stay Starlark's own. Whatever
// Starlark does differently (operators, attributes, iteration) or not at all (try,
// with, yield, rebinding an outer variable) becomes a use of a Go value, called an
// intrinsic, in a generated global named "$N". Most intrinsics are used by
// subscript, so that a + b is $add[a][b]: unlike a call, that allocates nothing.
package dialect

import (
	"cmp"
	"errors"
	"slices"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/dialect/parse"
)

type (
	value  = starlark.Value
	thread = starlark.Thread
)

// Program is a compiled file, tied to its namespace.
type Program struct {
	// Imports lists the file's import and load statements.
	Imports []Import
	// Undefined lists, in order, the globals that the file reads and never binds.
	Undefined []parse.Name
	// Defined holds the globals that the file binds.
	Defined map[string]bool
	// Locals lists the names of its other variables, for suggestions.
	Locals []string
	// Open says that the file may bind globals in ways that cannot be seen before it runs.
	Open bool

	code       *starlark.Program
	intrinsics starlark.Tuple
	result     *cell
}

// Import is a module or file that a program needs.
type Import struct {
	parse.Pos
	// Module is a dotted name or, if Load is set, a path.
	Module string
	Load   bool
	// Names are the members taken from it; one may be "*".
	Names []parse.Alias
	// Optional says that an except ImportError stands around the statement.
	Optional bool
}

const intrinsicsName = "$intrinsics"

// Compile translates normalized source whose globals live in ns. A refusal is a *parse.Error.
func Compile(ns *Namespace, filename, source string) (program *Program, err error) {
	stmts, err := parse.File(source)
	if err != nil {
		return nil, err
	}
	defer parse.Recover(&err)
	l := newLowerer(ns, filename)
	file := &syntax.File{
		Path: filename, Stmts: l.module(stmts),
		Options: &syntax.FileOptions{While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true},
	}
	l.program.code, err = starlark.FileProgram(file, func(name string) bool { return name == intrinsicsName })
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		at := parse.Pos{Line: list[0].Pos.Line, Col: list[0].Pos.Col}
		return nil, &parse.Error{Pos: at, Message: list[0].Msg, Hint: "in a generator expression, put the for that binds a name before its use"}
	}
	slices.SortStableFunc(l.program.Undefined, func(a, b parse.Name) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col))
	})
	return l.program, err
}

// Run executes the program, and returns the value of its last statement if that is an expression, or else None.
func (p *Program) Run(thread *starlark.Thread) (starlark.Value, error) {
	p.result.v = starlark.None
	_, err := p.code.Init(thread, starlark.StringDict{intrinsicsName: p.intrinsics})
	return p.result.v, err
}

// Machine is the state that the programs of one run share. The run's lock guards it.
type Machine struct {
	run *pyvalue.Run
	// spare is a free list, which spares each operator an allocation.
	spare *partial
	// pending is the error that ended an iteration, until the check after its loop raises it.
	pending error
	// newest is the latest generator made, at its thread's step born.
	newest *pyvalue.Generator
	born   uint64
	texts  pyvalue.Appender
}

// NewMachine returns the machine for run.
func NewMachine(run *pyvalue.Run) *Machine {
	m := &Machine{run: run}
	run.Busy = func() bool { return m.pending != nil }
	return m
}
