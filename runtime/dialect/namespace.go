package dialect

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
)

// Host supplies what a file does not define itself.
type Host interface {
	// Builtin returns a helper or a built-in, or nil.
	Builtin(name string) starlark.Value
	// Advise says what to do about a name that is not defined, or returns "".
	Advise(name string) string
	// Helper returns a preloaded helper, or nil.
	Helper(name string) starlark.Value
	// Import returns the module with a dotted name, and Load the one at a path.
	Import(thread *starlark.Thread, name string) (starlark.Value, error)
	Load(thread *starlark.Thread, path string) (starlark.Value, error)
}

// Namespace holds a file's globals. To scripts it is the file's module.
type Namespace struct {
	pyvalue.Object
	machine *Machine
	host    Host
	name    string
	cells   map[string]*cell
	// starred holds, for each from … import *, the module and the names that it gave.
	starred []starImport
}

type starImport struct {
	module value
	names  []string
}

// NewNamespace returns the empty globals of the module with this name.
func NewNamespace(machine *Machine, name string, host Host) *Namespace {
	ns := &Namespace{machine: machine, host: host, name: name, cells: map[string]*cell{}}
	ns.Set("__name__", starlark.String(name))
	return ns
}

func (ns *Namespace) cell(name string) *cell {
	c := ns.cells[name]
	if c == nil {
		c = &cell{name: name, ns: ns, v: ns.Lookup(name)}
		ns.cells[name] = c
	}
	return c
}

// Lookup returns a global that the file has bound, or nil.
func (ns *Namespace) Lookup(name string) starlark.Value {
	if c := ns.cells[name]; c != nil {
		return c.v
	}
	for _, star := range slices.Backward(ns.starred) {
		if slices.Contains(star.names, name) {
			v, _ := pyvalue.GetAttr(star.module, name)
			return v
		}
	}
	return nil
}

// Set binds a global.
func (ns *Namespace) Set(name string, v starlark.Value) { ns.cell(name).v = v }

func (ns *Namespace) Type() string          { return "module" }
func (ns *Namespace) String() string        { return "<module '" + ns.name + "'>" }
func (ns *Namespace) Hash() (uint32, error) { return starlark.String(ns.name).Hash() }

func (ns *Namespace) Attr(name string) (starlark.Value, error) {
	if v := ns.Lookup(name); v != nil {
		return v, nil
	}
	return nil, starlark.NoSuchAttrError(name)
}

func (ns *Namespace) SetField(name string, v starlark.Value) error {
	ns.Set(name, v)
	return nil
}

func (ns *Namespace) AttrNames() []string {
	var names []string
	for name, c := range ns.cells {
		if c.v != nil {
			names = append(names, name)
		}
	}
	for _, star := range ns.starred {
		names = append(names, star.names...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// importAll is from module import *. It fetches only the members that the file mentions.
func (ns *Namespace) importAll(thread *thread, module value) error {
	names := slices.DeleteFunc(pyvalue.AttrNames(module), func(name string) bool { return strings.HasPrefix(name, "_") })
	if file, ok := module.(*Namespace); ok && file.Lookup("__all__") != nil {
		names = nil
		err := pyvalue.Iterate(thread, file.Lookup("__all__"), func(name value) error {
			names = append(names, pyvalue.Str(name))
			return nil
		})
		if err != nil {
			return err
		}
	}
	ns.starred = append(ns.starred, starImport{module, names})
	for _, name := range names {
		if c := ns.cells[name]; c != nil {
			var err error
			if c.v, err = pyvalue.GetAttr(module, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// cell is a global, or a local that generated functions must rebind. Programs read
// it as +cell, and write it as cell.v = x or, within an expression, cell[x].
type cell struct {
	intrinsic
	v    value
	name string
	// ns is nil for a local. builtin is what an unbound global has fallen back on.
	ns      *Namespace
	builtin value
}

func (c *cell) Unary(syntax.Token) (value, error) {
	if c.v != nil {
		return c.v, nil
	}
	if c.builtin == nil && c.ns != nil {
		c.builtin = c.ns.host.Builtin(c.name)
	}
	if c.builtin == nil {
		return nil, c.unbound()
	}
	return c.builtin, nil
}

func (c *cell) unbound() error {
	if c.ns == nil {
		return pyvalue.Unbound(c.name)
	}
	return pyvalue.Errorf(pyvalue.NameError, "name '%s' is not defined", c.name).WithHint("%s", c.ns.host.Advise(c.name))
}

func (c *cell) Attr(string) (value, error) { return nil, nil }
func (c *cell) AttrNames() []string        { return nil }

func (c *cell) SetField(_ string, v value) error {
	c.v = v
	return nil
}

func (c *cell) Get(v value) (value, bool, error) {
	c.v = v
	return v, true, nil
}
