package re

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"bexec/internal/pyvalue"
	"bexec/internal/regex"
	"bexec/runtime/stdlib/bind"
)

// piece is some text of a replacement, then a group unless that is -1.
type piece struct {
	text  string
	group int
}

func (m *match) expand(out *strings.Builder, pieces []piece) {
	for _, p := range pieces {
		out.WriteString(p.text)
		if p.group >= 0 {
			text, _ := m.text(p.group)
			out.WriteString(text)
		}
	}
}

func (p *pattern) parseTemplate(template bind.Value) []piece {
	whole := p.sameKind(template)
	var pieces []piece
	for rest := whole; ; {
		text, escape, found := strings.Cut(rest, `\`)
		if !found {
			return append(pieces, piece{text, -1})
		}
		next, size, problem := p.templateEscape(escape)
		at := len(whole) - len(escape) - 1
		if next.group > p.groups() {
			problem, at = fmt.Sprintf("invalid group reference %d", next.group), at+1
		}
		if problem != "" {
			raise(&regex.Error{Message: problem, Position: utf8.RuneCountInString(whole[:at])}, template)
		}
		pieces, rest = append(pieces, piece{text + next.text, next.group}), escape[size:]
	}
}

// leading returns the start of s, up to limit bytes, that is made of chars.
func leading(s, chars string, limit int) string {
	s = s[:min(limit, len(s))]
	return s[:len(s)-len(strings.TrimLeft(s, chars))]
}

// templateEscape reads what follows a backslash.
func (p *pattern) templateEscape(s string) (next piece, size int, problem string) {
	if s == "" {
		return next, 0, "bad escape (end of pattern)"
	}
	if octal := leading(s, "01234567", 3); s[0] == '0' || len(octal) == 3 {
		n, err := strconv.ParseUint(octal, 8, 8)
		if err != nil {
			return next, 0, `octal escape value \` + octal + " outside of range 0-0o377"
		}
		if p.binary {
			return piece{string([]byte{byte(n)}), -1}, len(octal), ""
		}
		return piece{string(rune(n)), -1}, len(octal), ""
	}
	if number := leading(s, "0123456789", 2); number != "" {
		return piece{"", bind.Must(strconv.Atoi(number))}, len(number), ""
	}
	switch i := strings.IndexByte(`abfnrtv\`, s[0]); {
	case i >= 0:
		return piece{"\a\b\f\n\r\t\v\\"[i : i+1], -1}, 1, ""
	case s[0] == 'g':
		return p.namedReference(s)
	case s[0]|0x20 >= 'a' && s[0]|0x20 <= 'z':
		return next, 0, `bad escape \` + s[:1]
	}
	return piece{`\`, -1}, 0, ""
}

func (p *pattern) namedReference(s string) (next piece, size int, problem string) {
	end := strings.IndexByte(s, '>')
	if !strings.HasPrefix(s, "g<") || end < 3 {
		return next, 0, `missing group name: write \g<name>`
	}
	name := s[2:end]
	group, err := strconv.Atoi(name)
	if err != nil {
		group = slices.Index(p.program.Names, name)
	}
	if group < 0 {
		bind.Raise(pyvalue.IndexError, "unknown group name '%s'", name)
	}
	return piece{"", group}, end + 1, ""
}
