package runtime

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
	"bexec/internal/textfile"
	"bexec/runtime/dialect/parse"
	"bexec/runtime/stdlib"
)

// source is where an import's names come from: a built-in module, or a file.
type source struct {
	module starlark.Value
	file   *file
}

func (s source) value(thread *starlark.Thread, err error) (starlark.Value, error) {
	if err != nil || s.file == nil {
		return s.module, err
	}
	return s.file.module(thread)
}

// isInit reports whether the source is a package's __init__.py.
func (s source) isInit() bool { return s.file != nil && filepath.Base(s.file.path) == "__init__.py" }

// Import returns the module with a dotted name, having run it if it is a file.
// The __init__.py of its package runs first, and gains it as an attribute.
func (f *file) Import(thread *starlark.Thread, name string) (starlark.Value, error) {
	found, err := f.findModule(thread, name)
	dot := strings.LastIndexByte(name, '.')
	if err != nil || dot < 0 || found.file == nil {
		return found.value(thread, err)
	}
	parent, err := f.findModule(thread, name[:dot])
	if !parent.isInit() {
		return found.value(thread, nil)
	} else if err == nil {
		_, err = f.Import(thread, name[:dot])
	}
	first := found.file.loading == nil
	module, err := found.value(thread, err)
	if err == nil && first {
		parent.file.ns.Set(name[dot+1:], module)
	}
	return module, err
}

// Load returns the globals of the file at path, having run it.
func (f *file) Load(thread *starlark.Thread, path string) (starlark.Value, error) {
	found, err := f.findFile(thread, path)
	return found.value(thread, err)
}

// importFunc is __import__(name), which like the statement gives the top package.
func (f *file) importFunc(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var name string
	var wantsMembers bool
	if err := pyvalue.Unpack("__import__", args, kwargs, "name", &name, "*fromlist?", &wantsMembers); err != nil {
		return nil, err
	}
	module, err := f.Import(thread, name)
	if top, _, dotted := strings.Cut(name, "."); dotted && err == nil && !wantsMembers {
		return f.Import(thread, top)
	}
	return module, err
}

// folders lists where the file's imports are looked for.
func (f *file) folders() []string {
	folders := []string{"."}
	if f.onDisk() {
		folders[0] = filepath.Dir(f.path)
	}
	if f != f.in.main {
		return append(folders, f.in.main.folders()...)
	} else if dir := f.in.opts.HelpersDir; dir != "" {
		folders = append(folders, dir)
	}
	return folders
}

// firstFile returns the first of names that is a file in one of folders, or "".
func firstFile(folders []string, names ...string) string {
	for _, folder := range folders {
		for _, name := range names {
			path := filepath.Join(folder, name)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return path
			}
		}
	}
	return ""
}

func (f *file) findModule(thread *starlark.Thread, name string) (source, error) {
	if module, ok := stdlib.Load(thread, name); ok {
		return source{module: module}, nil
	}
	if f.bundled || name == EntryPackage || strings.HasPrefix(name, EntryPackage+".") {
		return f.findBundled(thread, name)
	}
	base := filepath.FromSlash(strings.ReplaceAll(name, ".", "/"))
	names := []string{base + ".py", base + ".star", filepath.Join(base, "__init__.py")}
	switch name {
	case "helpers": // a helpers.py of the user's own counts only beside a script that is a file
		if path := firstFile(f.folders()[:1], names...); path != "" && f.onDisk() && !f.in.isPreloaded(path) && path != filepath.Clean(f.path) {
			return f.in.openFile(thread, path, name)
		}
		fallthrough
	case "browser_harness.helpers":
		return source{module: f.helpersModule()}, nil
	case "browser_harness":
		return source{module: f.packageModule(name)}, nil
	}
	if path := firstFile(f.folders(), names...); path != "" && filepath.IsLocal(base) {
		return f.in.openFile(thread, path, name)
	}
	if f.isPackage(base) {
		return source{module: f.packageModule(name)}, nil
	}
	return f.findBundled(thread, name)
}

