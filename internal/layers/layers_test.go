// Package layers holds the test that keeps imports pointing one way.
package layers

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers runs from the top down. A package belongs to the longest name that it
// is in, and may import its own layer and those below.
var layers = [][]string{
	{"cmd", "bench", "examples", "internal/commands", "internal/testkit", "internal/e2e", "internal/layers"},
	{"internal/batch", "internal/mcp", "internal/viewer", "internal/repl", "internal/control", "internal/manual"},
	{"internal/script", "internal/bundled"},
	{"runtime"},
	{"internal/client", "internal/daemon"},
	{"builtins"},
	{"internal/session"},
	{"internal", "skills"}, // what helpers do
	{"cdpconn", "artifacts"},
	{"internal/config", "internal/pyvalue", "internal/fault", "internal/notice", "internal/suggest", "internal/textfile", "internal/safefile",
		"internal/clip", "internal/pause", "internal/weburl", "internal/regex", "internal/lenient"},
}

func layerOf(path string) int {
	layer, longest := -1, 0
	for i, names := range layers {
		for _, name := range names {
			if strings.HasPrefix(path+"/", "bexec/"+name+"/") && len(name) > longest {
				layer, longest = i, len(name)
			}
		}
	}
	return layer
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "bexec/...").Output()
	if err != nil || len(out) == 0 {
		t.Fatal("go list:", err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		own := layerOf(paths[0])
		if own < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range slices.DeleteFunc(paths[1:], func(path string) bool { return layerOf(path) < 0 }) {
			if layerOf(imported) < own {
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			}
		}
	}
}
