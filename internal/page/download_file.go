package page

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bexec/internal/fault"
)

// maxNameBytes leaves room for a number in the 255 that file systems allow.
const maxNameBytes = 230

// fileName makes a name that a site suggests safe to use in a folder.
func fileName(suggested string) string {
	name := strings.Trim(strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`/\:`, r) {
			return '_'
		}
		return r
	}, suggested), ". ")
	if ext := filepath.Ext(name); len(name) > maxNameBytes {
		ext = ext[:min(len(ext), 16)]
		name = strings.ToValidUTF8(name[:maxNameBytes-len(ext)]+ext, "")
	}
	if !filepath.IsLocal(name) {
		return "download"
	}
	return name
}

func (d Destination) isFolder() bool {
	info, err := os.Stat(d.Path)
	return err == nil && info.IsDir() || os.IsPathSeparator(d.Path[len(d.Path)-1])
}

// check refuses a path that is taken, before anything is clicked.
func (d Destination) check() error {
	if _, err := os.Lstat(d.Path); err == nil && !d.Overwrite && !d.isFolder() {
		return fault.New(fault.FileExists, "%s already exists", d.Path).WithHint("choose another path, or pass overwrite=True")
	}
	return nil
}

// receive moves a complete download to the destination.
func (d Destination) receive(saved, name string) (path string, err error) {
	switch {
	case d.Path == "":
		return saved, nil
	case d.isFolder() && !d.Overwrite:
		path, err = moveInto(saved, d.Path, name)
	case d.isFolder():
		d.Path = filepath.Join(d.Path, name)
		fallthrough
	case d.Overwrite:
		if path, err = moveInto(saved, filepath.Dir(d.Path), "."+name); err == nil {
			saved, path, err = path, d.Path, os.Rename(path, d.Path)
		}
	default:
		path, err = d.Path, moveToNew(saved, d.Path)
	}
	if err != nil {
		return "", fault.From(err, fault.OS).WithHint("the download itself is at %s", saved)
	}
	return path, nil
}

// moveInto moves a file into dir as name, or as "name (1)" and so on if that is taken.
func moveInto(from, dir, name string) (string, error) {
	ext := filepath.Ext(name)
	if strings.HasSuffix(name, ".tar"+ext) {
		ext = ".tar" + ext
	}
	path := filepath.Join(dir, name)
	for n := 1; ; n++ {
		if err := moveToNew(from, path); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, ext), n, ext))
	}
}

// moveToNew moves a file, owner-only, to a path that must not exist.
func moveToNew(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if err := os.Chmod(from, 0o600); err != nil {
		return err
	}
	err := os.Link(from, to)
	if err != nil && !errors.Is(err, fs.ErrExist) { // another disk, or one without links
		err = copyToNew(from, to)
	}
	if err != nil {
		return err
	}
	return os.Remove(from)
}

func copyToNew(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	if err = errors.Join(err, copied.Close()); err != nil {
		_ = os.Remove(to)
	}
	return err
}