// isPackage reports whether a folder of that name holds files to import.
func (f *file) isPackage(base string) bool {
	return slices.ContainsFunc(f.folders(), func(folder string) bool {
		entries, _ := os.ReadDir(filepath.Join(folder, base))
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return slices.Contains([]string{".py", ".star"}, filepath.Ext(e.Name())) })
	})
}

// packageModule is a folder of modules, which are its attributes.
func (f *file) packageModule(name string) starlark.Value { return &folderModule{from: f, name: name} }

type folderModule struct {
	pyvalue.Object
	from *file
	name string
}

func (m *folderModule) Type() string        { return "module" }
func (m *folderModule) String() string      { return "<module '" + m.name + "'>" }
func (m *folderModule) AttrNames() []string { return nil }

func (m *folderModule) Attr(name string) (starlark.Value, error) {
	thread := m.from.in.run.Current()
	found, err := m.from.findModule(thread, m.name+"."+name)
	if pyvalue.Raised(err, pyvalue.ModuleNotFoundError) {
		return nil, nil
	}
	return found.value(thread, err)
}

// findFile finds what a load names: a file, or a built-in module such as "json.star".
func (f *file) findFile(thread *starlark.Thread, name string) (source, error) {
	folders := f.folders()
	if filepath.IsAbs(name) {
		folders = []string{""}
	}
	stem := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	if path := firstFile(folders, name); path != "" {
		if !filepath.IsLocal(name) {
			if err := pyvalue.Permit(thread, "files", path); err != nil {
				return source{}, err
			}
		}
		return f.in.openFile(thread, path, stem)
	}
	if module, ok := stdlib.Load(thread, stem); ok && filepath.Base(name) == name {
		return source{module: module}, nil
	}
	return source{}, pyvalue.Errorf(pyvalue.ModuleNotFoundError, "cannot load %s: no such file", name).
		WithHint("load looks in %s", strings.Join(slices.Compact(folders), " and "))
}

func (in *Interpreter) isPreloaded(path string) bool {
	abs, _ := filepath.Abs(path)
	return in.preloaded != nil && in.files[abs] == in.preloaded
}

// openFile compiles the file at path, once.
func (in *Interpreter) openFile(thread *starlark.Thread, path, module string) (source, error) {
	abs, err := filepath.Abs(path)
	if f := in.files[abs]; f != nil || err != nil {
		return source{file: f}, err
	}
	f := in.newFile(path, module)
	return source{file: f}, in.compileFile(thread, f, abs)
}

func (in *Interpreter) compileFile(thread *starlark.Thread, f *file, abs string) error {
	if !slices.Contains(in.paths, abs) {
		in.paths = append(in.paths, abs)
	}
	if info, err := os.Stat(abs); err == nil && info.Size() > 2*parse.MaxSource {
		return fault.New(fault.Syntax, "%s is larger than %d MiB", f.path, parse.MaxSource>>20)
	}
	text, err := textfile.Read(abs)
	if err != nil {
		refusal := fault.New(fault.Syntax, "cannot import %s: %v", f.path, errors.Unwrap(err))
		if !errors.Is(err, fs.ErrPermission) {
			refusal.Hint = textfile.Advice
		}
		return refusal
	}
	in.files[abs] = f
	if _, err = f.compile(thread, f.path, string(text)); err != nil {
		delete(in.files, abs)
	}
	return err
}

// prepare compiles the user's helpers file.
func (in *Interpreter) prepare(thread *starlark.Thread) error {
	if in.prepared || in.opts.HelpersDir == "" {
		return nil
	}
	if path := firstFile([]string{in.opts.HelpersDir}, "agent_helpers.py", "helpers.py", "helpers.star"); path != "" {
		abs, _ := filepath.Abs(path)
		in.preloaded = in.newFile(path, "agent_helpers")
		if err := in.compileFile(thread, in.preloaded, abs); err != nil {
			in.preloaded = nil
			return err
		}
	}
	in.prepared = true
	return nil
}
