package markup

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"bexec/internal/clip"
	"bexec/internal/fault"
)

const (
	maxColumnSpan = 1000 // as in browsers
	maxCells      = 4_000_000
)

// Grid is a table with its spans spread out, so that every row is equally
// wide. A cell stands at each place that it covers; nil is a gap.
type Grid struct {
	Head, Body [][]*html.Node
	Width      int
}

// NewGrid lays out a <table>. Its head is its <thead>, or else the leading
// rows that hold only <th> cells.
func NewGrid(table *html.Node) (*Grid, error) {
	g := &Grid{}
	var foot [][]*html.Node
	room := maxCells
	for section := range table.ChildNodes() {
		if section.Type != html.ElementNode || IsUnseen(section) {
			continue
		}
		rows := spread(shownChildren(section, "tr"), &room)
		for _, row := range rows {
			g.Width = max(g.Width, len(row))
		}
		switch {
		case section.Data == "thead" && g.Head == nil:
			g.Head = rows
		case section.Data == "tfoot":
			foot = append(foot, rows...)
		default:
			g.Body = append(g.Body, rows...)
		}
	}
	g.Body = append(g.Body, foot...)
	if room < 0 || g.Width*(len(g.Head)+len(g.Body)) > maxCells {
		return nil, fault.New(fault.Value, "the table covers more than %d cells", maxCells).WithHint(`read its rows with extract("tr", …)`)
	}
	for _, rows := range [][][]*html.Node{g.Head, g.Body} {
		for i, row := range rows {
			rows[i] = append(row, make([]*html.Node, g.Width-len(row))...)
		}
	}
	g.findHead()
	return g, nil
}

func (g *Grid) findHead() {
	if len(g.Head) == 0 {
		n := 0
		// After the column names, a row of one cell titles a group of rows.
		for n < len(g.Body) && isHeading(g.Body[n]) && (n == 0 || !isOneCell(g.Body[n])) {
			n++
		}
		g.Head, g.Body = g.Body[:n], g.Body[n:]
	}
	for len(g.Head) > 1 && g.Width > 1 && isOneCell(g.Head[0]) {
		g.Head = g.Head[1:] // a title above the column names
	}
}

// isHeading allows an empty <td> in the corner, above row headings.
func isHeading(row []*html.Node) bool {
	headings := 0
	for i, cell := range row {
		switch {
		case cell == nil:
		case cell.Data == "th":
			headings++
		case i > 0 && cell != row[0] || Text(cell) != "" || len(row) < 2:
			return false
		}
	}
	return headings > 0
}

func isOneCell(row []*html.Node) bool {
	return !slices.ContainsFunc(row, func(cell *html.Node) bool { return cell != nil && cell != row[0] })
}

func shownChildren(n *html.Node, tags ...string) []*html.Node {
	var children []*html.Node
	for c := range n.ChildNodes() {
		if c.Type == html.ElementNode && slices.Contains(tags, c.Data) && !IsUnseen(c) {
			children = append(children, c)
		}
	}
	return children
}

// spread places one section's cells. It stops when they have used up room.
func spread(trs []*html.Node, room *int) [][]*html.Node {
	rows := make([][]*html.Node, len(trs))
	for y, tr := range trs {
		x := 0
		for _, cell := range shownChildren(tr, "td", "th") {
			for x < len(rows[y]) && rows[y][x] != nil {
				x++
			}
			across, down := max(1, min(span(cell, "colspan"), maxColumnSpan)), min(span(cell, "rowspan"), len(trs)-y)
			if down == 0 {
				down = len(trs) - y
			}
			for i := y; i < y+down; i++ {
				missing := max(0, x+across-len(rows[i]))
				if *room -= max(missing, across); *room < 0 {
					return nil
				}
				rows[i] = append(rows[i], make([]*html.Node, missing)...)
				for j := x; j < x+across; j++ {
					rows[i][j] = cell
				}
			}
			x += across
		}
	}
	return slices.DeleteFunc(rows, func(row []*html.Node) bool { return len(row) == 0 })
}

// span reads leading digits, as browsers do.
func span(cell *html.Node, name string) int {
	text := strings.TrimSpace(Attr(cell, name))
	digits := text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return 1
}

// Headings gives each column's head cells as text, joined from the top down.
func (g *Grid) Headings(text func(*html.Node) string) []string {
	headings := make([]string, g.Width)
	for x := range headings {
		var parts []string
		for y, row := range g.Head {
			if cell := row[x]; cell != nil && (y == 0 || cell != g.Head[y-1][x]) {
				parts = append(parts, text(cell))
			}
		}
		headings[x] = clip.OneLine(strings.Join(parts, " "))
	}
	return headings
}

// Keys names every column distinctly, so that none is lost in a record.
func (g *Grid) Keys() []string {
	keys := g.Headings(Text)
	uses := map[string]int{}
	for x, key := range keys {
		if key == "" {
			key = fmt.Sprintf("column_%d", x+1)
		}
		for keys[x] = key; uses[keys[x]] > 0; {
			uses[key]++
			keys[x] = fmt.Sprintf("%s_%d", key, uses[key])
		}
		uses[keys[x]] = 1
	}
	return keys
}

// Cells gives rows as text. Each cell is read once, however many places it covers.
func Cells(rows [][]*html.Node, text func(*html.Node) string) [][]string {
	read := map[*html.Node]string{nil: ""}
	out := make([][]string, len(rows))
	for y, row := range rows {
		out[y] = make([]string, len(row))
		for x, cell := range row {
			if _, done := read[cell]; !done {
				read[cell] = text(cell)
			}
			out[y][x] = read[cell]
		}
	}
	return out
}
