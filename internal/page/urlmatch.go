package page

import "strings"

// MatchURL reports whether an address fits a pattern, in which * and ** stand
// for any characters and everything else for itself. The address may carry a
// query or fragment that the pattern leaves out. A pattern with no * and no
// scheme may match any part.
func MatchURL(pattern, address string) bool {
	bare := address
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		bare = address[:end]
	}
	if !strings.Contains(pattern, "*") && !strings.Contains(pattern, "://") {
		return strings.Contains(bare, pattern) || strings.ContainsAny(pattern, "?#=") && strings.Contains(address, pattern)
	}
	if strings.HasPrefix(pattern, "/") {
		pattern = "*" + pattern
	}
	return matchGlob(pattern, address) || matchGlob(pattern, bare) || matchGlob(pattern+"/", bare)
}

func matchGlob(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	text, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}
