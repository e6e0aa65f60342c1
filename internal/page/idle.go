package page

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"bexec/internal/clip"
	"bexec/internal/notice"
	"bexec/internal/pause"
)

// interactiveGrace is how long a parsed page counts as loading while only its pictures and frames are.
const interactiveGrace = time.Second

// WaitForLoad waits until the frame's page has loaded, or has been parsed for
// a second. The string says what was pending, and is empty on success.
func (f *Frame) WaitForLoad(ctx context.Context, limit time.Duration) (pending string, err error) {
	t := f.Tab
	return t.waitUntilQuiet(ctx, limit, func() (time.Time, bool) {
		if f.document.loaded || f.detached {
			return time.Time{}, f.loading.loader == ""
		}
		return f.document.parsedAt.Add(interactiveGrace), f.document.parsed && f.loading.loader == ""
	}, func() string { return clip.Chars(f.URL(), maxQuoted) + " has not loaded" + t.pendingNote() })
}

// WaitForNetworkIdle waits until no request has been in flight for quiet,
// counted from the call at the earliest: a page may be about to start one.
func (t *Tab) WaitForNetworkIdle(ctx context.Context, limit, quiet time.Duration) (pending string, err error) {
	began := time.Now()
	return t.waitUntilQuiet(ctx, limit, func() (time.Time, bool) {
		since := t.requests.lastChange
		if since.Before(began) {
			since = began
		}
		return since.Add(quiet), len(t.requests.inFlight) == 0
	}, func() string {
		if note := t.pendingNote(); note != "" {
			return "the network is not idle" + note
		}
		return fmt.Sprintf("the network was never quiet for %s; the last request was %s", seconds(quiet), locked(t, func() string { return t.requests.lastURL }))
	})
}

// untilFilled repeats a reading that came back empty while the page's scripts wait
// for data, which is probably what it lacks. After dataGrace a request counts as a long poll.
func (t *Tab) untilFilled(ctx context.Context, read func() (empty bool, err error)) error {
	const dataGrace, drawing = 3 * time.Second, 100 * time.Millisecond
	began := time.Now()
	for {
		empty, err := read()
		if err != nil || !empty {
			return err
		} else if time.Since(began) > dataGrace || !locked(t, func() bool { return t.requests.expectsData(dataGrace, drawing) }) {
			if pending := t.pendingNote(); pending != "" && time.Since(began) > drawing {
				notice.Add(ctx, "there are no rows yet%s", pending)
			}
			return nil
		}
		if pause.For(ctx, drawing/4) != nil {
			return ctx.Err()
		}
	}
}

// waitUntilQuiet waits until state, read with the lock held, is good and its time has come.
func (t *Tab) waitUntilQuiet(ctx context.Context, limit time.Duration, state func() (from time.Time, good bool), pending func() string) (string, error) {
	if err := t.Err(); err != nil {
		return "", err
	}
	bounded, cancel := withLimit(ctx, limit)
	defer cancel()
	alarm := time.AfterFunc(limit, func() { t.update(func() {}) })
	defer alarm.Stop()
	err := t.until(bounded, func() bool {
		from, good := state()
		if wait := time.Until(from); good && wait > 0 {
			alarm.Reset(wait)
			return false
		}
		return good
	})
	if err != nil && limitReached(bounded) {
		return pending(), nil
	}
	return "", err
}

// pendingNote names the unfinished requests, as the end of a sentence.
func (t *Tab) pendingNote() string {
	const shown = 5
	var urls []string
	t.mu.Lock()
	for _, r := range t.requests.inFlight {
		urls = append(urls, r.url)
	}
	t.mu.Unlock()
	if len(urls) == 0 {
		return ""
	}
	slices.Sort(urls)
	if len(urls) > shown {
		urls = append(urls[:shown], fmt.Sprintf("and %d more", len(urls)-shown))
	}
	return "; still pending: " + strings.Join(urls, ", ")
}

func seconds(d time.Duration) string {
	return strconv.FormatFloat(d.Round(time.Millisecond).Seconds(), 'f', -1, 64) + " s"
}
