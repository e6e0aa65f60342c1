package pyvalue

import (
	"go.starlark.net/starlark"
)

// Module is an importable namespace whose members are made on demand.
type Module struct {
	Name string
	// Lookup returns a member, or nil.
	Lookup func(name string) Value
	// Names lists the members, for import * and for suggestions.
	Names func() []string
}

func (m *Module) Type() string          { return "module" }
func (m *Module) String() string        { return "<module '" + m.Name + "'>" }
func (m *Module) Freeze()               {}
func (m *Module) Truth() starlark.Bool  { return true }
func (m *Module) Hash() (uint32, error) { return starlark.String(m.Name).Hash() }
func (m *Module) AttrNames() []string   { return m.Names() }

func (m *Module) Attr(name string) (Value, error) {
	if name == "__name__" {
		return starlark.String(m.Name), nil
	}
	return m.Lookup(name), nil
}
