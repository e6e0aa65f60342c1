package page

import (
	"context"

	"bexec/internal/fault"
	"bexec/internal/notice"
	"bexec/internal/web/markup"
)

var (
	extractLibrary = embedded("extract.js", "see/extract.js")
	tableLibrary   = embedded("table.js", "see/table.js")
)

// Row has a value for each field: nil where its element or attribute is missing.
type Row []*string

// field is the Field of see/extract.js.
type field struct {
	CSS       string `json:"css"`
	Attribute string `json:"attr"`
}

func parseFields(sources []string) []field {
	fields := make([]field, len(sources))
	for i, source := range sources {
		fields[i].CSS, fields[i].Attribute = markup.SplitField(source)
	}
	return fields
}

// Extract reads the fields, each "css" or "css@attr", of every row that the target matches.
func (f *Frame) Extract(ctx context.Context, rows Target, fields []string) ([]Row, error) {
	var result struct {
		Rows    []Row  `json:"rows"`
		Hidden  int    `json:"hidden"`
		Invalid string `json:"invalid"`
	}
	err := f.Tab.untilFilled(ctx, func() (bool, error) {
		_, err := f.OnElements(ctx, rows, ElementCall{Fn: "extractShown", Library: extractLibrary(), Args: []any{parseFields(fields)}}, &result)
		return len(result.Rows) == 0 && result.Invalid == "", err
	})
	if result.Invalid != "" {
		return nil, fault.New(fault.Value, "%q in the fields is not a valid CSS selector", result.Invalid).WithHint(`a field is "css" for text or "css@attr"`)
	}
	if result.Hidden > 0 {
		notice.Add(ctx, "%s also matches %d hidden elements, which were left out", rows, result.Hidden)
	}
	return result.Rows, err
}

// Table returns a table's column names, which are nil if it has none, and its other rows.
func (r Reader) Table(ctx context.Context) (columns []string, rows [][]string, err error) {
	err = r.Frame.Tab.untilFilled(ctx, func() (_ bool, err error) {
		columns, rows, err = r.tableNow(ctx)
		return len(rows) == 0, err
	})
	return columns, rows, err
}

func (r Reader) tableNow(ctx context.Context) (columns []string, rows [][]string, err error) {
	source, err := readFact[string](ctx, r, tableLibrary(), "readTable")
	if err != nil {
		return nil, nil, err
	}
	doc, err := markup.Parse(source, "")
	if err != nil {
		return nil, nil, err
	}
	grid, err := markup.NewGrid(markup.First(doc.Root, "table"))
	if err != nil {
		return nil, nil, err
	}
	if len(grid.Head) > 0 {
		columns = grid.Keys()
	}
	return columns, markup.Cells(grid.Body, markup.Text), nil
}
