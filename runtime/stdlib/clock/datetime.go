package clock

import (
	"maps"
	"time"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// DateTime returns the datetime module.
func DateTime(*starlark.Thread) *pyvalue.Module {
	return bind.Module("datetime", nil, bind.Values{
		"date": bind.ClassOf[date](), "time": bind.ClassOf[timeOfDay](), "datetime": bind.ClassOf[dateTime](),
		"timedelta": bind.ClassOf[delta](), "timezone": bind.ClassOf[*zone](), "tzinfo": bind.ClassOf[*zone](),
		"UTC": utc(), "MINYEAR": 1, "MAXYEAR": 9999,
	})
}

const (
	// ordinalOfEpoch is the number of 1970-01-01, where 0001-01-01 is 1.
	ordinalOfEpoch = 719163
	timeParameters = "hour?, minute?, second?, microsecond?, tzinfo?)"
)

type holder interface{ held() moment }

func (m moment) held() moment { return m }

// sharedMethods returns the methods of a type that has fields from up to to, and its own.
func sharedMethods[T holder](from, to int, own bind.Methods[T]) bind.Methods[T] {
	own["strftime(format)"] = func(v T, c *bind.Call) any { return v.held().strftime(c.Str("format")) }
	for i := from; i < to; i++ {
		own[fieldNames[i]] = func(v T, _ *bind.Call) any { return v.held().fields()[i] }
	}
	if from == 0 {
		maps.Copy(own, bind.Methods[T]{
			"weekday()":    func(v T, _ *bind.Call) any { return weekday(v.held().wall) },
			"isoweekday()": func(v T, _ *bind.Call) any { return weekday(v.held().wall) + 1 },
			"toordinal()":  func(v T, _ *bind.Call) any { return floorDiv(v.held().wall.Unix(), 86400) + ordinalOfEpoch },
			"timetuple()":  func(v T, _ *bind.Call) any { return structTime(v.held()) },
			"ctime()":      func(v T, _ *bind.Call) any { return v.held().strftime("%c") },
			"isocalendar()": func(v T, _ *bind.Call) any {
				t := bind.NewRecordType("datetime.IsoCalendarDate", "year", "week", "weekday")
				t.Label = "datetime.IsoCalendarDate"
				year, week := v.held().wall.ISOWeek()
				return t.New(year, week, weekday(v.held().wall)+1)
			},
		})
	}
	if to == len(fieldNames) {
		own["utcoffset()"] = func(v T, _ *bind.Call) any { return v.held().utcOffset() }
		own["tzname()"] = func(v T, _ *bind.Call) any { return v.held().tzName() }
		own["tzinfo"] = func(v T, _ *bind.Call) any {
			if z := v.held().zone; z != nil {
				return z
			}
			return nil
		}
	}
	return own
}

// shift applies + or - with a timedelta, or - with a value of the same type, to x.
func shift[T holder](x T, op syntax.Token, y bind.Value, side starlark.Side, unit int64, wrap func(moment) T) (v bind.Value, err error) {
	defer bind.Catch(&err)
	d, isDelta := y.(delta)
	switch other, same := y.(T); {
	case isDelta && op == syntax.PLUS:
		v = bind.ToValue(wrap(x.held().add(floorDiv(d.micros, unit) * unit)))
	case isDelta && op == syntax.MINUS && side == starlark.Left:
		v = bind.ToValue(wrap(x.held().add(-floorDiv(d.micros, unit) * unit)))
	case same && op == syntax.MINUS:
		v = delta{micros: x.held().since(other.held(), "subtract")}
	}
	return v, nil
}

type date struct {
	bind.Object[date]
	moment
}

func newDate(m moment) date { return date{moment: moment{wall: m.wall.Truncate(24 * time.Hour)}} }

func (d date) Attr(name string) (bind.Value, error) { return bind.Attr(d, name) }
func (d date) Hash() (uint32, error)                { return d.hash() }
func (d date) String() string                       { return d.repr("date", 0, 3) }
func (d date) Str() string                          { return d.wall.Format(time.DateOnly) }
func (d date) Format(spec string) (string, error)   { return d.format(spec, d.Str()) }
func (d date) JSONValue() bind.Value                { return starlark.String(d.Str()) }

func (d date) CompareSameType(op syntax.Token, y bind.Value, _ int) (bool, error) {
	return d.compare(op, y.(holder).held())
}

func (d date) Binary(op syntax.Token, y bind.Value, side starlark.Side) (bind.Value, error) {
	return shift(d, op, y, side, microsPerDay, newDate)
}

func (date) Spec() bind.Spec[date] {
	return bind.Spec[date]{
		Name: "datetime.date",
		New:  bind.Def("date(year, month, day)", func(c *bind.Call) any { return newDate(epochDay().replace(c, 0, 3)) }),
		Funcs: bind.Funcs{
			"today()":                  func(*bind.Call) any { return newDate(at(time.Now(), nil)) },
			"fromtimestamp(timestamp)": func(c *bind.Call) any { return newDate(at(fromTimestamp(c.Float("timestamp")), nil)) },
			"fromisoformat(text)":      func(c *bind.Call) any { return newDate(parseISO(c.Str("text"), isoDate)) },
			"fromordinal(n)": func(c *bind.Call) any {
				return newDate(at(fromTimestamp(float64(c.Int("n")-ordinalOfEpoch)*86400), utc()))
			},
		},
		Values: func() bind.Values { return bind.Values{"min": newDate(moment{}), "max": newDate(lastMoment())} },
		Methods: sharedMethods(0, 3, bind.Methods[date]{
			"isoformat()":                  func(d date, _ *bind.Call) any { return d.Str() },
			"replace(year?, month?, day?)": func(d date, c *bind.Call) any { return newDate(d.replace(c, 0, 3)) },
		}),
	}
}

func lastMoment() moment { return moment{wall: fields{9999, 12, 31, 23, 59, 59, 999999}.wall()} }

type timeOfDay struct {
	bind.Object[timeOfDay]
	moment
}

func newTime(m moment) timeOfDay {
	f := m.fields()
	f[0], f[1], f[2] = 1900, 1, 1
	return timeOfDay{moment: moment{wall: f.wall(), zone: m.zone}}
}

func (t timeOfDay) Attr(name string) (bind.Value, error) { return bind.Attr(t, name) }
func (t timeOfDay) Hash() (uint32, error)                { return t.hash() }
func (t timeOfDay) String() string                       { return t.repr("time", 3, 7) }
func (t timeOfDay) Str() string                          { return t.isoTime("auto") }
func (t timeOfDay) Format(spec string) (string, error)   { return t.format(spec, t.Str()) }

func (t timeOfDay) CompareSameType(op syntax.Token, y bind.Value, _ int) (bool, error) {
	return t.compare(op, y.(holder).held())
}

func (timeOfDay) Spec() bind.Spec[timeOfDay] {
	return bind.Spec[timeOfDay]{
		Name:   "datetime.time",
		New:    bind.Def("time("+timeParameters, func(c *bind.Call) any { return newTime(epochDay().replace(c, 3, 7)) }),
		Funcs:  bind.Funcs{"fromisoformat(text)": func(c *bind.Call) any { return newTime(parseISO(c.Str("text"), "T?"+isoClock)) }},
		Values: func() bind.Values { return bind.Values{"min": newTime(moment{}), "max": newTime(lastMoment())} },
		Methods: sharedMethods(3, 7, bind.Methods[timeOfDay]{
			"isoformat(timespec='auto')": func(t timeOfDay, c *bind.Call) any { return t.isoTime(c.Str("timespec")) },
			"replace(" + timeParameters:  func(t timeOfDay, c *bind.Call) any { return newTime(t.replace(c, 3, 7)) },
		}),
	}
}

type dateTime struct {
	bind.Object[dateTime]
	moment
}

func newDateTime(m moment) dateTime { return dateTime{moment: m} }

func (d dateTime) Attr(name string) (bind.Value, error) { return bind.Attr(d, name) }
func (d dateTime) Hash() (uint32, error)                { return d.hash() }
func (d dateTime) String() string                       { return d.repr("datetime", 0, 7) }
func (d dateTime) Str() string                          { return d.iso(" ", "auto") }
func (d dateTime) Format(spec string) (string, error)   { return d.format(spec, d.Str()) }
func (d dateTime) JSONValue() bind.Value                { return starlark.String(d.iso("T", "auto")) }

func (d dateTime) iso(separator, timespec string) string {
	return d.wall.Format(time.DateOnly) + separator + d.isoTime(timespec)
}

func (d dateTime) CompareSameType(op syntax.Token, y bind.Value, _ int) (bool, error) {
	return d.compare(op, y.(holder).held())
}

func (d dateTime) Binary(op syntax.Token, y bind.Value, side starlark.Side) (bind.Value, error) {
	return shift(d, op, y, side, 1, newDateTime)
}

func (dateTime) Spec() bind.Spec[dateTime] {
	naiveUTC := func(t time.Time) any { return newDateTime(moment{wall: at(t, utc()).wall}) }
	return bind.Spec[dateTime]{
		Name: "datetime.datetime", Base: bind.ClassOf[date](),
		New: bind.Def("datetime(year, month, day, "+timeParameters, func(c *bind.Call) any { return newDateTime(epochDay().replace(c, 0, 7)) }),
		Funcs: bind.Funcs{
			"now(tz=None)": func(c *bind.Call) any { return newDateTime(at(time.Now(), zoneOf(c.Arg("tz")))) },
			"today()":      func(*bind.Call) any { return newDateTime(at(time.Now(), nil)) },
			"utcnow()":     func(*bind.Call) any { return naiveUTC(time.Now()) },
			"fromtimestamp(timestamp, tz=None)": func(c *bind.Call) any {
				return newDateTime(at(fromTimestamp(c.Float("timestamp")), zoneOf(c.Arg("tz"))))
			},
			"utcfromtimestamp(timestamp)":  func(c *bind.Call) any { return naiveUTC(fromTimestamp(c.Float("timestamp"))) },
			"fromisoformat(text)":          func(c *bind.Call) any { return newDateTime(parseISO(c.Str("text"), isoDate+"(?:."+isoClock+")?")) },
			"strptime(text, format)":       func(c *bind.Call) any { return newDateTime(strptime(c.Str("text"), c.Str("format"))) },
			"combine(date, time, tzinfo?)": combine,
		},
		Values: func() bind.Values { return bind.Values{"min": dateTime{}, "max": newDateTime(lastMoment())} },
		Methods: sharedMethods(0, 7, bind.Methods[dateTime]{
			"isoformat(sep='T', timespec='auto')":            func(d dateTime, c *bind.Call) any { return d.iso(c.Str("sep"), c.Str("timespec")) },
			"replace(year?, month?, day?, " + timeParameters: func(d dateTime, c *bind.Call) any { return newDateTime(d.replace(c, 0, 7)) },
			"date()":              func(d dateTime, _ *bind.Call) any { return newDate(d.moment) },
			"time()":              func(d dateTime, _ *bind.Call) any { return newTime(moment{wall: d.wall}) },
			"timestamp()":         func(d dateTime, _ *bind.Call) any { return float64(d.instant().UnixMicro()) / 1e6 },
			"astimezone(tz=None)": dateTime.inZone,
		}),
	}
}

func (d dateTime) inZone(c *bind.Call) any {
	z := zoneOf(c.Arg("tz"))
	if z == nil {
		name, offset := d.instant().Local().Zone()
		z = fixedZone(offset, name)
	}
	return newDateTime(at(d.instant(), z))
}

func combine(c *bind.Call) any {
	day, isDate := c.Arg("date").(holder)
	clock, isTime := c.Arg("time").(timeOfDay)
	if !isDate || !isTime {
		bind.Raise(pyvalue.TypeError, "combine() takes a datetime.date and a datetime.time")
	}
	m := moment{wall: newDate(day.held()).wall.Add(clock.wall.Sub(epochDay().wall)), zone: clock.zone}
	if c.Arg("tzinfo") != nil {
		m.zone = zoneOf(c.Arg("tzinfo"))
	}
	return newDateTime(m)
}
