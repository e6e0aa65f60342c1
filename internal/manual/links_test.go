package manual_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// prose returns a Markdown file without its fenced code.
func prose(path string) (string, error) {
	data, err := os.ReadFile(path)
	return regexp.MustCompile("(?ms)^```.*?^```").ReplaceAllString(string(data), ""), err
}

// anchors returns the fragments that GitHub gives the headings.
func anchors(text string) (all []string) {
	dropped := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		all = append(all, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return all
}

func TestRelativeLinksResolve(t *testing.T) {
	t.Chdir("../..")
	code, link := regexp.MustCompile("`[^`\n]*`"), regexp.MustCompile(`\]\(([^):\s]+)\)`)
	checked := 0
	for _, pattern := range []string{"*.md", "docs/*.md", "skills/*/*.md"} {
		pages, _ := filepath.Glob(pattern)
		for _, page := range pages {
			text, err := prose(page)
			if err != nil {
				t.Fatal(err)
			}
			for _, found := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
				checked++
				name, anchor, _ := strings.Cut(found[1], "#")
				target := page
				if name != "" {
					target = filepath.Join(filepath.Dir(page), name)
				}
				if _, err := os.Stat(target); err != nil {
					t.Errorf("%s links to %s: %v", page, found[1], err)
				} else if there, _ := prose(target); anchor != "" && !slices.Contains(anchors(there), anchor) {
					t.Errorf("%s links to %s, which is no heading", page, found[1])
				}
			}
		}
	}
	if checked == 0 {
		t.Error("found no links")
	}
}
