package files

import (
	"os"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/config"
	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// environ is os.environ: the run's own copy, since one process may run many scripts.
// It leaves out the vault's key.
type environ struct {
	bind.Object[*environ]
	run  *pyvalue.Run
	vars *starlark.Dict
}

func environOf(thread *starlark.Thread) *environ {
	return pyvalue.Local(thread, environ{}, func() *environ { return &environ{run: pyvalue.RunOf(thread)} })
}

// open returns the variables, if the policy lets the script use name ("" for all).
func (e *environ) open(name string) *starlark.Dict {
	bind.Check(pyvalue.Permit(e.run.Current(), "env", name))
	if e.vars == nil {
		e.vars = new(starlark.Dict)
		for _, pair := range os.Environ() {
			if name, value, _ := strings.Cut(pair, "="); !strings.EqualFold(name, config.KeyVariable) {
				bind.Put(e.vars, name, value)
			}
		}
	}
	return e.vars
}

func (e *environ) get(name string, fallback bind.Value) bind.Value {
	if v := bind.Must(pyvalue.DictGet(e.open(name), starlark.String(name))); v != nil {
		return v
	}
	return fallback
}

// call runs a method of the variables' dict, whose first argument is a name.
func (e *environ) call(c *bind.Call, method string, args ...bind.Value) bind.Value {
	return c.Method(e.open(bind.Str(args[0])), method, args...)
}

func (*environ) Spec() bind.Spec[*environ] {
	methods := bind.Methods[*environ]{
		"get(key, default=None)": func(e *environ, c *bind.Call) any { return e.get(c.Str("key"), c.Arg("default")) },
		"pop(key, *default)": func(e *environ, c *bind.Call) any {
			return e.call(c, "pop", append(bind.Tuple(c.Arg("key")), c.Rest...)...)
		},
		"setdefault(key, value)": func(e *environ, c *bind.Call) any {
			return e.call(c, "setdefault", bind.Tuple(c.Arg("key"), c.Str("value"))...)
		},
		"update(*other, **kwargs)": func(e *environ, c *bind.Call) any {
			for _, pair := range bind.Must(starlark.Call(c.Thread, pyvalue.DictClass, c.Rest, c.Keywords)).(*starlark.Dict).Items() {
				bind.Check(e.SetItem(c.Thread, pair[0], pair[1]))
			}
			return nil
		},
	}
	for _, name := range []string{"keys", "values", "items", "copy"} {
		methods[name+"()"] = func(e *environ, c *bind.Call) any { return c.Method(e.open(""), name) }
	}
	return bind.Spec[*environ]{Name: "os._Environ", Methods: methods}
}

func (e *environ) Attr(name string) (bind.Value, error) { return bind.Attr(e, name) }

func (e *environ) GetItem(_ *starlark.Thread, key bind.Value) (bind.Value, error) {
	v, found, err := e.Get(key)
	if !found && err == nil {
		err = pyvalue.NewException(pyvalue.KeyError, key)
	}
	return v, err
}

func (e *environ) Get(key bind.Value) (v bind.Value, found bool, err error) {
	defer bind.Catch(&err)
	v = e.get(bind.Str(key), nil)
	return v, v != nil, nil
}

func (e *environ) Has(key bind.Value) (bool, error) {
	_, found, err := e.Get(key)
	return found, err
}

func (e *environ) SetItem(_ *starlark.Thread, key, v bind.Value) (err error) {
	defer bind.Catch(&err)
	bind.Put(e.open(bind.Str(key)), key, bind.Str(v))
	return nil
}

func (e *environ) DelItem(thread *starlark.Thread, key bind.Value) (err error) {
	defer bind.Catch(&err)
	e.call(&bind.Call{Thread: thread}, "pop", key)
	return nil
}

func (e *environ) Iter() pyvalue.Next {
	var next pyvalue.Next
	return bind.Lazy(func(c *bind.Call) bind.Value {
		if next == nil {
			next = bind.Must(pyvalue.Iter(e.open("")))
		}
		return bind.Must(next(c.Thread))
	})
}

// Unwrap lets dict(os.environ) work. If the policy refuses, it gives a value
// whose iteration raises the refusal.
func (e *environ) Unwrap() bind.Value {
	vars, err := bind.Try(func() any { return e.open("") })
	if err != nil {
		return pyvalue.NewIterator("environ", e.Iter())
	}
	return vars
}

func (e *environ) String() string { return "environ(" + pyvalue.Repr(e.Unwrap()) + ")" }
