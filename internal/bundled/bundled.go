// Package bundled holds the script modules that come with bexec (web_ai, runway
// and search), their sites' tables, and the few Go functions that they build on.
package bundled

import (
	"context"
	"embed"
	"io/fs"
	"maps"
	"slices"

	"go.starlark.net/starlark"

	"bexec/builtins"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/pyvalue"
	"bexec/runtime"
)

//go:embed all:modules
var embedded embed.FS

// Vendors are the chat sites that web_ai has a table for.
var Vendors = []string{"chatgpt", "gemini", "grok"}

// Modules is the runtime.Bundle of every script.
type Modules struct{}

// Files holds the modules' sources and data.
func (Modules) Files() fs.FS {
	files, _ := fs.Sub(embedded, "modules") // the name is valid
	return files
}

// Host is the module _host.
func (Modules) Host() starlark.Value {
	functions := map[string]pyvalue.Func{
		"resource": plain(resource), "override": plain(override), "did_you_mean": plain(didYouMean),
		"session_name": plain(sessionName), "notice": plain(tell), "search": plain(search),
		"new_id": plain(newID), "read_record": plain(readRecord), "write_record": plain(writeRecord),
		"record_ids": plain(recordIDs), "remove_record": plain(removeRecord), "save_beside": plain(saveBeside),
		"vendors": plain(vendors), "pack": plain(pack), "zip_names": zipNames, "locked": locked, "restricted": restricted,
	}
	return &pyvalue.Module{
		Name:  "_host",
		Names: func() []string { return slices.Sorted(maps.Keys(functions)) },
		Lookup: func(name string) starlark.Value {
			if fn := functions[name]; fn != nil {
				return pyvalue.NewFunc(name, fn)
			}
			return nil
		},
	}
}

// plain adapts a function whose one argument, if any, and result pass as JSON.
func plain[A, R any](fn func(context.Context, *builtins.Env, A) (R, error)) pyvalue.Func {
	return func(thread *starlark.Thread, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		var argument A
		if len(args) > 0 {
			raw, err := pyvalue.ToJSON(args[0])
			if err == nil {
				err = lenient.Unmarshal(raw, &argument)
			}
			if err != nil {
				return nil, fault.New(fault.Type, "an argument has the wrong type: %v", err)
			}
		}
		ctx := pyvalue.Context(thread)
		var result R
		var err error
		pyvalue.Blocking(thread, func() { result, err = fn(ctx, builtins.EnvOf(ctx), argument) })
		if err != nil {
			return nil, fault.From(err, fault.Runtime)
		}
		return builtins.ResultValue(result)
	}
}

// Command is a call of a bundled module from outside a script.
type Command struct {
	Name    string         `json:"name"`
	Options map[string]any `json:"options"`
	// Format is "text", "lines" (print JSON), or "emit" (print text, and emit the value).
	Format string `json:"format"`
}

// Script returns the source and the arguments of a script that runs c in a module.
func (c Command) Script(module string) (source string, argv []string, err error) {
	raw, err := lenient.Marshal(c)
	return "from " + runtime.EntryPackage + "." + module + " import main\nmain()\n", []string{string(raw)}, err
}

// Patience replaces --timeout for a Command, in seconds: the modules keep their own deadlines.
const Patience = 7 * 24 * 60 * 60
