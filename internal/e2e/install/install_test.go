package install_test

import (
	"archive/zip"
	"fmt"
	"net/http"
	"os"
	"testing"

	"bexec/cdpconn"
	"bexec/cdpconn/install"
	"bexec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestInstalledBrowserRunsAScript(t *testing.T) {
	system, err := cdpconn.Find("", false, "")
	if err != nil {
		t.Fatal(err)
	}
	u, index := testkit.Alone(t), testkit.Serve(t, nil)
	index.Handle("/last-known-good-versions-with-downloads.json", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"channels": {"Stable": {"version": "156.0.1.2", "downloads": {"chrome-headless-shell": [{"platform": %q, "url": %q}]}}}}`,
			install.Platform(), index.URL+"/shell.zip")
	})
	index.Handle("/shell.zip", func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		defer archive.Close()
		header := &zip.FileHeader{Name: "chrome-headless-shell-x/chrome-headless-shell"}
		header.SetMode(0o755)
		program, _ := archive.CreateHeader(header)
		fmt.Fprintf(program, "#!/bin/sh\nPATH='%s' exec '%s' --user-agent=installed \"$@\"\n", os.Getenv("PATH"), system)
	})
	u.Env = []string{"PATH=" + t.TempDir(), "BEXEC_INSTALL_INDEX=" + index.URL}
	u.Run(`js("1")`).Exit(5).Err("bexec install")
	u.Cmd("install", "--only-shell").Exit(0).Out("156.0.1.2")
	u.Prints(`print(js("navigator.userAgent"))`, "installed")
	u.Cmd("install").Exit(1).Err("has no chrome for")
}
