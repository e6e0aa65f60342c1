package sites

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bexec/internal/fault"
	"bexec/internal/safefile"
	"bexec/internal/suggest"
	"bexec/internal/weburl"
)

// maxManual is the size of the largest manual, in bytes.
const maxManual = 4 << 20

// Library is the manuals in some folders. Of two with one id, the one in the earlier folder counts.
type Library struct {
	Manuals []Manual
	// Unread says why each file that might have been a manual could not be read.
	Unread []error
}

// LoadLibrary reads every Markdown file below the roots that has an ID line.
func LoadLibrary(roots []string) Library {
	var l Library
	known := map[string]bool{"": true}
	for _, root := range roots {
		for _, name := range filesIn(root, ".md") {
			m, err := readManual(filepath.Join(root, name))
			if err != nil {
				l.Unread = append(l.Unread, err)
			} else if !known[m.ID] {
				known[m.ID], l.Manuals = true, append(l.Manuals, m)
			}
		}
	}
	return l
}

// readManual reads one file.
func readManual(file string) (Manual, error) {
	text, more, err := readStart(file, maxManual)
	if err != nil {
		return Manual{}, fault.New(fault.OS, "cannot read the manual %s: %v", file, err)
	} else if more {
		return Manual{}, fault.New(fault.Value, "the manual %s is larger than %d bytes", file, maxManual)
	}
	return parseManual(strings.ReplaceAll(text, "\r\n", "\n"), file)
}

// Get returns the manual with this id. The area may be left out if it is "default", and so may the path if it is "/".
func (l Library) Get(id string) (Manual, error) {
	var ids []string
	for _, m := range l.Manuals {
		if slices.Contains([]string{id, id + ":default", id + ":/:default"}, m.ID) {
			return m, nil
		}
		ids = append(ids, m.ID)
	}
	return Manual{}, fault.New(fault.Value, "there is no manual %q", id).
		WithHint("%s", cmp.Or(suggest.DidYouMean(id, ids), "`bexec manuals search` lists them, and `bexec manuals record URL` writes one"))
}

// Query is a search. Each part may be empty.
type Query struct {
	Words string
	// Domain keeps the manuals of one site. URL does too, and puts those of that very page first.
	Domain, URL string
	Limit       int
}

// Search ranks the manuals that hold any of the words: by how many of them, how rare they are and where they stand.
func (l Library) Search(q Query) []Summary {
	site := weburl.Registrable(Host(cmp.Or(q.Domain, q.URL)))
	manuals := slices.DeleteFunc(slices.Clone(l.Manuals), func(m Manual) bool {
		own, _, _ := splitID(m.ID)
		return site != "" && weburl.Registrable(Host(own)) != site
	})
	scores := score(manuals, words(q.Words))
	found := []Summary{}
	for _, m := range manuals {
		if scores[m.ID] > 0 || strings.TrimSpace(q.Words) == "" {
			found = append(found, m.Summary)
		}
		if q.URL != "" && m.Covers(q.URL) {
			scores[m.ID] += 1000
		}
	}
	slices.SortFunc(found, func(a, b Summary) int {
		return cmp.Or(cmp.Compare(scores[b.ID], scores[a.ID]), strings.Compare(a.ID, b.ID))
	})
	return found[:min(len(found), q.Limit)]
}

// score gives each manual's relevance, by id.
func score(manuals []Manual, wanted []string) map[string]float64 {
	type text struct{ title, body string }
	texts := make([]text, len(manuals))
	for i, m := range manuals {
		texts[i] = text{" " + strings.Join(words(m.ID+" "+m.Description), " "), " " + strings.Join(words(m.Text), " ")}
	}
	scores := map[string]float64{}
	for _, word := range wanted {
		// A word matches the start of another, so that "book" finds "booking". Chinese and Japanese have no starts.
		if len(word) > 3 {
			word = strings.TrimSuffix(word, "s")
		}
		if word[0] < 0xe3 {
			word = " " + word
		}
		weights := map[string]float64{}
		for i, t := range texts {
			if uses := float64(strings.Count(t.body, word)); uses > 0 {
				weights[manuals[i].ID] = 1 + uses/(uses+2) + 2*float64(min(strings.Count(t.title, word), 1))
			}
		}
		for id, weight := range weights {
			scores[id] += weight * math.Log(1+float64(len(manuals))/float64(len(weights)))
		}
	}
	return scores
}

// FileFor is where a manual with this id belongs under root.
func FileFor(root, id string) string {
	site, path, area := splitID(id)
	sum := sha256.Sum256([]byte(id)) // ids may differ only in what a file's name cannot hold
	name := []rune(strings.Join(words(path+" "+area), "-"))
	return filepath.Join(root, strings.Join(words(site), "."), fmt.Sprintf("%s-%x.md", string(name[:min(len(name), 40)]), sum[:3]))
}

// Save writes the manual to file. One that is there may have been edited, so it stays unless overwrite is set.
func (m *Manual) Save(file string, overwrite bool) error {
	if _, err := os.Lstat(file); err == nil && !overwrite {
		return fault.New(fault.FileExists, "%s is already there", file).WithHint("replace it with --force or overwrite=True, or choose another area")
	}
	m.Source = file
	return safefile.Write(file, []byte(m.Text))
}
