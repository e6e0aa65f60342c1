package page

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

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
