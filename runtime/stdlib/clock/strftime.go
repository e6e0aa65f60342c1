package clock

import (
	"fmt"
	"strconv"
	"strings"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// shorthand returns the format that a directive stands for in the C locale, or "".
func shorthand(directive byte) string {
	if i := strings.IndexByte("cxDXTFRrh", directive); i >= 0 {
		return [...]string{"%a %b %e %H:%M:%S %Y", "%m/%d/%y", "%m/%d/%y", "%H:%M:%S", "%H:%M:%S", "%Y-%m-%d", "%H:%M", "%I:%M:%S %p", "%b"}[i]
	}
	return ""
}

func (m moment) strftime(format string) string {
	var out strings.Builder
	for {
		text, rest, _ := strings.Cut(format, "%")
		if rest == "" {
			return out.String() + format
		}
		out.WriteString(text)
		bare := rest[0] == '-' && len(rest) > 1
		if bare {
			rest = rest[1:]
		}
		switch n, layout := m.number(rest[0]); {
		case layout == "":
			out.WriteString(m.words(rest[0]))
		case bare:
			out.WriteString(strconv.Itoa(n))
		default:
			fmt.Fprintf(&out, layout, n)
		}
		format = rest[1:]
	}
}

// number returns a numeric directive's value and padding, or no padding for another.
func (m moment) number(directive byte) (n int, layout string) {
	t := m.wall
	isoYear, isoWeek := t.ISOWeek()
	hour12 := (t.Hour()+11)%12 + 1
	for _, group := range []struct {
		directives, layout string
		values             []int
	}{
		{"dmyHIMSC", "%02d", []int{t.Day(), int(t.Month()), t.Year() % 100, t.Hour(), hour12, t.Minute(), t.Second(), t.Year() / 100}},
		{"YGwus", "%d", []int{t.Year(), isoYear, int(t.Weekday()), weekday(t) + 1, int(m.instant().Unix())}},
		{"UWV", "%02d", []int{(t.YearDay() + 6 - int(t.Weekday())) / 7, (t.YearDay() + 6 - weekday(t)) / 7, isoWeek}},
		{"ekl", "%2d", []int{t.Day(), t.Hour(), hour12}},
		{"j", "%03d", []int{t.YearDay()}},
		{"f", "%06d", []int{t.Nanosecond() / 1000}},
	} {
		if i := strings.IndexByte(group.directives, directive); i >= 0 {
			return group.values[i], group.layout
		}
	}
	return 0, ""
}

func (m moment) words(directive byte) string {
	switch i := strings.IndexByte("aAbBpP%nt", directive); {
	case i >= 0:
		return m.wall.Format([...]string{"Mon", "Monday", "Jan", "January", "PM", "pm", "%", "\n", "\t"}[i])
	case shorthand(directive) != "":
		return m.strftime(shorthand(directive))
	case directive|0x20 != 'z':
		bind.Raise(pyvalue.ValueError, "'%c' is a bad directive in a time format", directive)
	case m.zone != nil && directive == 'z':
		return formatOffset(m.offset(), "")
	case m.zone != nil:
		return m.zoneName()
	}
	return ""
}
