package parse

import (
	"strings"
	"unicode/utf8"
)

// MaxSource bounds the size of one file, in bytes.
const MaxSource = 8 << 20

type parser struct {
	tokens []token
	token  // the one that comes next
	depth  int
	// fields counts the f-string fields that the parser is in.
	fields int
	// exceptions holds the names of the exception classes that the file has defined.
	exceptions []string
}

// Normalize removes a byte order mark and makes every line end with "\n", as File expects.
func Normalize(src string) string {
	src = strings.TrimPrefix(src, "\uFEFF")
	return strings.ReplaceAll(strings.ReplaceAll(src, "\r\n", "\n"), "\r", "\n")
}

// File parses normalized source. Its error is an *Error.
func File(src string) (stmts []Stmt, err error) {
	defer Recover(&err)
	checkText(src)
	p := parser{tokens: tokenize(src)}
	p.token = p.tokens[0]
	for p.kind != endToken {
		stmts = p.statement(stmts)
	}
	return stmts, nil
}

// Recover is deferred to turn a panic with an *Error into the function's result.
func Recover(err *error) {
	switch p := recover().(type) {
	case nil:
	case *Error:
		*err = p
	default:
		panic(p)
	}
}

func checkText(src string) {
	if len(src) > MaxSource {
		fail(Pos{1, 1}, "keep data in a file of its own, and read it with open()", "the script is larger than %d MiB", MaxSource>>20)
	}
	if utf8.ValidString(src) && strings.IndexByte(src, 0) < 0 {
		return
	}
	for i, r := range src {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(src[i:], "\uFFFD") {
			l := lexer{src: src, at: i, place: Pos{1, 1}}
			fail(l.pos(), "save the file as UTF-8", "the source is not UTF-8 text: it has the byte %#02x", src[i])
		}
	}
}

func (p *parser) advance() token {
	passed := p.token
	if len(p.tokens) > 1 {
		p.tokens = p.tokens[1:]
		p.token = p.tokens[0]
	}
	return passed
}

func (t token) is(symbol string) bool { return t.kind == symbolToken && t.text == symbol }

// ahead returns the token after the next one.
func (p *parser) ahead() token { return p.tokens[min(1, len(p.tokens)-1)] }

func (p *parser) accept(symbol string) bool {
	found := p.is(symbol)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.unexpected("'" + symbol + "'")
	}
}

func (p *parser) name() *Name {
	if p.kind != nameToken {
		p.unexpected("a name")
	}
	t := p.advance()
	return &Name{t.Pos, t.text}
}

func (p *parser) unexpected(want string) {
	found, hint := "'"+p.text+"'", ""
	switch p.kind {
	case endToken, newlineToken, dedentToken:
		found = "the end of the line"
	case indentToken:
		fail(p.Pos, "", "unexpected indent")
	case stringToken, bytesToken, formatStartToken:
		found = "a string"
	}
	switch {
	case p.is("async") || p.is("await"):
		fail(p.Pos, "the helpers wait by themselves: drop async and await, and use parallel_map(fn, items) to overlap work", "%s is not supported", p.text)
	case p.is("@"):
		fail(p.Pos, "multiply with loops, or sum(a * b for a, b in zip(x, y))", "the @ operator is not supported")
	case p.fields > 0:
		hint = braceHint
	case p.is("&") || p.is("|"):
		hint = "write and for &&, and or for ||"
	case p.is("=") && want == "':'":
		hint = "compare with =="
	case p.is("//"):
		hint = "a comment starts with #"
	case strings.Contains(")]}", strings.Trim(want, "'")) && p.startsExpression():
		hint = "perhaps you forgot a comma"
	}
	fail(p.Pos, hint, "invalid syntax: expected %s, found %s", want, found)
}

// nest counts one level of recursion; the caller ends it with p.depth--.
func (p *parser) nest() {
	if p.depth++; p.depth > 5*MaxNesting {
		fail(p.Pos, "split it up, with variables or functions", "the code is nested too deeply")
	}
}

// commas calls item for each of a list of items that may end with a comma, then passes closer.
func (p *parser) commas(closer string, item func()) {
	for !p.is(closer) {
		if item(); !p.accept(",") {
			break
		}
	}
	p.expect(closer)
}
