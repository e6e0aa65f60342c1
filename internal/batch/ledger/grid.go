package ledger

import (
	"bytes"
	"encoding/csv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/batch/item"
)

// plainColumn holds a returned value that is not a dict.
const plainColumn = "value"

// grid turns results into CSV rows. Its columns are in order of first appearance.
type grid struct {
	sep   rune
	names []string
	index map[string]int
}

// rows gives a row for a dict, a row for each element of a list, and none for
// None or a failure. It adds the columns that it has not met before.
func (g *grid) rows(result item.Result) (rows [][]string) {
	if !result.OK {
		return nil
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(result.Value), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if dec.PeekKind() == '[' {
		_, _ = dec.ReadToken() // here and below: a result's value is valid JSON
	}
	for kind := dec.PeekKind(); kind != ']' && kind != 0; kind = dec.PeekKind() {
		var row []string
		switch kind {
		case 'n':
			_ = dec.SkipValue()
		case '{':
			for _, _ = dec.ReadToken(); dec.PeekKind() == '"'; {
				name, _ := dec.ReadToken()
				row = g.readCell(row, name.String(), dec)
			}
			_, _ = dec.ReadToken()
		default:
			row = g.readCell(row, plainColumn, dec)
		}
		if row != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

func (g *grid) readCell(row []string, name string, dec *jsontext.Decoder) []string {
	at, ok := g.index[name]
	if !ok {
		at = len(g.names)
		g.index[name], g.names = at, append(g.names, name)
	}
	row = append(row, make([]string, max(0, at+1-len(row)))...)
	switch value, _ := dec.ReadValue(); value.Kind() {
	case 'n':
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value)
		row[at] = defuse(string(text))
	default:
		row[at] = string(value)
	}
	return row
}

func (g *grid) appendHeader(lines []byte, width int) []byte {
	header := make([]string, width)
	for i := range header {
		header[i] = defuse(g.names[i])
	}
	return g.appendRows(lines, [][]string{header}, width)
}

func (g *grid) appendRows(lines []byte, rows [][]string, width int) []byte {
	out := bytes.NewBuffer(lines)
	w := csv.NewWriter(out)
	w.Comma = g.sep
	for _, row := range rows {
		row = append(row, make([]string, max(0, width-len(row)))...)[:width]
		if width == 1 && row[0] == "" {
			out.WriteString("\"\"\n") // readers skip a blank line
			continue
		}
		_ = w.Write(row) // a bytes.Buffer does not fail
		w.Flush()
	}
	return out.Bytes()
}

// defuse puts an apostrophe before text that a spreadsheet would run as a
// formula. A plain negative number is no formula.
func defuse(cell string) string {
	visible := strings.TrimLeftFunc(cell, func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsGraphic(c) })
	formula := strings.IndexAny(visible, "=+-@＝＋－＠") == 0 || strings.IndexAny(cell, "\t\r") == 0
	if number := jsontext.Value(cell); !formula || cell[0] == '-' && number.IsValid() {
		return cell
	}
	return "'" + cell
}
