package text

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

var csvError = &pyvalue.Class{ClassName: "Error", Module: "_csv", Base: pyvalue.ExceptionClass}

const (
	quoteMinimal = iota
	quoteAll
	quoteNonNumeric
	quoteNone
)

const dialectOptions = "dialect='excel', *, delimiter?, quotechar='\"', escapechar=None, doublequote=True, " +
	"skipinitialspace=False, lineterminator?, quoting?, strict=False)"

// CSV returns the csv module. Go's encoding/csv drops blank rows and has no
// quoting modes, so it cannot give Python's results.
func CSV(*starlark.Thread) *pyvalue.Module {
	limit := 131072
	return bind.Module("csv", bind.Funcs{
		"reader(f, " + dialectOptions: func(c *bind.Call) any { return newReader(c) },
		"writer(f, " + dialectOptions: func(c *bind.Call) any { return newWriter(c) },
		"DictReader(f, fieldnames=None, restkey=None, restval=None, " + dialectOptions: func(c *bind.Call) any {
			r := newReader(c)
			if r.keyed = c; c.Has("fieldnames") {
				r.names = starlark.NewList(c.Items("fieldnames"))
			}
			return r
		},
		"DictWriter(f, fieldnames, restval='', extrasaction='raise', " + dialectOptions: func(c *bind.Call) any {
			if action := c.Str("extrasaction"); action != "raise" && action != "ignore" {
				bind.Raise(pyvalue.ValueError, "extrasaction (%s) must be 'raise' or 'ignore'", action)
			}
			w := newWriter(c)
			w.keyed, w.names = c, starlark.NewList(c.Items("fieldnames"))
			return w
		},
		"field_size_limit(new_limit=None)": func(c *bind.Call) any {
			old := limit
			limit = c.IntOr("new_limit", limit)
			return old
		},
	}, bind.Values{
		"Error": csvError, "excel": "excel", "excel_tab": "excel-tab", "unix_dialect": "unix",
		"QUOTE_MINIMAL": quoteMinimal, "QUOTE_ALL": quoteAll, "QUOTE_NONNUMERIC": quoteNonNumeric, "QUOTE_NONE": quoteNone,
	})
}

// dialect has -1 for a character that is not set.
type dialect struct {
	delimiter, quote, escape       rune
	lineEnd                        string
	quoting                        int
	doubleQuote, skipSpace, strict bool
}

func newDialect(c *bind.Call) dialect {
	d, ok := map[string]dialect{
		"excel": {delimiter: ',', lineEnd: "\r\n"}, "excel-tab": {delimiter: '\t', lineEnd: "\r\n"},
		"unix": {delimiter: ',', lineEnd: "\n", quoting: quoteAll},
	}[c.Str("dialect")]
	if !ok {
		bind.Raise(csvError, "unknown dialect")
	}
	char := func(name string, fallback rune) rune {
		if !c.Has(name) {
			return fallback
		}
		if size(c.Str(name)) != 1 {
			bind.Raise(pyvalue.TypeError, `"%s" must be a 1-character string`, name)
		}
		return []rune(c.Str(name))[0]
	}
	d.delimiter, d.quote, d.escape = char("delimiter", d.delimiter), char("quotechar", -1), char("escapechar", -1)
	d.lineEnd, d.quoting = c.StrOr("lineterminator", d.lineEnd), c.IntOr("quoting", d.quoting)
	d.doubleQuote, d.skipSpace, d.strict = c.Bool("doublequote"), c.Bool("skipinitialspace"), c.Bool("strict")
	if d.quoting < quoteMinimal || d.quoting > quoteNone {
		bind.Raise(pyvalue.TypeError, `bad "quoting" value`)
	}
	if d.quote < 0 {
		d.quoting = quoteNone
	}
	return d
}

// csvWriter is a writer, or a DictWriter if keyed, the call that made it, is set.
type csvWriter struct {
	bind.Object[*csvWriter]
	dialect
	write bind.Value
	keyed *bind.Call
	names *starlark.List
}

func newWriter(c *bind.Call) *csvWriter {
	return &csvWriter{dialect: newDialect(c), write: bind.Must(pyvalue.GetAttr(c.Arg("f"), "write"))}
}

func (w *csvWriter) Attr(name string) (bind.Value, error) {
	if w.keyed == nil && !strings.HasPrefix(name, "writerow") {
		return nil, nil
	}
	return bind.Attr(w, name)
}

func (*csvWriter) Spec() bind.Spec[*csvWriter] {
	return bind.Spec[*csvWriter]{Name: "_csv.writer", Methods: bind.Methods[*csvWriter]{
		"fieldnames":    func(w *csvWriter, _ *bind.Call) any { return w.names },
		"writeheader()": func(w *csvWriter, c *bind.Call) any { return w.writeCells(c, c.Collect(w.names)) },
		"writerow(row)": func(w *csvWriter, c *bind.Call) any { return w.writeCells(c, w.cells(c, c.Arg("row"))) },
		"writerows(rows)": func(w *csvWriter, c *bind.Call) any {
			c.Each(c.Arg("rows"), func(row bind.Value) { w.writeCells(c, w.cells(c, row)) })
			return nil
		},
	}}
}

func (w *csvWriter) cells(c *bind.Call, row bind.Value) []bind.Value {
	if w.keyed == nil {
		return c.Collect(row)
	}
	get, cells := bind.Must(pyvalue.GetAttr(row, "get")), c.Collect(w.names)
	if w.keyed.Str("extrasaction") == "raise" {
		extras := slices.DeleteFunc(c.Collect(row), func(key bind.Value) bool { return bind.Must(pyvalue.Contains(c.Thread, w.names, key)) })
		if list := pyvalue.Repr(starlark.NewList(extras)); len(extras) > 0 {
			bind.Raise(pyvalue.ValueError, "dict contains fields not in fieldnames: %s", list[1:len(list)-1])
		}
	}
	for i, name := range cells {
		cells[i] = c.Invoke(get, name, w.keyed.Arg("restval"))
	}
	return cells
}

func (w *csvWriter) writeCells(c *bind.Call, cells []bind.Value) bind.Value {
	fields := make([]string, len(cells))
	for i, cell := range cells {
		fields[i] = w.field(cell, len(cells) == 1)
	}
	return c.Invoke(w.write, starlark.String(strings.Join(fields, string(w.delimiter))+w.lineEnd))
}

func (w *csvWriter) field(cell bind.Value, alone bool) string {
	text := pyvalue.Str(cell)
	if cell == starlark.None {
		text = ""
	}
	_, numeric := pyvalue.AsFloat(cell)
	quoted := w.quoting == quoteAll || w.quoting == quoteNonNumeric && !numeric || alone && text == ""
	var out strings.Builder
	for _, r := range text {
		switch {
		case r != w.delimiter && r != w.quote && r != w.escape && r != '\n' && r != '\r' && !strings.ContainsRune(w.lineEnd, r):
		case w.quoting == quoteNone || r == w.escape || r == w.quote && !w.doubleQuote:
			if w.escape < 0 {
				bind.Raise(csvError, "need to escape, but no escapechar set")
			}
			out.WriteRune(w.escape)
		case r == w.quote:
			out.WriteRune(r)
			fallthrough
		default:
			quoted = true
		}
		out.WriteRune(r)
	}
	if !quoted {
		return out.String()
	}
	if w.quoting == quoteNone {
		bind.Raise(csvError, "single empty field record must be quoted")
	}
	return string(w.quote) + out.String() + string(w.quote)
}
