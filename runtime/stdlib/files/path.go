package files

import (
	"cmp"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Pathlib returns the pathlib module.
func Pathlib(*starlark.Thread) *pyvalue.Module {
	return bind.Module("pathlib", nil, bind.Values{"Path": bind.ClassOf[Path](), "PurePath": bind.ClassOf[Path]()})
}

// Path is a pathlib.Path.
type Path struct {
	bind.Object[Path]
	text string
}

// anchor returns the drive and root that path starts with.
func anchor(path string) string {
	volume := filepath.VolumeName(path)
	if len(path) > len(volume) && os.IsPathSeparator(path[len(volume)]) {
		return volume + separator
	}
	return volume
}

func names(path string) []string {
	all := strings.Split(filepath.ToSlash(path[len(anchor(path)):]), "/")
	return slices.DeleteFunc(all, func(name string) bool { return name == "" || name == "." })
}

func newPath(path string) Path {
	return Path{text: cmp.Or(anchor(path)+strings.Join(names(path), separator), ".")}
}

func pathValues(paths []string) []bind.Value { return pyvalue.Values(paths, newPath) }

// FSPath returns the path's text.
func (p Path) FSPath() string                       { return p.text }
func (p Path) Str() string                          { return p.text }
func (p Path) String() string                       { return "PosixPath(" + pyvalue.Repr(p.JSONValue()) + ")" }
func (p Path) JSONValue() bind.Value                { return starlark.String(p.text) }
func (p Path) Hash() (uint32, error)                { return p.JSONValue().Hash() }
func (p Path) Attr(name string) (bind.Value, error) { return bind.Attr(p, name) }

func (p Path) Cmp(other bind.Value, _ int) (int, error) {
	return slices.Compare(p.parts(), other.(Path).parts()), nil
}

func (p Path) Binary(op syntax.Token, y bind.Value, side starlark.Side) (bind.Value, error) {
	switch {
	case op != syntax.SLASH:
		return nil, nil
	case side == starlark.Right:
		return bind.Try(func() any { return newPath(join(fsPath(y), p.text)) })
	}
	return bind.Try(func() any { return newPath(join(p.text, fsPath(y))) })
}

func (p Path) parts() []string {
	if root := anchor(p.text); root != "" {
		return append([]string{root}, names(p.text)...)
	}
	return names(p.text)
}

func (p Path) parent() Path { return newPath(strings.TrimSuffix(p.text, p.name())) }

func (p Path) name() string {
	if _, name := filepath.Split(p.text); name != "." {
		return name
	}
	return ""
}

func (p Path) suffix() string {
	if ext := filepath.Ext(p.name()); ext != p.name() && ext != "." {
		return ext
	}
	return ""
}

func (p Path) stem() string { return strings.TrimSuffix(p.name(), p.suffix()) }

func (p Path) withName(name string) Path {
	if p.name() == "" || name == "" || newPath(name).name() != name {
		bind.Raise(pyvalue.ValueError, "Invalid name '%s' for %s", name, p)
	}
	return newPath(join(p.parent().text, name))
}

// below returns p as seen from other, if it lies there.
func (p Path) below(other bind.Value) (Path, bool) {
	base := newPath(fsPath(other))
	own, n := p.parts(), len(base.parts())
	if n > len(own) || !slices.Equal(own[:n], base.parts()) || anchor(p.text) != anchor(base.text) {
		return p, false
	}
	return newPath(strings.Join(own[n:], separator)), true
}

func (Path) Spec() bind.Spec[Path] {
	methods := bind.Methods[Path]{
		"name":   func(p Path, _ *bind.Call) any { return p.name() },
		"stem":   func(p Path, _ *bind.Call) any { return p.stem() },
		"suffix": func(p Path, _ *bind.Call) any { return p.suffix() },
		"anchor": func(p Path, _ *bind.Call) any { return anchor(p.text) },
		"parent": func(p Path, _ *bind.Call) any { return p.parent() },
		"parts":  func(p Path, _ *bind.Call) any { return bind.Strings(p.parts()) },
		"parents": func(p Path, _ *bind.Call) any {
			var parents starlark.Tuple
			for ; p.name() != ""; p = p.parent() {
				parents = append(parents, p.parent())
			}
			return parents
		},
		"suffixes": func(p Path, _ *bind.Call) any {
			var suffixes []string
			for ; p.suffix() != "" && strings.Contains(strings.TrimLeft(p.name(), "."), "."); p = newPath(p.stem()) {
				suffixes = slices.Insert(suffixes, 0, p.suffix())
			}
			return suffixes
		},
		"as_posix()":       func(p Path, _ *bind.Call) any { return filepath.ToSlash(p.text) },
		"is_absolute()":    func(p Path, _ *bind.Call) any { return filepath.IsAbs(p.text) },
		"absolute()":       func(p Path, _ *bind.Call) any { return newPath(join(bind.Must(os.Getwd()), p.text)) },
		"expanduser()":     func(p Path, _ *bind.Call) any { return newPath(expandUser(p.text)) },
		"joinpath(*other)": func(p Path, c *bind.Call) any { return newPath(joinAll(p.text, c.Rest)) },
		"with_name(name)":  func(p Path, c *bind.Call) any { return p.withName(c.Str("name")) },
		"with_stem(stem)":  func(p Path, c *bind.Call) any { return p.withName(c.Str("stem") + p.suffix()) },
		"with_suffix(suffix)": func(p Path, c *bind.Call) any {
			if suffix := c.Str("suffix"); suffix != "" && (suffix[0] != '.' || suffix == ".") {
				bind.Raise(pyvalue.ValueError, "Invalid suffix '%s'", suffix)
			}
			return p.withName(p.stem() + c.Str("suffix"))
		},
		"is_relative_to(other)": func(p Path, c *bind.Call) any { _, ok := p.below(c.Arg("other")); return ok },
		"relative_to(other)": func(p Path, c *bind.Call) any {
			rest, ok := p.below(c.Arg("other"))
			if !ok {
				bind.Raise(pyvalue.ValueError, "'%s' is not in the subpath of '%s'", p.text, fsPath(c.Arg("other")))
			}
			return rest
		},
		"as_uri()": func(p Path, _ *bind.Call) any {
			if !filepath.IsAbs(p.text) {
				bind.Raise(pyvalue.ValueError, "relative path can't be expressed as a file URI")
			}
			return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(p.text), "/")}).String()
		},
	}
	addDiskMethods(methods)
	return bind.Spec[Path]{
		Name: "pathlib.PosixPath", Methods: methods,
		New: bind.Def("Path(*parts)", func(c *bind.Call) any { return newPath(joinAll("", c.Rest)) }),
		Funcs: bind.Funcs{
			"cwd()":  func(*bind.Call) any { return newPath(bind.Must(os.Getwd())) },
			"home()": func(*bind.Call) any { return newPath(expandUser("~")) },
		},
	}
}

