package outline

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestPartsAddUpToTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var nodes []Node
		for i, name := range rapid.SliceOfN(rapid.StringN(0, 8, -1), 1, 60).Draw(t, "names") {
			nodes = append(nodes, Node{Ref: i + 1, Role: "link", Name: name, Depth: i % 3})
		}
		lines, budget := Lines(nodes), rapid.IntRange(200, 600).Draw(t, "budget")
		var got []string
		for offset := 0; ; {
			text, err := Text(lines, offset, budget)
			if err != nil || utf8.RuneCountInString(text) > budget {
				t.Fatalf("%q, %v", text, err)
			}
			got = append(got, strings.Split(text, "\n")...)
			var left, all int
			if _, err := fmt.Sscanf(got[len(got)-1], "[cut: %d of %d lines follow; pass offset=%d", &left, &all, &offset); err != nil {
				break
			}
			if got = got[:len(got)-1]; len(got)+left != all {
				t.Fatalf("%d shown and %d left of %d", len(got), left, all)
			}
		}
		if !slices.Equal(got, lines) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestLongTextIsKeptWhole(t *testing.T) {
	text := strings.TrimSpace(strings.Repeat("wörd ", 700))
	lines := Lines([]Node{{Ref: 1, Role: "cell", Text: text}})
	if len(lines) != 4 || !strings.HasPrefix(lines[1], `  text "wörd`) || strings.Count(strings.Join(lines, ""), "wörd") != 700 {
		t.Fatalf("%q", lines)
	}
}

func TestDiffAccountsForEveryLine(t *testing.T) {
	page := rapid.SliceOfN(rapid.StringMatching("[a-e]"), 0, 400)
	rapid.Check(t, func(t *rapid.T) {
		before, after := page.Draw(t, "before"), page.Draw(t, "after")
		changes, balance := Diff(before, after), map[string]int{}
		for _, line := range before {
			balance[line]++
		}
		for _, line := range after {
			balance[line]--
		}
		for _, change := range changes {
			balance[change[2:]] += map[byte]int{'+': 1, '-': -1}[change[0]]
		}
		for line, n := range balance {
			if n != 0 {
				t.Fatalf("%s is off by %d", line, n)
			}
		}
		if (len(changes) == 0) != slices.Equal(before, after) {
			t.Fatalf("changes: %q", changes)
		}
	})
}

func TestDiffOfManyChangesListsOnlyThose(t *testing.T) {
	var before, after []string
	for i := range 10000 {
		before, after = append(before, fmt.Sprint(i)), append(after, fmt.Sprint(i))
		if i%10 == 0 {
			after[i] += " checked"
		}
	}
	if changes := Diff(before, after); len(changes) != 2000 {
		t.Fatal(len(changes))
	}
}
