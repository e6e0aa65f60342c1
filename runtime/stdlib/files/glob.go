package files

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Glob returns the glob module.
func Glob(*starlark.Thread) *pyvalue.Module {
	return bind.Module("glob", bind.Funcs{
		"glob(pathname, *, recursive=False)": func(c *bind.Call) any {
			pattern := c.Str("pathname")
			root := anchor(pattern)
			g := globber{call: c, recursive: c.Bool("recursive"), shell: true}
			g.search(root, strings.Split(filepath.ToSlash(pattern[len(root):]), "/"))
			return g.found
		},
	}, nil)
}

type globber struct {
	call *bind.Call
	// With shell, wildcards skip hidden names and a last ** gives files too.
	recursive, shell bool
	found            []string
}

// matchName is fnmatch: a backslash is a character, and [!…] negates.
func matchName(pattern, name string) bool {
	matched, err := path.Match(strings.NewReplacer(`\`, `\\`, "[!", "[^", "[^", `[\^`).Replace(pattern), name)
	if err != nil {
		bind.Raise(pyvalue.ValueError, "bad pattern '%s'", pattern)
	}
	return matched
}

func (g *globber) search(dir string, parts []string) {
	g.call.Tick()
	if len(parts) == 0 {
		if _, err := os.Lstat(permitted(g.call, starlark.String(dir))); err == nil {
			g.found = append(g.found, dir)
		}
		return
	}
	part, rest := parts[0], parts[1:]
	if !strings.ContainsAny(part, "*?[") {
		g.search(join(dir, part), rest)
		return
	}
	deep := part == "**" && g.recursive
	if deep {
		g.search(join(dir, ""), rest)
	}
	g.searchEntries(dir, parts, deep)
}

func (g *globber) searchEntries(dir string, parts []string, deep bool) {
	entries, _ := os.ReadDir(permitted(g.call, starlark.String(cmp.Or(dir, ".")))) // what is no readable folder holds no match
	for _, entry := range entries {
		switch path := join(dir, entry.Name()); {
		case g.shell && entry.Name()[0] == '.' && parts[0][0] != '.':
		case !deep && matchName(parts[0], entry.Name()):
			g.search(path, parts[1:])
		case deep && g.shell && len(parts) == 1:
			if g.found = append(g.found, path); entry.IsDir() {
				g.searchEntries(path, parts, true)
			}
		case deep && entry.IsDir():
			g.search(path, parts)
		}
	}
}
