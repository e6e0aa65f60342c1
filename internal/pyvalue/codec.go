package pyvalue

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

const byteOrderMark = "\uFEFF"

// codec is an encoding with a way to handle errors. The ones that this package
// does itself (UTF-8, ASCII, the escapes) have no table.
type codec struct {
	name, onError string
	table         encoding.Encoding
}

func findCodec(name, onError string) (codec, error) {
	c := codec{name: strings.ReplaceAll(strings.ToLower(cmp.Or(name, "utf-8")), "_", "-"), onError: cmp.Or(onError, "strict")}
	switch strings.ReplaceAll(c.name, "-", "") {
	case "utf8":
		c.name = "utf-8"
	case "utf8sig":
		c.name = "utf-8-sig"
	case "ascii", "usascii":
		c.name = "ascii"
	case "unicodeescape":
		c.name = "unicode-escape"
	case "latin1", "latin", "iso88591", "l1":
		c.name, c.table = "latin-1", charmap.ISO8859_1
	case "cp437":
		c.table = charmap.CodePage437
	case "utf16":
		c.table = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16le":
		c.table = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf16be":
		c.table = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		label := strings.NewReplacer("cp932", "ms932", "cp936", "gbk", "cp949", "euc-kr", "mac-roman", "macintosh").Replace(c.name)
		if c.table, _ = htmlindex.Get(label); c.table == nil || c.table == encoding.Replacement {
			return c, Errorf(LookupError, "unknown encoding: %s", name)
		}
	}
	return c, nil
}

// Encode is Python's s.encode(encoding, onError); either may be "" for its default.
func Encode(s, encoding, onError string) (string, error) {
	c, err := findCodec(encoding, onError)
	switch {
	case err != nil || c.name == "utf-8":
		return s, err
	case c.name == "utf-8-sig":
		return byteOrderMark + s, nil
	case c.name == "unicode-escape":
		return escapeAll(s), nil
	}
	encode := func(s string) (string, bool) { return s, isASCII(s) }
	if c.table != nil {
		encoder := c.table.NewEncoder()
		encode = func(s string) (string, bool) {
			data, err := encoder.String(s)
			return data, err == nil
		}
	}
	if data, ok := encode(s); ok {
		return data, nil
	}
	var out strings.Builder
	for at, r := range []rune(s) {
		data, ok := encode(string(r))
		if !ok {
			if data, err = c.unencodable(r, at); err != nil {
				return "", err
			}
		}
		out.WriteString(data)
	}
	return out.String(), nil
}

func (c codec) unencodable(r rune, at int) (string, error) {
	switch c.onError {
	case "ignore":
		return "", nil
	case "replace":
		return "?", nil
	case "backslashreplace":
		return string(appendEscape(nil, r)), nil
	case "xmlcharrefreplace":
		return fmt.Sprintf("&#%d;", r), nil
	}
	reason := "character maps to <undefined>"
	if limit := map[string]int{"ascii": 128, "latin-1": 256}[c.name]; limit > 0 {
		reason = fmt.Sprintf("ordinal not in range(%d)", limit)
	}
	return "", c.failure(UnicodeEncodeError, fmt.Sprintf("encode character '%s'", appendEscape(nil, r)), at, reason)
}

func (c codec) failure(class *Class, what string, at int, reason string) error {
	if !slices.Contains([]string{"strict", "surrogateescape", "surrogatepass"}, c.onError) {
		return Errorf(LookupError, "unknown error handler name '%s'", c.onError)
	}
	return Errorf(class, "'%s' codec can't %s in position %d: %s", c.name, what, at, reason).
		With("encoding", starlark.String(c.name)).With("start", starlark.MakeInt(at)).With("reason", starlark.String(reason))
}

func escapeAll(s string) string {
	var out []byte
	for _, r := range s {
		switch {
		case r == '\\':
			out = append(out, `\\`...)
		case r >= ' ' && r < 0x7f:
			out = append(out, byte(r))
		default:
			out = appendEscape(out, r)
		}
	}
	return string(out)
}

