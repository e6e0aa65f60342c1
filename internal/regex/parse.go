package regex

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type kind uint8

const (
	kindChar kind = iota
	kindClass
	kindSequence
	kindChoice
	kindRepeat
	kindGroup
	kindAnchor
	kindBackref
	kindLook
	kindAtomic
	kindIf
)

type greed uint8

const (
	greedy greed = iota
	lazy
	possessive
)

// unbounded is the maximum of * and +, and the width of what has no limit.
const unbounded = 1<<31 - 1

type node struct {
	kind kind
	// char is a character, or an anchor's letter: one of "AZbB", ^ and $ for lines, or z for a plain $.
	char           rune
	class          *class
	children       []*node
	group          int
	min, max       int
	greed          greed
	flags          Flags
	behind, negate bool
}

// parser reads Python's syntax. Its methods panic with an *Error, which Compile recovers.
type parser struct {
	text   []rune
	at     int
	binary bool
	flags  Flags
	depth  int
	names  []string
	// widths holds the widths of the groups that are closed.
	widths map[int][2]int
	// refers is set if the pattern looks at what a group matched; highest is the last such group.
	refers  bool
	highest int
}

func (p *parser) fail(at int, format string, args ...any) {
	panic(&Error{Message: fmt.Sprintf(format, args...), Position: at})
}

func (p *parser) more() bool { return p.at < len(p.text) }

func (p *parser) sees(chars string) bool {
	return p.more() && strings.ContainsRune(chars, p.text[p.at])
}

func (p *parser) take(s string) bool {
	if end := p.at + len(s); end <= len(p.text) && string(p.text[p.at:end]) == s {
		p.at = end
		return true
	}
	return false
}

// run takes up to limit of chars.
func (p *parser) run(chars string, limit int) string {
	start := p.at
	for p.at-start < limit && p.sees(chars) {
		p.at++
	}
	return string(p.text[start:p.at])
}

func (p *parser) ascii() bool { return p.binary || p.flags&ASCII != 0 }

func (p *parser) choice() *node {
	if p.depth++; p.depth > maxNesting {
		p.fail(p.at, "groups are nested deeper than %d", maxNesting)
	}
	n := &node{kind: kindChoice, children: []*node{p.sequence(p.depth == 1)}}
	for p.take("|") {
		n.children = append(n.children, p.sequence(false))
	}
	p.depth--
	if len(n.children) == 1 {
		return n.children[0]
	}
	return n
}

func (p *parser) sequence(first bool) *node {
	var items []*node
	for p.more() && !p.sees("|)") {
		start := p.at
		switch {
		case p.flags&Verbose != 0 && p.run(" \t\n\r\v\f", unbounded) != "":
		case p.flags&Verbose != 0 && p.take("#"):
			for p.more() && !p.take("\n") {
				p.at++
			}
		case p.take("(?#"):
			p.until(')', start, "missing ), unterminated comment")
		default:
			if repeat := p.quantifier(); repeat != nil {
				p.attach(repeat, items, start)
			} else if item := p.atom(first && len(items) == 0); item != nil {
				items = append(items, item)
			}
		}
	}
	return &node{kind: kindSequence, children: items}
}

// attach makes the last of items the body of repeat, and puts repeat in its place.
func (p *parser) attach(repeat *node, items []*node, start int) {
	last := len(items) - 1
	switch {
	case last < 0 || items[last].kind == kindAnchor:
		p.fail(start, "nothing to repeat")
	case items[last].kind == kindRepeat:
		p.fail(start, "multiple repeat")
	}
	repeat.children = []*node{items[last]}
	items[last] = repeat
}

const digits = "0123456789"

func (p *parser) quantifier() *node {
	n, start := &node{kind: kindRepeat, max: unbounded}, p.at
	switch {
	case p.take("*"):
	case p.take("+"):
		n.min = 1
	case p.take("?"):
		n.max = 1
	case p.take("{"):
		low := p.run(digits, unbounded)
		high := low
		if p.take(",") {
			high = p.run(digits, unbounded)
		}
		if p.at == start+1 || !p.take("}") {
			p.at = start
			return nil
		}
		if n.min, n.max = p.count(low, 0), p.count(high, unbounded); n.min > n.max {
			p.fail(start+1, "min repeat greater than max repeat")
		}
	default:
		return nil
	}
	if p.take("?") {
		n.greed = lazy
	} else if p.take("+") {
		n.greed = possessive
	}
	return n
}

