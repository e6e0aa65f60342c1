package input

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/batch/item"
)

// headRows is how many rows are looked at to find the separator and the header.
const headRows = 20

// row is a record with its cells trimmed and the empty ones at its end dropped.
type row struct {
	cells []string
	line  int
}

// table reads each row as a dict of strings, named by the header.
func (r *reader) table() error {
	head := r.peek(headRows)
	if len(head) == 0 {
		return r.lines()
	}
	sep, declared := declaredSeparator(head[0])
	if !declared {
		sep = separator(head)
	}
	records := newRecords(&valueLimit{r: r}, sep)
	var ahead []row
	next := func() (row, error) {
		if len(ahead) == 0 {
			return r.nextRow(records)
		}
		first := ahead[0]
		ahead = ahead[1:]
		return first, nil
	}
	for range headRows {
		one, err := r.nextRow(records)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		ahead = append(ahead, one)
	}
	if declared {
		ahead = ahead[1:]
	}
	if len(ahead) == 0 {
		return nil
	}
	at := headerAt(ahead)
	if at > 0 {
		r.notef("line %d is the header; the text above it is skipped", ahead[at].line)
	}
	if isData(ahead[at]) {
		if slices.ContainsFunc(ahead[at:], func(one row) bool { return len(one.cells) > 1 }) {
			return r.errorAt(ahead[at].line, "the first row holds data, not column names").
				WithHint("add a header row, or take each line as it is with --input-format lines")
		}
		r.notef("there is no header, so each item is a string")
		ahead = ahead[at:]
		return r.rows(nil, next)
	}
	header := ahead[at]
	ahead = ahead[at+1:]
	for i, name := range header.cells {
		if name != "" && slices.Contains(header.cells[:i], name) {
			return r.errorAt(header.line, "two columns are named %q", name).WithHint("rename one")
		}
	}
	return r.rows(header.cells, next)
}

