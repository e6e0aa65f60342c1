package install

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	maxUnpacked = 4 << 30
	maxEntries  = 20000
)

// unzip writes through an os.Root, so no name or link in the archive reaches outside dir.
func unzip(archive, dir string) error {
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return err
	}
	defer reader.Close()
	// The reader fails an entry that outgrows its declared size, so those can be trusted.
	var total uint64
	for _, entry := range reader.File {
		total += min(entry.UncompressedSize64, maxUnpacked+1)
	}
	if total > maxUnpacked || len(reader.File) > maxEntries {
		return fmt.Errorf("it holds more than %d GB or %d files", maxUnpacked>>30, maxEntries)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, entry := range reader.File {
		if err := extract(root, entry); err != nil {
			return fmt.Errorf("%q: %w", entry.Name, err)
		}
	}
	return nil
}

func extract(root *os.Root, entry *zip.File) error {
	name := filepath.Clean(entry.Name)
	if entry.Mode().IsDir() {
		return root.MkdirAll(name, 0o755)
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if entry.Mode()&fs.ModeSymlink != 0 { // macOS frameworks are made of these
		target, err := io.ReadAll(io.LimitReader(content, 4096))
		if err != nil || !filepath.IsLocal(string(target)) {
			return errors.Join(errors.New("the link leads out of its folder"), err)
		}
		return root.Symlink(string(target), name)
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644|entry.Mode()&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
