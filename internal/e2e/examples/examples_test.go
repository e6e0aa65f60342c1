// Package examples runs each script in examples/ as its own header says to.
package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// transcript reads the header's indented lines: commands begin with "$ ", and
// the others are parts of what they print.
func transcript(source string) (commands string, output []string) {
	for line := range strings.Lines(source) {
		if !strings.HasPrefix(line, "#") {
			break
		}
		if command, ok := strings.CutPrefix(line, "#   $ "); ok {
			commands += command
		} else if text, ok := strings.CutPrefix(line, "#   "); ok {
			output = append(output, strings.TrimSpace(text))
		}
	}
	return commands, output
}

func TestExamples(t *testing.T) {
	folder, site := filepath.Join(testkit.Root(), "examples"), filepath.Join(t.TempDir(), "site")
	if out, err := exec.Command("go", "build", "-o", site, filepath.Join(folder, "site")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	scripts, _ := filepath.Glob(filepath.Join(folder, "*.py"))
	if len(scripts) == 0 {
		t.Fatal("no examples")
	}
	for _, path := range scripts {
		t.Run(filepath.Base(path), func(t *testing.T) {
			u := testkit.New(t)
			commands, output := transcript(u.Read(path))
			if commands == "" || output == nil {
				t.Fatal("the header must show the commands and what they print")
			}
			if err := os.CopyFS(filepath.Join(u.Dir, "examples"), os.DirFS(folder)); err != nil {
				t.Fatal(err)
			}
			u.Env = []string{"PATH=" + filepath.Dir(testkit.Binary(t)) + string(filepath.ListSeparator) + os.Getenv("PATH")}
			cmd := u.Command()
			cmd.Path, cmd.Args = site, []string{site, "sh", "-ec", commands}
			out, err := cmd.CombinedOutput()
			for _, part := range output {
				if err != nil || !strings.Contains(string(out), part) {
					t.Fatalf("%v; want %q in:\n%s", err, part, out)
				}
			}
		})
	}
}
