// Package viewer shows a session to a person: as one HTML file, or live with
// the page's screen, where they can take over.
package viewer

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bexec/artifacts"
	"bexec/builtins"
)

// What one page holds. The newest events and pictures are kept.
const (
	maxEvents       = 20_000
	maxPictureBytes = 48 << 20
)

var (
	//go:embed assets/page.html
	pageHTML string
	//go:embed assets/style.css
	styleCSS string
	//go:embed assets/timeline.js
	timelineJS string
	//go:embed assets/live.js
	liveJS string
)

// item is an event with what it refers to.
type item struct {
	artifacts.Event `json:",inline"`
	// Picture is a screenshot, or a failure's, as a data URL.
	Picture string `json:"picture,omitzero"`
	// Logs are those that a failure's trace kept.
	Logs *builtins.TabLogs `json:"logs,omitzero"`
}

// document is what the page's script starts from.
type document struct {
	Session string           `json:"session"`
	Items   []item           `json:"items"`
	Omitted int              `json:"omitted"`
	Logs    builtins.TabLogs `json:"logs"`
	Live    bool             `json:"live"`
	// MayControl says that the session's policies let a person click and type.
	MayControl bool `json:"mayControl"`
}

// Report returns the session's timeline as one self-contained HTML page.
func Report(ctx context.Context, e *builtins.Env) ([]byte, error) {
	doc, err := load(ctx, e)
	if err != nil {
		return nil, err
	}
	return doc.html()
}

func load(ctx context.Context, e *builtins.Env) (*document, error) {
	doc := &document{Session: e.Settings.Session, Logs: openLogs(ctx, e)}
	err := e.Dir.Events(func(event artifacts.Event) error {
		if doc.Items = append(doc.Items, item{Event: event}); len(doc.Items) > maxEvents {
			doc.Items, doc.Omitted = doc.Items[1:], doc.Omitted+1
		}
		return nil
	})
	room := maxPictureBytes
	for i := range slices.Backward(doc.Items) {
		room -= doc.Items[i].attach(room)
	}
	return doc, err
}

// openLogs is empty when the session has no browser.
func openLogs(ctx context.Context, e *builtins.Env) (logs builtins.TabLogs) {
	if e.Daemon.Running() && mayShow(e) {
		_ = e.Call(ctx, "view_logs", nil, &logs)
	}
	return logs
}

// attach reads the files that the event names, if they are still there, and returns the picture's size.
func (it *item) attach(room int) int {
	path := ""
	if it.Type == artifacts.Artifact && it.Name == "screenshot" {
		path = it.Path
	} else if it.Type == artifacts.ScriptEnd && it.Error != nil && it.Error.Trace != "" {
		path, it.Logs = filepath.Join(it.Error.Trace, "screenshot.png"), new(builtins.TabLogs)
		for name, into := range map[string]any{"console.json": &it.Logs.Console, "errors.json": &it.Logs.Errors, "network.json": &it.Logs.Network} {
			if data, err := os.ReadFile(filepath.Join(it.Error.Trace, name)); err == nil {
				_ = json.Unmarshal(data, into)
			}
		}
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > int64(room) {
		return 0
	}
	data, _ := os.ReadFile(path)
	if kind := http.DetectContentType(data); strings.HasPrefix(kind, "image/") {
		it.Picture = "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)
	}
	return len(data)
}

// html puts the document in the page as JSON, which the script shows as text.
// The content policy lets that script run, and nothing else.
func (doc *document) html() ([]byte, error) {
	data, err := json.Marshal(doc, jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	script := timelineJS
	if doc.Live {
		script += liveJS
	}
	hash := sha256.Sum256([]byte(script))
	policy := fmt.Sprintf("default-src 'none'; img-src data:; style-src 'unsafe-inline'; connect-src 'self'; script-src 'sha256-%s'", base64.StdEncoding.EncodeToString(hash[:]))
	return []byte(strings.NewReplacer("{{policy}}", policy, "{{style}}", styleCSS, "{{data}}", string(data), "{{script}}", script).Replace(pageHTML)), err
}
