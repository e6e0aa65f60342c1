package manual_test

import (
	"os"
	"strings"
	"testing"

	"bexec/builtins"
	"bexec/internal/manual"
	"bexec/runtime"
)

func TestEveryHelperIsDeclaredInFull(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range builtins.Names() {
		if seen[name] {
			t.Errorf("%s is declared twice", name)
		}
		seen[name] = true
	}
	for _, h := range builtins.All() {
		if h.Topic == "" || !strings.HasSuffix(h.Summary, ".") || (h.Class == "") != h.Inert {
			t.Errorf("%s needs a topic, a summary that is a sentence, and either a class or Inert", h.Name)
		}
		for _, p := range h.Params() {
			if p.Name == "" || p.Help == "" {
				t.Errorf("%s: the parameter %q needs json and help tags", h.Name, p.Name)
			}
		}
		err := runtime.Check(runtime.Options{Name: h.Name, Source: []byte(h.Example), Globals: builtins.Globals{}})
		if err != nil || !strings.Contains(h.Example, h.Name+"(") {
			t.Errorf("%s: the example must compile and call it: %v", h.Name, err)
		}
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	saved, _ := os.ReadFile("../../docs/helpers.md")
	if strings.TrimSpace(string(saved)) != strings.TrimSpace(manual.Reference()) {
		t.Error("docs/helpers.md is out of date; run `./task docs`")
	}
}
