package dialect

import (
	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

// Dict is globals(): a dict of the bound names, through which they can also be assigned.
func (ns *Namespace) Dict() starlark.Value { return &globalsDict{ns: ns} }

type globalsDict struct {
	pyvalue.Object
	ns *Namespace
}

func (g *globalsDict) Type() string        { return "globals" }
func (g *globalsDict) String() string      { return "<the globals of " + g.ns.name + ">" }
func (g *globalsDict) AttrNames() []string { return nil }

// Unwrap gives a copy, to read.
func (g *globalsDict) Unwrap() value {
	dict := new(starlark.Dict)
	for _, name := range g.ns.AttrNames() {
		if v := g.ns.Lookup(name); v != nil {
			_ = dict.SetKey(starlark.String(name), v) // a str is hashable
		}
	}
	return dict
}

// Get finds the helpers too, as they are globals to the script.
func (g *globalsDict) Get(key value) (value, bool, error) {
	name, _ := pyvalue.AsString(key)
	v := g.ns.Lookup(name)
	if v == nil {
		v = g.ns.host.Helper(name)
	}
	return v, v != nil, nil
}

func (g *globalsDict) Has(key value) (bool, error) {
	_, found, err := g.Get(key)
	return found, err
}

func (g *globalsDict) SetKey(key, v value) error {
	g.ns.Set(pyvalue.Str(key), v)
	return nil
}

func (g *globalsDict) DelItem(*thread, value) error { return copyOnly() }

// Attr refuses the methods that would change only the copy.
func (g *globalsDict) Attr(name string) (value, error) {
	switch name {
	case "update", "setdefault", "pop", "popitem", "clear":
		return nil, copyOnly()
	}
	return nil, nil
}

func copyOnly() error {
	return pyvalue.Errorf(pyvalue.TypeError, "globals() can only be read, or assigned to by name").WithHint("write globals()[name] = value")
}
