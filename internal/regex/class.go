package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A verdict says what a character's first byte tells about its membership.
const (
	outside = iota
	inside
	undecided
)

// class is a set of characters.
type class struct {
	ranges [][2]rune
	// categories holds letters of "dDsSwW".
	categories          string
	negate, fold, ascii bool

	verdict [256]uint8
	// stopper is the one byte outside the class, or -1.
	stopper int
}

func isWord(r rune, ascii bool) bool {
	if r < utf8.RuneSelf {
		return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' || r == '_'
	}
	return !ascii && (unicode.IsLetter(r) || unicode.IsNumber(r))
}

func inCategory(category byte, r rune, ascii bool) (in bool) {
	switch {
	case ascii && r >= utf8.RuneSelf:
	case category|0x20 == 'd':
		in = unicode.IsDigit(r)
	case category|0x20 == 's':
		in = unicode.IsSpace(r) || !ascii && r >= 0x1c && r <= 0x1f
	default:
		in = isWord(r, ascii)
	}
	return in != (category < 'a')
}

// otherCase steps through the characters that match r when case is ignored, and back to r.
func otherCase(r rune, ascii bool) rune {
	switch {
	case ascii && r|0x20 >= 'a' && r|0x20 <= 'z':
		return r ^ 0x20
	case ascii:
		return r
	case r == 'i':
		return 'İ'
	case r == 'İ':
		return 'ı'
	case r == 'ı':
		return 'I'
	}
	return unicode.SimpleFold(r)
}

func (c *class) listed(r rune) bool {
	for _, span := range c.ranges {
		if r >= span[0] && r <= span[1] {
			return true
		}
	}
	return false
}

func (c *class) has(r rune) bool {
	found := c.listed(r)
	for i := 0; !found && i < len(c.categories); i++ {
		found = inCategory(c.categories[i], r, c.ascii)
	}
	if c.fold {
		for other := otherCase(r, c.ascii); !found && other != r; other = otherCase(other, c.ascii) {
			found = c.listed(other)
		}
	}
	return found != c.negate
}

// prepare fills in the verdicts. In a binary text every byte is a character.
func (c *class) prepare(binary bool) *class {
	uniform := c.ascii || c.categories == "" && !c.fold
	for _, span := range c.ranges {
		uniform = uniform && span[1] < utf8.RuneSelf
	}
	var stoppers []int
	for b := range c.verdict {
		switch {
		case b >= utf8.RuneSelf && !binary && !uniform:
			c.verdict[b] = undecided
		case c.has(rune(b)):
			c.verdict[b] = inside
			continue
		}
		stoppers = append(stoppers, b)
	}
	if c.stopper = -1; len(stoppers) == 1 {
		c.stopper = stoppers[0]
	}
	return c
}

// step returns the end of the character at i if the class has it, or else -1.
func (c *class) step(s string, i int, binary bool) int {
	if i >= len(s) || c.verdict[s[i]] == outside {
		return -1
	}
	if s[i] < utf8.RuneSelf || binary {
		return i + 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	if c.verdict[s[i]] == inside || c.has(r) {
		return i + size
	}
	return -1
}

// span returns the end of the run of members that starts at i.
func (c *class) span(s string, i int) int {
	if c.stopper >= 0 {
		if n := strings.IndexByte(s[i:], byte(c.stopper)); n >= 0 {
			return i + n
		}
		return len(s)
	}
	for {
		for i < len(s) && c.verdict[s[i]] == inside {
			i++
		}
		next := c.step(s, i, false)
		if next < 0 {
			return i
		}
		i = next
	}
}
