package contextpack

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const maxFiles = 20_000

// candidate is a file to read. shown is its path from the working directory, with slashes.
type candidate struct{ path, shown string }

type selector struct {
	*Package
	root             string
	private, exclude []string
	seen             map[string]bool
	found            []candidate
}

func (p *Package) find(ctx context.Context, o Options) ([]candidate, error) {
	root, err := os.Getwd()
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, err
	}
	s := &selector{Package: p, root: root, seen: map[string]bool{}}
	for _, name := range o.Private {
		if !filepath.IsAbs(name) {
			name = filepath.Join(root, name)
		}
		if target, err := filepath.EvalSymlinks(name); err == nil { // what is not there holds nothing
			s.private = append(s.private, target)
		}
	}
	var include []string
	for i, pattern := range slices.Concat(o.Include, o.Exclude) {
		pattern, negated := strings.CutPrefix(filepath.ToSlash(pattern), "!")
		if _, err := os.Lstat(pattern); pattern == "" || err != nil && !doublestar.ValidatePattern(pattern) {
			return nil, refuse("context.bad-pattern", "%q is not a path or a glob", pattern)
		} else if negated || i >= len(o.Include) {
			s.exclude = append(s.exclude, s.show(pattern))
		} else {
			include = append(include, path.Clean(pattern))
		}
	}
	for _, pattern := range include {
		if err := s.add(ctx, pattern); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(s.found, func(a, b candidate) int { return strings.Compare(a.shown, b.shown) })
	return s.found, nil
}

func (s *selector) show(name string) string {
	if relative, err := filepath.Rel(s.root, name); err == nil {
		name = relative
	}
	return filepath.ToSlash(filepath.Clean(name))
}

// add takes the files of one pattern. A name that exists is never a glob: app/[id].tsx is a file.
func (s *selector) add(ctx context.Context, pattern string) error {
	base, glob := pattern, "**"
	if _, err := os.Lstat(pattern); err != nil {
		base, glob = doublestar.SplitPattern(pattern)
	}
	start, err := s.resolve(base)
	if err != nil {
		return err
	}
	matched, deep := false, strings.Contains(glob, "**")
	err = filepath.WalkDir(start, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		within, _ := filepath.Rel(start, name)
		within = filepath.ToSlash(within)
		if entry.IsDir() {
			if within != "." && !deep && strings.Count(within, "/") >= strings.Count(glob, "/") {
				return fs.SkipDir
			} else if s.rejects(name) {
				matched = matched || within == "."
				return fs.SkipDir
			}
		} else if doublestar.MatchUnvalidated(glob, within) {
			matched = true
			if err := s.take(name, entry); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err == nil && !matched {
		return noMatch(pattern)
	}
	return err
}

func noMatch(pattern string) error {
	return refuse("context.no-files", "%s matches no file", pattern).WithHint("paths are taken from the working directory; ** crosses folders")
}

// resolve returns the real path of a pattern's fixed part. Only links above the project, such as macOS's /tmp, are followed.
func (s *selector) resolve(base string) (string, error) {
	name := filepath.FromSlash(base)
	if !filepath.IsAbs(name) {
		name = filepath.Join(s.root, name)
	}
	info, err := os.Lstat(name)
	if os.IsNotExist(err) {
		return "", noMatch(base)
	} else if err != nil {
		return "", err
	}
	target, err := filepath.EvalSymlinks(name)
	if info.Mode()&fs.ModeSymlink != 0 || target != name && filepath.IsLocal(s.show(name)) {
		return "", refuse("context.symlink-rejected", "%s is, or is behind, a symbolic link", base).WithHint("name the real file")
	}
	return target, err
}

// rejects reports whether a path is left out, and records why.
func (s *selector) rejects(name string) bool {
	shown := s.show(name)
	reason := forbiddenName(shown, name)
	for _, private := range s.private {
		if within, err := filepath.Rel(private, name); err == nil && filepath.IsLocal(within) {
			reason = "bexec's own state"
		}
	}
	if slices.ContainsFunc(s.exclude, func(pattern string) bool { return excludes(pattern, shown) }) {
		reason = "excluded"
	}
	if reason != "" && !s.seen[name] {
		s.seen[name], s.Excluded = true, append(s.Excluded, Excluded{shown, reason})
	}
	return reason != ""
}

// excludes matches a path or a folder above it. As in .gitignore, a pattern with no slash matches at any depth.
func excludes(pattern, shown string) bool {
	for name := shown; name != "." && name != "/"; name = path.Dir(name) {
		if name == pattern || doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern, path.Base(name)) {
			return true
		}
	}
	return false
}

func (s *selector) take(name string, entry fs.DirEntry) error {
	switch {
	case s.rejects(name) || s.seen[name]:
	case !entry.Type().IsRegular():
		s.Excluded = append(s.Excluded, Excluded{s.show(name), "a link or a special file"})
	case len(s.found) == maxFiles:
		return refuse("context.over-budget", "the patterns match more than %d files", maxFiles).WithHint("narrow them")
	default:
		s.found = append(s.found, candidate{name, s.show(name)})
	}
	s.seen[name] = true
	return nil
}
