package sites

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bexec/internal/fault"
	"bexec/internal/textfile"
	"bexec/internal/weburl"
)

const (
	// headLength is how far into a file the address that it is about may stand.
	headLength = 400
	// mentionLength is how much of a file is searched for a site's name.
	mentionLength = 64 << 10
)

// Skill is one site's folder of notes.
type Skill struct {
	Site  string      `json:"site"`
	Root  string      `json:"root"`
	Files []SkillFile `json:"files"`
}

// Paths lists the skill's files.
func (s Skill) Paths() (paths []string) {
	for _, file := range s.Files {
		paths = append(paths, file.Path)
	}
	return paths
}

// SkillFile is one file of notes.
type SkillFile struct {
	// Name is its path inside the site's folder.
	Name      string  `json:"name"`
	Path      string  `json:"path"`
	Content   *string `json:"content,omitzero"`
	Truncated bool    `json:"truncated,omitzero"`

	about string // the host of the first address in it
}

// Skills is every site's folder under some roots.
type Skills []Skill

// LoadSkills lists <root>/<site>/**/*.{md,py}. A root that does not exist is passed over.
func LoadSkills(roots []string) (Skills, error) {
	var skills Skills
	for _, root := range roots {
		entries, err := os.ReadDir(root)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			dir := filepath.Join(root, entry.Name())
			skill := Skill{Site: entry.Name(), Root: root}
			for _, name := range filesIn(dir, ".md", ".py") {
				file := filepath.Join(dir, name)
				skill.Files = append(skill.Files, SkillFile{Name: name, Path: file, about: firstHost(file)})
			}
			if skill.Files != nil {
				skills = append(skills, skill)
			}
		}
	}
	return skills, nil
}

// filesIn lists the plain files with these endings at any depth. Links are not
// followed: a folder from somebody else must not lead to the user's other files.
func filesIn(dir string, endings ...string) (names []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && slices.Contains(endings, strings.ToLower(path.Ext(name))) {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// readStart returns up to limit bytes of a file's text, and whether it has more.
func readStart(file string, limit int) (text string, more bool, err error) {
	f, err := os.Open(file)
	if err != nil {
		return "", false, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(f), int64(limit)+1))
	if len(data) <= limit {
		return string(data), false, err
	}
	for limit > 0 && !utf8.RuneStart(data[limit]) {
		limit--
	}
	return string(data[:limit]), true, err
}

// firstHost is the host of the first address near the top of a file, or "".
func firstHost(file string) string {
	head, _, _ := readStart(file, headLength)
	_, rest, _ := strings.Cut(head, "://")
	if end := strings.IndexAny(rest, "/`)>]\"', \r\n"); end > 0 {
		return Host(rest[:end])
	}
	return ""
}

// For returns the skills for a URL or a domain, with at most maxFiles files each.
// A folder matches by its name, or because a file in it opens with an address on that host.
// One named after the host's first label alone must also mention the site.
func (skills Skills) For(address string, maxFiles int) []Skill {
	host := Host(address)
	names := folderNames(host)
	found := []Skill{}
	first, _, _ := strings.Cut(strings.TrimPrefix(host, "www."), ".")
	for _, skill := range skills {
		name := foldFolder(skill.Site)
		named := slices.Contains(names, name) || name == foldFolder(first) && skill.mentions(weburl.Registrable(host))
		if host != "" && (named || slices.ContainsFunc(skill.Files, func(f SkillFile) bool { return f.about == host })) {
			skill.Files = slices.Clone(skill.Files[:min(len(skill.Files), max(maxFiles, 0))])
			found = append(found, skill)
		}
	}
	return found
}

// mentions reports whether one of the skill's files names a host under the domain.
func (s Skill) mentions(domain string) bool {
	return slices.ContainsFunc(s.Files, func(f SkillFile) bool {
		text, _, _ := readStart(f.Path, mentionLength)
		words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r != '.' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix("."+strings.TrimRight(word, "."), "."+domain) })
	})
}

func foldFolder(name string) string {
	return strings.NewReplacer(".", "-", "_", "-").Replace(strings.TrimPrefix(strings.ToLower(name), "www."))
}

// folderNames are the names that a host's folder may have. Each holds the
// registered name, so github.example.com does not get the notes on github.
func folderNames(host string) []string {
	domain := weburl.Registrable(host)
	names := []string{foldFolder(host), foldFolder(domain)}
	if net.ParseIP(host) != nil {
		return names
	}
	label, _, _ := strings.Cut(domain, ".")
	names = append(names, foldFolder(label))
	if below, ok := strings.CutSuffix(host, "."+domain); ok {
		names = append(names, foldFolder(below+"."+label), foldFolder(label+"."+below))
	}
	return names
}

// ReadContent fills in the files' content, up to maxBytes in all.
func ReadContent(skills []Skill, maxBytes int) error {
	for _, skill := range skills {
		for i := range skill.Files {
			file := &skill.Files[i]
			text, more, err := readStart(file.Path, max(maxBytes, 0))
			if err != nil {
				return fault.New(fault.OS, "cannot read %s: %v", file.Path, err)
			}
			file.Content, file.Truncated, maxBytes = &text, more, maxBytes-len(text)
		}
	}
	return nil
}
