package page

import (
	"context"
	"embed"
	"io/fs"
	"strings"
	"sync"
)

//go:embed lib/*.js see/*.js act/*.js
var elementScripts embed.FS

// elementLibrary finds, names and describes elements. A document gets it when an element is first needed.
var elementLibrary = embedded("lib.js", "lib/*.js")

// embedded joins the scripts that match the patterns, without their comments: each new document pays for every byte.
func embedded(name string, patterns ...string) func() *Library {
	return sync.OnceValue(func() *Library {
		var source strings.Builder
		var paths []string
		for _, pattern := range patterns {
			matches, _ := fs.Glob(elementScripts, pattern)
			paths = append(paths, matches...)
		}
		for _, path := range paths {
			script, _ := elementScripts.ReadFile(path)
			for line := range strings.Lines(string(script)) {
				line = strings.TrimLeft(line, " ")
				if !strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "/**") && !strings.HasPrefix(line, "*") {
					source.WriteString(line)
				}
			}
		}
		return &Library{Name: name, Source: source.String()}
	})
}

// onElements is embedded for scripts that call the element library.
func onElements(name string, patterns ...string) func() *Library {
	return sync.OnceValue(func() *Library {
		lib := embedded(name, patterns...)()
		lib.Needs = []*Library{elementLibrary()}
		return lib
	})
}

// elementWorld is World with the element library installed.
func (f *Frame) elementWorld(ctx context.Context) (*World, error) {
	w, err := f.World(ctx)
	if err == nil {
		w.Install(elementLibrary())
	}
	return w, err
}
