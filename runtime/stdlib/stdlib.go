// Package stdlib holds the Python modules that scripts can import. A module is
// built when a run first asks for it.
package stdlib

import (
	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/clock"
	"bexec/runtime/stdlib/files"
	"bexec/runtime/stdlib/re"
)

type entry struct {
	name  string
	build func(*starlark.Thread) *pyvalue.Module
}

func catalog() []entry {
	return []entry{
		{"io", files.IO},
		{"json", jsonModule},
		{"re", re.Module},
		{"sys", sysModule},
		{"time", clock.Time},
	}
}

type moduleKey string

// Load returns the module with this dotted name. A run gets the same one each
// time, and a package has its modules as attributes.
func Load(thread *starlark.Thread, name string) (starlark.Value, bool) {
	for _, e := range catalog() {
		if e.name == name {
			return pyvalue.Local(thread, moduleKey(name), func() *pyvalue.Module { return e.build(thread) }), true
		}
	}
	return nil, false
}

// Names lists what Load knows.
func Names() []string {
	var names []string
	for _, e := range catalog() {
		names = append(names, e.name)
	}
	return names
}

// Open is the body of the open builtin.
func Open(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return files.Open().CallInternal(thread, args, kwargs)
}
