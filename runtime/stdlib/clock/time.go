// Package clock holds the time, datetime and zoneinfo modules.
package clock

import (
	"time"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// Time returns the time module.
func Time(*starlark.Thread) *pyvalue.Module {
	start := time.Now()
	// A monotonic reading of 0 would be false, which no script expects.
	elapsed := func() time.Duration { return time.Since(start) + time.Hour }
	return bind.Module("time", bind.Funcs{
		"time()":            func(*bind.Call) any { return float64(time.Now().UnixNano()) / 1e9 },
		"time_ns()":         func(*bind.Call) any { return time.Now().UnixNano() },
		"monotonic()":       func(*bind.Call) any { return elapsed().Seconds() },
		"monotonic_ns()":    func(*bind.Call) any { return elapsed().Nanoseconds() },
		"perf_counter()":    func(*bind.Call) any { return elapsed().Seconds() },
		"perf_counter_ns()": func(*bind.Call) any { return elapsed().Nanoseconds() },
		"sleep(secs)": func(c *bind.Call) any {
			if c.Float("secs") < 0 {
				bind.Raise(pyvalue.ValueError, "sleep length must be non-negative")
			}
			c.Wait(nil, bind.Seconds(c.Float("secs")))
			return nil
		},
	}, nil)
}
