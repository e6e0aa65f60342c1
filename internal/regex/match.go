package regex

import (
	"errors"
	"strings"
	"unicode/utf8"
)

const (
	// maxFrames bounds the places to come back to, at 12 bytes each.
	maxFrames = 1 << 25
	// workPerCheck is about how many steps or bytes pass between calls of a Matcher's check.
	workPerCheck = 1 << 18
)

// ErrTooComplex means that a match needed more than the memory allowed for backtracking.
var ErrTooComplex = errors.New("the pattern needs too much memory on this text")

// Mode says where a match may lie.
type Mode uint8

// The modes of search, match and fullmatch.
const (
	Anywhere Mode = iota
	AtStart
	Whole
)

// frame is a place to come back to. With a negative pc it restores register ^pc to at.
type frame struct{ pc, at, extra int32 }

// Matcher finds a program's matches in one text, in order.
type Matcher struct {
	program   *Program
	text      string
	registers []int32
	stack     []frame
	mode      Mode
	// from is where the next search starts; a match must not end at barred.
	from, barred int
	work         int
	err          error
	// Check is called now and then; its error ends the search.
	Check func() error
}

// Matcher starts matching at a byte offset of text, which must be under 2 GiB.
func (p *Program) Matcher(text string, from int, mode Mode, check func() error) *Matcher {
	return &Matcher{program: p, text: text, registers: make([]int32, p.registers), mode: mode, from: from, barred: -1, Check: check}
}

// Spans returns the byte offsets of each group's start and end (or -1), then the number
// of the last closed group (or -1). Next overwrites them.
func (m *Matcher) Spans() []int32 { return m.registers[:2*len(m.program.Names)+1] }

// Next finds the next match.
func (m *Matcher) Next() (found bool, err error) {
	p := m.program
	for i := range m.registers {
		m.registers[i] = -1
	}
	for start := m.from; start <= len(m.text) && m.err == nil; {
		if m.mode == Anywhere {
			if start = m.candidate(start); start < 0 {
				break
			}
		}
		m.stack = m.stack[:0]
		if end := m.run(0, start); end >= 0 && m.err == nil {
			m.registers[0], m.registers[1] = int32(start), int32(end)
			if m.from, m.barred = end, -1; end == start {
				m.barred = end
			}
			return true, nil
		}
		if m.mode != Anywhere || p.anchored {
			break
		}
		next := start + 1
		if p.leader != nil {
			next = max(next, p.leader.span(m.text, start))
		}
		start = next
	}
	m.from = len(m.text) + 1
	return false, m.err
}

// candidate returns the first offset from i on where a match may start, or -1.
func (m *Matcher) candidate(i int) int {
	p, s := m.program, m.text
	if p.prefix != "" {
		if n := indexOf(s[i:], p.prefix); n >= 0 {
			return i + n
		}
		return -1
	}
	for ; ; i++ {
		if firsts := p.firsts; firsts != nil && !p.anchored {
			for i < len(s) && !firsts[s[i]] {
				i++
			}
			if i == len(s) {
				return -1
			}
		}
		if m.startsChar(i) {
			return i
		}
	}
}

func (m *Matcher) startsChar(i int) bool {
	return i >= len(m.text) || utf8.RuneStart(m.text[i]) || m.program.binary
}

func (m *Matcher) push(pc, at, extra int) {
	m.stack = append(m.stack, frame{int32(pc), int32(at), int32(extra)})
}

func (m *Matcher) set(register, value int) {
	m.push(^register, int(m.registers[register]), 0)
	m.registers[register] = int32(value)
}

// halted reports whether the search must end.
func (m *Matcher) halted() bool {
	if m.err == nil && len(m.stack) > maxFrames {
		m.err = ErrTooComplex
	}
	if m.err == nil {
		m.work, m.err = 0, m.Check()
	}
	return m.err != nil
}

