package parse

import (
	"strings"

	"bexec/internal/pyvalue"
)

// literal is a string literal that is being read.
type literal struct {
	start                Pos
	quote                string
	raw, binary, formats bool
}

func (l *lexer) quoted(prefix string) {
	lit := literal{start: l.pos(), raw: strings.Contains(prefix, "r"), binary: strings.Contains(prefix, "b"), formats: strings.Contains(prefix, "f")}
	l.at += len(prefix)
	lit.quote = l.src[l.at : l.at+1]
	if l.peek(1) == lit.quote[0] && l.peek(2) == lit.quote[0] {
		lit.quote = l.src[l.at : l.at+3]
	}
	l.at += len(lit.quote)
	if lit.formats {
		l.tokens = append(l.tokens, token{Pos: lit.start, kind: formatStartToken})
		l.formatParts(lit, false)
		l.emit(formatEndToken, 0)
	} else {
		l.plainText(lit, false)
		l.tokens[len(l.tokens)-1].Pos = lit.start
	}
	l.at += len(lit.quote)
}

// plainText emits the text up to the closing quote or, in an f-string, a brace.
func (l *lexer) plainText(lit literal, inSpec bool) {
	at, start := l.pos(), l.at
	for !l.endsText(lit, inSpec) {
		c, next := l.src[l.at], l.peek(1)
		if l.at++; c == '\\' && l.at < len(l.src) && (!lit.formats || next != '{' && next != '}') || lit.formats && (c == '{' || c == '}') {
			l.at++
		}
	}
	text, kind := l.src[start:l.at], stringToken
	if lit.formats {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "{{", "{"), "}}", "}")
	}
	if lit.binary {
		if kind = bytesToken; strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f }) && lit.raw {
			fail(at, `write "…".encode()`, "bytes can only contain ASCII literal characters")
		}
	}
	if !lit.raw {
		text = unescape(text, lit, at)
	}
	l.tokens = append(l.tokens, token{at, kind, text})
}

func unescape(text string, lit literal, at Pos) string {
	if slashes := len(text) - len(strings.TrimRight(text, `\`)); slashes%2 == 1 {
		text += `\` // a backslash before a field stands for itself
	}
	unescaped, bad := pyvalue.Unescape(text, lit.binary)
	if bad < 0 {
		return unescaped
	}
	hint := `write a raw string, r"…", or double the backslash`
	if strings.HasPrefix(text[bad:], `\N{`) {
		hint = `write the character itself, or its number as \uXXXX`
	}
	fail(at, hint, "malformed escape %s in a string", text[bad:min(bad+2, len(text))])
	return ""
}

func (l *lexer) endsText(lit literal, inSpec bool) bool {
	switch c := l.peek(0); {
	case l.at == len(l.src) || c == '\n' && len(lit.quote) == 1:
		lit.unterminated()
	case c == lit.quote[0]:
		return strings.HasPrefix(l.src[l.at:], lit.quote)
	case lit.formats && (c == '{' || c == '}'):
		return inSpec || l.peek(1) != c
	}
	return false
}

func (lit literal) unterminated() {
	if len(lit.quote) == 3 {
		panic(&Error{Pos: lit.start, Message: "unterminated triple-quoted string literal", Incomplete: true})
	}
	fail(lit.start, `close it on this line, or use """ for a string of several lines`, "unterminated string literal")
}

const braceHint = "in an f-string, write {{ and }} for braces that are just text"

// formatParts reads an f-string's text and fields, or those of a field's format specification.
func (l *lexer) formatParts(lit literal, inSpec bool) {
	for l.plainText(lit, inSpec); l.peek(0) == '{'; l.plainText(lit, inSpec) {
		l.field(lit)
	}
	if l.peek(0) == '}' && !inSpec {
		fail(l.pos(), braceHint, "f-string: single '}' is not allowed")
	}
}

func (l *lexer) field(lit literal) {
	l.open()
	open, start, depth := l.brackets[len(l.brackets)-1].Pos, l.at, len(l.brackets)
	for l.skipSpace(); len(l.brackets) > depth || !l.endsExpression(); l.skipSpace() {
		if l.at == len(l.src) {
			fail(open, braceHint, "f-string: expecting '}'")
		}
		l.token()
	}
	if l.peek(0) == '=' {
		l.at++
		l.skipSpace()
		l.tokens = append(l.tokens, token{l.pos(), echoToken, l.src[start:l.at]})
	}
	if l.peek(0) == '!' {
		if l.at++; strings.IndexByte("sra", l.peek(0)) < 0 {
			fail(l.pos(), braceHint, "f-string: invalid conversion character: expected 's', 'r', or 'a'")
		}
		l.emit(conversionToken, 1)
	}
	if l.peek(0) == ':' {
		l.emit(symbolToken, 1)
		l.formatParts(lit, true)
	}
	if l.peek(0) != '}' {
		fail(open, braceHint, "f-string: expecting '}'")
	}
	l.close()
}

func (l *lexer) endsExpression() bool {
	c := l.peek(0)
	return c == '}' || c == ':' || (c == '!' || c == '=') && l.peek(1) != '='
}
