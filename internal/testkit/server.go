package testkit

import (
	"bytes"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Pages maps a path to its content. The type follows the extension, and is HTML without one.
type Pages map[string]string

// Request is one entry of a Server's log.
type Request struct {
	Method, Host, Path, Query, Body string
	Header                          http.Header
}

// Server is a loopback web server that logs what it is asked.
type Server struct {
	// URL has no trailing slash.
	URL string

	mux *http.ServeMux
	mu  sync.Mutex
	log []Request
}

// Serve starts a server for the length of the test.
func Serve(t testing.TB, pages Pages) *Server {
	s := &Server{mux: http.NewServeMux()}
	for name, content := range pages {
		kind := mime.TypeByExtension(path.Ext(name))
		if kind == "" {
			kind = "text/html; charset=utf-8"
		}
		if strings.HasSuffix(name, "/") {
			name += "{$}"
		}
		s.Handle(name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			_, _ = io.WriteString(w, content)
		})
	}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		// Not Close, which would wait for the streams that a page still holds.
		_ = server.Config.Close()
	})
	s.URL = server.URL
	return s
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	s.mu.Lock()
	s.log = append(s.log, Request{r.Method, r.Host, r.URL.Path, r.URL.RawQuery, string(body), r.Header.Clone()})
	s.mu.Unlock()
	s.mux.ServeHTTP(w, r)
}

// Handle adds a handler, with http.ServeMux's patterns.
func (s *Server) Handle(pattern string, handler http.HandlerFunc) { s.mux.Handle(pattern, handler) }

// At is the server's URL under another host name, such as a.test or localhost.
func (s *Server) At(host string) string { return strings.Replace(s.URL, "127.0.0.1", host, 1) }

// Requests returns the log's entries for a path, or all of them for "".
func (s *Server) Requests(path string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.log), func(r Request) bool { return path != "" && r.Path != path })
}
