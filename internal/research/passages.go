package research

import (
	"math"
	"strings"
	"unicode/utf8"

	"bexec/internal/clip"
	"bexec/internal/research/terms"
	"bexec/internal/web/markdown"
)

// passageBytes is about how long a passage grows before it ends with its sentence or line.
const passageBytes = 600

// passage is a piece of a page. It is read together with its heading and the page's title.
type passage struct {
	text, heading string
	// own counts the wanted tokens in text and heading, and above those in the title and higher headings.
	own, above map[string]int
	length     int
}

func (p *passage) has(token string) bool { return p.own[token]+p.above[token] > 0 }

// document is a page cut into passages.
type document struct {
	passages []*passage
	tokens   map[string]bool
}

func (d *document) has(token string) bool { return d.tokens[token] }

// cut keeps counts only of the wanted tokens, so memory does not grow with a page's vocabulary.
func cut(title, content string, wanted map[string]bool) *document {
	d := &document{tokens: map[string]bool{}}
	count := func(text string) (map[string]int, int) {
		all, total := terms.Count(text)
		counts := map[string]int{}
		for token, n := range all {
			if wanted[token] {
				counts[token], d.tokens[token] = n, true
			}
		}
		return counts, total
	}
	headings := [7]string{title}
	heading := ""
	above, _ := count(title)
	for _, block := range markdown.Blocks(content) {
		if block.Level > 0 {
			clear(headings[block.Level:])
			headings[block.Level] = excerpt(block.Plain(), 200)
			above, _ = count(strings.Join(headings[:], "\n"))
			if heading = headings[block.Level]; block.Level == 1 {
				heading = ""
			}
			continue
		}
		for _, text := range pieces(block.Plain()) {
			p := &passage{text: text, heading: heading, above: above}
			if p.own, p.length = count(heading + "\n" + text); !saysNothingFound(text) {
				d.passages = append(d.passages, p)
			}
		}
	}
	return d
}

// saysNothingFound recognises a site's search page, which repeats the question and answers nothing.
func saysNothingFound(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "no results") || strings.Contains(text, "search results for") || strings.Contains(text, "검색 결과가 없")
}

// pieces splits a long block at lines and sentences. A long table's rows each get its header.
func pieces(text string) (parts []string) {
	if header, rows, isTable := strings.Cut(text, "\n| ---"); isTable && len(text) > passageBytes && len(header) < passageBytes {
		_, rows, _ = strings.Cut(rows, "\n")
		for row := range strings.Lines(rows) {
			parts = append(parts, clip.OneLine(header+" "+row))
		}
		return parts
	}
	for text != "" {
		end := len(text)
		if end > passageBytes*3/2 {
			end = pieceEnd(text)
		}
		if piece := clip.OneLine(text[:end]); piece != "" {
			parts = append(parts, piece)
		}
		text = text[end:]
	}
	return parts
}

func pieceEnd(text string) int {
	window := text[passageBytes/2 : passageBytes*3/2]
	for _, stop := range []string{"\n", ". ", "。", "? ", "! ", " "} {
		if i := strings.Index(window, stop); i >= 0 {
			return passageBytes/2 + i + len(stop)
		}
	}
	end := passageBytes
	for end > passageBytes/2 && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

// ranking is Okapi BM25 over the passages of every page that was read.
type ranking struct {
	passages, meanLength float64
	holding              map[string]int
}

func newRanking(documents []*document) *ranking {
	r := &ranking{holding: map[string]int{}}
	total := 0
	for _, d := range documents {
		for _, p := range d.passages {
			r.passages++
			total += p.length
			for token := range p.own {
				r.holding[token]++
			}
		}
	}
	r.meanLength = max(1, float64(total)/max(1, r.passages))
	return r
}

func (r *ranking) score(p *passage, query []terms.Term) (score float64) {
	const k1, b = 1.2, 0.75
	for _, term := range query {
		for _, token := range term.Tokens() {
			n, f := float64(r.holding[token]), float64(p.own[token])
			rarity := math.Log(1 + (r.passages-n+0.5)/(n+0.5))
			weight := term.Weight() / float64(len(term.Tokens()))
			score += weight * rarity * f * (k1 + 1) / (f + k1*(1-b+b*float64(p.length)/r.meanLength))
		}
	}
	return math.Round(score*1000) / 1000
}
