package regex

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// rareStep runs the instruction at pc, and returns where to go on or a negative offset.
func (m *Matcher) rareStep(pc, at int) (nextPC, nextAt int) {
	switch in := &m.program.code[pc]; in.op {
	case opAnchor:
		if !m.anchor(in, at) {
			at = -1
		}
	case opBackref:
		at = m.backref(in, at)
	case opLook:
		return in.to, m.look(pc, at)
	case opIf:
		if m.registers[in.register+1] < 0 {
			return in.to, at
		}
	case opEnterLoop:
		m.set(in.register, 0)
		m.set(in.register+1, -1)
	case opLoop:
		return m.loop(pc, at), at
	}
	return pc + 1, at
}

// loop decides on another turn. Its registers hold the turns so far and where the
// last optional one began: an empty turn ends the loop.
func (m *Matcher) loop(pc, at int) (nextPC int) {
	in := &m.program.code[pc]
	switch turns := int(m.registers[in.register]); {
	case turns < in.min:
		m.set(in.register, turns+1)
	case turns >= in.max || int(m.registers[in.register+1]) == at:
		return in.to
	case in.greed == lazy:
		m.push(pc, at, 0)
		return in.to
	default:
		m.push(in.to, at, resume)
		m.iterate(in, at)
	}
	return pc + 1
}

func (m *Matcher) iterate(in *instruction, at int) {
	m.set(in.register, int(m.registers[in.register])+1)
	m.set(in.register+1, at)
}

// look runs a look-around or an atomic group, which is never entered again by backtracking.
func (m *Matcher) look(pc, at int) int {
	in, base := &m.program.code[pc], len(m.stack)
	start, end := at, -1
	for i := 0; i < in.min && start >= 0; i++ {
		_, size := m.charBefore(start)
		start -= size
		m.work++
	}
	if start >= 0 {
		end = m.run(pc+1, start)
	}
	restores := slices.DeleteFunc(m.stack[base:], func(f frame) bool { return f.pc >= 0 })
	m.stack = m.stack[:base+len(restores)]
	switch {
	case in.kind == kindAtomic:
		return end
	case (end >= 0) == in.negate:
		return -1
	}
	return at
}

// charBefore returns -1 and a size of 1 at the text's start, as charAt does at its end.
func (m *Matcher) charBefore(at int) (r rune, size int) {
	switch {
	case at == 0:
		return -1, 1
	case m.program.binary:
		return rune(m.text[at-1]), 1
	}
	return utf8.DecodeLastRuneInString(m.text[:at])
}

func (m *Matcher) charAt(at int) (r rune, size int) {
	switch {
	case at >= len(m.text):
		return -1, 1
	case m.program.binary:
		return rune(m.text[at]), 1
	}
	return utf8.DecodeRuneInString(m.text[at:])
}

func (m *Matcher) anchor(in *instruction, at int) bool {
	s := m.text
	switch in.char {
	case 'A':
		return at == 0
	case '^':
		return at == 0 || s[at-1] == '\n'
	case 'Z':
		return at == len(s)
	case 'z':
		return at == len(s) || s[at:] == "\n"
	case '$':
		return at == len(s) || s[at] == '\n'
	}
	ascii := m.program.binary || in.flags&ASCII != 0
	before, _ := m.charBefore(at)
	after, _ := m.charAt(at)
	return s != "" && (isWord(before, ascii) != isWord(after, ascii)) == (in.char == 'b')
}

func (m *Matcher) backref(in *instruction, at int) int {
	from, to := int(m.registers[in.register]), int(m.registers[in.register+1])
	if from < 0 || to < from {
		return -1
	}
	ascii := m.program.binary || in.flags&ASCII != 0
	for from < to {
		want, wantSize := m.charAt(from)
		got, size := m.charAt(at)
		if in.flags&IgnoreCase != 0 && (!ascii || max(want, got) < utf8.RuneSelf) {
			want, got = unicode.ToLower(want), unicode.ToLower(got)
		}
		if want != got {
			return -1
		}
		from, at = from+wantSize, at+size
		m.work++
	}
	return at
}
