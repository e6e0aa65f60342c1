package runtime

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
	"bexec/runtime/dialect"
	"bexec/runtime/dialect/parse"
)

// refusal is an error from before the script started.
type refusal struct{ fault *fault.Error }

func (r refusal) Error() string { return r.fault.Message }

// compileMain compiles the script, or one more piece of it, with all that it imports.
func (in *Interpreter) compileMain(thread *starlark.Thread, name, text string) (program *dialect.Program, err error) {
	if err = in.prepare(thread); err == nil {
		program, err = in.main.compile(thread, name, text)
	}
	if err != nil {
		return nil, refusal{fault.From(err, fault.Syntax)}
	}
	return program, nil
}

// compile translates text, and checks that its modules and names exist.
func (f *file) compile(thread *starlark.Thread, name, text string) (*dialect.Program, error) {
	text = parse.Normalize(text)
	f.in.sources[name] = text
	program, err := dialect.Compile(f.ns, name, text)
	if err == nil {
		f.program = program
		err = f.checkImports(thread)
	}
	// A later piece may define what this one uses, and a slip in one preloaded helper must not stop every script.
	if err == nil && !isInput(name) && f != f.in.preloaded {
		err = f.checkNames()
	}
	if located, ok := errors.AsType[*parse.Error](err); ok {
		return nil, f.in.syntaxError(name, located)
	}
	return program, err
}

// offer is what a module will have once it has run.
type offer struct {
	has   func(name string) bool
	names func() []string
}

func (f *file) offerOf(from source) offer {
	switch module := from.module.(type) {
	case nil:
		return offer{from.file.defines, from.file.definedNames}
	case *folderModule: // asking it would run its files
		return offer{func(name string) bool {
			_, err := f.findModule(f.in.run.Current(), module.name+"."+name)
			return !pyvalue.Raised(err, pyvalue.ModuleNotFoundError)
		}, module.AttrNames}
	}
	return offer{func(name string) bool {
		if module, ok := from.module.(*pyvalue.Module); ok && module.Name == "helpers" && f.hasHelper(name) {
			return true
		}
		_, err := pyvalue.GetAttr(from.module, name)
		return !pyvalue.Raised(err, pyvalue.AttributeError)
	}, func() []string { return pyvalue.AttrNames(from.module) }}
}

// defines reports whether running the file binds name.
func (f *file) defines(name string) bool {
	if f.program.Defined[name] || f.ns.Lookup(name) != nil {
		return true
	}
	starred := f.starred
	f.starred = nil // files may import everything from one another
	defer func() { f.starred = starred }()
	return isPublic(name) && slices.ContainsFunc(starred, func(o offer) bool { return o.has(name) })
}

func (f *file) definedNames() []string {
	return append(slices.Sorted(maps.Keys(f.program.Defined)), f.ns.AttrNames()...)
}

func (f *file) checkImports(thread *starlark.Thread) error {
	for _, needed := range f.program.Imports {
		err := f.checkImport(thread, needed)
		if located, ok := errors.AsType[*parse.Error](err); ok && needed.Optional {
			f.program.Open = f.program.Open || slices.ContainsFunc(needed.Names, func(a parse.Alias) bool { return a.Name == "*" })
		} else if ok {
			return located
		} else if err != nil {
			inner := fault.From(err, fault.Syntax)
			if f == f.in.main {
				inner.Line = int(needed.Line)
			}
			return inner
		}
	}
	return nil
}

// checkImport returns a *parse.Error if what the statement asks for is missing.
func (f *file) checkImport(thread *starlark.Thread, needed dialect.Import) error {
	find := f.findModule
	if needed.Load {
		find = f.findFile
	}
	from, err := find(thread, needed.Module)
	if pyvalue.Raised(err, pyvalue.ModuleNotFoundError) {
		return missing(needed.Pos, pyvalue.AsException(err))
	} else if err != nil {
		return err
	}
	offered := f.offerOf(from)
	for _, alias := range needed.Names {
		if alias.Name == "*" {
			f.starred = append(f.starred, offered)
		} else if !offered.has(alias.Name) {
			if from.isInit() && !needed.Load {
				if _, err := find(thread, needed.Module+"."+alias.Name); err == nil {
					continue
				} else if !pyvalue.Raised(err, pyvalue.ModuleNotFoundError) {
					return err
				}
			}
			return missing(alias.Pos, dialect.MissingMember(needed.Module, alias.Name, offered.names()))
		}
	}
	return nil
}

func missing(at parse.Pos, e *pyvalue.Exception) error {
	return &parse.Error{Pos: at, Message: e.Str(), Hint: e.Hint}
}

func (f *file) checkNames() error {
	if f.program.Open {
		return nil
	}
	known := map[string]bool{}
	for _, name := range f.program.Undefined {
		if !known[name.ID] && !f.defines(name.ID) && !f.hasHelper(name.ID) && f.Builtin(name.ID) == nil {
			return &parse.Error{Pos: name.Pos, Message: "name '" + name.ID + "' is not defined", Hint: f.Advise(name.ID)}
		}
		known[name.ID] = true
	}
	return nil
}

// isInput tells the names of evaluated pieces from those of files.
func isInput(name string) bool { return strings.HasPrefix(name, "<input ") }
