package page

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/page/locator"
)

// Collection says what Collect gathers.
type Collection struct {
	Rows   Target
	Fields []string
	// Key is the index of the field that identifies a row, or -1 to go by a row's values and place.
	Key int
	// Limit is the most rows to gather.
	Limit int
	// Patience is how long a list may take to draw more rows, not counting the page's requests.
	Patience time.Duration
	// Timeout is how long to wait for the first row, and for requests after a scroll.
	Timeout time.Duration
}

// listView is the ListView of see/extract.js.
type listView struct {
	Rows   []Row     `json:"rows"`
	Places []float64 `json:"places"`
	Screen float64   `json:"screen"`
	Moved  bool      `json:"moved"`
	Fresh  bool      `json:"fresh"`
}

// Collect scrolls through a list from its top and gathers its rows, including those that it discards on the way.
func (f *Frame) Collect(ctx context.Context, c Collection) ([]Row, error) {
	first := c.Rows
	first.steps = append(slices.Clone(first.steps), locator.Step{By: "nth"})
	if _, err := f.onElement(ctx, first, ElementCall{Fn: "() => {}", Timeout: c.Timeout}, nil); err != nil {
		return nil, err
	} else if _, err := f.Extract(notice.WithSink(ctx, func(notice.Note) {}), first, c.Fields); err != nil {
		return nil, err
	}
	w, steps, err := f.locate(ctx, c.Rows)
	if err != nil {
		return nil, err
	}
	w.Install(extractLibrary())
	g := gatherer{key: c.Key, byKey: map[string]int{}}
	step := func(move string, patience time.Duration) (view listView, err error) {
		if err = w.Call(ctx, "collectStep", &view, steps, parseFields(c.Fields), move, patience.Milliseconds()); err == nil {
			g.add(view)
		}
		return view, err
	}
	ignored := f.Tab.requestsInFlight() // streams and long polls
	_, err = step("top", c.Patience)
	for patience := c.Patience; err == nil && len(g.rows) <= c.Limit; {
		known := len(g.rows)
		var view listView
		if view, err = step("on", patience); err == nil && !view.Fresh && f.Tab.awaitRequests(ctx, ignored, c.Timeout) {
			_, err = step("stay", c.Patience)
		}
		switch {
		case len(g.rows) > known:
			patience = c.Patience
		case view.Moved:
			patience = min(patience, c.Patience/4) // probably what follows the list
		case patience == c.Patience:
			return g.rows, err
		default:
			patience = c.Patience
		}
	}
	if errors.Is(err, ErrNavigated) {
		err = fault.New(fault.Navigation, "the page navigated while the list was being read, after %d rows", len(g.rows))
	} else if err == nil {
		notice.Add(ctx, "stopped at the limit of %d rows; the list has more", c.Limit)
	}
	return g.rows[:min(len(g.rows), c.Limit)], err
}

func (t *Tab) requestsInFlight() map[string]*request {
	inFlight := map[string]*request{}
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.Copy(inFlight, t.requests.inFlight)
	return inFlight
}

// awaitRequests waits for the requests that are in flight now and not ignored, and reports
// whether there were any. Those that outlast the limit are ignored from then on.
func (t *Tab) awaitRequests(ctx context.Context, ignored map[string]*request, limit time.Duration) bool {
	started := t.requestsInFlight()
	maps.DeleteFunc(started, func(id string, _ *request) bool { return ignored[id] != nil })
	if len(started) == 0 {
		return false
	}
	limited, cancel := withLimit(ctx, limit)
	defer cancel()
	err := t.until(limited, func() bool {
		maps.DeleteFunc(started, func(id string, _ *request) bool { return t.requests.inFlight[id] == nil })
		return len(started) == 0
	})
	if err != nil {
		maps.Copy(ignored, started)
		notice.Add(ctx, "the list may be incomplete: the page was still loading after %s%s", seconds(limit), t.pendingNote())
	}
	return true
}

// gatherer joins the overlapping views of a list into its rows.
type gatherer struct {
	rows  []Row
	key   int
	byKey map[string]int
	// seen has the places where the last view showed each set of values.
	seen map[string][]float64
}

func (g *gatherer) add(view listView) {
	if len(view.Rows) == 0 {
		return // the list is between two drawings
	}
	prints, seen := make([]string, len(view.Rows)), map[string][]float64{}
	for i, row := range view.Rows {
		prints[i] = row.print()
		seen[prints[i]] = append(seen[prints[i]], view.Places[i])
	}
	shift := g.shift(prints, seen, view.Screen)
	for i, row := range view.Rows {
		switch {
		case !slices.ContainsFunc(row, func(value *string) bool { return value != nil && *value != "" }): // still loading
		case g.key >= 0 && row[g.key] != nil && *row[g.key] != "":
			g.addByKey(row)
		case !g.sawBefore(prints[i], view.Places[i]-shift, len(seen[prints[i]]) == 1, view.Screen):
			g.rows = append(g.rows, row)
		}
	}
	g.seen = seen
}

// addByKey keeps a row's first place and its latest values.
func (g *gatherer) addByKey(row Row) {
	if at, known := g.byKey[*row[g.key]]; known {
		g.rows[at] = row
		return
	}
	g.byKey[*row[g.key]] = len(g.rows)
	g.rows = append(g.rows, row)
}

// shift is how far rows have moved since the last view, as they do when a list
// corrects its guesses at their heights or drops the rows above. The rows that
// are unique in both views vote on it.
func (g *gatherer) shift(prints []string, seen map[string][]float64, screen float64) float64 {
	votes, best := map[float64]int{}, 0.0
	for _, values := range prints {
		if now, before := seen[values], g.seen[values]; len(now) == 1 && len(before) == 1 {
			moved := math.Round(now[0] - before[0])
			if votes[moved]++; votes[moved] > votes[best] && (votes[moved] > 1 || math.Abs(moved) < screen/2) {
				best = moved
			}
		}
	}
	return best
}

// sawBefore reports whether the last view had these values at this place. It uses that sighting up.
func (g *gatherer) sawBefore(values string, place float64, unique bool, screen float64) bool {
	tolerance, places := 2.0, g.seen[values]
	if unique && len(places) == 1 {
		tolerance = screen / 2
	}
	i := slices.IndexFunc(places, func(other float64) bool { return math.Abs(other-place) <= tolerance })
	if i >= 0 {
		places[i] = places[0]
		g.seen[values] = places[1:]
	}
	return i >= 0
}

// print is the same for two rows only if their values are.
func (r Row) print() string {
	var b []byte
	for _, value := range r {
		if b = append(b, ','); value != nil {
			b = strconv.AppendQuote(b, *value)
		}
	}
	return string(b)
}
