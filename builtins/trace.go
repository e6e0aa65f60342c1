package builtins

import (
	"context"
	"os"
	"path/filepath"

	cdppage "github.com/chromedp/cdproto/page"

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

func saveEvidence(ctx context.Context, c *Call, a evidenceArgs) (None, error) {
	if c.Session.Pages() == nil || c.Cursor.Tab == "" && c.Session.LastTab() == nil {
		return None{}, nil
	}
	tab, err := c.Tab(ctx)
	if err != nil {
		return None{}, err
	}
	shot, err := page.Do(ctx, tab, tab.Session, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{})
	if err != nil {
		return None{}, err
	}
	return None{}, os.WriteFile(filepath.Join(a.Dir, "screenshot.png"), shot.Data, 0o600)
}
