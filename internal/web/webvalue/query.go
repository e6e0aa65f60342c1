package webvalue

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"golang.org/x/net/html"

	"bexec/internal/pyvalue"
	"bexec/internal/web/markup"
)

// unpacker binds a call's arguments, as pyvalue.Unpack does.
type unpacker func(params ...any) error

func (e *Element) methodNamed(name string) func(*starlark.Thread, unpacker) (starlark.Value, error) {
	switch name {
	case "select":
		return e.matching(func(nodes []*html.Node) starlark.Value { return e.list(nodes) })
	case "count":
		return e.matching(func(nodes []*html.Node) starlark.Value { return starlark.MakeInt(len(nodes)) })
	case "select_one":
		return e.selectOne
	case "attr", "get":
		return e.attribute
	case "get_attr":
		return e.getAttr
	case "get_text":
		return e.reading(markup.Text)
	case "get_html":
		return e.reading(markup.InnerHTML)
	case "extract":
		return e.extract
	case "extract_table":
		return e.extractTable
	case "tables":
		return e.tables
	}
	return nil
}

func (e *Element) matching(give func([]*html.Node) starlark.Value) func(*starlark.Thread, unpacker) (starlark.Value, error) {
	return func(_ *starlark.Thread, unpack unpacker) (starlark.Value, error) {
		var css string
		if err := unpack("selector", &css); err != nil {
			return nil, err
		}
		nodes, err := e.doc.Select(e.node, css)
		return give(nodes), err
	}
}

func (e *Element) selectOne(_ *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	var css string
	if err := unpack("selector", &css); err != nil {
		return nil, err
	}
	n, err := e.doc.SelectOne(e.node, css)
	return e.at(n), err
}

// need returns the first match, or e's own node for no selector.
func (e *Element) need(css string) (*html.Node, error) {
	if strings.TrimSpace(css) == "" {
		return e.node, nil
	}
	n, err := e.doc.SelectOne(e.node, css)
	if n == nil && err == nil {
		err = pyvalue.Errorf(pyvalue.ElementError, "nothing in this HTML matches %q", css).
			WithHint("select_one gives None instead; if scripts draw the element, open the page with goto_url")
	}
	return n, err
}

func (e *Element) reading(read func(*html.Node) string) func(*starlark.Thread, unpacker) (starlark.Value, error) {
	return func(_ *starlark.Thread, unpack unpacker) (starlark.Value, error) {
		var css string
		var alwaysDone bool
		if err := unpack("selector??", &css, "strip?", &alwaysDone); err != nil {
			return nil, err
		}
		n, err := e.need(css)
		if err != nil {
			return nil, err
		}
		return starlark.String(read(n)), nil
	}
}

func (e *Element) attribute(_ *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	var name string
	var fallback starlark.Value = starlark.None
	if err := unpack("name", &name, "default?", &fallback); err != nil {
		return nil, err
	}
	return e.attributeOf(e.node, name, fallback), nil
}

func (e *Element) getAttr(_ *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	var css, name string
	if err := unpack("selector", &css, "name", &name); err != nil {
		return nil, err
	}
	n, err := e.need(css)
	if err != nil {
		return nil, err
	}
	return e.attributeOf(n, name, starlark.None), nil
}

func (e *Element) attributeOf(n *html.Node, name string, fallback starlark.Value) starlark.Value {
	if value, has := e.doc.Read(n, name); has {
		return starlark.String(value)
	}
	return fallback
}

func (e *Element) extract(thread *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	var css string
	var given starlark.Value = starlark.String("")
	if err := unpack("selector", &css, "fields??", &given); err != nil {
		return nil, err
	}
	names, fields, err := readFields(thread, given)
	if err != nil {
		return nil, err
	}
	rows, err := e.doc.Extract(e.node, css, fields)
	results := make([]starlark.Value, len(rows))
	for i, row := range rows {
		if names == nil {
			results[i] = textOrNone(row[0])
		} else {
			results[i] = record(names, row, textOrNone)
		}
	}
	return starlark.NewList(results), err
}

// readFields takes a dict of names to fields, a list of fields that name
// themselves, or one field, for which names is nil.
func readFields(thread *starlark.Thread, given starlark.Value) (names, fields []string, err error) {
	if field, ok := pyvalue.AsString(given); ok {
		return nil, []string{field}, nil
	}
	names = []string{}
	dict, named := pyvalue.Unwrap(given).(*starlark.Dict)
	err = pyvalue.Iterate(thread, given, func(key starlark.Value) error {
		value := key
		if named {
			value, _, _ = dict.Get(key)
		}
		name, nameOK := pyvalue.AsString(key)
		field, fieldOK := pyvalue.AsString(value)
		if !nameOK || !fieldOK {
			return pyvalue.Errorf(pyvalue.TypeError, "extract() needs fields made of strs, not %s: %s", pyvalue.Repr(key), pyvalue.Repr(value)).
				WithHint(`write {"name": "h2", "link": "a@href"}`)
		}
		names, fields = append(names, name), append(fields, field)
		return nil
	})
	return names, fields, err
}

func textOrNone(text *string) starlark.Value {
	if text == nil {
		return starlark.None
	}
	return starlark.String(*text)
}

func textValue(text string) starlark.Value { return starlark.String(text) }

func record[T any](names []string, values []T, convert func(T) starlark.Value) *starlark.Dict {
	d := starlark.NewDict(len(names))
	for i, name := range names {
		put(d, name, convert(values[i]))
	}
	return d
}

func (e *Element) extractTable(_ *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	var css string
	if err := unpack("selector??", &css); err != nil {
		return nil, err
	}
	n, err := e.need(css)
	if err == nil && n.Data != "table" {
		n, err = (&Element{doc: e.doc, node: n}).need("table")
	}
	if err != nil {
		return nil, err
	}
	return tableRows(n)
}

func (e *Element) tables(_ *starlark.Thread, unpack unpacker) (starlark.Value, error) {
	css := "table"
	if err := unpack("selector??", &css); err != nil {
		return nil, err
	}
	nodes, err := e.doc.Select(e.node, css)
	var all []starlark.Value
	for _, n := range slices.DeleteFunc(nodes, func(n *html.Node) bool { return n.Data != "table" }) {
		rows, err := tableRows(n)
		if err != nil {
			return nil, err
		}
		all = append(all, rows)
	}
	return starlark.NewList(all), err
}

// tableRows gives dicts by column name, or lists if the table names no columns.
func tableRows(table *html.Node) (starlark.Value, error) {
	grid, err := markup.NewGrid(table)
	if err != nil {
		return nil, err
	}
	keys := grid.Keys()
	var rows []starlark.Value
	for _, row := range markup.Cells(grid.Body, markup.Text) {
		if len(grid.Head) > 0 {
			rows = append(rows, record(keys, row, textValue))
			continue
		}
		rows = append(rows, starlark.NewList(pyvalue.Values(row, textValue)))
	}
	return starlark.NewList(rows), nil
}
