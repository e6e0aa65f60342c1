package clock

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// In these expressions a group is named after the directive that it reads.
const (
	isoDate  = `(?:(?P<Y>\d{4})(?:-(?P<m>\d\d)-(?P<d>\d\d)|(?P<m>\d\d)(?P<d>\d\d))|(?P<G>\d{4})(?:-W(?P<V>\d\d)(?:-(?P<u>[1-7]))?|W(?P<V>\d\d)(?P<u>[1-7])?))`
	isoClock = `(?P<H>\d\d)(?::?(?P<M>\d\d)(?::?(?P<S>\d\d)(?:[.,](?P<f>\d+))?)?)?(?P<z>Z|[-+]\d\d(?::?\d\d){0,2})?`
	months   = "january|february|march|april|may|june|july|august|september|october|november|december"
)

var directivePatterns = sync.OnceValue(func() map[rune]string {
	return map[rune]string{
		'Y': `\d{4}`, 'y': `\d\d`, 'm': `1[0-2]|0?[1-9]`, 'd': `3[01]|[12]\d|[0 ]?[1-9]`, 'j': `36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0{0,2}[1-9]`,
		'U': `5[0-3]|[0-4]?\d`, 'W': `5[0-3]|[0-4]?\d`, 'V': `5[0-3]|[1-4]\d|0?[1-9]`, 'G': `\d{4}`, 'w': `[0-6]`, 'u': `[1-7]`,
		'H': `2[0-3]|[01]?\d`, 'I': `1[0-2]|0?[1-9]`, 'M': `[0-5]?\d`, 'S': `6[01]|[0-5]?\d`, 'f': `\d{1,6}`, 'p': `am|pm`,
		'B': months, 'b': `jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec`,
		'A': `(?:mon|tues|wednes|thurs|fri|satur|sun)day`, 'a': `mon|tue|wed|thu|fri|sat|sun`,
		'z': `[-+]\d\d(?::?[0-5]\d){1,2}|(?-i:Z)`, 'Z': `utc|gmt|` + regexp.QuoteMeta(time.Now().Format("MST")),
	}
})

// compiled remembers the latest expressions, as a loop parses many dates in one format.
var compiled struct {
	sync.Mutex
	byText map[string]*regexp.Regexp
}

func compile(expression string) *regexp.Regexp {
	compiled.Lock()
	defer compiled.Unlock()
	if compiled.byText[expression] == nil {
		if compiled.byText == nil || len(compiled.byText) > 100 {
			compiled.byText = map[string]*regexp.Regexp{}
		}
		compiled.byText[expression] = bind.Must(regexp.Compile(expression))
	}
	return compiled.byText[expression]
}

func formatExpression(format string) string {
	var out strings.Builder
	directive, spaced := false, false
	for _, r := range format {
		switch {
		case !directive && unicode.IsSpace(r):
			if !spaced {
				out.WriteString(`[\s\pZ]+`)
			}
		case directive == (r == '%'):
			out.WriteString(regexp.QuoteMeta(string(r)))
		case !directive:
		case strings.ContainsRune("cxX", r):
			out.WriteString(formatExpression(strings.ReplaceAll(shorthand(byte(r)), "%e", "%d")))
		case directivePatterns()[r] == "":
			bind.Raise(pyvalue.ValueError, "'%c' is a bad directive in format '%s'", r, format)
		default:
			out.WriteString("(?P<" + string(r) + ">" + directivePatterns()[r] + ")")
		}
		directive, spaced = !directive && r == '%', unicode.IsSpace(r)
	}
	if directive {
		bind.Raise(pyvalue.ValueError, "stray %% in format '%s'", format)
	}
	return out.String()
}

func strptime(text, format string) moment {
	expression := compile("(?i)^" + formatExpression(format))
	found := expression.FindStringSubmatch(text)
	if found == nil {
		bind.Raise(pyvalue.ValueError, "time data %s does not match format %s", pyvalue.Repr(starlark.String(text)), pyvalue.Repr(starlark.String(format)))
	}
	if rest := text[len(found[0]):]; rest != "" {
		bind.Raise(pyvalue.ValueError, "unconverted data remains: %s", rest)
	}
	names := expression.SubexpNames()
	has := func(directives string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.ContainsAny(name, directives) })
	}
	if has("GV") && (!has("G") || !has("V") || !has("aAwu")) {
		bind.Raise(pyvalue.ValueError, "ISO year directive '%%G' must be used with the ISO week directive '%%V' and a weekday directive ('%%A', '%%a', '%%w', or '%%u').")
	}
	return assemble(names, found)
}

func parseISO(text, pattern string) moment {
	expression := compile("^" + pattern + "$")
	found := expression.FindStringSubmatch(text)
	if found == nil {
		bind.Raise(pyvalue.ValueError, "Invalid isoformat string: %s", pyvalue.Repr(starlark.String(text)))
	}
	return assemble(expression.SubexpNames(), found)
}

// assemble builds a moment from the texts that the directives read.
func assemble(directives, texts []string) moment {
	var m moment
	var w weekDate
	f, yearDay := epochDay().fields(), 0
	for i, text := range texts {
		if i == 0 || text == "" {
			continue
		}
		n, _ := strconv.Atoi(strings.TrimSpace(text))
		switch directive := directives[i]; directive {
		case "Y", "m", "d", "H", "M", "S":
			f[strings.Index("YmdHMS", directive)] = n
		case "y":
			f[0] = 1969 + (n+31)%100
		case "I":
			f[3] = n % 12
			if p := slices.Index(directives, "p"); p > 0 && strings.EqualFold(texts[p], "pm") {
				f[3] += 12
			}
		case "b", "B":
			f[1] = strings.Count(months[:max(strings.Index(months, strings.ToLower(text)), 0)], "|") + 1
		case "f":
			f[6], _ = strconv.Atoi((text + "00000")[:6])
		case "j":
			yearDay = n
		case "z":
			m.zone = parseOffset(text)
		default:
			w.take(directive, text, n)
		}
	}
	if m.wall = f.wall(); yearDay > 0 {
		m.wall = checkYear(m.wall.AddDate(0, 0, yearDay-m.wall.YearDay()))
	} else {
		m.wall = w.move(m.wall)
	}
	return m
}

func parseOffset(text string) *zone {
	n, _ := strconv.Atoi((strings.ReplaceAll(text, ":", "") + "000000")[:7]) // "Z" reads as 0
	return fixedZone(n/10000*3600+n/100%100*60+n%100, "")
}
