package runtime_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-json-experiment/json"
	"github.com/rogpeppe/go-internal/txtar"

	"bexec/runtime"
)

// cpython returns what python3 prints for each script.
func cpython(t *testing.T, scripts []string) (outputs []string) {
	t.Helper()
	input, err := json.Marshal(scripts)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "python3", filepath.Join("testdata", "cpython.py"))
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	data, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(data, &outputs)
	}
	if err != nil {
		t.Fatalf("python3: %v", err)
	}
	return outputs
}

// transcript is what testdata/cpython.py makes of a script, made by bexec.
func transcript(t *testing.T, script string) string {
	t.Helper()
	out, failure := run(t, script, runtime.Options{Name: "case.py"})
	if failure != nil {
		out += fmt.Sprintf("raised %s: %s\n", failure.Kind, failure.Message)
	}
	return out
}

// TestPython compares each NAME.py in the archives, put after the archive's
// prelude, with NAME.out, which python3 wrote.
func TestPython(t *testing.T) {
	for path, archive := range archives(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			if *update {
				regenerate(t, path, archive)
			}
			for name, script := range scriptsOf(archive) {
				t.Run(name, func(t *testing.T) {
					t.Chdir(t.TempDir())
					want, got := section(archive, name+".out"), transcript(t, script)
					if want == "" || strings.TrimSuffix(got, "\n") != strings.TrimSuffix(want, "\n") {
						t.Errorf("\n%s", udiff.Unified("python3", "bexec", want, got))
					}
				})
			}
		})
	}
}

func section(archive *txtar.Archive, name string) string {
	if i := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == name }); i >= 0 {
		return string(archive.Files[i].Data)
	}
	return ""
}

func scriptsOf(archive *txtar.Archive) func(yield func(name, script string) bool) {
	return func(yield func(name, script string) bool) {
		for _, f := range archive.Files {
			if name, ok := strings.CutSuffix(f.Name, ".py"); ok && !yield(name, section(archive, "prelude")+string(f.Data)) {
				return
			}
		}
	}
}

func regenerate(t *testing.T, path string, archive *txtar.Archive) {
	var scripts []string
	for _, script := range scriptsOf(archive) {
		scripts = append(scripts, script)
	}
	outputs := cpython(t, scripts)
	var files []txtar.File
	for _, f := range archive.Files {
		if name, ok := strings.CutSuffix(f.Name, ".py"); ok {
			files, outputs = append(files, f, txtar.File{Name: name + ".out", Data: []byte(outputs[0])}), outputs[1:]
		} else if !strings.HasSuffix(f.Name, ".out") {
			files = append(files, f)
		}
	}
	archive.Files = files
	if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
		t.Fatal(err)
	}
}

// archives returns the archives of scripts, by path.
func archives(t testing.TB) map[string]*txtar.Archive {
	paths, _ := filepath.Glob(filepath.Join("testdata", "python", "*.txtar"))
	if len(paths) == 0 {
		t.Fatal("no archives in testdata/python")
	}
	all := map[string]*txtar.Archive{}
	for _, path := range paths {
		var err error
		if all[path], err = txtar.ParseFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return all
}
