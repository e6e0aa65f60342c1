package etree

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

type prefixesKey struct{}

// prefixesOf returns the run's registered prefixes, by namespace.
func prefixesOf(c *bind.Call) map[string]string {
	return pyvalue.Local(c.Thread, prefixesKey{}, func() map[string]string {
		return map[string]string{
			"http://www.w3.org/1999/xhtml": "html", "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf",
			"http://schemas.xmlsoap.org/wsdl/": "wsdl", "http://www.w3.org/2001/XMLSchema": "xs",
			"http://www.w3.org/2001/XMLSchema-instance": "xsi", "http://purl.org/dc/elements/1.1/": "dc",
		}
	})
}

type writer struct {
	out              strings.Builder
	known, used      map[string]string
	inText, inQuotes *strings.Replacer
}

// serialize gives a str for the encoding "unicode", and else bytes.
func serialize(c *bind.Call, e *element) bind.Value {
	encoding := c.StrOr("encoding", "us-ascii")
	var text string
	switch c.Str("method") {
	case "text":
		text = strings.Join(e.texts(nil, 0), "") + textOf(e.tail)
	case "xml":
		text = markup(c, e)
		if c.Bool("xml_declaration") || !c.Has("xml_declaration") && !slices.Contains([]string{"utf-8", "us-ascii", "unicode"}, strings.ToLower(encoding)) {
			text = "<?xml version='1.0' encoding='" + strings.Replace(encoding, "unicode", "utf-8", 1) + "'?>\n" + text
		}
	default:
		bind.Raise(pyvalue.ValueError, "method must be 'xml' or 'text'")
	}
	if strings.EqualFold(encoding, "unicode") {
		return starlark.String(text)
	}
	return starlark.Bytes(bind.Codec{Encoding: encoding, Errors: "xmlcharrefreplace"}.Encode(text))
}

// markup writes e twice: the first pass finds the namespaces that its tag must declare.
func markup(c *bind.Call, e *element) string {
	escapes := []string{"&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\r", "&#13;", "\n", "&#10;", "\t", "&#09;"}
	w := writer{known: prefixesOf(c), used: map[string]string{}, inText: strings.NewReplacer(escapes[:6]...), inQuotes: strings.NewReplacer(escapes...)}
	if w.element(e, 0); len(w.used) > 0 {
		w.out.Reset()
		w.element(e, 0)
	}
	return w.out.String()
}

func (w *writer) name(name string) string {
	space, local := splitName(name)
	if space == "" {
		return local
	}
	if space == xmlNamespace {
		return "xml:" + local
	}
	if _, ok := w.used[space]; !ok {
		prefix, ok := w.known[space]
		if !ok {
			prefix = fmt.Sprint("ns", len(w.used))
		}
		w.used[space] = prefix
	}
	return strings.TrimPrefix(w.used[space]+":"+local, ":")
}

func (w *writer) attribute(name, value string) {
	w.out.WriteString(" " + name + `="` + w.inQuotes.Replace(value) + `"`)
}

func (w *writer) element(e *element, depth int) {
	checkDepth(depth)
	tag := w.name(e.tag)
	if w.out.WriteString("<" + tag); depth == 0 {
		for _, space := range slices.SortedFunc(maps.Keys(w.used), func(a, b string) int { return strings.Compare(w.used[a], w.used[b]) }) {
			w.attribute(strings.TrimSuffix("xmlns:"+w.used[space], ":"), space)
		}
	}
	if e.attrib != nil {
		for name, value := range e.attrib.Entries() {
			w.attribute(w.name(bind.Str(name)), bind.Str(value))
		}
	}
	if textOf(e.text) == "" && len(e.children) == 0 {
		w.out.WriteString(" />")
	} else {
		w.out.WriteString(">" + w.inText.Replace(textOf(e.text)))
		for _, child := range e.children {
			w.element(child, depth+1)
		}
		w.out.WriteString("</" + tag + ">")
	}
	w.out.WriteString(w.inText.Replace(textOf(e.tail)))
	bind.CheckSize(w.out.Len(), pyvalue.MaxBytes)
}
