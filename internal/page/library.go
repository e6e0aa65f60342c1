package page

import (
	"context"
	"embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/go-json-experiment/json/jsontext"
)

// Library is a classic script whose declarations become globals of a World.
type Library struct {
	Name, Source string
	// Needs are installed first.
	Needs []*Library
}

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

// overElementLibrary is embedded for scripts that call the element library.
func overElementLibrary(name string, patterns ...string) func() *Library {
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

// Install queues a library unless the world has it. It costs no round trip: later calls follow it.
func (w *World) Install(lib *Library) {
	for _, needed := range lib.Needs {
		w.Install(needed)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.installed[lib] {
		return
	}
	if w.installed == nil {
		w.installed = map[*Library]bool{}
	}
	w.installed[lib] = true
	source := lib.Source + "\n//# sourceURL=bexec/" + lib.Name
	w.Session.Send(runtime.CommandEvaluate, runtime.EvaluateParams{Expression: source, UniqueContextID: w.uniqueID, Silent: new(true)})
	if t := w.Frame.Tab; w.Frame == t.main && t.neededAgain(lib) {
		params := page.AddScriptToEvaluateOnNewDocumentParams{Source: source, WorldName: worldName}
		w.Session.SendThen(page.CommandAddScriptToEvaluateOnNewDocument, params, func(jsontext.Value) {
			t.update(func() { t.preloaded[lib] = true })
		})
	}
}

// neededAgain is true the second time that a document of the tab needs a
// library. From then on the browser keeps it, and installs it in each new one.
func (t *Tab) neededAgain(lib *Library) bool {
	return locked(t, func() bool { t.needs[lib]++; return t.needs[lib] == 2 })
}
