package mail

import (
	"strconv"
	"strings"
	"sync"
	"time"

	"bexec/internal/fault"
)

// Moment is a time as a script gives it: Unix seconds, or ISO 8601, which is UTC unless it says.
type Moment time.Time

// UnmarshalJSON reads a number or a string.
func (m *Moment) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	const year5000 = 95617584000
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 && seconds < year5000 {
		*m = Moment(time.UnixMilli(int64(seconds * 1000)))
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			*m = Moment(t)
			return nil
		}
	}
	return fault.New(fault.Value, "%.60s is not a time", data).WithHint(`give Unix seconds, as time.time() does, or a time like "2030-01-31T09:00:00Z"`)
}

// Taken remembers the messages that waits have returned, so that a code is not used twice.
type Taken struct {
	mu  sync.Mutex
	ids map[string]time.Time
}

// Take reports whether id is new, and remembers it for an hour.
func (t *Taken) Take(id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ids == nil {
		t.ids = map[string]time.Time{}
	}
	for old, at := range t.ids {
		if time.Since(at) > time.Hour {
			delete(t.ids, old)
		}
	}
	_, known := t.ids[id]
	t.ids[id] = time.Now()
	return !known
}
