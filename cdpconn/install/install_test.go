package install

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bexec/cdpconn"
)

type entry struct {
	name, content string
	mode          fs.FileMode
}

func zipOf(entries ...entry) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name}
		header.SetMode(e.mode)
		file, _ := w.CreateHeader(header)
		fmt.Fprint(file, e.content)
	}
	_ = w.Close()
	return data.Bytes()
}

var shell = entry{"chrome-headless-shell-x/chrome-headless-shell", "#!/bin/sh\n", 0o755}

// serveIndex mocks the three endpoints. Stable is 156.0.1.2, and 99.0.1.2 is older.
func serveIndex(t *testing.T, archive *[]byte) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		release := func(version string) string {
			return fmt.Sprintf(`{"version":%q,"revision":"1","downloads":{%q:[{"platform":"other","url":""},{"platform":%q,"url":"http://%s/a.zip"}]}}`,
				version, HeadlessShell, Platform(), r.Host)
		}
		fmt.Fprint(w, map[string]string{
			"/last-known-good-versions-with-downloads.json":      `{"channels":{"Stable":` + release("156.0.1.2") + `,"Dev":` + release("../1") + `}}`,
			"/latest-versions-per-milestone-with-downloads.json": `{"milestones":{"99":` + release("99.0.1.2") + `}}`,
			"/known-good-versions-with-downloads.json":           `{"versions":[` + release("99.0.1.2") + `]}`,
			"/a.zip": string(*archive),
		}[r.URL.Path])
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func installed(t *testing.T, index, want, dir string) (Browser, error) {
	release, err := Look(t.Context(), index, want)
	if err != nil {
		return Browser{}, err
	}
	return release.Install(t.Context(), HeadlessShell, dir)
}

func TestInstalledBrowserIsFound(t *testing.T) {
	t.Setenv("PATH", "")
	t.Setenv("CHROME_PATH", "")
	archive := zipOf(shell, entry{"chrome-headless-shell-x/link", "chrome-headless-shell", fs.ModeSymlink})
	index, dir := serveIndex(t, &archive), t.TempDir()
	for _, step := range []struct {
		want, version string
		downloaded    bool
	}{{"99", "99.0.1.2", true}, {"99.0.1.2", "99.0.1.2", false}, {"stable", "156.0.1.2", true}} {
		b, err := installed(t, index, step.want, dir)
		if err != nil || b.Version != step.version || b.Downloaded != step.downloaded {
			t.Fatalf("%s: %+v, %v", step.want, b, err)
		}
		if found, err := cdpconn.Find("", false, dir); found != b.Path {
			t.Errorf("%s: found %s, %v", step.want, found, err)
		}
	}
	for _, want := range []string{"nightly", "7", "1.2.3.4", "dev"} {
		if _, err := installed(t, index, want, dir); err == nil || !strings.Contains(err.Error(), "no version") {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestBadArchiveChangesNothing(t *testing.T) {
	archive := zipOf(shell)
	outside := t.TempDir()
	index, dir := serveIndex(t, &archive), filepath.Join(outside, "browsers")
	old, _ := installed(t, index, "99", dir)
	for name, bad := range map[string][]byte{
		"cut short":  archive[:len(archive)/2],
		"corrupt":    bytes.Replace(archive, []byte("/bin/sh"), []byte("/bin/xx"), 1),
		"no program": zipOf(entry{"x/readme", "", 0o644}),
		"climbs out": zipOf(shell, entry{"../../../escaped", "", 0o644}),
		"absolute":   zipOf(shell, entry{filepath.Join(outside, "escaped"), "", 0o644}),
		"link out":   zipOf(shell, entry{"link", outside, fs.ModeSymlink}, entry{"link/escaped", "", 0o644}),
	} {
		archive = bad
		_, err := installed(t, index, "stable", dir)
		beside, _ := os.ReadDir(outside)
		inside, _ := os.ReadDir(dir)
		if _, gone := os.Stat(old.Path); err == nil || gone != nil || len(beside) != 1 || len(inside) != 2 {
			t.Errorf("%s: %v; left %v and %v", name, err, beside, inside)
		}
	}
}
