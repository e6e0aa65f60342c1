package program

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/builtins"
	"bexec/internal/batch/item"
	"bexec/internal/batch/polite"
	"bexec/internal/batch/progress"
	"bexec/internal/batch/runner"
	"bexec/internal/fault"
	"bexec/internal/lenient"
	"bexec/internal/pause"
)

// How often a lost browser is started again before the run ends, and how many
// failures leave a trace.
const (
	maxRelaunches  = 3
	relaunchWait   = 300 * time.Millisecond
	tracesPerCause = 3
	maxTraces      = 30
)

// attempt calls run once, and leaves the worker's tabs ready for the next call.
func (p *Program) attempt(ctx context.Context, w *worker, a *runner.Attempt) (jsontext.Value, error) {
	seen := &browsing{}
	ctx = builtins.WithQueue(context.WithValue(ctx, browsingKey{}, seen), a.Enqueue)
	value, err := p.call(ctx, a.Item)
	if p.prepared && p.orphaned.Load() {
		return nil, runner.Fatal{Err: fault.New(fault.Lost, "the daemon has gone, and with it what the script's top level set up, such as a login").
			WithHint("run the same command again")}
	}
	state := seen.snapshot()
	if state.crashed {
		a.Crashed()
		w.tabs.Tidy(false)
		return nil, p.relaunch(ctx)
	}
	if state.throttled.Status != 0 {
		a.Passing()
		err = p.throttled(ctx, state.throttled)
	}
	if err == nil {
		w.tabs.Tidy(true)
		return value, nil
	}
	failure := fault.From(err, fault.Runtime)
	if fault.Is(context.Cause(ctx), fault.Timeout) {
		failure.Kind = fault.Timeout
	}
	if failure.Kind == fault.SystemExit {
		failure.Message, failure.Hint = cmp.Or(failure.Message, "run called sys.exit"), "return a value, or raise an exception"
	}
	failure.Hint = strings.TrimSpace(columnHint(failure, a.Item) + " " + failure.Hint)
	failure.Message, failure.Traceback = p.script.Env.Log.Mask(failure.Message), p.script.Env.Log.Mask(failure.Traceback)
	if a.IsLast(failure) && p.traces.allow(failure) {
		p.script.Trace(ctx, failure)
	}
	// A page that was given up on may still be busy.
	w.tabs.Tidy(failure.Kind != fault.Timeout && ctx.Err() == nil)
	return nil, failure
}

// relaunch makes sure that a browser can be had. Without one every item would fail.
func (p *Program) relaunch(ctx context.Context) (err error) {
	defer polite.StopClock(ctx)()
	for range maxRelaunches {
		if err = builtins.OpenOwnTab(ctx, false); err == nil || pause.For(ctx, relaunchWait) != nil {
			return nil
		}
	}
	return runner.Fatal{Err: err}
}

// columnHint helps with a header that is spelt otherwise than the script expects.
func columnHint(failure *fault.Error, it item.Item) string {
	var row map[string]jsontext.Value
	if failure.Kind != "KeyError" || lenient.Unmarshal(it.JSON, &row) != nil {
		return ""
	}
	for name := range row {
		if wanted := strings.Trim(failure.Message, `'"`); name != wanted && strings.EqualFold(name, wanted) {
			return "the input spells this column '" + name + "'."
		}
	}
	return ""
}

// traceBudget keeps a million failures from leaving a million screenshots.
type traceBudget struct {
	mu      sync.Mutex
	byCause map[string]int
	total   int
}

func (b *traceBudget) allow(failure *fault.Error) bool {
	cause := progress.Cause(failure)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.total >= maxTraces || b.byCause[cause] >= tracesPerCause {
		return false
	}
	if b.byCause == nil {
		b.byCause = map[string]int{}
	}
	b.byCause[cause]++
	b.total++
	return true
}
