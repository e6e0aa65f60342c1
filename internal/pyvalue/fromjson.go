package pyvalue

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// FromJSON decodes one JSON value as Python's json.loads does: keys keep their
// order, integers their size, and NaN and Infinity are accepted. A lone surrogate
// or invalid UTF-8 becomes U+FFFD. Bad input gives a JSONDecodeError.
func FromJSON(data []byte) (Value, error) {
	return FromJSONText(strings.ToValidUTF8(string(data), "\uFFFD"))
}

// FromJSONText is FromJSON for a str, without a copy.
func FromJSONText(text string) (Value, error) {
	v, end, err := DecodeJSON(text, skipJSONSpace(text, 0), true)
	if err != nil {
		return nil, err
	}
	if end = skipJSONSpace(text, end); end < len(text) {
		return nil, JSONError("Extra data", text, end)
	}
	return v, nil
}

// DecodeJSON decodes the value that starts at a byte offset of text, and returns
// where it ends. Unless strict, strings may hold control characters.
func DecodeJSON(text string, offset int, strict bool) (v Value, end int, err error) {
	d := jsonDecoder{text: text, at: offset, strict: strict}
	if v = d.value(0); v == nil {
		return nil, 0, d.err
	}
	return v, d.at, nil
}

// JSONError returns the JSONDecodeError for a byte offset of doc.
func JSONError(message, doc string, offset int) *Exception {
	before := doc[:offset]
	pos := utf8.RuneCountInString(before)
	line := strings.Count(before, "\n") + 1
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	return NewException(JSONDecodeError, starlark.String(fmt.Sprintf("%s: line %d column %d (char %d)", message, line, column, pos))).
		With("msg", starlark.String(message)).With("doc", starlark.String(doc)).With("pos", starlark.MakeInt(pos)).
		With("lineno", starlark.MakeInt(line)).With("colno", starlark.MakeInt(column))
}

// jsonDecoder's methods return nil, and set err, on bad input.
type jsonDecoder struct {
	text   string
	at     int
	strict bool
	err    error
	// stack holds the items of the open arrays and objects, so each is allocated once, at its size.
	stack []Value
	// keys holds recent keys already boxed, as the objects of an array share theirs.
	keys    [128]Value
	scratch []byte
}

func skipJSONSpace(s string, i int) int {
	for i < len(s) && s[i] <= ' ' && (s[i] == ' ' || s[i] == '\n' || s[i] == '\t' || s[i] == '\r') {
		i++
	}
	return i
}

// peek skips white space and returns the next byte, or 0.
func (d *jsonDecoder) peek() byte {
	if d.at = skipJSONSpace(d.text, d.at); d.at < len(d.text) {
		return d.text[d.at]
	}
	return 0
}

func (d *jsonDecoder) fail(message string, offset int) Value {
	d.err = JSONError(message, d.text, offset)
	return nil
}

func (d *jsonDecoder) value(depth int) Value {
	if depth > MaxDepth {
		d.err = tooDeep("while decoding JSON")
		return nil
	}
	if d.at >= len(d.text) {
		return d.fail("Expecting value", len(d.text))
	}
	switch d.text[d.at] {
	case '"':
		if s, ok := d.quoted(); ok {
			return starlark.String(s)
		}
		return nil
	case '{':
		return d.object(depth + 1)
	case '[':
		return d.array(depth + 1)
	case 't':
		return d.word("true", starlark.True)
	case 'f':
		return d.word("false", starlark.False)
	case 'n':
		return d.word("null", starlark.None)
	case 'N':
		return d.word("NaN", starlark.Float(math.NaN()))
	case 'I':
		return d.word("Infinity", starlark.Float(math.Inf(1)))
	}
	return d.number()
}

func (d *jsonDecoder) word(word string, v Value) Value {
	if !strings.HasPrefix(d.text[d.at:], word) {
		return d.fail("Expecting value", d.at)
	}
	d.at += len(word)
	return v
}

func (d *jsonDecoder) array(depth int) Value {
	d.at++
	base := len(d.stack)
	for more := d.peek() != ']'; more; {
		item := d.value(depth)
		if item == nil {
			return nil
		}
		d.stack = append(d.stack, item)
		if more = d.comma(']'); d.err != nil {
			return nil
		}
	}
	d.at++
	items := make([]Value, len(d.stack)-base)
	copy(items, d.stack[base:])
	d.stack = d.stack[:base]
	return starlark.NewList(items)
}

// comma passes a comma and reports true, or stops at closer.
func (d *jsonDecoder) comma(closer byte) bool {
	switch d.peek() {
	case ',':
		d.at = skipJSONSpace(d.text, d.at+1)
		return true
	case closer:
	default:
		d.fail("Expecting ',' delimiter", d.at)
	}
	return false
}

