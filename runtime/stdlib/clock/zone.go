package clock

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// zone is a datetime.timezone, or a ZoneInfo if it has a key.
type zone struct {
	bind.Object[*zone]
	location  *time.Location
	offset    int
	name, key string
}

var (
	utc   = sync.OnceValue(func() *zone { return &zone{location: time.UTC} })
	local = sync.OnceValue(func() *zone { return &zone{location: time.Local, key: "localtime"} })
)

func fixedZone(offset int, name string) *zone {
	if offset <= -86400 || offset >= 86400 {
		bind.Raise(pyvalue.ValueError, "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24)")
	}
	if offset == 0 && name == "" {
		return utc()
	}
	return &zone{location: time.FixedZone(cmp.Or(name, "UTC"+formatOffset(offset, ":")), offset), offset: offset, name: name}
}

func formatOffset(seconds int, colon string) string {
	sign := "+"
	if seconds < 0 {
		sign, seconds = "-", -seconds
	}
	text := fmt.Sprintf("%s%02d%s%02d", sign, seconds/3600, colon, seconds/60%60)
	if seconds%60 != 0 {
		text += fmt.Sprintf("%s%02d", colon, seconds%60)
	}
	return text
}

func zoneOf(v bind.Value) *zone {
	z, ok := v.(*zone)
	if !ok && v != starlark.None {
		bind.Raise(pyvalue.TypeError, "tzinfo argument must be None or of a tzinfo subclass, not type '%s'", pyvalue.TypeName(v))
	}
	return z
}

func (z *zone) Attr(name string) (bind.Value, error) { return bind.Attr(z, name) }
func (z *zone) Hash() (uint32, error)                { return uint32(z.offset), nil }
func (z *zone) Str() string                          { return z.location.String() }

func (z *zone) Cmp(other bind.Value, _ int) (int, error) {
	return cmp.Or(cmp.Compare(z.key, other.(*zone).key), cmp.Compare(z.offset, other.(*zone).offset)), nil
}

func (z *zone) String() string {
	switch offset := seconds(z.offset).String(); {
	case z.key != "":
		return "zoneinfo.ZoneInfo(key='" + z.key + "')"
	case z.name != "":
		return "datetime.timezone(" + offset + ", " + pyvalue.Repr(starlark.String(z.name)) + ")"
	case z.offset != 0:
		return "datetime.timezone(" + offset + ")"
	}
	return "datetime.timezone.utc"
}

// reading puts the call's dt in z. Without a dt, only a fixed zone gives an aware moment.
func (z *zone) reading(c *bind.Call) moment {
	if dt, ok := c.Arg("dt").(dateTime); ok {
		return moment{wall: dt.wall, zone: z, fold: dt.fold}
	}
	if z.key != "" {
		return moment{}
	}
	return moment{zone: z}
}

func (*zone) Spec() bind.Spec[*zone] {
	return bind.Spec[*zone]{
		Name: "datetime.timezone",
		New: bind.Def("timezone(offset, name='')", func(c *bind.Call) any {
			offset, ok := c.Arg("offset").(delta)
			if !ok || offset.micros%1e6 != 0 {
				bind.Raise(pyvalue.TypeError, "timezone() argument 1 must be a datetime.timedelta of whole seconds")
			}
			return fixedZone(int(offset.micros/1e6), c.Str("name"))
		}),
		Values: func() bind.Values { return bind.Values{"utc": utc()} },
		Methods: bind.Methods[*zone]{
			"key":           func(z *zone, _ *bind.Call) any { return z.Str() },
			"utcoffset(dt)": func(z *zone, c *bind.Call) any { return z.reading(c).utcOffset() },
			"tzname(dt)":    func(z *zone, c *bind.Call) any { return z.reading(c).tzName() },
		},
	}
}

func (m moment) utcOffset() any {
	if m.zone == nil {
		return nil
	}
	return seconds(m.offset())
}

func (m moment) tzName() any {
	if m.zone == nil {
		return nil
	}
	return m.zoneName()
}

// ZoneInfo returns the zoneinfo module.
func ZoneInfo(*starlark.Thread) *pyvalue.Module {
	notFound, known := bind.NewClass("zoneinfo.ZoneInfoNotFoundError", pyvalue.KeyError), map[string]*zone{}
	return bind.Module("zoneinfo", bind.Funcs{
		"ZoneInfo(key)": func(c *bind.Call) any {
			key := c.Str("key")
			if known[key] == nil {
				location, err := time.LoadLocation(key)
				if err != nil || key == "" || key == "Local" {
					bind.Raise(notFound, "No time zone found with key %s", key)
				}
				known[key] = &zone{location: location, key: key}
			}
			return known[key]
		},
	}, bind.Values{"ZoneInfoNotFoundError": notFound})
}
