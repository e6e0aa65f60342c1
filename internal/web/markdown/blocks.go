package markdown

import (
	"regexp"
	"strings"
	"sync"

	"bexec/internal/clip"
)

// Block is a heading, a paragraph, a list, a table or a piece of code.
type Block struct {
	Text string
	// Level is 1 to 6 for a heading, else 0.
	Level int
	Code  bool
}

// Blocks splits Markdown at blank lines and headings, but never inside fenced code.
func Blocks(text string) []Block {
	var blocks []Block
	var lines []string
	fence := ""
	flush := func(level int) {
		if len(lines) > 0 {
			blocks = append(blocks, Block{Text: strings.Join(lines, "\n"), Level: level, Code: fence != ""})
		}
		lines, fence = nil, ""
	}
	for line := range strings.Lines(withoutFrontMatter(text)) {
		line = strings.TrimRight(line, "\r\n")
		bare := strings.TrimSpace(line)
		switch {
		case fence != "":
			if lines = append(lines, line); strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" {
				flush(0)
			}
		case openingFence(bare) != "":
			flush(0)
			lines, fence = []string{line}, openingFence(bare)
		case bare == "":
			flush(0)
		case hashes(line) > 0:
			flush(0)
			lines = []string{line}
			flush(hashes(line))
		case len(lines) == 1 && underline(bare) > 0:
			lines[0] = strings.Repeat("#", underline(bare)) + " " + lines[0]
			flush(underline(bare))
		default:
			lines = append(lines, line)
		}
	}
	flush(0)
	return blocks
}

func withoutFrontMatter(text string) string {
	if rest, found := strings.CutPrefix(text, "---\n"); found {
		if front, body, closed := strings.Cut(rest, "\n---\n"); closed && !strings.HasPrefix(front, "\n") && strings.Contains(front, ":") {
			return body
		}
	}
	return text
}

func openingFence(line string) string {
	for _, mark := range []string{"`", "~"} {
		if info := strings.TrimLeft(line, mark); len(line)-len(info) >= 3 && !strings.Contains(info, "`") {
			return line[:len(line)-len(info)]
		}
	}
	return ""
}

// hashes is the level of a heading, which may open an item of a list.
func hashes(line string) int {
	if marker, item, _ := strings.Cut(line, " "); marker == "-" || len(marker) > 1 && strings.TrimLeft(marker, "0123456789") == "." {
		line = item
	}
	if title := strings.TrimLeft(line, "#"); len(line)-len(title) <= 6 && strings.HasPrefix(title, " ") {
		return len(line) - len(title)
	}
	return 0
}

func underline(line string) int {
	switch {
	case len(line) < 3:
	case strings.Trim(line, "=") == "":
		return 1
	case strings.Trim(line, "-") == "":
		return 2
	}
	return 0
}

var (
	linkSyntax = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`!?\[((?:[^\[\]\\]|\\.)*)\]\([^()\s]*(?: "[^"]*")?\)`)
	})
	escapeSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\\\\([[:punct:]])|\\*+|`+|~~") })
)

// Plain is the block's words without link targets, emphasis or heading marks.
func (b Block) Plain() string {
	if b.Code {
		return b.Text
	}
	text := b.Text
	if b.Level > 0 {
		_, text, _ = strings.Cut(text, "# ")
	}
	for range 2 { // an image may stand inside a link
		if strings.Contains(text, "](") {
			text = linkSyntax().ReplaceAllString(text, "$1")
		}
	}
	if strings.ContainsAny(text, "\\*`~") {
		text = escapeSyntax().ReplaceAllString(text, "$1")
	}
	return strings.TrimSpace(text)
}

// Title is the first top-level heading, or "".
func Title(text string) string {
	for _, b := range Blocks(text) {
		if b.Level == 1 {
			return b.Plain()
		}
	}
	return ""
}

// Outline lists the headings, one a line.
func Outline(text string) string {
	var lines []string
	for _, b := range Blocks(text) {
		if b.Level > 0 {
			lines = append(lines, strings.Repeat("#", b.Level)+" "+b.Plain())
		}
	}
	return strings.Join(lines, "\n")
}

// Filter keeps the sections whose heading or text holds phrase, whatever its
// letter case, under the headings that lead to them. A matching heading brings
// its subsections. In text that stands under no subheading, only the matching
// paragraphs are kept.
func Filter(text, phrase string) string {
	phrase = foldText(phrase)
	blocks := Blocks(text)
	keep := make([]bool, len(blocks))
	var path []int // the headings above the block at hand
	for i, b := range blocks {
		if b.Level > 0 {
			for len(path) > 0 && blocks[path[len(path)-1]].Level >= b.Level {
				path = path[:len(path)-1]
			}
			path = append(path, i)
		}
		if keep[i] && b.Level == 0 || !strings.Contains(foldText(b.Plain()), phrase) {
			continue
		}
		keep[i] = true
		for _, heading := range path {
			keep[heading] = true
		}
		if len(path) > 0 && (b.Level > 0 || path[len(path)-1] > 0) {
			keepSection(blocks, keep, path[len(path)-1], b.Level > 0)
		}
	}
	var kept []string
	for i, b := range blocks {
		if keep[i] {
			kept = append(kept, b.Text)
		}
	}
	return strings.Join(kept, "\n\n")
}

func keepSection(blocks []Block, keep []bool, heading int, withSubsections bool) {
	for i := heading + 1; i < len(blocks); i++ {
		if level := blocks[i].Level; level > 0 && (!withSubsections || level <= blocks[heading].Level) {
			return
		}
		keep[i] = true
	}
}

func foldText(text string) string { return strings.ToLower(clip.OneLine(text)) }
