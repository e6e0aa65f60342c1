// Package perf measures a page: performance profiles, and Web Vitals.
package perf

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"bexec/cdpconn"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/notice"
	"bexec/internal/page"
)

const (
	bufferKB  = 200 << 10
	chunkSize = 4 << 20
	flushWait = time.Minute
)

// profiling is the tab of a context that is being profiled, or nil.
type profiling struct{ atomic.Pointer[page.Tab] }

type traceConfig struct {
	BufferKB int      `json:"traceBufferSizeInKb"`
	Included []string `json:"includedCategories"`
	Excluded []string `json:"excludedCategories"`
}

type startParams struct {
	Mode   string      `json:"transferMode"`
	Config traceConfig `json:"traceConfig"`
}

// StartProfile records what DevTools' Performance panel would.
func StartProfile(ctx context.Context, tab *page.Tab) error {
	slot := page.Local[profiling](&tab.Context.Locals)
	if old := slot.Load(); old != nil && !old.Closed() {
		return fault.New(fault.Browser, "tab %s is already being profiled", old.Alias).WithHint("call stop_profile() first")
	}
	err := tab.Session.Call(ctx, "Tracing.start", startParams{"ReturnAsStream", traceConfig{bufferKB, []string{
		"devtools.timeline", "disabled-by-default-devtools.timeline", "disabled-by-default-devtools.timeline.frame",
		"disabled-by-default-devtools.timeline.stack", "disabled-by-default-v8.cpu_profiler", "v8.execute", "blink.user_timing", "loading", "latencyInfo",
	}, []string{"*"}}}, nil)
	if _, refused := errors.AsType[*cdpconn.Error](err); refused {
		return fault.New(fault.Browser, "cannot start a profile: %v", err).WithHint("a browser runs one at a time, and sessions share a browser")
	} else if err == nil {
		slot.Store(tab)
	}
	return err
}

type traceComplete struct {
	Stream   string `json:"stream"`
	DataLoss bool   `json:"dataLossOccurred"`
}

// StopProfile ends the context's profile and writes it as JSON, passing each line through mask.
func StopProfile(ctx context.Context, pages *page.Context, to io.Writer, mask func(string) string) error {
	tab := page.Local[profiling](&pages.Locals).Swap(nil)
	if tab == nil || tab.Closed() {
		return fault.New(fault.Browser, "no open tab is being profiled").WithHint("call start_profile() first")
	}
	ctx, cancel := context.WithTimeout(ctx, flushWait)
	defer cancel()
	completed, unsubscribe := tab.Session.Subscribe("Tracing.tracingComplete")
	defer unsubscribe()
	if err := tab.Session.Call(ctx, "Tracing.end", nil, nil); err != nil {
		return err
	}
	var complete traceComplete
	select {
	case event := <-completed:
		if err := lenient.Unmarshal(event, &complete); err != nil {
			return errors.Join(tab.Err(), err)
		}
	case <-ctx.Done():
		return ctx.Err()
	}
	if complete.DataLoss {
		notice.Add(ctx, "The profile filled its %d MB buffer; its end is missing.", bufferKB>>10)
	}
	source := &stream{ctx: ctx, session: tab.Session, params: readParams{complete.Stream, chunkSize}}
	defer tab.Session.Send("IO.close", source.params)
	return copyLines(to, source, mask)
}

func copyLines(to io.Writer, from io.Reader, mask func(string) string) error {
	out, lines := bufio.NewWriter(to), bufio.NewScanner(from)
	lines.Buffer(nil, bufferKB<<10)
	for lines.Scan() {
		_, _ = out.WriteString(mask(lines.Text()) + "\n") // Flush reports a failure
	}
	return errors.Join(lines.Err(), out.Flush())
}

type readParams struct {
	Handle string `json:"handle"`
	Size   int    `json:"size"`
}

// stream reads one of the browser's text streams.
type stream struct {
	ctx     context.Context
	session *cdpconn.Session
	params  readParams
	chunk   struct {
		Data string `json:"data"`
		EOF  bool   `json:"eof"`
	}
}

func (s *stream) Read(p []byte) (int, error) {
	for s.chunk.Data == "" {
		if s.chunk.EOF {
			return 0, io.EOF
		}
		if err := s.session.Call(s.ctx, "IO.read", s.params, &s.chunk); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.chunk.Data)
	s.chunk.Data = s.chunk.Data[n:]
	return n, nil
}
