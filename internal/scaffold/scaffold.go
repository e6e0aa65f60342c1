// Package scaffold writes the files that start a project.
package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

//go:embed files
var files embed.FS

// Result names the files that Write made, and those that it left as they were.
type Result struct {
	Created []string `json:"created"`
	Kept    []string `json:"kept"`
}

// Write puts a starter script and a project config in dir. It overwrites nothing.
func Write(dir, session string) (result Result, err error) {
	entries, _ := files.ReadDir("files")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return result, err
	}
	for _, entry := range entries {
		content, _ := files.ReadFile(path.Join("files", entry.Name()))
		name, mode := filepath.Join(dir, entry.Name()), fs.FileMode(0o644)
		if strings.HasPrefix(string(content), "#!") {
			mode = 0o755
		}
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if errors.Is(err, fs.ErrExist) {
			result.Kept = append(result.Kept, name)
			continue
		} else if err != nil {
			return result, err
		}
		_, err = file.WriteString(strings.ReplaceAll(string(content), "SESSION", session))
		if err = errors.Join(err, file.Close()); err != nil {
			return result, err
		}
		result.Created = append(result.Created, name)
	}
	return result, nil
}
