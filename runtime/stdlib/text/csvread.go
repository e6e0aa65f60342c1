package text

import (
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// place is where in a record the reader is.
type place uint8

const (
	beforeField place = iota
	inBare
	inQuotes
	afterQuote
	afterRecord
)

// csvReader is a reader, or a DictReader if keyed, the call that made it, is set.
type csvReader struct {
	bind.Object[*csvReader]
	dialect
	lines   pyvalue.Next
	lineNum int
	keyed   *bind.Call
	names   bind.Value
	run     *pyvalue.Run

	place           place
	escaped, quoted bool
	field           []byte
	cells           []bind.Value
}

func newReader(c *bind.Call) *csvReader {
	return &csvReader{dialect: newDialect(c), lines: bind.Must(pyvalue.Iter(c.Arg("f"))), run: pyvalue.RunOf(c.Thread)}
}

func (*csvReader) Spec() bind.Spec[*csvReader] {
	return bind.Spec[*csvReader]{Name: "_csv.reader", Methods: bind.Methods[*csvReader]{
		"line_num":   func(r *csvReader, _ *bind.Call) any { return r.lineNum },
		"fieldnames": func(r *csvReader, _ *bind.Call) any { return r.header(&bind.Call{Thread: r.run.Current()}) },
	}}
}

func (r *csvReader) Attr(name string) (bind.Value, error) {
	if r.keyed == nil && name == "fieldnames" {
		return nil, nil
	}
	return bind.Attr(r, name)
}

func (r *csvReader) SetField(name string, v bind.Value) error {
	if r.keyed == nil || name != "fieldnames" {
		return starlark.NoSuchAttrError(name)
	}
	r.names = v
	return nil
}

func (r *csvReader) header(c *bind.Call) bind.Value {
	if r.names == nil && r.record(c) {
		r.names = starlark.NewList(r.cells)
	}
	return r.names
}

func (r *csvReader) Next(thread *starlark.Thread) (v bind.Value, err error) {
	defer bind.Catch(&err)
	c := &bind.Call{Thread: thread}
	for (r.keyed == nil || r.header(c) != nil) && r.record(c) {
		if r.keyed == nil {
			return starlark.NewList(r.cells), nil
		}
		if len(r.cells) > 0 {
			return r.asDict(c.Collect(r.names)), nil
		}
	}
	return nil, nil
}

func (r *csvReader) asDict(names []bind.Value) bind.Value {
	row := starlark.NewDict(len(names))
	for i, name := range names {
		if i < len(r.cells) {
			bind.Put(row, name, r.cells[i])
		} else {
			bind.Put(row, name, r.keyed.Arg("restval"))
		}
	}
	if len(r.cells) > len(names) {
		bind.Put(row, r.keyed.Arg("restkey"), r.cells[len(names):])
	}
	return row
}

// record reads the next record into cells, and reports whether there was one.
func (r *csvReader) record(c *bind.Call) bool {
	r.place, r.escaped, r.quoted, r.field, r.cells = beforeField, false, false, r.field[:0], nil
	for open := false; r.place != afterRecord; open = true {
		v := bind.Must(r.lines(c.Thread))
		if v == nil && open && r.strict {
			bind.Raise(csvError, "unexpected end of data")
		} else if v == nil {
			r.endField(c, afterRecord)
			return open
		}
		line, ok := pyvalue.AsString(v)
		if !ok {
			bind.Raise(csvError, "iterator should return strings, not %s (the file should be opened in text mode)", pyvalue.TypeName(v))
		}
		if r.lineNum++; !open && strings.Trim(line, "\r\n") == "" {
			return true
		}
		r.takeLine(c, line)
	}
	return true
}

func (r *csvReader) takeLine(c *bind.Call, line string) {
	for _, char := range line {
		r.take(c, char)
	}
	bind.CheckSize(len(r.field), pyvalue.MaxBytes)
	switch {
	case r.escaped:
		r.take(c, '\n')
	case r.place != inQuotes && r.place != afterRecord && strings.TrimRight(line, "\r\n") == line: // an escaped line end goes on
		r.endField(c, afterRecord)
	}
}

func (r *csvReader) take(c *bind.Call, char rune) {
	isQuote, isEnd := char == r.quote && r.quoting != quoteNone, char == '\n' || char == '\r'
	switch {
	case r.place == afterRecord:
		if !isEnd {
			bind.Raise(csvError, "new-line character seen in unquoted field - do you need to open the file with newline=''?")
		}
	case r.escaped:
		r.field, r.escaped = utf8.AppendRune(r.field, char), false
		r.place = max(r.place, inBare)
	case char == r.escape && r.place != afterQuote:
		r.escaped = true
	case isQuote && r.place == inQuotes && r.doubleQuote:
		r.place = afterQuote
	case isQuote && r.place == inQuotes:
		r.place = inBare
	case r.place == inQuotes, isQuote && r.place == afterQuote:
		r.field, r.place = utf8.AppendRune(r.field, char), inQuotes
	case isQuote && r.place == beforeField:
		r.place, r.quoted = inQuotes, true
	case char == ' ' && r.place == beforeField && r.skipSpace:
	case isEnd:
		r.endField(c, afterRecord)
	case char == r.delimiter:
		r.endField(c, beforeField)
	case r.place == afterQuote && r.strict:
		bind.Raise(csvError, "'%c' expected after '%c'", r.delimiter, r.quote)
	default:
		r.field, r.place = utf8.AppendRune(r.field, char), inBare
	}
}

func (r *csvReader) endField(c *bind.Call, next place) {
	cell := bind.ToValue(string(r.field))
	if r.quoting == quoteNonNumeric && !r.quoted && len(r.field) > 0 {
		cell = c.Invoke(pyvalue.FloatClass, cell)
	}
	r.cells, r.field, r.place, r.quoted = append(r.cells, cell), r.field[:0], next, false
}
