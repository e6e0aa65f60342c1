package clock

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// moment is what a date, a time or a datetime holds.
type moment struct {
	// wall is the reading of the clock, kept as if it were UTC.
	wall time.Time
	// zone is nil for a naive moment.
	zone *zone
	// fold picks the second of two equal readings, when clocks go back.
	fold bool
}

var fieldNames = [...]string{"year", "month", "day", "hour", "minute", "second", "microsecond"}

// fields are a moment's numbers, in the order of fieldNames.
type fields [7]int

func (m moment) fields() fields {
	t := m.wall
	return fields{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond() / 1000}
}

func (f fields) wall() time.Time {
	t := time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, time.UTC)
	for i, limits := range [][2]int{{1, 9999}, {1, 12}, {1, 31}, {0, 23}, {0, 59}, {0, 59}, {0, 999999}} {
		switch bad := f[i] < limits[0] || f[i] > limits[1]; {
		case i == 0 && bad:
			bind.Raise(pyvalue.ValueError, "year %d is out of range", f[0])
		case i == 2 && (bad || f[2] > time.Date(f[0], time.Month(f[1]+1), 0, 0, 0, 0, 0, time.UTC).Day()):
			bind.Raise(pyvalue.ValueError, "day is out of range for month")
		case bad:
			bind.Raise(pyvalue.ValueError, "%s must be in %d..%d", fieldNames[i], limits[0], limits[1])
		}
	}
	return t
}

// replace sets fields from up to to, and the zone if they include the time, from the call.
func (m moment) replace(c *bind.Call, from, to int) moment {
	f := m.fields()
	for i := from; i < to; i++ {
		if c.Arg(fieldNames[i]) != nil {
			f[i] = c.Int(fieldNames[i])
		}
	}
	if m.wall = f.wall(); to == len(f) && c.Arg("tzinfo") != nil {
		m.zone = zoneOf(c.Arg("tzinfo"))
	}
	return m
}

// epochDay is the date that a bare time has.
func epochDay() moment { return moment{wall: time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)} }

func weekday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

func fromTimestamp(seconds float64) time.Time {
	if !(math.Abs(seconds) < 1e16) {
		bind.Raise(pyvalue.ValueError, "timestamp out of range")
	}
	whole, part := math.Modf(seconds)
	return time.Unix(int64(whole), int64(math.RoundToEven(part*1e6))*1000)
}

// at returns the reading of z's clocks at an instant. A nil z gives naive local time.
func at(instant time.Time, z *zone) moment {
	instant = instant.Truncate(time.Microsecond)
	f := moment{wall: instant.In(cmp.Or(z, local()).location)}.fields()
	m := moment{wall: f.wall(), zone: z}
	m.fold = !m.instant().Equal(instant)
	return m
}

// offset is the zone's distance from UTC in seconds. A reading that a change of
// the clocks skips or repeats takes the offset from before the change.
func (m moment) offset() int {
	offsetAt := func(seconds int) int {
		_, offset := m.wall.Add(time.Duration(seconds) * time.Second).In(cmp.Or(m.zone, local()).location).Zone()
		return offset
	}
	before, after := offsetAt(-86400), offsetAt(86400)
	if offsetAt(-after) == after && (m.fold || offsetAt(-before) != before) {
		return after
	}
	return before
}

func (m moment) instant() time.Time { return m.wall.Add(-time.Duration(m.offset()) * time.Second) }

func (m moment) zoneName() string {
	name, offset := m.instant().In(m.zone.location).Zone()
	if offset != m.offset() { // a skipped reading
		name, _ = m.instant().AddDate(0, 0, -1).In(m.zone.location).Zone()
	}
	return name
}

// since returns m − other in microseconds. One must not be naive and the other aware.
func (m moment) since(other moment, doing string) int64 {
	if (m.zone == nil) != (other.zone == nil) {
		bind.Raise(pyvalue.TypeError, "can't %s offset-naive and offset-aware datetimes", doing)
	}
	if m.zone == other.zone {
		return m.wall.UnixMicro() - other.wall.UnixMicro()
	}
	return m.instant().UnixMicro() - other.instant().UnixMicro()
}

func (m moment) add(micros int64) moment {
	m.wall, m.fold = time.UnixMicro(m.wall.UnixMicro()+micros).UTC(), false
	if year := m.wall.Year(); year < 1 || year > 9999 {
		bind.Raise(pyvalue.OverflowError, "date value out of range")
	}
	return m
}

func (m moment) compare(op syntax.Token, other moment) (result bool, err error) {
	if (op == syntax.EQL || op == syntax.NEQ) && (m.zone == nil) != (other.zone == nil) {
		return op == syntax.NEQ, nil
	}
	defer bind.Catch(&err)
	return pyvalue.Compare(op, bind.ToValue(m.since(other, "compare")), bind.ToValue(0))
}

func (m moment) hash() (uint32, error) {
	if m.zone != nil {
		m.wall = m.instant()
	}
	return uint32(m.wall.Unix()) ^ uint32(m.wall.Nanosecond()), nil
}

// repr shows fields from up to to, without zero seconds and microseconds.
func (m moment) repr(name string, from, to int) string {
	f := m.fields()
	for to > 5 && f[to-1] == 0 {
		to--
	}
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(f[from:to]), "[]"), " ", ", ")
	if m.zone != nil {
		text += ", tzinfo=" + m.zone.String()
	}
	return "datetime." + name + "(" + text + ")"
}

func (m moment) isoTime(timespec string) string {
	if timespec == "auto" {
		if timespec = "seconds"; m.wall.Nanosecond() != 0 {
			timespec = "microseconds"
		}
	}
	size := map[string]int{"hours": 2, "minutes": 5, "seconds": 8, "milliseconds": 12, "microseconds": 15}[timespec]
	if size == 0 {
		bind.Raise(pyvalue.ValueError, "Unknown timespec value")
	}
	text := m.wall.Format("15:04:05.000000")[:size]
	if m.zone != nil {
		text += formatOffset(m.offset(), ":")
	}
	return text
}

// format is the value's format(spec), where plain is its str.
func (m moment) format(spec, plain string) (text string, err error) {
	if spec == "" {
		return plain, nil
	}
	defer bind.Catch(&err)
	return m.strftime(spec), nil
}
