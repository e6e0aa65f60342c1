// Package terms splits text into the units that questions and pages are matched
// by, without a dictionary: stems for spaced scripts, and pairs of characters
// for Chinese, Japanese and Korean.
package terms

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Term is one thing that a question mentions.
type Term struct {
	// Text is the term as the question writes it.
	Text string
	// Name marks a name or number: a page without it is about something else.
	Name bool

	// tokens are the stem, or the overlapping pairs.
	tokens []string
}

// Tokens are what a ranking counts for the term.
func (t Term) Tokens() []string { return t.tokens }

// Weight is the number of words that the term stands for.
func (t Term) Weight() float64 {
	if r, _ := utf8.DecodeRuneInString(t.Text); scriptOf(r) == han {
		return max(1, float64(len(t.tokens)+1)/2)
	}
	return 1
}

// Share is how much of the term is present, from 0 to 1. A long run of
// characters may be several words, of which a text has only some.
func (t Term) Share(has func(token string) bool) float64 {
	covered := 0
	for i := range len(t.tokens) + 1 {
		if i > 0 && has(t.tokens[i-1]) || i < len(t.tokens) && has(t.tokens[i]) {
			covered++
		}
	}
	return float64(covered) / float64(len(t.tokens)+1)
}

type script int

const (
	other script = iota
	spaced
	han
	hiragana
	katakana
	hangul
)

func scriptOf(r rune) script {
	switch {
	case r < 0x1100:
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.Is(unicode.Katakana, r) || r == 'ー':
		return katakana
	case unicode.Is(unicode.Hangul, r):
		return hangul
	}
	if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) {
		return spaced
	}
	return other
}

// run is a stretch of one script. A number keeps its decimal point and loses its commas.
type run struct {
	text   string
	script script
	// attached says that no space or punctuation stands before it.
	attached bool
}

func runs(text string) (all []run) {
	chars := []rune(norm.NFKC.String(text))
	inNumber := func(i int) bool {
		return i > 0 && i+1 < len(chars) && (chars[i] == '.' || chars[i] == ',') && unicode.IsDigit(chars[i-1]) && unicode.IsDigit(chars[i+1])
	}
	for i := 0; i < len(chars); {
		start, s := i, scriptOf(chars[i])
		for i++; i < len(chars) && (scriptOf(chars[i]) == s || s == spaced && inNumber(i)); i++ {
		}
		for s == spaced && i == start+1 && i < len(chars) && strings.ContainsRune("+#", chars[i]) { // C++ and C#
			i += 1 + strings.Count(string(chars[i:min(i+2, len(chars))]), "++")
		}
		if s != other {
			all = append(all, run{strings.ReplaceAll(string(chars[start:i]), ",", ""), s, start > 0 && scriptOf(chars[start-1]) != other})
		}
	}
	return all
}

// Count tallies the tokens of a page's text, and returns their number too.
func Count(text string) (counts map[string]int, total int) {
	counts = map[string]int{}
	var last run
	for _, r := range runs(text) {
		if r.script == spaced {
			for _, token := range append(wordTokens(r.text), gluedTokens(r.text)...) {
				counts[token]++
			}
			total++
		} else {
			chars := []rune(r.text)
			if r.script == hangul && last.script == hangul { // Korean spacing varies from writer to writer
				before, _ := utf8.DecodeLastRuneInString(last.text)
				counts[string([]rune{before, chars[0]})]++
			}
			for i := range chars {
				counts[string(chars[i])]++
				if i > 0 {
					counts[string(chars[i-1:i+1])]++
				}
			}
			total += (len(chars) + 1) / 2
		}
		last = r
	}
	return counts, total
}

// wordTokens splits a unit from its number, so that "5000mAh" equals "5000 mAh".
func wordTokens(word string) []string {
	if unit := strings.TrimLeft(word, "0123456789."); unit != word && unit != "" {
		return []string{word[:len(word)-len(unit)], stem(unit)}
	}
	return []string{stem(word)}
}

// gluedTokens are the words and numbers of a run such as "lamp12.50", which is
// what neighbouring elements make of them. A model's name, such as "X200", has none.
func gluedTokens(word string) (tokens []string) {
	inNumber := func(r rune) bool { return unicode.IsDigit(r) || r == '.' }
	if !strings.ContainsFunc(strings.TrimLeftFunc(word, inNumber), inNumber) {
		return nil
	}
	for _, letters := range strings.FieldsFunc(word, inNumber) {
		if utf8.RuneCountInString(letters) >= 3 {
			tokens = append(tokens, stem(letters))
		}
	}
	if tokens == nil {
		return nil
	}
	return append(tokens, strings.FieldsFunc(word, func(r rune) bool { return !inNumber(r) })...)
}

func pairs(text string) []string {
	chars := []rune(text)
	if len(chars) == 1 {
		return []string{text}
	}
	var all []string
	for i := 1; i < len(chars); i++ {
		all = append(all, string(chars[i-1:i+1]))
	}
	return all
}

// Of returns the distinct terms of a question, without its function words.
func Of(question string) []Term {
	var found []Term
	add := func(t Term) {
		if !slices.ContainsFunc(found, func(have Term) bool { return slices.Equal(have.tokens, t.tokens) }) {
			found = append(found, t)
		}
	}
	all := runs(question)
	// Capitals mark names only where some other word has none.
	cased := slices.ContainsFunc(all, func(r run) bool { return r.script != spaced || !startsUpper(r.text) })
	for i, r := range all {
		if r.script != spaced {
			for _, word := range contentWords(r, len(all) == 1) {
				add(Term{Text: word, tokens: pairs(word)})
			}
			continue
		}
		acronym := len(r.text) > 1 && r.text == strings.ToUpper(r.text) && cased
		if isStopWord(strings.ToLower(r.text)) && !acronym || i > 0 && isHowWord(all[i-1].text, r.text) {
			continue
		}
		name := strings.ContainsAny(r.text, "0123456789") || cased && startsUpper(r.text)
		add(Term{Text: r.text, Name: name, tokens: wordTokens(r.text)[:1]})
	}
	return found
}

func startsUpper(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(r)
}
