package testkit

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"bexec/cdpconn"
)

// Running is a browser that the test started, for bexec to attach to.
type Running struct {
	// Port is its debugging port, and Socket its WebSocket URL.
	Port, Socket string
	// Conn is the test's own connection to it.
	Conn *cdpconn.Conn

	t testing.TB
}

// StartBrowser starts a browser with a debugging port, for the length of the test.
// With a profile folder it is the full build, and otherwise the lightest one.
func StartBrowser(t testing.TB, profile string, args ...string) *Running {
	t.Helper()
	options := cdpconn.LaunchOptions{Path: os.Getenv("BEXEC_BROWSER"), ProfileDir: profile, Args: append(args, loopbackOnly, "--remote-debugging-port=0")}
	if profile == "" {
		profile = t.TempDir()
		options.Args = append(options.Args, "--user-data-dir="+profile)
	}
	conn, err := cdpconn.Launch(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	var lines []string
	Eventually(t, "the browser has written its port file", func() bool {
		data, _ := os.ReadFile(filepath.Join(profile, "DevToolsActivePort"))
		lines = strings.Fields(string(data))
		return len(lines) == 2
	})
	return &Running{Port: lines[0], Socket: "ws://127.0.0.1:" + lines[0] + lines[1], Conn: conn, t: t}
}

// Open opens a tab, as the browser's user would, and returns its id.
func (r *Running) Open(url string) string {
	r.t.Helper()
	made, err := cdp.Call(context.Background(), r.Conn, target.CreateTarget, target.CreateTargetParams{URL: url})
	if err != nil {
		r.t.Fatal(err)
	}
	return string(made.TargetID)
}

// Titles returns the title of each open tab, by its id.
func (r *Running) Titles() map[string]string {
	r.t.Helper()
	response, err := http.Get("http://127.0.0.1:" + r.Port + "/json/list")
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	var targets []struct{ ID, Type, Title string }
	if err := json.NewDecoder(response.Body).Decode(&targets); err != nil {
		r.t.Fatal(err)
	}
	titles := map[string]string{}
	for _, t := range targets {
		if t.Type == "page" {
			titles[t.ID] = t.Title
		}
	}
	return titles
}
