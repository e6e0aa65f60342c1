package regex

import (
	"strconv"
	"strings"
	"unicode"
)

const octalDigits = "01234567"

// escape reads what follows a backslash outside a set.
func (p *parser) escape() *node {
	start := p.at - 1
	switch {
	case p.sees("AZbB"):
		return &node{kind: kindAnchor, char: rune(p.run("AZbB", 1)[0]), flags: p.flags}
	case p.sees("dDsSwW"):
		return p.classNode(&class{categories: p.run("dDsSwW", 1)})
	case p.sees(digits[1:]):
		isOctal := len(p.run(octalDigits, 3)) == 3
		if p.at = start + 1; !isOctal {
			group, _ := strconv.Atoi(p.run(digits, 2))
			if group >= len(p.names) {
				p.fail(start+1, "invalid group reference %d", group)
			}
			return p.backref(group, start)
		}
	}
	return p.literal(p.escapedChar())
}

// escapedChar reads an escape that stands for one character.
func (p *parser) escapedChar() rune {
	start := p.at - 1
	if !p.more() {
		p.fail(start, "bad escape (end of pattern)")
	}
	if octal := p.run(octalDigits, 3); octal != "" {
		n, err := strconv.ParseUint(octal, 8, 8)
		if err != nil {
			p.fail(start, `octal escape value \%s outside of range 0-0o377`, octal)
		}
		return rune(n)
	}
	r := p.text[p.at]
	p.at++
	if i := strings.IndexRune("abfnrtv", r); i >= 0 {
		return rune("\a\b\f\n\r\t\v"[i])
	}
	if i := strings.IndexRune("xuU", r); i == 0 || i > 0 && !p.binary {
		hex := p.run(digits+"abcdefABCDEF", 2<<i)
		n, _ := strconv.ParseUint(hex, 16, 32)
		if len(hex) != 2<<i || n > unicode.MaxRune {
			p.fail(start, `incomplete escape \%c%s`, r, hex)
		}
		return rune(n)
	}
	if r != '_' && isWord(r, true) {
		p.fail(start, `bad escape \%c`, r)
	}
	return r
}

// set reads what follows a [.
func (p *parser) set() *node {
	start := p.at - 1
	c := &class{negate: p.take("^"), fold: p.flags&IgnoreCase != 0}
	for first := true; first || !p.take("]"); first = false {
		from := p.at
		low := p.setMember(c, start)
		high := low
		if p.at+1 < len(p.text) && p.text[p.at+1] != ']' && p.take("-") {
			if high = p.setMember(c, start); low < 0 || high < low {
				p.fail(from, "bad character range %s", string(p.text[from:p.at]))
			}
		}
		if low >= 0 {
			c.ranges = append(c.ranges, [2]rune{low, high})
		}
	}
	return p.classNode(c)
}

// setMember returns a character, or adds a category to c and returns -1.
func (p *parser) setMember(c *class, start int) rune {
	switch {
	case !p.more():
		p.fail(start, "unterminated character set")
	case !p.take(`\`):
		p.at++
		return p.text[p.at-1]
	case p.sees("dDsSwW"):
		c.categories += p.run("dDsSwW", 1)
		return -1
	}
	return p.escapedChar()
}
