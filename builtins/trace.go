package builtins

import (
	"context"
	"os"
	"path/filepath"

	"bexec/internal/evidence"
	"bexec/internal/lenient"
	"bexec/internal/page"
)

func traceHelpers() []*Helper {
	return []*Helper{inDaemon(Doc{Name: "save_evidence", Hidden: true}, saveEvidence)}
}

type evidenceArgs struct {
	Dir string `json:"dir"`
}

// SaveEvidence adds what the thread's tab can show of a failure to a trace folder.
func (e *Env) SaveEvidence(ctx context.Context, dir string) {
	_ = e.Call(ctx, "save_evidence", evidenceArgs{dir}, nil) // a page that cannot answer has none
}

// traceEntries is how many of each log's entries a trace keeps.
const traceEntries = 100

func last[T any](entries []T) []T { return entries[max(0, len(entries)-traceEntries):] }

func saveEvidence(ctx context.Context, c *Call, a evidenceArgs) (None, error) {
	if c.Session.Pages() == nil || c.Cursor.Tab == "" && c.Session.LastTab() == nil {
		return None{}, nil
	}
	tab, err := c.Tab(ctx)
	if err != nil {
		return None{}, err
	}
	recorder, tabs := evidence.Of(tab.Context), []*page.Tab{tab}
	console, _ := recorder.Console(tabs, 0)
	errs, _ := recorder.Errors(tabs, 0)
	requests, _ := recorder.Requests(tabs, 0, true)
	for name, entries := range map[string]any{"console.json": last(console), "errors.json": last(errs), "network.json": last(requests)} {
		data, _ := lenient.Marshal(entries)
		if data = c.Session.Mask(data); data.Indent() == nil {
			_ = os.WriteFile(filepath.Join(a.Dir, name), data, 0o600) // the others may still fit
		}
	}
	shot, err := tab.Screenshot(ctx, page.ShotOptions{})
	if err != nil {
		return None{}, err
	}
	return None{}, os.WriteFile(filepath.Join(a.Dir, "screenshot.png"), shot.Data, 0o600)
}