// rows yields the rest of the table. With no header it has a single column.
func (r *reader) rows(header []string, next func() (row, error)) error {
	for {
		one, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch {
		case len(one.cells) > max(1, len(header)):
			return r.errorAt(one.line, "the row has %d cells, but the table has %d columns", len(one.cells), max(1, len(header))).
				WithHint("put quotes round a cell that holds the separator, or name every column")
		case header == nil:
			err = r.yieldText(one.line, one.cells[0])
		case !slices.Equal(one.cells, header): // joined files repeat their header
			if slices.Contains([]string{"total", "totals", "grand total", "subtotal", "sum"}, strings.ToLower(one.cells[0])) {
				r.notef("line %d looks like a total, but is run as an item; delete it if it is none", one.line)
			}
			err = r.yieldRow(header, one)
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) yieldRow(header []string, one row) error {
	text := []byte{'{'}
	for i, name := range header {
		cell := ""
		if i < len(one.cells) {
			cell = one.cells[i]
		}
		if name == "" && cell == "" {
			continue
		} else if name == "" {
			name = fmt.Sprintf("column_%d", i+1)
		}
		if len(text) > 1 {
			text = append(text, ',')
		}
		text, _ = jsontext.AppendQuote(text, name) // the text was checked as it was decoded
		text, _ = jsontext.AppendQuote(append(text, ':'), cell)
	}
	it, err := item.New(append(text, '}'))
	if err != nil {
		return r.errorAt(one.line, "%v", err)
	}
	return r.yield(it)
}

// nextRow returns the next row that is not blank.
func (r *reader) nextRow(records *csv.Reader) (row, error) {
	for {
		r.sinceValue = 0
		cells, err := records.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok && r.text.err == nil {
			return row{}, r.errorAt(bad.StartLine, "%v", bad.Err).
				WithHint(`a cell that holds a quote is written in quotes, with that quote doubled: "a 5"" nail"`)
		} else if errors.Is(err, io.EOF) {
			return row{}, err
		} else if r.text.err != nil && err != nil {
			return row{}, r.unreadable(r.text.err)
		} else if err != nil {
			return row{}, r.unreadable(err)
		}
		if cells = trimCells(cells); len(cells) > 1 || len(cells) == 1 && !isFence(cells[0]) {
			line, _ := records.FieldPos(0)
			return row{cells, line}, nil
		}
	}
}

func newRecords(from io.Reader, sep rune) *csv.Reader {
	records := csv.NewReader(from)
	records.Comma, records.FieldsPerRecord, records.TrimLeadingSpace = sep, -1, sep != '\t'
	return records
}

func trimCells(cells []string) []string {
	for i := range cells {
		cells[i] = strings.Trim(cells[i], " \t\n\u00a0\ufeff")
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func splitRow(line string, sep rune) []string {
	records := newRecords(strings.NewReader(line), sep)
	records.LazyQuotes = true
	cells, _ := records.Read()
	if cells = trimCells(cells); len(cells) == 0 {
		return []string{""}
	}
	return cells
}

// declaredSeparator reads Excel's "sep=;" line.
func declaredSeparator(line string) (rune, bool) {
	rest, ok := strings.CutPrefix(strings.ToLower(strings.Trim(line, `" `)), "sep=")
	if !ok || len(rest) != 1 || !strings.Contains(",;\t|", rest) {
		return 0, false
	}
	return rune(rest[0]), true
}

// separator is the one that splits the most lines into as many cells as some
// line above them that could be the header.
func separator(lines []string) rune {
	best, bestScore := ',', 0
	for _, sep := range ",;\t|" {
		score, widths := 0, map[int]bool{}
		for _, line := range lines {
			records := newRecords(strings.NewReader(line), sep)
			cells, _ := records.Read()
			if len(cells) > 1 && (widths[len(cells)] || !isData(row{cells: cells})) {
				widths[len(cells)] = true
				score += 100 + min(len(cells), 50)
			}
		}
		if score > bestScore {
			best, bestScore = sep, score
		}
	}
	return best
}

// headerAt passes over a title. The header is the row that names a column
// "url", or else the first that is as wide as the table.
func headerAt(rows []row) int {
	filled := func(one row) int {
		return len(slices.DeleteFunc(slices.Clone(one.cells), func(cell string) bool { return cell == "" }))
	}
	width := len(slices.MaxFunc(rows, func(a, b row) int { return len(a.cells) - len(b.cells) }).cells)
	// A date above a wider table is part of its title.
	firstData := slices.IndexFunc(rows, func(one row) bool {
		return isData(one) && (len(one.cells) > 1 || width == 1 || strings.Contains(one.cells[0], "://"))
	})
	if firstData == 0 {
		return 0
	} else if firstData > 0 {
		rows = rows[:firstData]
	}
	if at := slices.IndexFunc(rows, func(one row) bool { return slices.ContainsFunc(one.cells, namesURLs) }); at >= 0 {
		return at
	}
	widest := slices.MaxFunc(rows, func(a, b row) int { return len(a.cells) - len(b.cells) })
	for i, one := range rows {
		if len(one.cells) == len(widest.cells) && (filled(one) > 1 || filled(widest) == 1 || i+1 == len(rows)) {
			if len(widest.cells) > 1 && filled(rows[0]) > 1 && allNames(rows[0].cells) && i > 0 && !allNames(one.cells) {
				return 0 // not a title: a header, with a row below it that is too wide
			}
			if filled(one) < len(one.cells) && i+2 < len(rows) && len(rows[i+1].cells) == len(one.cells) && allNames(rows[i+1].cells) && !allNames(rows[i+2].cells) {
				return i + 1 // the row above only groups the columns
			}
			return i
		}
	}
	return 0
}

// isData reports whether a row cannot be a header: it holds a URL, or nothing
// but numbers and mail addresses.
func isData(one row) bool {
	isURL := func(cell string) bool {
		return strings.HasPrefix(cell, "http://") || strings.HasPrefix(cell, "https://") || strings.HasPrefix(cell, "www.")
	}
	mayBeName := func(cell string) bool {
		return strings.ContainsFunc(cell, unicode.IsLetter) && !strings.Contains(cell, "@")
	}
	return slices.ContainsFunc(one.cells, isURL) || !slices.ContainsFunc(one.cells, mayBeName)
}
