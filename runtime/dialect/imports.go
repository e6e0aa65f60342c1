package dialect

import (
	"cmp"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/internal/suggest"
	"bexec/runtime/dialect/parse"
)

func (l *lowerer) importStmt(s *parse.Import) {
	switch {
	case s.From == "__future__":
	case s.From != "":
		l.importNames(Import{Pos: s.Pos, Module: s.From, Names: s.Names})
	default:
		for _, alias := range s.Names {
			module := l.need(Import{Pos: alias.Pos, Module: alias.Name})
			top, _, dotted := strings.Cut(alias.Name, ".")
			if dotted && alias.As == "" {
				l.do(module)
				module = l.need(Import{Pos: alias.Pos, Module: top})
			}
			l.set(l.target(&parse.Name{Pos: alias.Pos, ID: cmp.Or(alias.As, top)}), module)
		}
	}
}

// need records that the program imports a module, and gives the module.
func (l *lowerer) need(needed Import) expr {
	needed.Optional = l.catching.module > 0
	l.program.Imports = append(l.program.Imports, needed)
	run, fetch := l.m.run, l.ns.host.Import
	if needed.Load {
		fetch = l.ns.host.Load
	}
	return l.apply1("", l.none(), func(value) (value, error) { return fetch(run.Current(), needed.Module) })
}

func (l *lowerer) importNames(needed Import) {
	ns, module := l.ns, l.keep(l.need(needed))
	for _, alias := range needed.Names {
		if alias.Name != "*" {
			member := l.apply1("", l.ident(module), func(module value) (value, error) { return ns.fromImport(module, needed, alias.Name) })
			l.set(l.target(&parse.Name{Pos: alias.Pos, ID: cmp.Or(alias.As, alias.Name)}), member)
			continue
		}
		if l.scope.kind != moduleScope {
			refuse(alias.Pos, "move it to the top of the file", "import * only allowed at module level")
		}
		l.do(l.apply1("import *", l.ident(module), func(module value) (value, error) {
			return starlark.None, ns.importAll(ns.machine.run.Current(), module)
		}))
	}
}

// fromImport gives a module's member, or else the file of that name in its package.
func (ns *Namespace) fromImport(module starlark.Value, needed Import, name string) (starlark.Value, error) {
	member, err := Member(module, needed.Module, name)
	if _, isFile := module.(*Namespace); isFile && !needed.Load && pyvalue.Raised(err, pyvalue.ImportError) {
		inner, innerErr := ns.host.Import(ns.machine.run.Current(), needed.Module+"."+name)
		if !pyvalue.Raised(innerErr, pyvalue.ModuleNotFoundError) {
			return inner, innerErr
		}
	}
	return member, err
}

// Member is from moduleName import name.
func Member(module starlark.Value, moduleName, name string) (starlark.Value, error) {
	v, err := pyvalue.GetAttr(module, name)
	if pyvalue.Raised(err, pyvalue.AttributeError) {
		return nil, MissingMember(moduleName, name, pyvalue.AttrNames(module))
	}
	return v, err
}

// MissingMember is the ImportError for a name that is not among a module's members.
func MissingMember(moduleName, name string, members []string) *pyvalue.Exception {
	return pyvalue.Errorf(pyvalue.ImportError, "cannot import name '%s' from '%s'", name, moduleName).WithHint("%s", suggest.DidYouMean(name, members))
}

// load lowers x if it is Starlark's load("file", "name", alias="name"): a call of
// a name that the script has not bound, with nothing but string literals.
func (l *lowerer) load(x parse.Expr) bool {
	call, ok := x.(*parse.Call)
	if !ok || len(call.Args) == 0 || len(call.Args)+len(call.Keywords) < 2 || l.scope.kind != moduleScope {
		return false
	}
	if name, ok := call.Func.(*parse.Name); !ok || name.ID != "load" || l.scope.variables["load"] != nil {
		return false
	}
	literals := true
	text := func(x parse.Expr) (s string) {
		c, ok := x.(*parse.Constant)
		if ok {
			s, ok = pyvalue.AsString(c.Value)
		}
		literals = literals && ok
		return s
	}
	needed := Import{Pos: call.Args[0].At(), Module: text(call.Args[0]), Load: true}
	for _, arg := range call.Args[1:] {
		needed.Names = append(needed.Names, parse.Alias{Pos: arg.At(), Name: text(arg)})
	}
	for _, k := range call.Keywords {
		needed.Names = append(needed.Names, parse.Alias{Pos: k.Value.At(), Name: text(k.Value), As: k.Name})
	}
	if literals {
		l.importNames(needed)
	}
	return literals
}
