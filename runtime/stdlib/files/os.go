package files

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// OS returns the os module.
func OS(thread *starlark.Thread) *pyvalue.Module {
	name, lineEnd := "posix", "\n"
	if runtime.GOOS == "windows" {
		name, lineEnd = "nt", "\r\n"
	}
	unlink := func(c *bind.Call) any { return remove(c, c.Arg("path"), false) }
	move := func(c *bind.Call) any { return rename(c, c.Arg("src"), c.Arg("dst")) }
	return bind.Module("os", bind.Funcs{
		"getenv(key, default=None)": func(c *bind.Call) any { return environOf(c.Thread).get(c.Str("key"), c.Arg("default")) },
		"getcwd()":                  func(*bind.Call) any { return bind.Must(os.Getwd()) },
		"getpid()":                  func(*bind.Call) any { return os.Getpid() },
		"cpu_count()":               func(*bind.Call) any { return runtime.NumCPU() },
		"fspath(path)":              func(c *bind.Call) any { return fsPath(c.Arg("path")) },
		"listdir(path='.')":         func(c *bind.Call) any { return listDir(c, c.Arg("path")) },
		"stat(path)":                func(c *bind.Call) any { return statResult(stat(c, c.Arg("path"))) },
		"mkdir(path, mode=0o777)":   func(c *bind.Call) any { return makeDir(c, c.Arg("path"), false, false) },
		"makedirs(name, mode=0o777, exist_ok=False)": func(c *bind.Call) any { return makeDir(c, c.Arg("name"), true, c.Bool("exist_ok")) },
		"chmod(path, mode)":                          func(c *bind.Call) any { return chmod(c, c.Arg("path")) },
		"rmdir(path)":                                func(c *bind.Call) any { return remove(c, c.Arg("path"), true) },
		"remove(path)":                               unlink, "unlink(path)": unlink, "rename(src, dst)": move, "replace(src, dst)": move,
		"walk(top)": walk,
		"urandom(size)": func(c *bind.Call) any {
			if c.Int("size") < 0 {
				bind.Raise(pyvalue.ValueError, "negative argument not allowed")
			}
			bind.CheckSize(c.Int("size"), pyvalue.MaxBytes)
			data := make([]byte, c.Int("size"))
			bind.Must(rand.Read(data))
			return data
		},
	}, bind.Values{
		"environ": environOf(thread), "name": name, "linesep": lineEnd, "sep": separator, "pathsep": string(os.PathListSeparator),
		"curdir": ".", "pardir": "..", "devnull": os.DevNull, "error": pyvalue.OSError, "PathLike": bind.ClassOf[Path](),
	})
}

func listDir(c *bind.Call, dir bind.Value) []string {
	var names []string
	for _, entry := range bind.Must(os.ReadDir(permitted(c, dir))) {
		names = append(names, entry.Name())
	}
	return names
}

func stat(c *bind.Call, path bind.Value) fs.FileInfo { return bind.Must(os.Stat(permitted(c, path))) }

func modified(info fs.FileInfo) float64 { return float64(info.ModTime().UnixNano()) / 1e9 }

var statType = sync.OnceValue(func() *bind.RecordType {
	return bind.NewRecordType("os.stat_result", "st_mode", "st_size", "st_mtime")
})

func statResult(info fs.FileInfo) bind.Value {
	kind := map[fs.FileMode]int{0: 0o100000, fs.ModeDir: 0o40000}[info.Mode().Type()]
	return statType().New(kind|int(info.Mode().Perm()), info.Size(), modified(info))
}

func exists(c *bind.Call, path bind.Value) bool {
	_, err := os.Stat(permitted(c, path))
	return err == nil
}

// hasType reports whether path is a regular file (0), a folder or a symbolic link.
func hasType(c *bind.Call, path bind.Value, kind fs.FileMode) bool {
	look := os.Stat
	if kind == fs.ModeSymlink {
		look = os.Lstat
	}
	info, err := look(permitted(c, path))
	return err == nil && info.Mode().Type() == kind
}

func chmod(c *bind.Call, path bind.Value) any {
	if c.Int("mode")&0o7000 != 0 {
		bind.Raise(pyvalue.ValueError, "chmod() sets only the bits of 0o777")
	}
	return bind.Done(os.Chmod(permitted(c, path), fs.FileMode(c.Int("mode"))&fs.ModePerm))
}

func makeDir(c *bind.Call, dir bind.Value, parents, existOK bool) any {
	path := permitted(c, dir)
	if parents {
		bind.Check(os.MkdirAll(filepath.Dir(filepath.Clean(path)), 0o777))
	}
	err := os.Mkdir(path, fs.FileMode(c.Int("mode"))&fs.ModePerm)
	if existOK && hasType(c, dir, fs.ModeDir) {
		return nil
	}
	return bind.Done(err)
}

// remove deletes a file, or an empty folder, and never the other kind.
func remove(c *bind.Call, target bind.Value, dir bool) any {
	path := permitted(c, target)
	switch isDir := bind.Must(os.Lstat(path)).IsDir(); {
	case isDir && !dir:
		bind.Check(&fs.PathError{Op: "remove", Path: path, Err: syscall.EISDIR})
	case dir && !isDir:
		bind.Check(&fs.PathError{Op: "remove", Path: path, Err: syscall.ENOTDIR})
	}
	return bind.Done(os.Remove(path))
}

func rename(c *bind.Call, from, to bind.Value) any {
	err := os.Rename(permitted(c, from), permitted(c, to))
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		err = &fs.PathError{Op: "rename", Path: link.Old, Err: link.Err}
	}
	return bind.Done(err)
}

// walk goes down into the folders that the script left in the list it was given.
func walk(c *bind.Call) any {
	pending, current, folders := []string{fsPath(c.Arg("top"))}, "", new(starlark.List)
	return bind.Iterator("generator", func(c *bind.Call) bind.Value {
		for _, name := range slices.Backward(c.Collect(folders)) {
			if path := join(current, fsPath(name)); !hasType(c, starlark.String(path), fs.ModeSymlink) {
				pending = append(pending, path)
			}
		}
		for len(pending) > 0 {
			current, pending = pending[len(pending)-1], pending[:len(pending)-1]
			entries, err := os.ReadDir(permitted(c, starlark.String(current)))
			if err != nil {
				continue
			}
			var names []string
			folders = new(starlark.List)
			for _, entry := range entries {
				if isFolder(join(current, entry.Name()), entry) {
					bind.Check(folders.Append(starlark.String(entry.Name())))
				} else {
					names = append(names, entry.Name())
				}
			}
			return bind.Tuple(current, folders, names)
		}
		return nil
	})
}

func isFolder(path string, entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return entry.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