// run returns where the code from pc on, tried at offset at, ends. On -1 it has restored the registers.
// Each step leaves at negative if it fails.
func (m *Matcher) run(pc, at int) int {
	code, s, base := m.program.code, m.text, len(m.stack)
	for {
		if m.work++; m.work > workPerCheck && m.halted() {
			return -1
		}
		in := &code[pc]
		pc++
		switch in.op {
		case opText:
			if at < len(s) && s[at] == in.text[0] && (len(in.text) == 1 || strings.HasPrefix(s[at:], in.text)) {
				at += len(in.text)
			} else {
				at = -1
			}
		case opClass:
			at = in.class.step(s, at, m.program.binary)
		case opRun:
			at = m.startRun(pc-1, at)
		case opSplit:
			if in.greed == lazy {
				m.push(pc, at, resume)
				pc = in.to
			} else {
				m.push(in.to, at, resume)
			}
		case opJump:
			pc = in.to
		case opSave:
			if m.set(in.register, at); in.register&1 == 1 {
				m.set(2*len(m.program.Names), in.register/2)
			}
		case opReturn:
			return at
		case opMatch:
			if at != m.barred && (m.mode != Whole || at == len(s)) {
				return at
			}
			at = -1
		default:
			pc, at = m.rareStep(pc-1, at)
		}
		for at < 0 {
			if len(m.stack) == base || m.err != nil {
				return -1
			}
			pc, at = m.backtrack()
		}
	}
}

// resume is the extra of a frame that just goes on from its pc.
const resume = -1

// backtrack pops one frame and returns where it goes on, or a negative offset.
func (m *Matcher) backtrack() (pc, at int) {
	f := m.stack[len(m.stack)-1]
	m.stack = m.stack[:len(m.stack)-1]
	pc, at = int(f.pc), int(f.at)
	if pc < 0 {
		m.registers[^pc] = f.at
		return 0, -1
	}
	if f.extra == resume {
		return pc, at
	}
	switch in := &m.program.code[pc]; {
	case in.op == opLoop:
		m.iterate(in, at)
	case in.greed == lazy:
		if at = in.class.step(m.text, at, m.program.binary); at >= 0 {
			at = m.lengthen(pc, at, int(f.extra)-1)
		}
	default:
		at = m.shorten(pc, at-1, int(f.extra))
	}
	return pc + 1, at
}

// startRun matches a repeated class, and leaves a frame for its other lengths.
func (m *Matcher) startRun(pc, at int) int {
	in, binary := &m.program.code[pc], m.program.binary
	m.work += in.min
	for range in.min {
		if at = in.class.step(m.text, at, binary); at < 0 {
			return -1
		}
	}
	if in.greed == lazy {
		return m.lengthen(pc, at, in.max-in.min)
	}
	end := at
	if in.max == unbounded {
		end = in.class.span(m.text, at)
	} else {
		for range in.max - in.min {
			next := in.class.step(m.text, end, binary)
			if next < 0 {
				break
			}
			end = next
		}
	}
	m.work += end - at
	if in.greed == greedy && (in.follow < 0 || in.class.verdict[in.follow] != outside) {
		return m.shorten(pc, end, at)
	}
	return end
}

// shorten returns the last offset from floor to at where a greedy run may end, or -1.
func (m *Matcher) shorten(pc, at, floor int) int {
	if follow := m.program.code[pc].follow; follow >= 0 {
		n := strings.LastIndexByte(m.text[floor:min(at+1, len(m.text))], byte(follow))
		if n < 0 {
			return -1
		}
		at = floor + n
	}
	for at > floor && !m.startsChar(at) {
		at--
	}
	if at > floor {
		m.push(pc, at, floor)
	}
	return at
}

// lengthen returns the first offset, within left characters from at, where a lazy run may end, or -1.
func (m *Matcher) lengthen(pc, at, left int) int {
	in, s, start := &m.program.code[pc], m.text, at
	for ; in.follow >= 0 && (at == len(s) || int(s[at]) != in.follow); left-- {
		if at < len(s) && left > 0 && s[at] < utf8.RuneSelf && in.class.verdict[s[at]] == inside {
			at++
			continue
		}
		next := in.class.step(s, at, m.program.binary)
		if next < 0 || left == 0 {
			m.work += at - start
			return -1
		}
		at = next
	}
	if m.work += at - start; left > 0 {
		m.push(pc, at, left)
	}
	return at
}

// indexOf is strings.Index, which halts at each copy of the prefix's first byte. So
// this looks for what follows a leading quote, bracket or space, as markup is full of those.
func indexOf(s, prefix string) int {
	if len(prefix) < 2 || prefix[0] != '"' && prefix[0] != '<' && prefix[0] != ' ' {
		return strings.Index(s, prefix)
	}
	for at := 0; at < len(s); at++ {
		n := strings.Index(s[at+1:], prefix[1:])
		if n < 0 {
			break
		} else if at += n; s[at] == prefix[0] {
			return at
		}
	}
	return -1
}