func (p *parser) count(text string, fallback int) int {
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		p.fail(p.at, "the repetition number is too large")
	}
	return int(n)
}

// atom returns nil for the flags that may open a pattern.
func (p *parser) atom(first bool) *node {
	r := p.text[p.at]
	p.at++
	switch r {
	case '(':
		return p.group(first)
	case '[':
		return p.set()
	case '\\':
		return p.escape()
	case '.':
		c := &class{negate: true}
		if p.flags&DotAll == 0 {
			c.ranges = [][2]rune{{'\n', '\n'}}
		}
		return p.classNode(c)
	case '^', '$':
		if p.flags&Multiline == 0 {
			r = map[rune]rune{'^': 'A', '$': 'z'}[r]
		}
		return &node{kind: kindAnchor, char: r}
	}
	return p.literal(r)
}

func (p *parser) classNode(c *class) *node {
	c.ascii = p.ascii()
	return &node{kind: kindClass, class: c.prepare(p.binary)}
}

func (p *parser) literal(r rune) *node {
	if p.flags&IgnoreCase != 0 && otherCase(r, p.ascii()) != r {
		return p.classNode(&class{ranges: [][2]rune{{r, r}}, fold: true})
	}
	return &node{kind: kindChar, char: r}
}

// until takes the text up to and including end.
func (p *parser) until(end rune, blame int, problem string) string {
	n := slices.Index(p.text[p.at:], end)
	if n < 0 {
		p.fail(blame, "%s", problem)
	}
	p.at += n + 1
	return string(p.text[p.at-n-1 : p.at-1])
}

// name takes a group's name, or also its number if that is allowed.
func (p *parser) name(end rune, orNumber bool) string {
	start := p.at
	name := p.until(end, start, "missing "+string(end)+", unterminated name")
	if name == "" {
		p.fail(start, "missing group name")
	}
	for i, r := range name {
		if !isWord(r, false) || i == 0 && unicode.IsNumber(r) && (!orNumber || strings.Trim(name, digits) != "") {
			p.fail(start, "bad character in group name '%s'", name)
		}
	}
	return name
}

func (p *parser) named(name string, at int) int {
	group := slices.Index(p.names, name)
	if group < 0 {
		p.fail(at, "unknown group name '%s'", name)
	}
	return group
}

func (p *parser) backref(group, at int) *node {
	if _, closed := p.widths[group]; !closed {
		p.fail(at, "cannot refer to an open group")
	}
	p.refers = true
	return &node{kind: kindBackref, group: group, flags: p.flags}
}

func (p *parser) close(start int) {
	if !p.take(")") {
		p.fail(start, "missing ), unterminated subpattern")
	}
}

// wrap reads the rest of the group that began at start as n's child.
func (p *parser) wrap(n *node, start int) *node {
	n.children = []*node{p.choice()}
	p.close(start)
	return n
}

func (p *parser) capture(name string, start int) *node {
	if earlier := slices.Index(p.names, name); name != "" && earlier >= 0 {
		p.fail(start+4, "redefinition of group name '%s' as group %d; was group %d", name, len(p.names), earlier)
	}
	p.names = append(p.names, name)
	n := p.wrap(&node{kind: kindGroup, group: len(p.names) - 1}, start)
	low, high := p.width(n)
	p.widths[n.group] = [2]int{low, high}
	return n
}