func (d *jsonDecoder) object(depth int) Value {
	d.at++
	base := len(d.stack)
	for more := d.peek() != '}'; more; {
		key := d.key()
		if key == nil {
			return nil
		}
		item := d.value(depth)
		if item == nil {
			return nil
		}
		d.stack = append(d.stack, key, item)
		if more = d.comma('}'); d.err != nil {
			return nil
		}
	}
	d.at++
	dict := starlark.NewDict((len(d.stack) - base) / 2)
	for i := base; i < len(d.stack); i += 2 {
		_ = dict.SetKey(d.stack[i], d.stack[i+1]) // a str is hashable
	}
	d.stack = d.stack[:base]
	return dict
}

// key reads a member's name and its colon.
func (d *jsonDecoder) key() Value {
	if d.peek() != '"' {
		return d.fail("Expecting property name enclosed in double quotes", d.at)
	}
	name, ok := d.quoted()
	if !ok {
		return nil
	}
	if d.peek() != ':' {
		return d.fail("Expecting ':' delimiter", d.at)
	}
	d.at = skipJSONSpace(d.text, d.at+1)
	if name == "" {
		return starlark.String("")
	}
	slot := &d.keys[(len(name)*31+int(name[0])*7+int(name[len(name)-1])+int(name[len(name)/2])*3)%len(d.keys)]
	if known, ok := (*slot).(starlark.String); !ok || string(known) != name {
		*slot = starlark.String(name)
	}
	return *slot
}

func (d *jsonDecoder) quoted() (string, bool) {
	s, start := d.text, d.at+1
	out, escaped := d.scratch[:0], false
	for i, run := start, start; i < len(s); i++ {
		switch c := s[i]; {
		case c > '\\' || c > '"' && c != '\\':
		case c == '"':
			d.at = i + 1
			if !escaped {
				return s[start:i], true
			}
			d.scratch = append(out, s[run:i]...)
			return string(d.scratch), true
		case c == '\\' && i+1 < len(s):
			r, size := d.escape(i)
			if size == 0 {
				return "", false
			}
			out, escaped = utf8.AppendRune(append(out, s[run:i]...), r), true
			run = i + size
			i = run - 1
		case c < ' ' && d.strict:
			d.fail("Invalid control character at", i)
			return "", false
		}
	}
	d.fail("Unterminated string starting at", start-1)
	return "", false
}

// escape decodes the escape at offset i, and returns its length, or 0.
func (d *jsonDecoder) escape(i int) (r rune, size int) {
	s := d.text[i:]
	if s[1] != 'u' {
		if at := strings.IndexByte(`"\/bfnrt`, s[1]); at >= 0 {
			return rune("\"\\/\b\f\n\r\t"[at]), 2
		}
		d.fail(`Invalid \escape`, i)
		return 0, 0
	}
	if r = hex4(s[2:]); r < 0 {
		d.fail(`Invalid \uXXXX escape`, i+1)
		return 0, 0
	}
	if utf16.IsSurrogate(r) && strings.HasPrefix(s[6:], `\u`) {
		if pair := utf16.DecodeRune(r, hex4(s[8:])); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

// hex4 reads four hexadecimal digits, or returns -1.
func hex4(s string) rune {
	if len(s) < 4 {
		return -1
	}
	var r rune
	for i := range 4 {
		switch c := rune(s[i]); {
		case c >= '0' && c <= '9':
			r = r<<4 | (c - '0')
		case c|0x20 >= 'a' && c|0x20 <= 'f':
			r = r<<4 | (c | 0x20 - 'a' + 10)
		default:
			return -1
		}
	}
	return r
}

func skipDigits(s string, i int) int {
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return i
}

func (d *jsonDecoder) number() Value {
	s, start := d.text, d.at
	first := start
	if s[first] == '-' {
		first++
	}
	end := skipDigits(s, first)
	if end == first {
		return d.word("-Infinity", starlark.Float(math.Inf(-1)))
	}
	if s[first] == '0' {
		end = first + 1
	}
	whole := end
	if end < len(s) && s[end] == '.' && skipDigits(s, end+1) > end+1 {
		end = skipDigits(s, end+1)
	}
	if end+1 < len(s) && s[end]|0x20 == 'e' {
		digits := end + 1
		if s[digits] == '+' || s[digits] == '-' {
			digits++
		}
		if skipDigits(s, digits) > digits {
			end = skipDigits(s, digits)
		}
	}
	d.at = end
	switch {
	case end > whole:
		f, _ := strconv.ParseFloat(s[start:end], 64) // out of range gives an infinity, as in Python
		return starlark.Float(f)
	case end-first <= 18:
		n, _ := strconv.Atoi(s[start:end])
		return starlark.MakeInt(n)
	case end-first > maxDigits:
		d.err = tooManyDigits()
		return nil
	}
	n, _ := new(big.Int).SetString(s[start:end], 10)
	return starlark.MakeBigInt(n)
}
