package safefile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAbandonedDraftsGo(t *testing.T) {
	dir, old := t.TempDir(), time.Now().Add(-2*abandonedAfter)
	for name, touched := range map[string]time.Time{"a": old, ".a.draft-1": old, ".a.draft-2": time.Now(), ".a.swp": old} {
		_ = os.WriteFile(filepath.Join(dir, name), nil, 0o600)
		_ = os.Chtimes(filepath.Join(dir, name), touched, touched)
	}
	if err := Write(filepath.Join(dir, "a"), []byte("new")); err != nil {
		t.Fatal(err)
	}
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, []string{".a.draft-2", ".a.swp", "a"}) {
		t.Errorf("left %q", names)
	}
}

func TestErrorNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "folder")
	_ = os.Mkdir(path, 0o700)
	if err := Write(path, nil); err == nil || !strings.Contains(err.Error(), path) || strings.Contains(err.Error(), "draft-") {
		t.Errorf("got %v", err)
	}
}
