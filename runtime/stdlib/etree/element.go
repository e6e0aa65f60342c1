// Package etree is the xml.etree.ElementTree module, on encoding/xml.
package etree

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
	"bexec/runtime/stdlib/files"
)

// Module returns the xml.etree.ElementTree module.
func Module(*starlark.Thread) *pyvalue.Module {
	fromString := func(c *bind.Call) any { return parse(c, c.Arg("text")) }
	return bind.Module("xml.etree.ElementTree", bind.Funcs{
		"fromstring(text)": fromString, "XML(text)": fromString,
		"parse(source)": func(c *bind.Call) any {
			if read, err := pyvalue.GetAttr(c.Arg("source"), "read"); err == nil {
				return &tree{root: parse(c, c.Invoke(read))}
			}
			return &tree{root: parse(c, files.ReadBytes(c, c.Arg("source")))}
		},
		"tostring(element, encoding=None, method='xml', *, xml_declaration=None)": func(c *bind.Call) any {
			return serialize(c, elementOf(c.Arg("element")))
		},
		"SubElement(parent, tag, attrib=None, **extra)": func(c *bind.Call) any {
			child := newElement(c)
			elementOf(c.Arg("parent")).add(child)
			return child
		},
		"register_namespace(prefix, uri)": func(c *bind.Call) any { prefixesOf(c)[c.Str("uri")] = c.Str("prefix"); return nil },
		"indent(tree, space='  ')": func(c *bind.Call) any {
			if t, ok := c.Arg("tree").(*tree); ok {
				t.root.indent(c.Str("space"), 0)
			} else {
				elementOf(c.Arg("tree")).indent(c.Str("space"), 0)
			}
			return nil
		},
	}, bind.Values{"Element": bind.ClassOf[*element](), "ElementTree": bind.ClassOf[*tree](), "ParseError": parseError})
}

type element struct {
	bind.Object[*element]
	tag        string
	text, tail bind.Value
	// attrib is made on first use, as most elements have no attributes.
	attrib   *starlark.Dict
	children []*element
}

func bareElement(tag string) *element {
	return &element{tag: tag, text: starlark.None, tail: starlark.None}
}

func newElement(c *bind.Call) *element {
	e := bareElement(c.Str("tag"))
	if c.Has("attrib") {
		bind.Check(pyvalue.DictUpdate(c.Thread, e.attributes(), c.Arg("attrib")))
	}
	for _, pair := range c.Keywords {
		bind.Put(e.attributes(), pair[0], pair[1])
	}
	return e
}

func elementOf(v bind.Value) *element {
	e, ok := v.(*element)
	if !ok {
		bind.Raise(pyvalue.TypeError, "expected an Element, not %s", pyvalue.TypeName(v))
	}
	return e
}

func values(elements []*element) []bind.Value {
	return pyvalue.Values(elements, func(e *element) *element { return e })
}

func (e *element) Attr(name string) (bind.Value, error) { return bind.Attr(e, name) }
func (e *element) String() string                       { return "<Element '" + e.tag + "'>" }
func (e *element) Truth() starlark.Bool                 { return len(e.children) > 0 }
func (e *element) Hash() (uint32, error)                { return bind.Identity(e), nil }
func (e *element) Len() int                             { return len(e.children) }
func (e *element) Index(i int) bind.Value               { return e.children[i] }
func (e *element) add(child *element)                   { e.children = append(e.children, child) }

func (e *element) Slice(start, end, step int) bind.Value {
	return starlark.NewList(values(e.children)).Slice(start, end, step)
}

func (e *element) attributes() *starlark.Dict {
	if e.attrib == nil {
		e.attrib = new(starlark.Dict)
	}
	return e.attrib
}

func (e *element) get(key, fallback bind.Value) bind.Value {
	if e.attrib != nil {
		if v := bind.Must(pyvalue.DictGet(e.attrib, key)); v != nil {
			return v
		}
	}
	return fallback
}

func (e *element) SetField(name string, v bind.Value) (err error) {
	defer bind.Catch(&err)
	switch name {
	case "tag":
		e.tag = bind.Str(v)
	case "text":
		e.text = v
	case "tail":
		e.tail = v
	default:
		return starlark.NoSuchAttrError(name)
	}
	return nil
}

