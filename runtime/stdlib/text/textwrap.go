package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/internal/regex"
	"bexec/runtime/stdlib/bind"
)

// Textwrap returns the textwrap module.
func Textwrap(*starlark.Thread) *pyvalue.Module {
	const options = ", *, initial_indent='', subsequent_indent='', break_long_words=True, break_on_hyphens=True, placeholder=' [...]'"
	return bind.Module("textwrap", bind.Funcs{
		"wrap(text, width=70" + options + ", max_lines=None)": func(c *bind.Call) any { return wrap(c, c.Str("text"), c.IntOr("max_lines", 0)) },
		"fill(text, width=70" + options + ", max_lines=None)": func(c *bind.Call) any {
			return strings.Join(wrap(c, c.Str("text"), c.IntOr("max_lines", 0)), "\n")
		},
		"shorten(text, width" + options + ")": func(c *bind.Call) any {
			return strings.Join(wrap(c, strings.Join(strings.Fields(c.Str("text")), " "), 1), "")
		},
		"dedent(text)": dedent,
		"indent(text, prefix, predicate=None)": func(c *bind.Call) any {
			var out strings.Builder
			c.Each(c.Method(c.Arg("text"), "splitlines", starlark.True), func(line bind.Value) {
				if c.Has("predicate") && bool(c.Invoke(c.Arg("predicate"), line).Truth()) || !c.Has("predicate") && !blank(bind.Str(line)) {
					out.WriteString(c.Str("prefix"))
				}
				out.WriteString(bind.Str(line))
			})
			return out.String()
		},
	}, nil)
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }
func size(s string) int   { return utf8.RuneCountInString(s) }

func dedent(c *bind.Call) any {
	lines, margin, first := strings.Split(c.Str("text"), "\n"), "", true
	for i, line := range lines {
		rest := strings.TrimLeft(line, " \t")
		if rest == "" {
			lines[i] = ""
			continue
		}
		if first {
			margin, first = strings.TrimSuffix(line, rest), false
		}
		for !strings.HasPrefix(line, margin) {
			margin = margin[:len(margin)-1]
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, margin)
	}
	return strings.Join(lines, "\n")
}

// pieces returns the non-empty matches of a pattern of ours.
func pieces(c *bind.Call, pattern, text string) (found []string) {
	program, _ := regex.Compile(pattern, 0, false)
	for m := program.Matcher(text, 0, regex.Anywhere, func() error { return pyvalue.Stopped(c.Thread) }); bind.Must(m.Next()); {
		if spans := m.Spans(); spans[1] > spans[0] {
			found = append(found, text[spans[0]:spans[1]])
		}
	}
	return found
}

// chunks splits text into runs of spaces and words. A word ends after a hyphen
// between letters, and a dash of two hyphens stands alone.
func chunks(c *bind.Call, text string) []string {
	const (
		dash   = `(?<=[\w!"'&.,?])--+(?=\w)`
		hyphen = `-(?:(?<=L{2}-)|(?<=L-L-))(?=L-?L)`
	)
	text = strings.NewReplacer("\n", " ", "\r", " ", "\v", " ", "\f", " ").Replace(bind.Str(c.Method(starlark.String(text), "expandtabs")))
	if !c.Bool("break_on_hyphens") {
		return pieces(c, ` +|[^ ]+`, text)
	}
	return pieces(c, ` +|`+dash+`|[^ ]+?(?:`+strings.ReplaceAll(hyphen, "L", `[^\d\W]`)+`|(?= |\Z|`+dash+`))`, text)
}

func wrap(c *bind.Call, text string, maxLines int) (lines []string) {
	if c.Int("width") < 1 {
		bind.Raise(pyvalue.ValueError, "invalid width %d (must be > 0)", c.Int("width"))
	}
	for rest, indent := chunks(c, text), c.Str("initial_indent"); len(rest) > 0; {
		c.Tick()
		if len(lines) > 0 && blank(rest[0]) {
			rest = rest[1:]
		}
		var line []string
		room := c.Int("width") - size(indent)
		if line, rest = fillLine(c, rest, room); len(line) == 0 {
			continue
		}
		if len(lines)+1 == maxLines && slices.ContainsFunc(rest, func(s string) bool { return !blank(s) }) {
			return cutShort(c, lines, indent, line)
		}
		lines, indent = append(lines, indent+strings.Join(line, "")), c.Str("subsequent_indent")
	}
	return lines
}

// fillLine takes the chunks that fit, and the start of one that fits no line.
func fillLine(c *bind.Call, rest []string, room int) (line, left []string) {
	used := 0
	for ; len(rest) > 0 && used+size(head(rest[0], room+1)) <= room; rest = rest[1:] {
		line, used = append(line, rest[0]), used+size(rest[0])
	}
	switch {
	case len(rest) == 0 || size(head(rest[0], room+1)) <= room:
	case c.Bool("break_long_words"):
		part := head(rest[0], max(room, 1)-used)
		if i := strings.LastIndexByte(part, '-'); c.Bool("break_on_hyphens") && i > 0 && strings.Trim(part[:i], "-") != "" && part != rest[0] {
			part = part[:i+1]
		}
		if line, rest[0] = append(line, part), rest[0][len(part):]; rest[0] == "" {
			rest = rest[1:]
		}
	case len(line) == 0:
		line, rest = []string{rest[0]}, rest[1:]
	}
	if len(line) > 0 && blank(line[len(line)-1]) {
		line = line[:len(line)-1]
	}
	return line, rest
}

// head returns the first n characters of s.
func head(s string, n int) string {
	for at := range s {
		if n--; n < 0 {
			return s[:at]
		}
	}
	return s
}

// cutShort ends lines with as much of line as leaves room for the placeholder.
func cutShort(c *bind.Call, lines []string, indent string, line []string) []string {
	mark, width := c.Str("placeholder"), c.Int("width")
	for ; len(line) > 0; line = line[:len(line)-1] {
		if text := indent + strings.Join(line, "") + mark; !blank(line[len(line)-1]) && size(text) <= width {
			return append(lines, text)
		}
	}
	if last := len(lines) - 1; last >= 0 && size(strings.TrimRight(lines[last], " ")+mark) <= width {
		return append(lines[:last], strings.TrimRight(lines[last], " ")+mark)
	}
	if mark = indent + strings.TrimLeft(mark, " "); size(mark) > width {
		bind.Raise(pyvalue.ValueError, "placeholder too large for max width")
	}
	return append(lines, mark)
}
