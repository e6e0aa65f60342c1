package core

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bexec/internal/script"
	"bexec/internal/testkit"
)

func TestEventLogAndTrace(t *testing.T) {
	u := testkit.New(t)
	site := testkit.Serve(t, testkit.Pages{"/": "<input type=password id=p><script>console.log('said so')</script>"})
	var result script.Result
	u.Run(fmt.Sprintf("goto_url(%q)\nfill_input('#p', 'hunter2!'); js('null.x')", site.URL), "--json").Exit(1).JSON(&result)

	var seen []string
	for _, e := range u.Events() {
		if seen = append(seen, e.Type+" "+e.Name); e.OK != nil {
			seen[len(seen)-1] += fmt.Sprint(" ", *e.OK, " ", e.Duration > 0)
		}
	}
	want := []string{"script_start <stdin>", "call goto_url true true", "call fill_input true true", "call js false true", "script_end <stdin> false true"}
	if !slices.Equal(seen, want) {
		t.Errorf("the log has %q", seen)
	}
	trace := result.Error.Trace
	for name, part := range map[string]string{"error.txt": "JSError", "screenshot.png": "PNG"} {
		if !strings.Contains(u.Read(filepath.Join(trace, name)), part) {
			t.Errorf("%s lacks %q", name, part)
		}
	}
	_ = filepath.WalkDir(u.SessionDir(), func(path string, entry fs.DirEntry, _ error) error {
		if info, _ := entry.Info(); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		if !entry.IsDir() && strings.Contains(u.Read(path), "hunter2") {
			t.Errorf("%s has the password", path)
		}
		return nil
	})
}

func TestLogsFollow(t *testing.T) {
	u := testkit.New(t)
	u.OK(`note("first")`)
	follower := start(t, u, "", "logs", "--follow", "--json")
	u.OK(`note("second")`)
	for line := ""; !strings.Contains(line, "second"); {
		var err error
		if line, err = follower.stdout.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
	}
	u.Cmd("logs").Exit(0).Out("first", "second")
}

func TestPruneSparesDownloads(t *testing.T) {
	u := testkit.New(t)
	shot := u.OK(`print(capture_screenshot())`)
	download := filepath.Join(u.SessionDir(), "downloads", "invoice.pdf")
	if err := os.WriteFile(download, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	u.Cmd("session", "prune").Exit(0)
	if _, err := os.Stat(shot); err == nil || len(u.Events()) > 0 || u.Read(download) != "mine" {
		t.Error("prune kept the wrong files")
	}
	u.OK(`capture_screenshot()`)
}
