// Package clip shortens text for messages and logs.
package clip

import "strings"

// Chars shortens text to limit characters, and marks a cut with an ellipsis.
func Chars(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// Bytes is Chars for a limit in bytes. What it cuts shares no memory with text.
func Bytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Head(text, limit) + "…"
}

// Head returns the whole, valid characters within the first limit bytes of text.
func Head(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// OneLine trims text, and makes each run of white space in it one space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
