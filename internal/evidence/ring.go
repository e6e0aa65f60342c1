package evidence

import "slices"

// Mark is what every entry has: its place in the session and its time.
type Mark struct {
	// ID rises through all of a session's entries.
	ID int `json:"id"`
	// Time is in Unix milliseconds.
	Time int64  `json:"ts_ms"`
	Tab  string `json:"tab"`
}

func (m Mark) mark() Mark { return m }

type marked interface{ mark() Mark }

// Since selects the entries after an id or, if it is as large as one, a Unix
// time in seconds or milliseconds.
type Since float64

func (s Since) admits(m Mark) bool {
	switch {
	case s >= 1e12:
		return float64(m.Time) >= float64(s)
	case s >= 1e9:
		return float64(m.Time) >= float64(int64(s*1000))
	}
	return float64(m.ID) > float64(s)
}

// ring keeps the newest entries, within a count and a size, and counts the rest.
type ring[T marked] struct {
	entries []T
	sizes   []int
	size    int
	dropped int
	// lastDropped tells a reader whether it has missed any.
	lastDropped Mark
}

// What one log of one tab holds.
const (
	maxEntries   = 1000
	maxRingBytes = 4 << 20
)

// add calls evicted, if set, with each entry that makes way.
func (r *ring[T]) add(entry T, size int, evicted func(T)) {
	r.entries, r.sizes, r.size = append(r.entries, entry), append(r.sizes, size), r.size+size
	for len(r.entries) > maxEntries || r.size > maxRingBytes && len(r.entries) > 1 {
		if evicted != nil {
			evicted(r.entries[0])
		}
		r.dropped, r.lastDropped, r.size = r.dropped+1, r.entries[0].mark(), r.size-r.sizes[0]
		clear(r.entries[:1])
		r.entries, r.sizes = r.entries[1:], r.sizes[1:]
	}
}

// read returns the entries that since admits, and how many were dropped if any of those would have been.
func (r *ring[T]) read(since Since) (entries []T, dropped int) {
	if r.dropped > 0 && since.admits(r.lastDropped) {
		dropped = r.dropped
	}
	return slices.DeleteFunc(slices.Clone(r.entries), func(entry T) bool { return !since.admits(entry.mark()) }), dropped
}