func (*element) Spec() bind.Spec[*element] {
	return bind.Spec[*element]{
		Name: "xml.etree.ElementTree.Element",
		New:  bind.Def("Element(tag, attrib=None, **extra)", func(c *bind.Call) any { return newElement(c) }),
		Methods: bind.Methods[*element]{
			"tag":                    func(e *element, _ *bind.Call) any { return e.tag },
			"text":                   func(e *element, _ *bind.Call) any { return e.text },
			"tail":                   func(e *element, _ *bind.Call) any { return e.tail },
			"attrib":                 func(e *element, _ *bind.Call) any { return e.attributes() },
			"get(key, default=None)": func(e *element, c *bind.Call) any { return e.get(c.Arg("key"), c.Arg("default")) },
			"set(key, value)":        func(e *element, c *bind.Call) any { bind.Put(e.attributes(), c.Arg("key"), c.Arg("value")); return nil },
			"keys()":                 func(e *element, _ *bind.Call) any { return e.attributes().Keys() },
			"items()":                func(e *element, c *bind.Call) any { return c.Collect(c.Method(e.attributes(), "items")) },
			"append(subelement)":     func(e *element, c *bind.Call) any { e.add(elementOf(c.Arg("subelement"))); return nil },
			"clear()":                func(e *element, _ *bind.Call) any { *e = *bareElement(e.tag); return nil },
			"remove(subelement)": func(e *element, c *bind.Call) any {
				i := slices.Index(e.children, elementOf(c.Arg("subelement")))
				if i < 0 {
					bind.Raise(pyvalue.ValueError, "list.remove(x): x not in list")
				}
				e.children = slices.Delete(e.children, i, i+1)
				return nil
			},
			"iter(tag=None)": func(e *element, c *bind.Call) any {
				tag := c.StrOr("tag", "*")
				return bind.IteratorOf("_element_iterator", values(e.collect(nil, func(e *element) bool { return tag == "*" || e.tag == tag }, 0)))
			},
			"itertext()": func(e *element, _ *bind.Call) any {
				return bind.IteratorOf("_element_iterator", bind.Strings(e.texts(nil, 0)))
			},
			"findall(path, namespaces=None)":  func(e *element, c *bind.Call) any { return values(e.find(c)) },
			"iterfind(path, namespaces=None)": func(e *element, c *bind.Call) any { return bind.IteratorOf("generator", values(e.find(c))) },
			"find(path, namespaces=None)": func(e *element, c *bind.Call) any {
				if found := e.find(c); len(found) > 0 {
					return found[0]
				}
				return nil
			},
			"findtext(path, default=None, namespaces=None)": func(e *element, c *bind.Call) any {
				if found := e.find(c); len(found) > 0 {
					return textOf(found[0].text)
				}
				return c.Arg("default")
			},
		},
	}
}

func textOf(v bind.Value) string {
	if v == starlark.None {
		return ""
	}
	return bind.Str(v)
}

func checkDepth(depth int) {
	if depth > pyvalue.MaxDepth {
		bind.Raise(pyvalue.RecursionError, "elements may be nested %d deep", pyvalue.MaxDepth)
	}
}

// collect appends those of e and its descendants that are wanted, in document order.
func (e *element) collect(found []*element, wanted func(*element) bool, depth int) []*element {
	if checkDepth(depth); wanted(e) {
		found = append(found, e)
	}
	for _, child := range e.children {
		found = child.collect(found, wanted, depth+1)
	}
	return found
}

func (e *element) texts(found []string, depth int) []string {
	if checkDepth(depth); e.text.Truth() {
		found = append(found, textOf(e.text))
	}
	for _, child := range e.children {
		if found = child.texts(found, depth+1); child.tail.Truth() {
			found = append(found, textOf(child.tail))
		}
	}
	return found
}

func (e *element) indent(space string, depth int) {
	checkDepth(depth)
	pad := func(text *bind.Value, depth int) {
		if strings.TrimSpace(textOf(*text)) == "" {
			*text = starlark.String("\n" + strings.Repeat(space, depth))
		}
	}
	gap := &e.text
	for _, child := range e.children {
		pad(gap, depth+1)
		child.indent(space, depth+1)
		gap = &child.tail
	}
	if len(e.children) > 0 {
		pad(gap, depth)
	}
}

type tree struct {
	bind.Object[*tree]
	root *element
}

func (t *tree) Attr(name string) (bind.Value, error) {
	if strings.Contains(name, "find") || name == "iter" {
		return t.root.Attr(name)
	}
	return bind.Attr(t, name)
}

func (*tree) Spec() bind.Spec[*tree] {
	return bind.Spec[*tree]{
		Name: "xml.etree.ElementTree.ElementTree",
		New:  bind.Def("ElementTree(element)", func(c *bind.Call) any { return &tree{root: elementOf(c.Arg("element"))} }),
		Methods: bind.Methods[*tree]{
			"getroot()": func(t *tree, _ *bind.Call) any { return t.root },
			"write(file, encoding=None, xml_declaration=None, *, method='xml')": func(t *tree, c *bind.Call) any {
				out := serialize(c, t.root)
				if write, err := pyvalue.GetAttr(c.Arg("file"), "write"); err == nil {
					c.Invoke(write, out)
				} else {
					data, _, _ := bind.Text(out)
					files.WriteBytes(c, c.Arg("file"), data)
				}
				return nil
			},
		},
	}
}
