package page

import (
	"slices"
	"sort"
	"sync"

	"bexec/internal/clip"
	"bexec/internal/fault"
)

// rememberedRuns is how many runs of refs into past documents are kept, to say what became of them.
const rememberedRuns = 256

// reserveStep is the least number of refs that is reserved at a time.
const reserveStep = 1000

// refTable gives out a Context's refs. Each document numbers its own elements
// from 1, and the table maps runs of those numbers to runs of refs, so its size
// does not depend on the number of elements.
type refTable struct {
	mu       sync.Mutex
	last     int
	runs     []refRun // in the order of their refs
	pruneAt  int
	reserved int
	reserve  func(upTo int)
}

// refRun says that count refs from ref on stand for a document's numbers from number on.
type refRun struct {
	ref, number, count int
	url                string
	// world is nil once its tab, which closedTab then names, has closed.
	world     *World
	closedTab string
}

// documentRefs lists one document's runs, in order. refTable.mu guards it.
type documentRefs struct{ runs []refRun }

// ContinueRefs makes a new Context's refs start after those that earlier ones
// reserved. It calls reserve before it gives out any beyond those.
func (c *Context) ContinueRefs(reserved int, reserve func(upTo int)) {
	table := Local[refTable](&c.Locals)
	table.mu.Lock()
	defer table.mu.Unlock()
	table.last, table.reserved, table.reserve = reserved, reserved, reserve
}

// refsUpTo makes sure that the document's numbers up to highest have refs, and returns a function from one to the other.
func (w *World) refsUpTo(highest int) func(number int) int {
	table, own := Local[refTable](&w.Frame.Tab.Context.Locals), Local[documentRefs](&w.Locals)
	url := w.Frame.URL()
	table.mu.Lock()
	defer table.mu.Unlock()
	next := 1
	if n := len(own.runs); n > 0 {
		next = own.runs[n-1].number + own.runs[n-1].count
	}
	if highest >= next {
		run := refRun{ref: table.last + 1, number: next, count: highest - next + 1, url: clip.Chars(url, maxQuoted), world: w}
		table.last += run.count
		table.runs, own.runs = append(table.runs, run), append(own.runs, run)
		table.prune()
		if table.last > table.reserved && table.reserve != nil {
			table.reserved = (table.last*3/2/reserveStep + 1) * reserveStep
			table.reserve(table.reserved)
		}
	}
	runs := own.runs
	return func(number int) int {
		run := runs[sort.Search(len(runs), func(i int) bool { return runs[i].number > number })-1]
		return run.ref + number - run.number
	}
}

// refOf returns the ref for one of the document's numbers.
func (w *World) refOf(number int) int { return w.refsUpTo(number)(number) }

// prune forgets the oldest runs whose documents have gone.
func (table *refTable) prune() {
	if len(table.runs) < max(table.pruneAt, 2*rememberedRuns) {
		return
	}
	oldestKept := table.runs[len(table.runs)-rememberedRuns].ref
	table.runs = slices.DeleteFunc(table.runs, func(run refRun) bool { return run.ref < oldestKept && run.fate() != "" })
	table.pruneAt = 2 * len(table.runs)
}

// letGo keeps the table from holding a closed tab, and with it that tab's logs, in memory.
func (table *refTable) letGo(t *Tab) {
	table.mu.Lock()
	defer table.mu.Unlock()
	for i, run := range table.runs {
		if run.world != nil && run.world.Frame.Tab == t {
			table.runs[i].world, table.runs[i].closedTab = nil, t.Alias
		}
	}
}

// fate says what became of the run's document, or is empty while it lasts.
func (run refRun) fate() string {
	if run.world == nil {
		return "its tab " + run.closedTab + " was closed"
	}
	f := run.world.Frame
	switch now := clip.Chars(f.URL(), maxQuoted); {
	case f.Tab.Closed():
		return "its tab " + f.Tab.Alias + " was closed"
	case f.Detached():
		return "its frame (" + run.url + ") is no longer in the page, which has changed or navigated"
	case !run.world.Gone():
		return ""
	case now == run.url:
		return "the page navigated or reloaded, at " + now
	default:
		return "the page navigated from " + run.url + " to " + now
	}
}

// lookUpRef returns the world that a ref's element is in, and its number there.
func (t *Tab) lookUpRef(ref int) (*World, int, error) {
	table := Local[refTable](&t.Context.Locals)
	table.mu.Lock()
	var run refRun
	if i := sort.Search(len(table.runs), func(i int) bool { return table.runs[i].ref > ref }); i > 0 {
		run = table.runs[i-1]
	}
	last := table.last
	table.mu.Unlock()
	if ref < 1 || ref > last {
		return nil, 0, fault.New(fault.Element, "there is no ref @e%d in this session", ref).WithHint("snapshot() lists the page's refs")
	} else if ref >= run.ref+run.count {
		return nil, 0, errStale(ref, "the page that it was in has gone")
	} else if fate := run.fate(); fate != "" {
		return nil, 0, errStale(ref, fate)
	} else if other := run.world.Frame.Tab; other != t {
		return nil, 0, fault.New(fault.Element, "@e%d is in tab %s, and the current tab is %s", ref, other.Alias, t.Alias).
			WithHint("switch_tab(%q) goes there", other.Alias)
	}
	return run.world, run.number + ref - run.ref, nil
}

func errStale(ref int, fate string) error {
	return missError{MissStale, fault.New(fault.Element, "@e%d is stale: %s", ref, fate).WithHint("take a new snapshot()")}
}
