// Package regex matches Python's regular expressions, by backtracking over the
// bytes of UTF-8 or binary text. Go's regexp lacks look-around and back-references,
// and it and regexp2 are several times slower than CPython on scraping patterns.
package regex

import (
	"fmt"
	"unicode/utf8"
)

// Flags have the values of the re module's.
type Flags int

// The flags.
const (
	IgnoreCase Flags = 2
	Multiline  Flags = 8
	DotAll     Flags = 16
	Unicode    Flags = 32
	Verbose    Flags = 64
	ASCII      Flags = 256
)

const (
	maxPattern = 1 << 20
	maxNesting = 200
)

// Error is a mistake in a pattern, at a code point, or at -1 for the whole.
type Error struct {
	Message  string
	Position int
}

func (e *Error) Error() string {
	if e.Position < 0 {
		return e.Message
	}
	return fmt.Sprintf("%s at position %d", e.Message, e.Position)
}

type opcode uint8

const (
	opText opcode = iota
	opClass
	opRun
	opSplit
	opJump
	opSave
	opAnchor
	opBackref
	opLook
	opIf
	opEnterLoop
	opLoop
	opReturn
	opMatch
)

type instruction struct {
	op    opcode
	text  string
	class *class
	*node
	// to is the other place to go on; register is what is read or written.
	to, register int
	// follow is the byte that must come after a run, or -1.
	follow int
}

// Program is a compiled pattern, safe for concurrent use.
type Program struct {
	// Flags include those that open the pattern.
	Flags Flags
	// Names has each group's name or "", from group 0 on.
	Names []string

	binary bool
	tree   *node
	code   []instruction
	// The registers are each group's start and end, the last closed group, and two for each loop.
	registers int
	// A match starts with prefix, with a byte of firsts, or (if anchored) at the text's start.
	prefix   string
	firsts   *[256]bool
	anchored bool
	// leader is the class of an opening unbounded run: a match that fails at
	// the start of such a run fails everywhere in it.
	leader *class
}

// Compile parses a pattern. In a binary one, each byte is a character.
func Compile(pattern string, flags Flags, binary bool) (program *Program, err *Error) {
	if len(pattern) > maxPattern {
		return nil, &Error{fmt.Sprintf("a pattern may have %d bytes", maxPattern), -1}
	}
	defer func() {
		if p := recover(); p != nil {
			var ok bool
			if err, ok = p.(*Error); !ok {
				panic(p)
			}
		}
	}()
	p := &parser{text: []rune(pattern), binary: binary, flags: flags, names: []string{""}, widths: map[int][2]int{}}
	if binary {
		p.text = make([]rune, len(pattern))
		for i := range p.text {
			p.text[i] = rune(pattern[i])
		}
	}
	tree := p.choice()
	if p.more() {
		p.fail(p.at, "unbalanced parenthesis")
	}
	if p.highest >= len(p.names) {
		p.fail(-1, "invalid group reference %d", p.highest)
	}
	if p.checkFlags(p.flags); !p.ascii() {
		p.flags |= Unicode
	}
	c := compiler{p, &Program{Flags: p.flags, Names: p.names, binary: binary, tree: tree, registers: 2*len(p.names) + 1}}
	c.emit(tree)
	c.add(instruction{op: opMatch})
	c.findShortcuts(tree)
	return c.Program, nil
}

type compiler struct {
	parser *parser
	*Program
}

func (c compiler) add(in instruction) int {
	c.code = append(c.code, in)
	return len(c.code) - 1
}

// land makes the instruction at pc lead to the next one added.
func (c compiler) land(pc int) { c.code[pc].to = len(c.code) }

func (c compiler) encode(text []byte, r rune) []byte {
	switch {
	case c.binary:
		return append(text, byte(r))
	case !utf8.ValidRune(r): // a surrogate, which no text holds
		return append(text, 0xff)
	}
	return utf8.AppendRune(text, r)
}

func (c compiler) emit(n *node) {
	switch n.kind {
	case kindChar:
		c.sequence([]*node{n})
	case kindSequence:
		c.sequence(n.children)
	case kindClass:
		c.add(instruction{op: opClass, class: n.class})
	case kindChoice:
		c.branches(n.children, instruction{op: opSplit, node: &node{}})
	case kindIf:
		c.branches(n.children, instruction{op: opIf, register: 2 * n.group})
	case kindRepeat:
		c.repeat(n)
	case kindGroup:
		c.add(instruction{op: opSave, register: 2 * n.group})
		c.emit(n.children[0])
		c.add(instruction{op: opSave, register: 2*n.group + 1})
	case kindAnchor:
		c.add(instruction{op: opAnchor, node: n})
	case kindBackref:
		c.add(instruction{op: opBackref, node: n, register: 2 * n.group})
	case kindLook, kindAtomic:
		pc := c.add(instruction{op: opLook, node: n})
		c.emit(n.children[0])
		c.add(instruction{op: opReturn})
		c.land(pc)
	}
}