// Decode is Python's data.decode(encoding, onError); either may be "" for its default.
func Decode(data, encoding, onError string) (string, error) {
	c, err := findCodec(encoding, onError)
	switch {
	case err != nil:
		return "", err
	case c.name == "utf-8-sig":
		c.name, data = "utf-8", strings.TrimPrefix(data, byteOrderMark)
	case c.name == "unicode-escape":
		latin, _ := charmap.ISO8859_1.NewDecoder().String(data) // every byte is a character
		s, bad := Unescape(latin, false)
		if bad >= 0 {
			return "", c.failure(UnicodeDecodeError, "decode bytes", bad, "malformed escape")
		}
		return s, nil
	case c.table != nil:
		return c.decodeTable(data)
	}
	if isASCII(data) || c.name == "utf-8" && utf8.ValidString(data) {
		return data, nil
	}
	var out strings.Builder
	for at := 0; at < len(data); {
		size, reason := c.scan(data[at:])
		piece := data[at : at+size]
		if reason != "" {
			if piece, err = c.undecodable(piece, at, reason); err != nil {
				return "", err
			}
		}
		out.WriteString(piece)
		at += size
	}
	return out.String(), nil
}

// scan measures the character that data starts with, or the broken start of one and why it is broken.
func (c codec) scan(data string) (size int, reason string) {
	r, size := utf8.DecodeRuneInString(data)
	switch {
	case c.name == "ascii" && data[0] >= utf8.RuneSelf:
		return 1, "ordinal not in range(128)"
	case r != utf8.RuneError || size > 1:
		return size, ""
	case utf8.FullRuneInString(data[:1]):
		return 1, "invalid start byte"
	}
	for size < len(data) && !utf8.FullRuneInString(data[:size+1]) {
		size++
	}
	if size == len(data) {
		return size, "unexpected end of data"
	}
	return size, "invalid continuation byte"
}

func (c codec) undecodable(piece string, at int, reason string) (string, error) {
	switch c.onError {
	case "ignore":
		return "", nil
	case "replace":
		return "\uFFFD", nil
	case "backslashreplace":
		quoted := appendQuoted(nil, piece, true)
		return string(quoted[1 : len(quoted)-1]), nil
	}
	return "", c.failure(UnicodeDecodeError, fmt.Sprintf("decode byte %#02x", piece[0]), at, reason)
}

// decodeTable finds errors by their trace: x/text's decoders write U+FFFD for them.
func (c codec) decodeTable(data string) (string, error) {
	s, _ := c.table.NewDecoder().String(data)
	at := strings.IndexRune(s, utf8.RuneError)
	if at < 0 {
		return s, nil
	}
	if again, err := c.table.NewEncoder().String(s); err == nil && again == data {
		return s, nil
	}
	replacement, err := c.undecodable(data[min(RuneOffset(s, at), len(data)-1):][:1], RuneOffset(s, at), "character maps to <undefined>")
	return strings.ReplaceAll(s, "\uFFFD", replacement), err
}

// Unescape reads the backslash escapes of a str or bytes literal; an unknown one
// stays as it is. bad is the offset of a malformed escape, or -1. Two surrogates
// make one character, and a lone one U+FFFD.
func Unescape(s string, binary bool) (unescaped string, bad int) {
	if !containsByte(s, '\\') {
		return s, -1
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); {
		if s[i] != '\\' {
			out = append(out, s[i])
			i++
			continue
		}
		r, size := readEscape(s[i:], binary)
		switch {
		case size == 0:
			return "", i
		case r < 0:
		case binary:
			out = append(out, byte(r))
		default:
			if rest := s[i+size:]; utf16.IsSurrogate(r) && strings.HasPrefix(rest, `\u`) && utf16.DecodeRune(r, hex4(rest[2:])) != utf8.RuneError {
				r, size = utf16.DecodeRune(r, hex4(rest[2:])), size+6
			}
			out = utf8.AppendRune(out, r)
		}
		i += size
	}
	return string(out), -1
}

// readEscape returns the character of the escape that s starts with (-1 for none) and its size (0 if malformed).
func readEscape(s string, binary bool) (r rune, size int) {
	if len(s) < 2 {
		return 0, 0
	}
	if at := strings.IndexByte("\\'\"abfnrtv", s[1]); at >= 0 {
		return rune("\\'\"\a\b\f\n\r\t\v"[at]), 2
	}
	var digits int
	switch c := s[1]; {
	case c == '\n':
		return -1, 2
	case c >= '0' && c <= '7':
		for size = 1; size < min(4, len(s)) && s[size]-'0' < 8; size++ {
			r = r<<3 | rune(s[size]-'0')
		}
		return r, size
	case c == 'x':
		digits = 2
	case binary:
		return '\\', 1
	case c == 'u':
		digits = 4
	case c == 'U':
		digits = 8
	case c == 'N':
		return 0, 0
	default:
		return '\\', 1
	}
	if len(s) < 2+digits {
		return 0, 0
	}
	code, err := strconv.ParseUint(s[2:2+digits], 16, 32)
	if err != nil || code > utf8.MaxRune {
		return 0, 0
	}
	return rune(code), 2 + digits
}
