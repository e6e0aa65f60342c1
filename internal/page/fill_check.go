package page

import (
	"strings"
	"unicode"
)

// keepsText reports whether got is want in a page's own format: with other
// spacing, grouping or letter case, a country code or zero decimals.
func keepsText(want, got string) bool {
	want, got = significant(want), significant(got)
	if !isSubsequence(want, got) {
		return false
	}
	added, typed := lettersAndDigits(got), lettersAndDigits(want)
	if added == typed {
		return true
	}
	if code, ok := strings.CutSuffix(added, typed); ok && typed != "" && strings.HasPrefix(got, "+") {
		return len(code) <= 3
	}
	decimals, ok := strings.CutPrefix(added, typed)
	return ok && strings.Trim(decimals, "0") == "" && strings.ContainsAny(got, ".,") && len(decimals) <= 2
}

// holdsText reports whether text is somewhere in value, in the page's own format.
func holdsText(value, text string) bool { return isSubsequence(significant(text), significant(value)) }

// significant drops what only groups characters. A leading minus is a sign.
func significant(text string) string {
	text, negative := strings.CutPrefix(strings.TrimSpace(strings.ToLower(text)), "-")
	text = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("-()/\u200b\ufeff", r) {
			return -1
		}
		return r
	}, text)
	if negative {
		return "-" + text
	}
	return text
}

func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

func isSubsequence(part, whole string) bool {
	for _, r := range part {
		var found bool
		if _, whole, found = strings.Cut(whole, string(r)); !found {
			return false
		}
	}
	return true
}
