package parse

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"bexec/internal/pyvalue"
)

// MaxNesting bounds brackets, blocks and operators inside one another.
const MaxNesting = 200

type tokenKind uint8

const (
	endToken tokenKind = iota
	newlineToken
	indentToken
	dedentToken
	nameToken
	// symbolToken is a keyword, an operator or a bracket.
	symbolToken
	numberToken
	stringToken
	bytesToken
	// An f-string is its start, then strings and fields, then its end. A field is
	// "{", an expression, perhaps a string (the text before "="), a conversion, ":" and more parts, and "}".
	formatStartToken
	formatEndToken
	echoToken
	conversionToken
)

type token struct {
	Pos
	kind tokenKind
	text string
}

type lexer struct {
	src    string
	at     int
	tokens []token
	// indents holds the white space of the open blocks, and brackets the open brackets.
	indents  []string
	brackets []token

	// place is the position of the byte at offset placed; it only moves forward.
	place  Pos
	placed int
}

func fail(at Pos, hint, format string, args ...any) {
	panic(&Error{Pos: at, Message: fmt.Sprintf(format, args...), Hint: hint})
}

func (l *lexer) pos() Pos {
	for ; l.placed < l.at; l.placed++ {
		if c := l.src[l.placed]; c == '\n' {
			l.place = Pos{l.place.Line + 1, 1}
		} else if utf8.RuneStart(c) {
			l.place.Col++
		}
	}
	return l.place
}

func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.src) {
		return l.src[l.at+ahead]
	}
	return 0
}

// emit adds the next size bytes as a token.
func (l *lexer) emit(kind tokenKind, size int) {
	l.tokens = append(l.tokens, token{l.pos(), kind, l.src[l.at : l.at+size]})
	l.at += size
}

func tokenize(src string) []token {
	l := lexer{src: src, place: Pos{1, 1}, tokens: make([]token, 0, min(len(src)/2, 8192)+4)}
	for l.startLine() {
		for l.skipSpace(); l.at < len(src) && src[l.at] != '\n'; l.skipSpace() {
			l.token()
		}
		l.checkClosed()
		l.emit(newlineToken, 0)
	}
	for range max(len(l.indents)-1, 0) {
		l.emit(dedentToken, 0)
	}
	l.emit(endToken, 0)
	return l.tokens
}

func (l *lexer) checkClosed() {
	if len(l.brackets) > 0 {
		open := l.brackets[len(l.brackets)-1]
		panic(&Error{Pos: open.Pos, Message: "'" + open.text + "' was never closed", Incomplete: true})
	}
}

// startLine moves to the next line that holds code, and opens or closes blocks.
// The first line sets the margin, so a script that is indented as a whole runs.
func (l *lexer) startLine() bool {
	var indent string
	for {
		rest := l.src[l.at:]
		indent = rest[:len(rest)-len(strings.TrimLeft(rest, " \t\f"))]
		l.at += len(indent)
		if l.skipComment(); l.at == len(l.src) {
			return false
		} else if l.src[l.at] != '\n' {
			break
		}
		l.at++
	}
	indent = indent[strings.LastIndexByte(indent, '\f')+1:]
	if len(l.indents) == 0 {
		l.indents = append(l.indents, indent)
	}
	if top := l.indents[len(l.indents)-1]; len(indent) > len(top) && strings.HasPrefix(indent, top) {
		l.indents = append(l.indents, indent)
		l.emit(indentToken, 0)
	}
	for top := len(l.indents) - 1; l.indents[top] != indent; top-- {
		if !strings.HasPrefix(l.indents[top], indent) && strings.Contains(l.indents[top]+indent, "\t") {
			fail(l.pos(), "indent with spaces only", "inconsistent use of tabs and spaces in indentation")
		} else if top == 0 || len(l.indents[top]) < len(indent) {
			fail(l.pos(), "", "unindent does not match any outer indentation level")
		}
		l.indents = l.indents[:top]
		l.emit(dedentToken, 0)
	}
	return true
}

func (l *lexer) skipComment() {
	if l.peek(0) == '#' {
		comment, _, _ := strings.Cut(l.src[l.at:], "\n")
		l.at += len(comment)
	}
}

