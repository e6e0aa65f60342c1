package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
	"golang.org/x/net/html"

	"bexec/internal/web/markup"
)

// maxRepeatedCell is the longest cell that is written at every place it covers.
const maxRepeatedCell = 200

// renderTable writes a table of data as a pipe table. The converter's own
// plugin gives up on a cell with a list, and does not bound spans.
func renderTable(ctx converter.Context, w converter.Writer, table *html.Node) converter.RenderStatus {
	grid, err := markup.NewGrid(table)
	if err != nil || isLayout(table, grid) {
		return converter.RenderTryNext
	}
	text := func(cell *html.Node) string { return renderCell(ctx, cell) }
	head, body := grid.Headings(text), markup.Cells(grid.Body, text)
	seen := map[*html.Node]bool{}
	for y, row := range grid.Body {
		for x, cell := range row {
			if seen[cell] && (len(body[y][x]) > maxRepeatedCell || cell == row[0] && cell == row[len(row)-1]) {
				body[y][x] = ""
			}
			seen[cell] = true
		}
	}
	var b strings.Builder
	if caption := markup.First(table, "caption"); caption != nil {
		b.WriteString(text(caption) + "\n\n")
	}
	for _, row := range slices.Concat([][]string{head, slices.Repeat([]string{"---"}, grid.Width)}, body) {
		b.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	_, _ = w.WriteString("\n\n" + b.String() + "\n") // a buffer
	return converter.RenderSuccess
}

// isLayout recognises a table that only arranges the page.
func isLayout(table *html.Node, grid *markup.Grid) bool {
	if role := markup.Attr(table, "role"); role == "presentation" || role == "none" || grid.Width == 0 {
		return true
	}
	if len(grid.Head) > 0 {
		return markup.First(table, "table") != nil
	}
	for n := range markup.Elements(table) {
		if n.Data == "table" || n.Data == "pre" || headingLevel(n) > 0 {
			return true
		}
	}
	return grid.Width < 2 || len(grid.Body) < 2
}

func renderCell(ctx converter.Context, cell *html.Node) string {
	var buffer bytes.Buffer
	ctx.RenderChildNodes(ctx, &buffer, cell)
	text := bytes.ReplaceAll(ctx.UnEscapeContent(buffer.Bytes()), marker.BytesMarkerCodeBlockNewline, []byte("\n"))
	var lines []string
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "<br>"), "|", `\|`)
}
