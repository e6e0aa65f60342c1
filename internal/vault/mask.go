package vault

import (
	"slices"
	"strings"
	"unicode/utf8"

	"bexec/internal/clip"
)

const (
	// ShortValue is the length below which a value is masked only where it stands as a whole word.
	ShortValue = 6
	// minCutValue is how much of a value before an ellipsis counts as that value, cut short.
	minCutValue = 8
)

// Masker replaces secrets with their tags. A nil Masker masks nothing. It is safe for concurrent use.
type Masker struct {
	// maybe has a bit for each pair of bytes that can start a pattern; most text gets no further.
	maybe    [1 << 16 / 64]uint64
	patterns map[uint16][]*pattern
	escapes  map[rune][]string
	// numbers holds the tags of the long values that a JSON number can spell.
	numbers map[string]string
	// tags are passed over, so that masking twice changes nothing.
	tags map[string]bool
}

// pattern is a text to find, however its characters are escaped.
type pattern struct {
	base64Form
	tag string
}

// NewMasker returns a Masker for names, which maps each value to its secret's name.
func NewMasker(names map[string]string) *Masker {
	if len(names) == 0 {
		return nil
	}
	m := &Masker{patterns: map[uint16][]*pattern{}, escapes: map[rune][]string{}, numbers: map[string]string{}, tags: map[string]bool{}}
	m.mark(pairOf(tagOpen[0], tagOpen[1]))
	for value, name := range names {
		if len(value) < 2 {
			continue
		}
		tag := Tag(name)
		m.tags[tag] = true
		m.add(&pattern{base64Form{text: value}, tag})
		if trimmed := clip.OneLine(value); trimmed != value {
			m.add(&pattern{base64Form{text: trimmed}, tag}) // as rendered text shows it
		}
		for _, form := range base64Forms(value) {
			m.add(&pattern{form, tag})
		}
		if len(value) >= ShortValue && isDigit(value[0]) {
			m.numbers[value] = tag
		}
	}
	return m
}

func (m *Masker) add(p *pattern) {
	if len(p.text) < 2 {
		return
	}
	for _, r := range p.text {
		if _, ok := m.escapes[r]; !ok {
			m.escapes[r] = escapesOf(r)
		}
	}
	first, size := utf8.DecodeRuneInString(p.text)
	second, _ := utf8.DecodeRuneInString(p.text[size:])
	for _, a := range append([]string{string(first)}, m.escapes[first]...) {
		for _, b := range append([]string{string(second)}, m.escapes[second]...) {
			start := a + b
			pair := pairOf(start[0], start[1])
			if list := m.patterns[pair]; len(list) == 0 || list[len(list)-1] != p {
				m.mark(pair)
				m.patterns[pair] = append(list, p)
			}
		}
	}
}

func (m *Masker) mark(pair uint16) { m.maybe[pair/64] |= 1 << (pair % 64) }

// pairOf ignores letter case, as escapes do.
func pairOf(a, b byte) uint16 { return uint16(a|0x20)<<8 | uint16(b|0x20) }

// Text returns text with each secret replaced by its tag.
func (m *Masker) Text(text string) string {
	if m == nil {
		return text
	}
	var out strings.Builder
	copied := 0
	for i := 0; i+1 < len(text); i++ {
		if pair := pairOf(text[i], text[i+1]); m.maybe[pair/64]&(1<<(pair%64)) == 0 {
			continue
		}
		if length := m.tagLength(text[i:]); length > 0 {
			i += length - 1
			continue
		}
		p, end := m.longestAt(text, i)
		if p == nil {
			continue
		}
		if p.before && i > copied && isBase64Byte(text[i-1]) {
			i--
		}
		out.WriteString(text[copied:i])
		out.WriteString(p.tag)
		copied = end
		i = end - 1
	}
	if copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}

// tagLength returns the length of the known tag that text starts with, or 0.
func (m *Masker) tagLength(text string) int {
	if !strings.HasPrefix(text, tagOpen) {
		return 0
	}
	length := strings.Index(text[:min(len(text), len(tagOpen)+maxName+len(tagClose))], tagClose) + len(tagClose)
	if length > len(text) || !m.tags[text[:length]] {
		return 0
	}
	return length
}

