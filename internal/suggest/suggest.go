// Package suggest finds the name that a misspelt one probably meant.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate closest to name, or "" if none is close.
// Letter case, underscores and hyphens do not count as differences.
func Nearest(name string, candidates []string) string {
	name = fold(name)
	best, bestDistance := "", max(1, (len(name)+1)/3)+1
	for _, candidate := range candidates {
		if d := levenshtein.ComputeDistance(name, fold(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// DidYouMean words Nearest as a hint, or returns "" if no candidate is close.
func DidYouMean(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return "did you mean " + nearest + "?"
	}
	return ""
}

func fold(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}
