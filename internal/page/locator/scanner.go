package locator

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// scanner reads the JavaScript and Python literals that locator calls are
// written in. After its first error it reads nothing more.
type scanner struct {
	rest string
	err  error
}

func (s *scanner) fail(expected string) {
	if s.err == nil && s.rest == "" {
		s.err = fmt.Errorf("expected %s, but it ends", expected)
	} else if s.err == nil {
		s.err = fmt.Errorf("expected %s before %.20q", expected, s.rest)
	}
	s.rest = ""
}

// take skips white space, then token if it is next.
func (s *scanner) take(token string) (ok bool) {
	s.rest, ok = strings.CutPrefix(strings.TrimSpace(s.rest), token)
	return ok
}

func (s *scanner) word() string {
	s.take("")
	rest := strings.TrimLeftFunc(s.rest, func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
	})
	word := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest
	return word
}

// call reads name(arguments). Python's first and last have no brackets.
func (s *scanner) call() call {
	c := call{name: foldName(s.word()), options: map[string]Match{}}
	if c.name == "" {
		s.fail("a name")
	}
	if s.take("(") {
		s.list(")", func() { s.argument(&c) })
	}
	return c
}

// list reads items with commas between them, up to end.
func (s *scanner) list(end string, item func()) {
	for s.err == nil && !s.take(end) {
		item()
		if !s.take(",") && !strings.HasPrefix(s.rest, end) {
			s.fail("a comma or " + end)
		}
	}
}

// argument reads a value, key=value or { key: value, … }.
func (s *scanner) argument(c *call) {
	if s.take("{") {
		s.list("}", func() {
			key := s.value()
			if !s.take(":") {
				s.fail("a colon")
			}
			c.options[foldName(key.Text)] = s.value()
		})
	} else if value := s.value(); s.take("=") {
		c.options[foldName(value.Text)] = s.value()
	} else {
		c.args = append(c.args, value)
	}
}

// value reads a quoted string, a regular expression or a bare word.
func (s *scanner) value() Match {
	for _, quote := range []string{`'`, `"`, "`"} {
		if s.take(quote) {
			return Match{Text: s.quoted(quote[0])}
		}
	}
	if s.take("/") {
		return s.regex()
	}
	word := s.word()
	if word == "" {
		s.fail("a value")
	}
	return Match{Text: word}
}

func (s *scanner) quoted(quote byte) string {
	var text strings.Builder
	for s.rest != "" && s.rest[0] != quote {
		if s.rest[0] == '\\' && len(s.rest) > 1 {
			if r, _, tail, err := strconv.UnquoteChar(s.rest, 0); err == nil {
				text.WriteRune(r)
				s.rest = tail
				continue
			}
			s.rest = s.rest[1:]
		}
		text.WriteByte(s.rest[0])
		s.rest = s.rest[1:]
	}
	if !s.take(string(quote)) {
		s.fail("a closing " + string(quote))
	}
	return text.String()
}

func (s *scanner) regex() Match {
	inClass := false
	for i := 0; i < len(s.rest); i++ {
		switch c := s.rest[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			source := s.rest[:i]
			s.rest = s.rest[i+1:]
			// A global or sticky expression would remember its place from one element to the next.
			return Match{Text: source, Regex: true, Flags: strings.NewReplacer("g", "", "y", "").Replace(s.word())}
		}
	}
	s.rest = ""
	s.fail("a closing /")
	return Match{}
}