func (m *Masker) longestAt(text string, start int) (best *pattern, bestEnd int) {
	for _, p := range m.patterns[pairOf(text[start], text[start+1])] {
		if differsPlainly(p.text, text[start:]) {
			continue
		}
		end := m.match(p.text, text, start)
		if end == 0 || isPartOfWord(p.text, text, start, end) || isRef(text, start, end) {
			continue
		}
		if p.after && end < len(text) && isBase64Byte(text[end]) {
			end++
			for padding := 0; padding < 2 && end < len(text) && text[end] == '='; padding++ {
				end++
			}
		}
		// At equal length a value beats the shifted base64 of another, whose start would take one more character.
		if end > bestEnd || end == bestEnd && best.before {
			best, bestEnd = p, end
		}
	}
	return best, bestEnd
}

// differsPlainly is the quick way out: text parts from want at a letter or
// digit, which no encoder rewrites, and has no escape before it.
func differsPlainly(want, text string) bool {
	for i := range min(len(want), len(text)) {
		switch c := text[i]; {
		case c != want[i]:
			return isWordByte(c) || isWordByte(want[i]) && i < minCutValue
		case c == '%' || c == '\\' || c == '&':
			return false
		}
	}
	return false
}

// match returns where the longest spelling of want that begins at start ends, or 0.
func (m *Masker) match(want, text string, start int) int {
	var buffers [2][8]int
	ends, next := append(buffers[0][:0], start), buffers[1][:0]
	for i, r := range want {
		plain := want[i : i+max(1, utf8.RuneLen(r))]
		for _, at := range ends {
			next = m.advance(next, text, at, plain, r)
		}
		if len(next) == 0 {
			if end := slices.Max(ends); i >= minCutValue && (strings.HasPrefix(text[end:], "…") || strings.HasPrefix(text[end:], "...")) {
				return end
			}
			return 0
		}
		// Only a run of backslashes has many readings; keep those at either extreme.
		if len(next) > 64 {
			slices.Sort(next)
			next = slices.Delete(next, 32, len(next)-32)
		}
		ends, next = next, ends[:0]
	}
	return slices.Max(ends)
}

// advance adds to ends each place where a spelling of r that begins at text[at] ends.
func (m *Masker) advance(ends []int, text string, at int, plain string, r rune) []int {
	rest := text[at:]
	if strings.HasPrefix(rest, plain) && !slices.Contains(ends, at+len(plain)) {
		ends = append(ends, at+len(plain))
	}
	if rest == "" || isWordByte(rest[0]) {
		return ends
	}
	for _, escape := range m.escapes[r] {
		if n := len(escape); n <= len(rest) && escape[0] == rest[0] && strings.EqualFold(rest[:n], escape) && !slices.Contains(ends, at+n) {
			ends = append(ends, at+n)
		}
	}
	return ends
}

// isPartOfWord reports whether a short value is only a piece of a longer word or number.
func isPartOfWord(value, text string, start, end int) bool {
	if len(value) >= ShortValue {
		return false
	}
	before := text[:start]
	afterEscape := len(before) >= 3 && before[len(before)-3] == '%' || len(before) >= 2 && before[len(before)-2] == '\\'
	return start > 0 && isWordByte(text[start-1]) && isWordByte(text[start]) && !afterEscape ||
		end < len(text) && isWordByte(text[end]) && isWordByte(text[end-1])
}

// isRef reports whether the match lies in an element ref such as @e2, which must stay usable.
func isRef(text string, start, end int) bool {
	if text[start] == '@' {
		start++
	}
	return start > 0 && start+1 < end && end-start < ShortValue && text[start-1] == '@' && text[start] == 'e' &&
		strings.Trim(text[start+1:end], "0123456789") == ""
}

func isBase64Byte(b byte) bool { return isWordByte(b) || b == '+' || b == '/' || b == '-' || b == '_' }