func (p *parser) group(first bool) *node {
	start := p.at - 1
	switch {
	case !p.take("?"):
		return p.capture("", start)
	case p.take("P<"):
		return p.capture(p.name('>', false), start)
	case p.take("P="):
		return p.backref(p.named(p.name(')', false), start+4), start+4)
	case p.take(":"):
		return p.wrap(&node{kind: kindSequence}, start)
	case p.take(">"):
		return p.wrap(&node{kind: kindAtomic}, start)
	case p.take("="), p.take("!"):
		return p.wrap(&node{kind: kindLook, negate: p.text[p.at-1] == '!'}, start)
	case p.take("<="), p.take("<!"):
		n := p.wrap(&node{kind: kindLook, behind: true, negate: p.text[p.at-1] == '!'}, start)
		if n.min, n.max = p.width(n.children[0]); n.min != n.max {
			p.fail(-1, "look-behind requires fixed-width pattern")
		}
		return n
	case p.take("("):
		return p.conditional(start)
	case p.sees(flagLetters + "-"):
		return p.flagGroup(start, first)
	case !p.more():
		p.fail(p.at, "unexpected end of pattern")
	case p.sees("P<"):
		p.at++
	}
	p.fail(start+1, "unknown extension %s", string(p.text[start+1:min(p.at+1, len(p.text))]))
	return nil
}

func (p *parser) conditional(start int) *node {
	name := p.name(')', true)
	group, err := strconv.Atoi(name)
	if err != nil {
		group = p.named(name, start+3)
	} else if group == 0 {
		p.fail(start+3, "bad group number")
	}
	p.refers, p.highest = true, max(p.highest, group)
	if p.depth++; p.depth > maxNesting {
		p.fail(p.at, "groups are nested deeper than %d", maxNesting)
	}
	n := &node{kind: kindIf, group: group, children: []*node{p.sequence(false), {kind: kindSequence}}}
	if p.take("|") {
		n.children[1] = p.sequence(false)
	}
	if p.depth--; p.sees("|") {
		p.fail(p.at, "conditional backref with more than two branches")
	}
	p.close(start)
	return n
}

// flagLetters has each flag's letter at the place of its bit, from IgnoreCase on.
const flagLetters = "iLmsux\x00a"

func (p *parser) flagSet() (flags Flags) {
	for _, r := range p.run(flagLetters, unbounded) {
		flags |= IgnoreCase << strings.IndexRune(flagLetters, r)
	}
	p.checkFlags(flags)
	return flags
}

func (p *parser) checkFlags(flags Flags) {
	if flags&^(IgnoreCase|Multiline|DotAll|Unicode|Verbose|ASCII) != 0 {
		p.fail(-1, "only the flags A, I, M, S, U and X are supported")
	}
	if flags&Unicode != 0 && (p.binary || flags&ASCII != 0) {
		p.fail(-1, "the UNICODE flag goes with neither the ASCII flag nor a bytes pattern")
	}
}

func (p *parser) flagGroup(start int, first bool) *node {
	on, off := p.flagSet(), Flags(0)
	if p.take(")") {
		if !first {
			p.fail(start, "global flags not at the start of the expression")
		}
		p.flags |= on
		return nil
	}
	if p.take("-") {
		if off = p.flagSet(); off == 0 || off&(on|ASCII|Unicode) != 0 {
			p.fail(p.at, "bad inline flags")
		}
	}
	if !p.take(":") {
		p.fail(p.at, "missing -, : or )")
	}
	if on&Unicode != 0 {
		off |= ASCII
	}
	outer := p.flags
	defer func() { p.flags = outer }()
	p.flags = (outer | on) &^ off
	return p.wrap(&node{kind: kindSequence}, start)
}

// width returns the fewest and most characters that n matches.
func (p *parser) width(n *node) (low, high int) {
	switch n.kind {
	case kindChar, kindClass:
		return 1, 1
	case kindAnchor, kindLook:
		return 0, 0
	case kindBackref:
		return p.widths[n.group][0], p.widths[n.group][1]
	}
	for i, child := range n.children {
		a, b := p.width(child)
		switch {
		case n.kind == kindRepeat:
			low, high = a*n.min, b*n.max
		case i > 0 && (n.kind == kindChoice || n.kind == kindIf):
			low, high = min(low, a), max(high, b)
		default:
			low, high = low+a, high+b
		}
	}
	return min(low, unbounded-1), min(high, unbounded)
}
