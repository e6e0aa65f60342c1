package perf

import (
	"context"
	_ "embed"

	"bexec/internal/page"
)

//go:embed vitals.js
var vitalsScript string

// Vitals are the Web Vitals of a document so far. Times are in milliseconds
// from the start of its navigation, and nil where there is nothing to measure yet.
type Vitals struct {
	URL        string   `json:"url"`
	TTFB       *float64 `json:"ttfb"`
	FCP        *float64 `json:"fcp"`
	LCP        *float64 `json:"lcp"`
	LCPElement *string  `json:"lcp_element"`
	CLS        float64  `json:"cls"`
	INP        *float64 `json:"inp"`
	Load       *float64 `json:"load"`
}

// Measure reads the tab's vitals from the browser's own buffers, without reloading.
func Measure(ctx context.Context, tab *page.Tab) (v Vitals, err error) {
	err = tab.Main().InWorld(ctx, func(w *page.World) error { return w.Call(ctx, vitalsScript, &v) })
	return v, err
}
