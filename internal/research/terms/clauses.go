package terms

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// joints matches quoted text too, so that nothing inside it is split.
var joints = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"[^"]*"|“[^”]*”|「[^」]*」|《[^》]*》|(?:^|\s)\(?\d[.)]\s|[①-⑩;；，、。?？]|,(?: and)? | and | as well as | 그리고 | 및 |이며 |이고 |[와과] |以及|并且|並且|还有|および|そして|[和与與と]`)
})

// Clauses splits a question into the parts that each need evidence.
func Clauses(question string) []string {
	var clauses []string
	start := 0
	for _, at := range joints().FindAllStringIndex(question, -1) {
		before, joint, after := question[start:at[0]], question[at[0]:at[1]], question[at[1]:]
		if separates(before, joint, after) {
			clauses, start = append(clauses, before), at[1]
		}
	}
	clauses = append(clauses, question[start:])
	for i, clause := range clauses {
		clauses[i] = strings.TrimPrefix(strings.Trim(clause, " .:"), "and ")
	}
	return slices.DeleteFunc(clauses, func(clause string) bool { return len(Of(clause)) == 0 })
}

func separates(before, joint, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	word := before[strings.LastIndexByte(before, ' ')+1:]
	switch first, _ := utf8.DecodeRuneInString(joint); first {
	case '"', '“', '「', '《':
		return false
	case '와', '과': // also the last syllable of 결과 and 학과
		return utf8.RuneCountInString(word) >= 2 && !strings.ContainsRune("결효학성통초부경", last)
	case '和', '与', '與', 'と':
		joinsNouns := (isIdeographic(last) || last == 'さ') && isIdeographic(next) && utf8.RuneCountInString(before) >= 2
		return joinsNouns && !strings.ContainsRune("共总總温溫饱昭令柔缓緩中参參给給", last) && !strings.ContainsRune("平谐歌食室解", next)
	}
	switch joint {
	case ", ": // "March 3, 2024" and "Paris, France" are each one thing
		return !unicode.IsDigit(next) && (!startsUpper(word) || !unicode.IsUpper(next))
	case " and ":
		return !strings.Contains(" "+strings.ToLower(before), " between ") && (!startsUpper(word) || !unicode.IsUpper(next))
	}
	return true
}

func isIdeographic(r rune) bool { return scriptOf(r) == han || scriptOf(r) == katakana }
