package clock

import (
	"strings"
	"time"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// weekDate is a day given by its week. The zero value gives none.
type weekDate struct {
	// counting is the directive that gave week: U from Sunday, W from Monday, V as ISO 8601 does.
	counting      string
	isoYear, week int
	// day runs from 1 for Monday to 7, or is 0 if none was given.
	day int
}

// take notes what a directive read, as text and as the number n.
func (w *weekDate) take(directive, text string, n int) {
	switch directive {
	case "U", "W", "V":
		w.counting, w.week = directive, n
	case "G":
		w.isoYear = n
	case "w", "u":
		w.day = (n+6)%7 + 1
	case "a", "A":
		w.day = strings.Index("mon tue wed thu fri sat sun", strings.ToLower(text[:3]))/4 + 1
	}
}

// move takes t to the week's day, keeping its time. Without a week and a day it changes nothing.
func (w weekDate) move(t time.Time) time.Time {
	inJanuary := func(year, day int) time.Time {
		return time.Date(year, time.January, day, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), t.Location())
	}
	if w.counting == "V" {
		fourth := inJanuary(w.isoYear, 4) // it is always in week 1
		moved := fourth.AddDate(0, 0, 7*(w.week-1)+max(w.day-1, 0)-(int(fourth.Weekday())+6)%7)
		if year, _ := moved.ISOWeek(); year != w.isoYear || year == 0 {
			bind.Raise(pyvalue.ValueError, "Invalid week: %d", w.week)
		}
		return checkYear(moved)
	}
	if w.counting == "" || w.day == 0 {
		return t
	}
	first := inJanuary(t.Year(), 1)
	start, day := int(first.Weekday()), w.day%7
	if w.counting == "W" {
		start, day = (start+6)%7, w.day-1
	}
	if w.week == 0 {
		return checkYear(first.AddDate(0, 0, day-start))
	}
	return checkYear(first.AddDate(0, 0, (7-start)%7+7*(w.week-1)+day))
}

func checkYear(t time.Time) time.Time {
	if t.Year() < 1 || t.Year() > 9999 {
		bind.Raise(pyvalue.ValueError, "year %d is out of range", t.Year())
	}
	return t
}
