package cdpconn

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.Host, "localhost"): // As Chrome answers a container's name.
			w.WriteHeader(http.StatusInternalServerError)
		case r.URL.Path == "/json/version":
			fmt.Fprint(w, `{"webSocketDebuggerUrl":"ws://127.0.0.1:1/devtools/browser/id"}`)
		case r.URL.Path != "/site/json/version":
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	host := server.Listener.Addr().String()
	port, socket := strings.TrimPrefix(host, "127.0.0.1:"), "ws://"+host+"/devtools/browser/id"
	for address, want := range map[string]string{
		port: socket, host: socket, server.URL + "/json/version": socket, "ws://" + host: socket, "localhost:" + port: socket,
		server.URL + "?key=k":  socket + "?key=k",
		server.URL + "/asks":   "ws://" + host + "/asks/devtools/browser",
		"ws://" + host + "/as": "ws://" + host + "/as",
		server.URL + "/site":   "", "chrome": "", "ftp://" + host: "",
	} {
		if got, err := Resolve(t.Context(), address); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", address, got, err, want)
		}
	}
}
