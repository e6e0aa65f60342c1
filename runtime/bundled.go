package runtime

import (
	"io/fs"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

// hostModule is the name under which bundled files, and no others, import Bundle.Host.
const hostModule = "_host"

// EntryPackage is the bundled package that commands start from. No file in the working directory can stand in for it.
const EntryPackage = "_bexec_commands"

// Bundle is a set of modules that come with the program. A user's module of the
// same name comes first, but nothing of the user's can change what a bundled file imports or calls.
type Bundle interface {
	// Files holds the modules, as NAME.py or NAME/__init__.py.
	Files() fs.FS
	// Host is the module of Go functions that they build on.
	Host() starlark.Value
}

// findBundled is the last place to look for a module.
func (f *file) findBundled(thread *starlark.Thread, name string) (source, error) {
	if bundle := f.in.opts.Bundled; bundle != nil {
		if f.bundled && name == hostModule {
			return source{module: bundle.Host()}, nil
		}
		base := strings.ReplaceAll(name, ".", "/")
		for _, path := range []string{base + ".py", base + "/__init__.py"} {
			label := "<bundled>/" + path
			if known := f.in.files[label]; known != nil {
				return source{file: known}, nil
			}
			if text, err := fs.ReadFile(bundle.Files(), path); err == nil {
				return f.in.compileBundled(thread, label, name, string(text))
			}
		}
	}
	return source{}, pyvalue.Errorf(pyvalue.ModuleNotFoundError, "No module named '%s'", name).WithHint("%s", moduleAdvice(name))
}

func (in *Interpreter) compileBundled(thread *starlark.Thread, label, module, text string) (source, error) {
	f := in.newFile(label, module)
	f.bundled, in.files[label] = true, f
	_, err := f.compile(thread, label, text)
	if err != nil {
		delete(in.files, label)
	}
	return source{file: f}, err
}
