// Package outline is the text of a snapshot: its lines, its budget, and the
// difference between two. It knows nothing of browsers.
package outline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"bexec/internal/fault"
)

const (
	// maxName and maxValue are how many characters of a name and a value a line shows.
	maxName, maxValue = 200, 300
	// maxText is the most text on one line: longer text goes on further lines, so that any budget can be met.
	maxText = 1000
	// maxWord is where even a single word goes on to the next line.
	maxWord = 10000
	// maxIndent keeps the size of a deep page's snapshot linear.
	maxIndent = 24
)

// Node is one element of a snapshot, or a run of text. Its keys are those of see/walk.js.
type Node struct {
	Depth int    `json:"d"`
	Role  string `json:"r"`
	// Ref is the number in the element's ref, or 0 for text.
	Ref  int    `json:"i"`
	Name string `json:"n"`
	// States has spaces between its words: "checked disabled".
	States string `json:"s"`
	Value  string `json:"v"`
	Text   string `json:"t"`
	// Near is text close by, for a control that its name does not tell from others.
	Near string `json:"c"`
	URL  string `json:"u"`
	// Frame is the id of the frame that the element holds.
	Frame string `json:"f"`
	// Box is x, y, width and height, if they were asked for.
	Box []float64 `json:"b"`
	// Note says what is missing below this node.
	Note string `json:"w"`
}

// Ref is the ref with this number, as scripts write it.
func Ref(number int) string { return "@e" + strconv.Itoa(number) }

// IsOperable reports whether a node of an interactive snapshot is there to be used, rather than for context.
func (n Node) IsOperable() bool {
	return !slices.Contains([]string{"heading", "Iframe", "alert", "dialog", "alertdialog"}, n.Role) || strings.Contains(n.States, "clickable")
}

// String is the node's line, without indentation.
func (n Node) String() string { return string(n.appendTo(nil)) }

// Indented is the node's line.
func (n Node) Indented() string {
	b := make([]byte, 0, 128)
	for range min(n.Depth, maxIndent) {
		b = append(b, "  "...)
	}
	return string(n.appendTo(b))
}

func (n Node) appendTo(b []byte) []byte {
	if n.Ref != 0 {
		b = append(strconv.AppendInt(append(b, "@e"...), int64(n.Ref), 10), ' ')
	}
	b = append(b, n.Role...)
	if n.Role == "text" {
		return appendQuoted(b, " ", n.Text, maxWord)
	}
	b = appendQuoted(b, " ", n.Name, maxName)
	if n.States != "" {
		b = append(append(b, ' '), n.States...)
	}
	b = appendQuoted(b, " value=", n.Value, maxValue)
	b = appendQuoted(b, " text=", n.Text, maxWord)
	b = appendQuoted(b, " near=", n.Near, maxName)
	b = appendQuoted(b, " url=", n.URL, len(n.URL))
	if n.Note != "" {
		b = fmt.Appendf(b, " [%s]", n.Note)
	}
	return b
}

// appendQuoted quotes the page's text, so that it can never pass for a line or a state.
func appendQuoted(b []byte, key, text string, limit int) []byte {
	if text == "" {
		return b
	}
	if head, tail := cut(text, limit); tail != "" {
		text = head + "…"
	}
	return strconv.AppendQuoteToGraphic(append(b, key...), text)
}

// cut splits text after at most limit characters. It never cuts a word in two:
// half a secret would escape the masking that follows.
func cut(text string, limit int) (head, tail string) {
	if len(text) <= limit {
		return text, ""
	}
	for i, r := range text {
		if limit--; limit < 0 {
			if inWord(r) {
				i = len(strings.TrimRightFunc(text[:i], inWord))
			}
			return strings.TrimRight(text[:i], " "), strings.TrimLeft(text[i:], " ")
		}
	}
	return text, ""
}

func inWord(r rune) bool { return r > ' ' && r <= '~' }

// Lines gives each node its line, indented by depth. Long text takes several.
func Lines(nodes []Node) []string {
	lines := make([]string, 0, len(nodes))
	for _, n := range nodes {
		for {
			head, tail := cut(n.Text, maxText)
			if head == "" && tail != "" { // one long word
				end := min(len(tail)-len(strings.TrimLeftFunc(tail, inWord)), maxWord)
				head, tail = tail[:end], strings.TrimLeft(tail[end:], " ")
			}
			n.Text = head
			lines = append(lines, n.Indented())
			if tail == "" {
				break
			}
			if n.Role != "text" {
				n.Depth++
			}
			n = Node{Depth: n.Depth, Role: "text", Text: tail}
		}
	}
	return lines
}

// Window is the run of whole lines that a budget has room for.
type Window struct {
	// First and End delimit the lines.
	First, End int
	// Cut says what was left out and how to get it, or is empty.
	Cut string
}

// Fit picks the lines from the one that holds character offset on, so that they and
// the Cut line fit in maxChars (0 for no limit). It takes at least one line.
func Fit(lines []string, offset, maxChars int) (Window, error) {
	if offset < 0 || maxChars < 0 {
		return Window{}, fault.New(fault.Value, "offset and max_chars cannot be negative")
	}
	starts := make([]int, len(lines)+1)
	var w Window
	for i, line := range lines {
		if starts[i+1] = starts[i] + utf8.RuneCountInString(line) + 1; starts[i+1] <= offset {
			w.First = i + 1
		}
	}
	total := starts[len(lines)]
	if offset > 0 && offset >= total {
		return w, fault.New(fault.Value, "offset %d is past the end: there are %d characters", offset, total).
			WithHint("the page may have changed; start again from offset=0")
	}
	if w.End = len(lines); maxChars == 0 || total-starts[w.First]-1 <= maxChars {
		return w, nil
	}
	const cutLine = "[cut: %d of %d lines follow; pass offset=%d for the next, or max_chars=0 for all]"
	room := maxChars - len(fmt.Sprintf(cutLine, len(lines), len(lines), total))
	for w.End = w.First + 1; w.End < len(lines) && starts[w.End+1]-starts[w.First] <= room; {
		w.End++
	}
	if w.End < len(lines) {
		w.Cut = fmt.Sprintf(cutLine, len(lines)-w.End, len(lines), starts[w.End])
	}
	return w, nil
}

// Text joins the lines that Fit picks, and the line that says what was cut.
func Text(lines []string, offset, maxChars int) (string, error) {
	w, err := Fit(lines, offset, maxChars)
	if err != nil {
		return "", err
	}
	text := strings.Join(lines[w.First:w.End], "\n")
	if w.Cut != "" {
		text += "\n" + w.Cut
	}
	return text, nil
}