func (c compiler) sequence(items []*node) {
	for len(items) > 0 {
		var text []byte
		for ; len(items) > 0 && items[0].kind == kindChar; items = items[1:] {
			text = c.encode(text, items[0].char)
		}
		if text != nil {
			c.add(instruction{op: opText, text: string(text)})
		} else {
			c.emit(items[0])
			items = items[1:]
		}
	}
}

// branches puts fork before each branch but the last, leading to the next.
func (c compiler) branches(branches []*node, fork instruction) {
	var exits []int
	for _, branch := range branches[:len(branches)-1] {
		pc := c.add(fork)
		c.emit(branch)
		exits = append(exits, c.add(instruction{op: opJump}))
		c.land(pc)
	}
	c.emit(branches[len(branches)-1])
	for _, pc := range exits {
		c.land(pc)
	}
}

func (c compiler) repeat(n *node) {
	body := n.children[0]
	if body.kind == kindChar {
		body = c.parser.classNode(&class{ranges: [][2]rune{{body.char, body.char}}})
	}
	switch width, _ := c.parser.width(body); {
	case body.kind == kindClass:
		c.add(instruction{op: opRun, class: body.class, node: n})
	case n.greed == possessive:
		once := &node{kind: kindAtomic, children: []*node{body}}
		c.emit(&node{kind: kindAtomic, children: []*node{{kind: kindRepeat, min: n.min, max: n.max, children: []*node{once}}}})
	case n.min == 0 && n.max == 1:
		pc := c.add(instruction{op: opSplit, node: n})
		c.emit(body)
		c.land(pc)
	case n.min <= 1 && n.max == unbounded && width > 0:
		if n.min == 1 {
			c.add(instruction{op: opJump, to: len(c.code) + 2})
		}
		c.loop(instruction{op: opSplit, node: n}, body)
	default:
		c.registers += 2
		c.add(instruction{op: opEnterLoop, register: c.registers - 2})
		c.loop(instruction{op: opLoop, node: n, register: c.registers - 2}, body)
	}
}

func (c compiler) loop(head instruction, body *node) {
	pc := c.add(head)
	c.emit(body)
	c.add(instruction{op: opJump, to: pc})
	c.land(pc)
}

// upcoming returns the first instruction from pc on that does more than save a position.
func (c compiler) upcoming(pc int) *instruction {
	for c.code[pc].op == opSave {
		pc++
	}
	return &c.code[pc]
}

func (c compiler) findShortcuts(tree *node) {
	for pc := range c.code {
		if c.code[pc].follow = -1; c.code[pc].op == opRun {
			if next := c.upcoming(pc + 1); next.op == opText {
				c.code[pc].follow = int(next.text[0])
			}
		}
	}
	switch first := c.upcoming(0); {
	case first.op == opText:
		c.prefix = first.text
	case first.op == opAnchor:
		c.anchored = first.char == 'A'
	case first.op == opRun && first.max == unbounded && !c.parser.refers:
		c.leader = first.class
	}
	if firsts := new([256]bool); c.addFirsts(tree, firsts) {
		c.firsts = firsts
	}
}

// addFirsts marks the bytes that n may start with, and reports whether it needs one.
func (c compiler) addFirsts(n *node, firsts *[256]bool) (needs bool) {
	switch n.kind {
	case kindChar:
		firsts[c.encode(nil, n.char)[0]] = true
		return true
	case kindClass, kindBackref:
		for b := range firsts {
			firsts[b] = firsts[b] || n.class == nil || n.class.verdict[b] != outside
		}
		return n.class != nil
	case kindAnchor, kindLook:
		return false
	case kindRepeat:
		return c.addFirsts(n.children[0], firsts) && n.min > 0
	case kindChoice, kindIf:
		needs = true
		for _, child := range n.children {
			needs = c.addFirsts(child, firsts) && needs
		}
		return needs
	}
	for _, child := range n.children {
		if c.addFirsts(child, firsts) {
			return true
		}
	}
	return false
}
