// Package clock holds the time, datetime and zoneinfo modules.
package clock

import (
	"math"
	"sync"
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
		"gmtime(secs=None)":    func(c *bind.Call) any { return structTime(at(instantArg(c), utc())) },
		"localtime(secs=None)": func(c *bind.Call) any { return structTime(at(instantArg(c), local())) },
		"ctime(secs=None)":     func(c *bind.Call) any { return at(instantArg(c), local()).strftime("%c") },
		"asctime(t?)":          func(c *bind.Call) any { return tupleArg(c).strftime("%c") },
		"strftime(format, t?)": func(c *bind.Call) any { return tupleArg(c).strftime(c.Str("format")) },
		"mktime(t)":            func(c *bind.Call) any { return float64(moment{wall: tupleArg(c).wall}.instant().Unix()) },
		"strptime(string, format='%a %b %d %H:%M:%S %Y')": func(c *bind.Call) any {
			return structTime(strptime(c.Str("string"), c.Str("format")))
		},
	}, bind.Values{"struct_time": structTimeType().Class})
}

var structTimeType = sync.OnceValue(func() *bind.RecordType {
	t := bind.NewRecordType("time.struct_time", "tm_year", "tm_mon", "tm_mday", "tm_hour", "tm_min", "tm_sec", "tm_wday", "tm_yday", "tm_isdst")
	t.Label = "time.struct_time"
	t.Class.New = bind.Def("struct_time(t)", func(c *bind.Call) any { return c.Invoke(t.Class.Static("_make"), c.Arg("t")) })
	return t
})

func structTime(m moment) *bind.Record {
	t, dst := m.wall, -1
	hidden := bind.Values{"tm_zone": nil, "tm_gmtoff": nil}
	if m.zone != nil {
		if dst = 0; m.instant().In(m.zone.location).IsDST() {
			dst = 1
		}
		hidden = bind.Values{"tm_zone": m.zoneName(), "tm_gmtoff": m.offset()}
	}
	r := structTimeType().New(t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), weekday(t), t.YearDay(), dst)
	r.Hidden = hidden
	return r
}

func instantArg(c *bind.Call) time.Time {
	if !c.Has("secs") {
		return time.Now()
	}
	return fromTimestamp(math.Floor(c.Float("secs")))
}

// tupleArg reads the time tuple t, which is now if absent.
func tupleArg(c *bind.Call) moment {
	if c.Arg("t") == nil {
		return at(time.Now(), local())
	}
	items, ok := pyvalue.Unwrap(c.Arg("t")).(starlark.Tuple)
	if !ok || len(items) != 9 {
		bind.Raise(pyvalue.TypeError, "Tuple or struct_time argument required")
	}
	n := func(i int) int { return bind.Int(items[i]) }
	m := moment{wall: time.Date(n(0), time.Month(n(1)), n(2), n(3), n(4), n(5), 0, time.UTC), zone: local()}
	if r, ok := c.Arg("t").(*bind.Record); ok && r.Hidden["tm_zone"] != nil {
		m.zone = fixedZone(r.Hidden["tm_gmtoff"].(int), r.Hidden["tm_zone"].(string))
	}
	return m
}
