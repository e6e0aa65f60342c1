package control

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// SessionID is a session name that is the same for every command run in the
// same place: the scope "cwd" is dir itself, and "worktree" the
// nearest folder at or above it that holds .git.
func SessionID(dir, scope, prefix string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	for above := dir; scope == "worktree"; above = filepath.Dir(above) {
		if _, err := os.Stat(filepath.Join(above, ".git")); err == nil {
			dir = above
			break
		}
		if filepath.Dir(above) == above {
			break
		}
	}
	if prefix != "" {
		prefix += "-"
	}
	return prefix + fmt.Sprintf("%x", sha256.Sum256([]byte(dir)))[:12], nil
}