func (l *lexer) skipSpace() {
	for {
		switch c := l.peek(0); {
		case c == ' ' || c == '\t' || c == '\f' || c == '\n' && len(l.brackets) > 0:
			l.at++
		case c == '#':
			l.skipComment()
		case c == '\\' && strings.TrimPrefix(l.src[l.at+1:], "\n") == "":
			panic(&Error{Pos: l.pos(), Message: "the source ends after a line continuation", Incomplete: true})
		case c == '\\' && l.peek(1) == '\n':
			l.at += 2
		default:
			return
		}
	}
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func (l *lexer) token() {
	switch c := l.peek(0); {
	case isDigit(c) || c == '.' && isDigit(l.peek(1)):
		l.number()
	case c == '"' || c == '\'':
		l.quoted("")
	case c == ',' || c == '.' && l.peek(1) != '.':
		l.emit(symbolToken, 1)
	case c == '(' || c == '[' || c == '{':
		l.open()
	case c == ')' || c == ']' || c == '}':
		l.close()
	default:
		if size := nameLength(l.src[l.at:]); size > 0 {
			l.word(size)
		} else {
			l.operator()
		}
	}
}

func (l *lexer) open() {
	if len(l.brackets) >= MaxNesting {
		fail(l.pos(), "", "too many nested brackets: the limit is %d", MaxNesting)
	}
	l.emit(symbolToken, 1)
	l.brackets = append(l.brackets, l.tokens[len(l.tokens)-1])
}

func (l *lexer) close() {
	closer := l.peek(0)
	if len(l.brackets) == 0 {
		fail(l.pos(), "", "unmatched '%c'", closer)
	}
	open := l.brackets[len(l.brackets)-1]
	if strings.Index("([{", open.text) != strings.IndexByte(")]}", closer) {
		fail(l.pos(), "", "closing '%c' does not match the '%s' on line %d", closer, open.text, open.Line)
	}
	l.brackets = l.brackets[:len(l.brackets)-1]
	l.emit(symbolToken, 1)
}

func nameLength(s string) int {
	for i, r := range s {
		plain := r|0x20 >= 'a' && r|0x20 <= 'z' || r == '_' || i > 0 && r >= '0' && r <= '9'
		if !plain && (r < utf8.RuneSelf || !pyvalue.IsIdentifierRune(r, i == 0)) {
			return i
		}
	}
	return len(s)
}

func (l *lexer) word(size int) {
	word := l.src[l.at : l.at+size]
	if next := l.peek(size); size <= 2 && (next == '"' || next == '\'') {
		switch prefix := strings.ToLower(word); prefix {
		case "r", "u", "b", "f", "rb", "br", "rf", "fr":
			l.quoted(prefix)
			return
		}
	}
	switch word {
	case "False", "None", "True", "and", "as", "async", "await", "break", "class", "continue", "def", "del",
		"elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal",
		"not", "or", "pass", "raise", "return", "try", "while", "with", "yield":
		l.emit(symbolToken, size)
	default:
		l.emit(nameToken, size)
	}
}

func (l *lexer) number() {
	size := 0
	digits := func() {
		for isDigit(l.peek(size)) || l.peek(size) == '_' {
			size++
		}
	}
	if l.peek(0) == '0' && strings.IndexByte("xXoObB", l.peek(1)) >= 0 {
		l.emit(numberToken, 1+nameLength(l.src[l.at+1:]))
		return
	}
	if digits(); l.peek(size) == '.' {
		size++
		digits()
	}
	if sign := l.peek(size + 1); l.peek(size)|0x20 == 'e' && (isDigit(sign) || (sign == '+' || sign == '-') && isDigit(l.peek(size+2))) {
		size += 2
		digits()
	}
	switch rest := l.src[l.at+size:]; rest[:nameLength(rest)] {
	case "", "and", "or", "if", "else", "in", "is", "for", "not":
		l.emit(numberToken, size)
	case "j", "J":
		fail(l.pos(), "keep the real and imaginary parts in two floats", "complex numbers are not supported")
	default:
		fail(l.pos(), "", "invalid decimal literal")
	}
}

func (l *lexer) operator() {
	longest := 1
	for longest < 3 && strings.IndexByte("=*/<>.", l.peek(longest)) >= 0 {
		longest++
	}
	for size := longest; size > 0; size-- {
		switch l.src[l.at : l.at+size] {
		case "**=", "//=", ">>=", "<<=", "...", "**", "//", ">>", "<<", "<=", ">=", "==", "!=", "->", ":=",
			"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
			"+", "-", "*", "/", "%", "&", "|", "^", "~", "<", ">", ",", ":", ";", ".", "=", "@":
			l.emit(symbolToken, size)
			return
		}
	}
	r, _ := utf8.DecodeRuneInString(l.src[l.at:])
	hint := ""
	switch r {
	case '“', '”', '‘', '’':
		hint = `use straight quotes: " or '`
	case '\u00a0':
		hint = "this is a no-break space; type an ordinary one"
	case '!':
		hint = "write not x"
	case '`', '$', '?':
		hint = `scripts are Python; JavaScript goes in a string, as js("…")`
	case '\\':
		hint = "outside a string, a backslash can only end a line"
	}
	fail(l.pos(), hint, "invalid character %q (%U)", r, r)
}
