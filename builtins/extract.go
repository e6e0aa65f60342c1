package builtins

import (
	"bytes"
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
	"bexec/internal/guard"
	"bexec/internal/lenient"
	"bexec/internal/page"
)

func extractHelpers() []*Helper {
	return []*Helper{
		inDaemon(Doc{
			Name: "extract", Class: guard.Get,
			Summary: "Returns a dict of fields for each element that matches.",
			Details: `A field is "css" for visible text or "css@attr", looked for inside the row; "" and "@attr" read the row itself. ` +
				"href and src are absolute, and what is missing is None. One field instead of a dict gives a list of strings. " +
				"Hidden rows are left out, with a notice, unless every field is an attribute.",
			Example: `rows = extract(".product", {"name": "h3", "price": ".price", "link": "a@href"})`,
		}, extractRows),
		inDaemon(Doc{
			Name: "extract_table", Class: guard.Get,
			Summary: "Returns a table's rows as dicts by column name, or as lists if it has no header.",
			Details: "It reads ARIA grids too. A spanning cell is repeated, stacked headers are joined with a space, " +
				"an empty one is column_N, and a repeated one gets _2. Hidden rows and cells are left out.",
			Example: `rows = extract_table("#orders")`,
		}, reads(extractTable)),
		inDaemon(Doc{
			Name: "scroll_collect", Class: guard.Scroll,
			Summary: "Scrolls a list from top to end and extracts its rows, including those that a virtual list discards.",
			Details: "Fields are as for extract. Rows with the same key are one row; without a key, rows are told apart by their values and place. " +
				"It ends when scrolling brings no more rows, and leaves a notice if it stops at the limit instead.",
			Example: `rows = scroll_collect(".row", {"id": "@data-id", "title": ".title"}, key="id")`,
		}, scrollCollect),
	}
}

// rowFields is a dict of names to fields, a list of fields that name themselves, or one field, which has no name.
type rowFields struct{ names, sources []string }

func (f *rowFields) UnmarshalJSON(data []byte) (err error) {
	switch jsontext.Value(data).Kind() {
	case '"':
		f.sources = make([]string, 1)
		err = lenient.Unmarshal(data, &f.sources[0])
	case '{':
		err = f.readDict(data)
	default:
		err = lenient.Unmarshal(data, &f.sources)
		f.names = f.sources
	}
	if err != nil || len(f.sources) == 0 {
		return fault.New(fault.Type, "fields must be a dict of strs, a list of strs or one str").WithHint(`write {"name": "h2", "link": "a@href"}`)
	}
	return nil
}

// readDict keeps the order of the keys.
func (f *rowFields) readDict(data []byte) error {
	var sources map[string]string
	if err := lenient.Unmarshal(data, &sources); err != nil {
		return err
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(data), jsontext.AllowInvalidUTF8(true))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if _, index := decoder.StackIndex(decoder.StackDepth()); token.Kind() == '"' && index%2 == 1 {
			f.names, f.sources = append(f.names, token.String()), append(f.sources, sources[token.String()])
		}
	}
	return nil
}

func (f rowFields) shape(rows []page.Row) []any {
	shaped := make([]any, len(rows))
	for i, row := range rows {
		if shaped[i] = (namedRow[*string]{f.names, row}); f.names == nil {
			shaped[i] = row[0]
		}
	}
	return shaped
}

// namedRow is a JSON object that keeps the order of its names.
type namedRow[T any] struct {
	names  []string
	values []T
}

func (r namedRow[T]) MarshalJSON() ([]byte, error) {
	b := []byte{'{'}
	for i, name := range r.names {
		value, err := lenient.Marshal(r.values[i])
		if err != nil {
			return nil, err
		}
		if i > 0 {
			b = append(b, ',')
		}
		b, _ = jsontext.AppendQuote(b, name)
		b = append(append(b, ':'), value...)
	}
	return append(b, '}'), nil
}

type extractArgs struct {
	Selector page.Target `json:"selector" alias:"target" help:"a target that matches each row"`
	Fields   rowFields   `json:"fields" default:"\"\"" help:"a dict of names to \"css\" or \"css@attr\""`
}

func extractRows(ctx context.Context, c *Call, a extractArgs) ([]any, error) {
	frame, err := c.Frame(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := frame.Extract(ctx, a.Selector, a.Fields.sources)
	return a.Fields.shape(rows), err
}

type tableArgs struct {
	Target page.Target `json:"target" alias:"selector" default:"body" help:"the table, or an element that holds just one"`
	patienceArgs
}

func (a tableArgs) element() (page.Target, *float64) { return a.Target, a.Timeout }

func extractTable(ctx context.Context, r page.Reader, _ tableArgs) (any, error) {
	columns, rows, err := r.Table(ctx)
	if err != nil || columns == nil {
		return rows, err
	}
	records := make([]namedRow[string], len(rows))
	for i, row := range rows {
		records[i] = namedRow[string]{columns, row}
	}
	return records, nil
}

type collectArgs struct {
	extractArgs
	Key   string  `json:"key" default:"None" help:"the name of the field that identifies a row, or a field of its own such as \"@data-id\""`
	Limit int     `json:"limit" default:"10000" help:"the most rows to return"`
	Wait  float64 `json:"wait" default:"1.5" help:"seconds that the list may take to draw more rows, not counting its requests"`
	patienceArgs
}

func scrollCollect(ctx context.Context, c *Call, a collectArgs) ([]any, error) {
	if a.Limit < 1 {
		return nil, fault.New(fault.Value, "limit must be at least 1")
	}
	frame, err := c.Frame(ctx)
	if err != nil {
		return nil, err
	}
	fields, key := a.Fields.sources, slices.Index(a.Fields.names, a.Key)
	if key < 0 && a.Key != "" {
		fields, key = append(slices.Clone(fields), a.Key), len(fields)
	}
	rows, err := frame.Collect(ctx, page.Collection{
		Rows: a.Selector, Fields: fields, Key: key, Limit: a.Limit, Patience: c.actionTimeout(&a.Wait), Timeout: c.actionTimeout(a.Timeout),
	})
	if key >= 0 && len(rows) > 0 && !slices.ContainsFunc(rows, func(row page.Row) bool { return row[key] != nil }) {
		return nil, fault.New(fault.Value, "no row has the key %q", a.Key).WithHint("name one of the fields, or leave key out")
	}
	return a.Fields.shape(rows), err
}