func addDiskMethods(m bind.Methods[Path]) {
	m["exists()"] = func(p Path, c *bind.Call) any { return exists(c, p) }
	m["is_file()"] = func(p Path, c *bind.Call) any { return hasType(c, p, 0) }
	m["is_dir()"] = func(p Path, c *bind.Call) any { return hasType(c, p, fs.ModeDir) }
	m["is_symlink()"] = func(p Path, c *bind.Call) any { return hasType(c, p, fs.ModeSymlink) }
	m["stat()"] = func(p Path, c *bind.Call) any { return statResult(stat(c, p)) }
	m["chmod(mode)"] = func(p Path, c *bind.Call) any { return chmod(c, p) }
	m["resolve()"] = func(p Path, c *bind.Call) any { return newPath(resolve(permitted(c, p))) }
	m["open("+openParameters] = func(p Path, c *bind.Call) any { return openText(c, p, c.Str("mode")) }
	m["read_text(encoding=None, errors=None, newline=None)"] = func(p Path, c *bind.Call) any { return openText(c, p, "r").readWhole(c) }
	m["read_bytes()"] = func(p Path, c *bind.Call) any { return openBinary(c, p, "rb").readWhole(c) }
	m["write_text(data, encoding=None, errors=None, newline=None)"] = func(p Path, c *bind.Call) any {
		c.Codec("strict").Encode(c.Str("data")) // fail before the file is emptied
		return openText(c, p, "w").writeWhole(c.Arg("data"))
	}
	m["write_bytes(data)"] = func(p Path, c *bind.Call) any {
		data := starlark.Bytes(c.Bytes("data"))
		return openBinary(c, p, "wb").writeWhole(data)
	}
	m["mkdir(mode=0o777, parents=False, exist_ok=False)"] = func(p Path, c *bind.Call) any {
		return makeDir(c, p, c.Bool("parents"), c.Bool("exist_ok"))
	}
	m["touch(mode=0o666, exist_ok=True)"] = Path.touch
	m["rmdir()"] = func(p Path, c *bind.Call) any { return remove(c, p, true) }
	m["unlink(missing_ok=False)"] = func(p Path, c *bind.Call) any {
		_, err := bind.Try(func() any { return remove(c, p, false) })
		if c.Bool("missing_ok") && pyvalue.Raised(err, pyvalue.FileNotFoundError) {
			return nil
		}
		return bind.Done(err)
	}
	m["rename(target)"] = func(p Path, c *bind.Call) any { rename(c, p, c.Arg("target")); return newPath(fsPath(c.Arg("target"))) }
	m["replace(target)"] = m["rename(target)"]
	m["iterdir()"] = func(p Path, c *bind.Call) any { stat(c, p); return p.glob(c, "*") }
	m["glob(pattern)"] = func(p Path, c *bind.Call) any { return p.glob(c, c.Str("pattern")) }
	m["rglob(pattern)"] = func(p Path, c *bind.Call) any { return p.glob(c, "**/"+c.Str("pattern")) }
}

func (p Path) glob(c *bind.Call, pattern string) bind.Value {
	if pattern == "" || anchor(pattern) != "" {
		bind.Raise(pyvalue.ValueError, "Unacceptable pattern: '%s'", pattern)
	}
	g := globber{call: c, recursive: true}
	g.search(p.text, strings.Split(filepath.ToSlash(pattern), "/"))
	return bind.IteratorOf("generator", pathValues(g.found))
}

func (p Path) touch(c *bind.Call) any {
	if c.Bool("exist_ok") && exists(c, p) {
		return bind.Done(os.Chtimes(p.text, time.Now(), time.Now()))
	}
	return bind.Done(bind.Must(os.OpenFile(permitted(c, p), os.O_CREATE|os.O_EXCL, fs.FileMode(c.Int("mode"))&fs.ModePerm)).Close())
}

func (f *File) readWhole(c *bind.Call) bind.Value {
	defer func() { _ = f.close() }() // nothing was written
	return bind.TextValue(f.read(c, -1), f.binary)
}

func (f *File) writeWhole(data bind.Value) int {
	n := f.write(data)
	bind.Check(f.close())
	return n
}

// WriteBytes replaces the file at path with data.
func WriteBytes(c *bind.Call, path bind.Value, data string) {
	openBinary(c, path, "wb").writeWhole(starlark.Bytes(data))
}

// ReadBytes returns the content of the file at path.
func ReadBytes(c *bind.Call, path bind.Value) bind.Value {
	return openBinary(c, path, "rb").readWhole(c)
}
