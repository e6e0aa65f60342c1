package markup

import (
	"strings"

	"golang.org/x/net/html"

	"bexec/internal/clip"
)

// Extract gives one row of values for each element below scope that matches
// css. A field is "css" for text, on one line, or "css@attr"; with no css it reads the row
// itself. A value is nil where its element or attribute is missing.
func (d *Document) Extract(scope *html.Node, css string, fields []string) ([][]*string, error) {
	for _, field := range fields { // a bad field is an error even with no rows
		if inner, _ := SplitField(field); inner != "" {
			if _, err := d.compile(inner); err != nil {
				return nil, err
			}
		}
	}
	nodes, err := d.Select(scope, css)
	rows := make([][]*string, len(nodes))
	for i, n := range nodes {
		for _, field := range fields {
			rows[i] = append(rows[i], d.field(n, field))
		}
	}
	return rows, err
}

func (d *Document) field(n *html.Node, field string) *string {
	css, attribute := SplitField(field)
	if css != "" {
		if n, _ = d.SelectOne(n, css); n == nil {
			return nil
		}
	}
	if attribute == "" {
		return new(clip.OneLine(Text(n)))
	}
	if value, has := d.Read(n, attribute); has {
		return &value
	}
	return nil
}

// SplitField takes "css@attr" apart. It leaves an @ alone when it is escaped or inside brackets or quotes.
func SplitField(field string) (css, attribute string) {
	field = strings.TrimSpace(field)
	at := strings.LastIndexByte(field, '@')
	if at < 0 || strings.ContainsAny(field[at+1:], `])"' `) || strings.HasSuffix(field[:at], `\`) {
		return field, ""
	}
	return strings.TrimSpace(field[:at]), field[at+1:]
}
