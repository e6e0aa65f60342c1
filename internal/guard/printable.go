package guard

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable makes page text safe for a terminal. Control characters other than
// line feed and tab, and those that reorder text, become visible escapes such as
// \x1b. Invalid UTF-8 becomes U+FFFD.
func Printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, controlsTerminal) {
		return s
	}
	var b strings.Builder
	for _, c := range strings.ReplaceAll(s, "\r\n", "\n") {
		switch {
		case !controlsTerminal(c):
			b.WriteRune(c)
		case c <= 0xff:
			fmt.Fprintf(&b, `\x%02x`, c)
		default:
			fmt.Fprintf(&b, `\u%04x`, c)
		}
	}
	return b.String()
}

func controlsTerminal(c rune) bool {
	reorders := c >= 0x202a && c <= 0x202e || c >= 0x2066 && c <= 0x2069
	return reorders || unicode.IsControl(c) && c != '\n' && c != '\t'
}
