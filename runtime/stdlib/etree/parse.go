package etree

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"go.starlark.net/starlark"
	"golang.org/x/net/html/charset"

	"bexec/internal/pyvalue"
	"bexec/internal/textfile"
	"bexec/runtime/stdlib/bind"
)

var parseError = &pyvalue.Class{ClassName: "ParseError", Module: "xml.etree.ElementTree", Base: pyvalue.SyntaxError}

const xmlNamespace = "http://www.w3.org/XML/1998/namespace"

// builder turns tokens into elements. No entity beyond XML's own five is expanded or fetched.
type builder struct {
	decoder *xml.Decoder
	root    *element
	open    []*element
	// pending is the text since the last tag, and slot where it belongs.
	pending []byte
	slot    *bind.Value
	// declared holds the namespaces seen so far.
	declared map[string]bool
}

func newDecoder(source bind.Value) *xml.Decoder {
	text, binary, ok := bind.Text(source)
	if !ok {
		bind.Raise(pyvalue.TypeError, "a str or bytes is required, not '%s'", pyvalue.TypeName(source))
	}
	var input io.Reader = strings.NewReader(strings.TrimPrefix(text, "\ufeff"))
	wide := strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff")
	if wide {
		input = textfile.NewReader(input)
	}
	decoder := xml.NewDecoder(input)
	if decoder.CharsetReader = charset.NewReaderLabel; wide || !binary {
		decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	}
	return decoder
}

func parse(c *bind.Call, source bind.Value) *element {
	b := builder{decoder: newDecoder(source), declared: map[string]bool{xmlNamespace: true}}
	for n := 1; ; n++ {
		if n%4096 == 0 {
			c.Tick()
		}
		token, err := b.decoder.Token()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			b.fail(syntax.Msg)
		}
		switch {
		case err == nil:
			b.take(token)
		case !errors.Is(err, io.EOF):
			b.fail(err.Error())
		case b.root == nil:
			b.fail("no element found")
		default:
			return b.root
		}
	}
}

func (b *builder) fail(problem string) {
	line, column := b.decoder.InputPos()
	bind.Check(pyvalue.Errorf(parseError, "%s: line %d, column %d", problem, line, column-1).With("position", bind.Tuple(line, column-1)))
}

func (b *builder) take(token xml.Token) {
	switch token := token.(type) {
	case xml.CharData:
		if len(b.open) > 0 {
			b.pending = append(b.pending, token...)
		} else if strings.TrimSpace(string(token)) != "" {
			b.fail("text outside the document element")
		}
	case xml.StartElement:
		e := b.start(token)
		b.moveOn(&e.text)
		b.open = append(b.open, e)
		checkDepth(len(b.open))
	case xml.EndElement:
		b.moveOn(&b.open[len(b.open)-1].tail)
		b.open = b.open[:len(b.open)-1]
	}
}

func (b *builder) moveOn(slot *bind.Value) {
	if len(b.pending) > 0 {
		*b.slot = starlark.String(b.pending)
	}
	b.slot, b.pending = slot, b.pending[:0]
}

func (b *builder) start(token xml.StartElement) *element {
	declares := func(name xml.Name) bool { return name.Space == "xmlns" || name == xml.Name{Local: "xmlns"} }
	for _, attr := range token.Attr {
		if declares(attr.Name) {
			b.declared[attr.Value] = true
		}
	}
	e := bareElement(b.name(token.Name))
	for _, attr := range token.Attr {
		if declares(attr.Name) {
			continue
		}
		name := b.name(attr.Name)
		if e.get(starlark.String(name), nil) != nil {
			b.fail("duplicate attribute")
		}
		bind.Put(e.attributes(), name, attr.Value)
	}
	switch {
	case len(b.open) > 0:
		b.open[len(b.open)-1].add(e)
	case b.root != nil:
		b.fail("junk after document element")
	default:
		b.root = e
	}
	return e
}

func (b *builder) name(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	if !b.declared[name.Space] {
		b.fail("unbound prefix")
	}
	return "{" + name.Space + "}" + name.Local
}
