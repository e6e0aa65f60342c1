package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

const separator = string(filepath.Separator)

// OSPath returns the os.path module.
func OSPath(*starlark.Thread) *pyvalue.Module {
	path := func(c *bind.Call) string { return fsPath(c.Arg("path")) }
	return bind.Module("os.path", bind.Funcs{
		"join(path, *paths)": func(c *bind.Call) any { return joinAll(path(c), c.Rest) },
		"split(path)":        func(c *bind.Call) any { return bind.Tuple(split(path(c))) },
		"dirname(path)":      func(c *bind.Call) any { dir, _ := split(path(c)); return dir },
		"basename(path)":     func(c *bind.Call) any { _, name := split(path(c)); return name },
		"splitext(path)": func(c *bind.Call) any {
			_, name := split(path(c))
			ext := filepath.Ext(strings.TrimLeft(name, "."))
			return bind.Tuple(strings.TrimSuffix(path(c), ext), ext)
		},
		"isabs(path)":      func(c *bind.Call) any { return filepath.IsAbs(path(c)) },
		"normpath(path)":   func(c *bind.Call) any { return filepath.Clean(path(c)) },
		"abspath(path)":    func(c *bind.Call) any { return bind.Must(filepath.Abs(path(c))) },
		"realpath(path)":   func(c *bind.Call) any { return resolve(permitted(c, c.Arg("path"))) },
		"expanduser(path)": func(c *bind.Call) any { return expandUser(path(c)) },
		"expandvars(path)": func(c *bind.Call) any {
			return regexp.MustCompile(`\$(\w+|\{[^}]*\})`).ReplaceAllStringFunc(path(c), func(use string) string {
				return bind.Str(environOf(c.Thread).get(strings.Trim(use, "${}"), starlark.String(use)))
			})
		},
		"relpath(path, start='.')": func(c *bind.Call) any {
			return bind.Must(filepath.Rel(bind.Must(filepath.Abs(fsPath(c.Arg("start")))), bind.Must(filepath.Abs(path(c)))))
		},
		"exists(path)":   func(c *bind.Call) any { return exists(c, c.Arg("path")) },
		"isfile(path)":   func(c *bind.Call) any { return hasType(c, c.Arg("path"), 0) },
		"isdir(path)":    func(c *bind.Call) any { return hasType(c, c.Arg("path"), fs.ModeDir) },
		"islink(path)":   func(c *bind.Call) any { return hasType(c, c.Arg("path"), fs.ModeSymlink) },
		"getsize(path)":  func(c *bind.Call) any { return stat(c, c.Arg("path")).Size() },
		"getmtime(path)": func(c *bind.Call) any { return modified(stat(c, c.Arg("path"))) },
	}, bind.Values{"sep": separator})
}

// join is os.path.join, which unlike filepath.Join cleans nothing.
func join(dir, name string) string {
	switch {
	case dir == "" || filepath.IsAbs(name):
		return name
	case os.IsPathSeparator(dir[len(dir)-1]):
		return dir + name
	}
	return dir + separator + name
}

func joinAll(path string, parts []bind.Value) string {
	for _, part := range parts {
		path = join(path, fsPath(part))
	}
	return path
}

func split(path string) (dir, name string) {
	dir, name = filepath.Split(path)
	if trimmed := strings.TrimRightFunc(dir, func(r rune) bool { return r == '/' || r == filepath.Separator }); trimmed != filepath.VolumeName(dir) {
		dir = trimmed
	}
	return dir, name
}

func expandUser(path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Clean(bind.Must(os.UserHomeDir())) + path[1:]
	}
	if strings.HasPrefix(path, "~") {
		bind.Raise(pyvalue.NotImplementedError, "expanduser() expands only ~, not another user's folder")
	}
	return path
}

// resolve follows the links in as much of path as exists.
func resolve(path string) string {
	path = join(bind.Must(os.Getwd()), path)
	for rest := ""; ; {
		resolved, err := filepath.EvalSymlinks(path)
		dir, name := split(path)
		if err == nil || dir == path {
			return filepath.Join(resolved, rest)
		}
		path, rest = dir, filepath.Join(name, rest)
	}
}
