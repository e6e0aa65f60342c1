// Package urlglob matches URLs against the patterns that scripts write.
package urlglob

import "strings"

// Match reports whether the whole of url fits pattern, where * and ** stand for
// any text and every other character, ? too, for itself. A pattern with no *
// is a whole URL if it has a scheme, and otherwise any part of one.
func Match(pattern, url string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		if strings.Contains(pattern, "://") {
			return url == pattern || url == pattern+"/"
		}
		return strings.Contains(url, pattern)
	}
	first, last := parts[0], parts[len(parts)-1]
	rest, ok := strings.CutPrefix(url, first)
	if !ok && strings.HasPrefix(first, "/") { // a path, on any host
		_, rest, ok = strings.Cut(url, first)
	}
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, last)
}
