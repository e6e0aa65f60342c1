package webvalue

import (
	"fmt"
	"hash/maphash"
	"strings"
	"sync"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"golang.org/x/net/html"

	"bexec/internal/clip"
	"bexec/internal/pyvalue"
	"bexec/internal/web/markup"
)

// Element is a parsed document, or one element of it.
type Element struct {
	pyvalue.Object
	doc  *markup.Document
	node *html.Node
}

// NewDocument returns doc as scripts see it.
func NewDocument(doc *markup.Document) *Element { return &Element{doc: doc, node: doc.Root} }

// at returns another element of e's document, or None.
func (e *Element) at(n *html.Node) starlark.Value {
	if n == nil {
		return starlark.None
	}
	return &Element{doc: e.doc, node: n}
}

func (e *Element) list(nodes []*html.Node) *starlark.List {
	return starlark.NewList(pyvalue.Values(nodes, e.at))
}

var elementSeed = sync.OnceValue(maphash.MakeSeed)

func (e *Element) Type() string { return "Element" }
func (e *Element) Str() string  { return markup.OuterHTML(e.node) }

func (e *Element) Hash() (uint32, error) {
	return uint32(maphash.Comparable(elementSeed(), e.node)), nil
}

func (e *Element) JSONValue() starlark.Value { return starlark.String(e.Str()) }

func (e *Element) String() string {
	if e.node.Type == html.DocumentNode {
		return fmt.Sprintf("<Document %q>", e.doc.Title())
	}
	return fmt.Sprintf("<Element %s %.40q>", e.node.Data, clip.OneLine(markup.Text(e.node)))
}

func (e *Element) CompareSameType(op syntax.Token, other starlark.Value, _ int) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return false, pyvalue.Errorf(pyvalue.TypeError, "'%s' not supported between elements", op)
	}
	peer, ok := other.(*Element)
	return (ok && e.node == peer.node) == (op == syntax.EQL), nil
}

// GetItem reads an attribute that must be there.
func (e *Element) GetItem(_ *starlark.Thread, key starlark.Value) (starlark.Value, error) {
	name, _ := pyvalue.AsString(key)
	if value, has := e.doc.Read(e.node, name); has {
		return starlark.String(value), nil
	}
	return nil, pyvalue.NewException(pyvalue.KeyError, key)
}

func (e *Element) AttrNames() []string {
	return []string{"attr", "attrs", "children", "count", "extract", "extract_table", "get", "get_attr", "get_html", "get_text",
		"html", "inner_html", "parent", "select", "select_one", "tables", "tag", "text", "title"}
}

func (e *Element) Attr(name string) (starlark.Value, error) {
	switch name {
	case "text":
		return starlark.String(markup.Text(e.node)), nil
	case "html":
		return starlark.String(markup.OuterHTML(e.node)), nil
	case "inner_html":
		return starlark.String(markup.InnerHTML(e.node)), nil
	case "tag":
		return starlark.String(e.node.Data), nil
	case "title":
		return starlark.String(e.doc.Title()), nil
	case "parent":
		return e.at(e.node.Parent), nil
	case "children":
		children, err := e.doc.Select(e.node, "> *")
		return e.list(children), err
	case "attrs":
		attrs := starlark.NewDict(len(e.node.Attr))
		for _, a := range e.node.Attr {
			put(attrs, markup.AttrName(a), starlark.String(a.Val))
		}
		return attrs, nil
	}
	if fn := e.methodNamed(name); fn != nil {
		return pyvalue.NewFunc(name, func(thread *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return fn(thread, func(params ...any) error { return pyvalue.Unpack(name, args, kwargs, params...) })
		}), nil
	}
	return nil, pyvalue.Errorf(pyvalue.AttributeError, "'Element' object has no attribute '%s'", name).
		WithHint("it has %s", strings.Join(e.AttrNames(), ", "))
}
