package outline

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Diff returns the lines that only before has, marked "- ", and those that only after has, marked "+ ", in page order.
func Diff(before, after []string) []string {
	var changes []string
	for _, d := range lcs.DiffLines(before, after) {
		changes = append(changes, unshared(before[d.Start:d.End], after[d.ReplStart:d.ReplEnd])...)
	}
	return changes
}

// unshared words one replaced block. Past a hundred or so changes the library
// gives up and replaces long stretches whole, so lines that a block has on both
// sides, in the same order, are dropped here.
func unshared(before, after []string) []string {
	places := map[string][]int{}
	for i, line := range after {
		places[line] = append(places[line], i)
	}
	var changes []string
	next := 0
	add := func(upTo int) {
		for ; next < upTo; next++ {
			changes = append(changes, "+ "+after[next])
		}
	}
	left := map[string]int{}
	for _, line := range before {
		left[line]++
	}
	for _, line := range before {
		at := places[line]
		for len(at) > 0 && at[0] < next {
			at = at[1:]
		}
		// A line that occurs more often before than after may be one that went.
		if places[line] = at; len(at) == 0 || left[line] > len(at) && after[next] != line {
			changes = append(changes, "- "+line)
		} else {
			add(at[0])
			next++
		}
		left[line]--
	}
	add(len(after))
	return changes
}

// DiffText joins as many changes as fit in maxChars (0 for all), and says how many more there are.
func DiffText(changes []string, maxChars int) string {
	w, _ := Fit(changes, 0, max(maxChars, 0))
	text := strings.Join(changes[:w.End], "\n")
	if w.Cut != "" {
		text += fmt.Sprintf("\n[cut: %d more changed lines; max_chars=0 gives all, and snapshot() the page]", len(changes)-w.End)
	}
	return text
}
