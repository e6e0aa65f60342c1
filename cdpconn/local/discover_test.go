package local

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"bexec/internal/fault"
)

const twoProfiles = `{"profile":{"info_cache":{"Default":{"name":"Home"},"Profile 1":{"name":"Work","user_name":"me@work.test"}}}}`

func write(t *testing.T, text string, path ...string) {
	t.Helper()
	name := filepath.Join(path...)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// debugPort answers as a browser with this socket path, or, with none, as one that asks for consent.
func debugPort(t *testing.T, path string) (*httptest.Server, int) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") != "" {
			t.Error("discovery opened a WebSocket, which would show a consent prompt")
		}
		if path == "" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, `{"Browser":"Chrome/156","webSocketDebuggerUrl":"ws://%s%s"}`, r.Host, path)
	}))
	t.Cleanup(server.Close)
	return server, server.Listener.Addr().(*net.TCPAddr).Port
}

func TestDiscoverTellsTheStatesApart(t *testing.T) {
	home := t.TempDir()
	_, consenting := debugPort(t, "")
	_, live := debugPort(t, "/devtools/browser/live")
	_, fixed := debugPort(t, "/devtools/browser/fixed")
	gone, dead := debugPort(t, "")
	gone.Close()
	for dir, portFile := range map[string]string{
		"google-chrome":      fmt.Sprintf("%d\r\n/devtools/browser/x\r\n", consenting),
		"google-chrome-beta": fmt.Sprintf("%d\n/devtools/browser/old", live),
		"chromium":           fmt.Sprintf("%d\n/devtools/browser/live", live),
		"microsoft-edge":     fmt.Sprintf("%d\n/devtools/browser/x", dead),
		"microsoft-edge-dev": "99999\n@elsewhere",
	} {
		write(t, portFile, home, ".config", dir, "DevToolsActivePort")
	}
	write(t, "{", home, ".config/BraveSoftware/Brave-Browser/Local State")
	write(t, "", home, ".config/BraveSoftware/Brave-Browser/SingletonLock")
	got := ""
	for _, b := range Discover(t.Context(), Places{OS: "linux", Home: home, Ports: []int{live, fixed, dead, consenting}}) {
		got += fmt.Sprintf("%s=%s ", b.ID, b.State)
	}
	want := fmt.Sprintf("chrome=ready chrome-beta=stale-port chromium=ready edge=stale-port edge-dev=browser-not-running brave=cdp-disabled port-%d=ready ", fixed)
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDiscoverOnOtherSystems(t *testing.T) {
	for system, dir := range map[string]string{
		"darwin":  "Library/Application Support/Microsoft Edge",
		"windows": "AppData/Local/Microsoft/Edge/User Data",
		"linux":   ".var/app/com.microsoft.Edge/config/microsoft-edge",
	} {
		home := t.TempDir()
		write(t, twoProfiles, home, dir, "Local State")
		found := Discover(t.Context(), Places{OS: system, Home: home})
		if len(found) != 1 || found[0].ID != "edge" || len(found[0].Profiles) != 2 {
			t.Errorf("%s: %+v", system, found)
		}
	}
}

func TestChooseNeverGuesses(t *testing.T) {
	dir := t.TempDir()
	write(t, twoProfiles, dir, "Local State")
	found := []Browser{{ID: "chrome", State: Ready, Profiles: readProfiles(dir)}, {ID: "edge", State: Ready}, {ID: "brave", State: Disabled}}
	for choice, want := range map[Choice]State{{}: Several, {Browser: "chrome"}: WrongProfile, {Browser: "brave"}: Disabled} {
		_, _, err := Choose(found, choice)
		if need, ok := errors.AsType[*Need](err); !ok || need.State != want || fault.From(err, "").UserPrompt == "" {
			t.Errorf("%v: got %v, want %s", choice, err, want)
		}
	}
	for _, name := range []string{"profile 1", "work", "me@work.test"} {
		if _, p, err := Choose(found, Choice{"chrome", name}); err != nil || p.ID != "Profile 1" {
			t.Errorf("%s: got %v, %v", name, p, err)
		}
	}
}
