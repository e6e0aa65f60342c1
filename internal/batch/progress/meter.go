// Package progress tells a person how a batch is going, and how it went.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"bexec/internal/batch/ledger"
)

const (
	// lineEvery is the pace of the plain lines that stand in for the bar.
	lineEvery = 5 * time.Second
	// rateSpan is how far back the rate looks.
	rateSpan = 30 * time.Second
	barWidth = 24
)

// Meter draws a bar on a terminal, and writes plain lines anywhere else.
type Meter struct {
	out io.Writer
	// width is the terminal's, or nil if out is not one.
	width func() int

	mu       sync.Mutex
	samples  []sample
	lastLine time.Time
	drawn    bool
	midLine  bool
}

type sample struct {
	at   time.Time
	done int
}

// NewMeter returns a meter that writes to out.
func NewMeter(out io.Writer) *Meter {
	m := &Meter{out: out}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		m.width = func() int {
			if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
				return width
			}
			return 80
		}
	}
	return m
}

// Update shows the counts. growing says that the input has not been read to its end.
func (m *Meter) Update(c ledger.Counts, growing bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	m.samples = append(m.samples, sample{now, c.OK + c.Failed})
	// Slow items need a longer look back.
	for len(m.samples) > 2 && now.Sub(m.samples[0].at) > rateSpan && (c.OK+c.Failed-m.samples[1].done >= 10 || len(m.samples) > 10000) {
		m.samples = m.samples[1:]
	}
	switch {
	case m.width != nil && !m.midLine:
		line := []rune(bar(c) + " " + m.status(c, growing))
		fmt.Fprintf(m.out, "\r%s\x1b[K", string(line[:min(len(line), m.width()-1)]))
		m.drawn = true
	case m.width == nil && c.Total > 0 && now.Sub(m.lastLine) >= lineEvery:
		fmt.Fprintln(m.out, m.status(c, growing))
		m.lastLine = now
	}
}

func bar(c ledger.Counts) string {
	filled := barWidth * (c.Total - c.Left()) / max(c.Total, 1)
	return "[" + strings.Repeat("#", filled) + strings.Repeat("-", barWidth-filled) + "]"
}

func (m *Meter) status(c ledger.Counts, growing bool) string {
	text := fmt.Sprintf("%d/%d", c.Total-c.Left(), c.Total)
	if growing {
		text += "+"
	}
	text += " done"
	if c.Failed > 0 {
		text += fmt.Sprintf(", %d failed", c.Failed)
	}
	first, last := m.samples[0], m.samples[len(m.samples)-1]
	if last.done == first.done {
		return text
	}
	rate := float64(last.done-first.done) / last.at.Sub(first.at).Seconds()
	text += ", " + perSecond(rate)
	if !growing {
		text += fmt.Sprintf(", %v left", time.Duration(min(float64(c.Left())/rate+0.5, 1e9))*time.Second)
	}
	return text
}

func perSecond(rate float64) string {
	if rate < 1 {
		return fmt.Sprintf("%.2g/s", rate)
	}
	return fmt.Sprintf("%.1f/s", rate)
}

// Clear takes the bar off the screen until the next Update.
func (m *Meter) Clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clear()
}

func (m *Meter) clear() {
	if m.drawn {
		fmt.Fprint(m.out, "\r\x1b[K")
		m.drawn = false
	}
}

// Around returns a writer to w whose text does not run into the bar.
func (m *Meter) Around(w io.Writer) io.Writer { return around{m, w} }

type around struct {
	m *Meter
	w io.Writer
}

func (a around) Write(p []byte) (int, error) {
	a.m.mu.Lock()
	defer a.m.mu.Unlock()
	a.m.clear()
	a.m.midLine = len(p) > 0 && p[len(p)-1] != '\n'
	return a.w.Write(p)
}
