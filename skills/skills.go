// Package skills holds the guides for agents that ship inside bexec, a folder
// with a SKILL.md each, and puts them where an agent looks for them.
package skills

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bexec/internal/fault"
	"bexec/internal/safefile"
	"bexec/internal/suggest"
)

const fileName = "SKILL.md"

//go:embed */SKILL.md
var bundled embed.FS

// Skill is one guide.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Text        string `json:"content,omitzero"`
}

// Find returns the named skills, or all of them if none is named.
func Find(names ...string) (found []Skill, err error) {
	var known []string
	folders, _ := bundled.ReadDir(".")
	for _, folder := range folders {
		known = append(known, folder.Name())
	}
	if len(names) == 0 {
		names = known
	}
	for _, name := range names {
		text, err := bundled.ReadFile(name + "/" + fileName)
		if err != nil {
			return nil, fault.New(fault.Usage, "there is no skill %q", name).
				WithHint("%s", strings.TrimSpace(suggest.DidYouMean(name, known)+" the skills are "+strings.Join(known, ", ")))
		}
		_, rest, _ := strings.Cut(string(text), "\ndescription: ")
		description, _, _ := strings.Cut(rest, "\n")
		found = append(found, Skill{name, description, string(text)})
	}
	return found, nil
}

// Unpack makes root/NAME hold this version of the skill, and returns that folder.
func (s Skill) Unpack(root string) (string, error) {
	dir := filepath.Join(root, s.Name)
	if s.isIn(dir) {
		return dir, nil
	}
	return dir, safefile.Write(filepath.Join(dir, fileName), []byte(s.Text))
}

func (s Skill) isIn(dir string) bool {
	text, err := os.ReadFile(filepath.Join(dir, fileName))
	return err == nil && string(text) == s.Text
}

// Installation says where skills go, and how.
type Installation struct {
	Target string
	// LinkTo, if set, is where the skills are unpacked; Target then gets links.
	LinkTo string
	// Force replaces what is there already.
	Force bool
}

// Installed is what became of one skill.
type Installed struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Action is copied, linked, or kept: something else was there.
	Action string `json:"action"`
}

// Install puts the skill in the target.
func (in Installation) Install(s Skill) (Installed, error) {
	done := Installed{Name: s.Name, Path: filepath.Join(in.Target, s.Name), Action: "kept"}
	there, err := os.Lstat(done.Path)
	if err == nil && !in.Force {
		return done, nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return done, err
	}
	if in.LinkTo != "" {
		done.Action = "linked"
		return done, in.link(s, done.Path)
	}
	// A folder keeps its other files. A link goes, or the copy would be written through it.
	if there != nil && !there.IsDir() {
		if err := os.Remove(done.Path); err != nil {
			return done, err
		}
	}
	done.Action = "copied"
	if err := os.MkdirAll(done.Path, 0o755); err != nil {
		return done, err
	}
	if _, err := s.Unpack(in.Target); err != nil {
		return done, err
	}
	return done, os.Chmod(filepath.Join(done.Path, fileName), 0o644)
}

func (in Installation) link(s Skill, path string) error {
	source, err := s.Unpack(in.LinkTo)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(in.Target, 0o755); err != nil {
		return err
	}
	there, _ := os.Lstat(path)
	if own, _ := os.Stat(source); there != nil && os.SameFile(there, own) {
		return fault.New(fault.Usage, "%s is where the links would point", in.Target).WithHint("choose another --target")
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	return os.Symlink(source, path)
}
