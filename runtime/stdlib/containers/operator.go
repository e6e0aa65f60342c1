package containers

import (
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Operator returns the operator module.
func Operator(*starlark.Thread) *pyvalue.Module {
	funcs := bind.Funcs{
		"getitem(a, b)": func(c *bind.Call) any { return bind.Must(pyvalue.GetItem(c.Thread, c.Arg("a"), c.Arg("b"))) },
		"itemgetter(item, *items)": func(c *bind.Call) any {
			return getter("itemgetter", c.Arg("item"), c.Rest, pyvalue.GetItem)
		},
		"attrgetter(attr, *attrs)": func(c *bind.Call) any {
			return getter("attrgetter", c.Arg("attr"), c.Rest, func(_ *starlark.Thread, v, path bind.Value) (bind.Value, error) {
				for name := range strings.SplitSeq(bind.Str(path), ".") {
					v = bind.Must(pyvalue.GetAttr(v, name))
				}
				return v, nil
			})
		},
		"methodcaller(name, *args, **kwargs)": func(c *bind.Call) any {
			return bind.Func("methodcaller(obj)", func(use *bind.Call) any {
				return bind.Must(starlark.Call(use.Thread, bind.Must(pyvalue.GetAttr(use.Arg("obj"), c.Str("name"))), c.Rest, c.Keywords))
			})
		},
	}
	for name, op := range map[string]syntax.Token{
		"add": syntax.PLUS, "sub": syntax.MINUS, "mul": syntax.STAR, "truediv": syntax.SLASH, "floordiv": syntax.SLASHSLASH,
		"mod": syntax.PERCENT, "pow": syntax.STARSTAR, "and_": syntax.AMP, "or_": syntax.PIPE, "xor": syntax.CIRCUMFLEX,
	} {
		funcs[name+"(a, b)"] = func(c *bind.Call) any { return bind.Must(pyvalue.Binary(op, c.Arg("a"), c.Arg("b"))) }
	}
	for name, op := range map[string]syntax.Token{"eq": syntax.EQL, "ne": syntax.NEQ, "lt": syntax.LT, "le": syntax.LE, "gt": syntax.GT, "ge": syntax.GE} {
		funcs[name+"(a, b)"] = func(c *bind.Call) any { return bind.Must(pyvalue.Compare(op, c.Arg("a"), c.Arg("b"))) }
	}
	return bind.Module("operator", funcs, nil)
}

func getter(name string, first bind.Value, rest starlark.Tuple, get func(*starlark.Thread, bind.Value, bind.Value) (bind.Value, error)) bind.Value {
	return bind.Func(name+"(obj)", func(c *bind.Call) any {
		found := starlark.Tuple{bind.Must(get(c.Thread, c.Arg("obj"), first))}
		if len(rest) == 0 {
			return found[0]
		}
		for _, key := range rest {
			found = append(found, bind.Must(get(c.Thread, c.Arg("obj"), key)))
		}
		return found
	})
}
