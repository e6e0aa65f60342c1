// Package artifacts keeps a session's folder: its event log, screenshots,
// downloads and failure traces. Everything in it is owner-only, and all but
// downloads and outputs is bounded on disk.
package artifacts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

// The folders inside a session's folder.
const (
	Screenshots = "screenshots"
	Downloads   = "downloads"
	Traces      = "traces"
	// Outputs holds the files that the user asked for by kind but not by name.
	Outputs = "outputs"
)

// What Screenshots and Traces may hold before their oldest entries go.
const (
	maxFiles  = 2000
	maxTraces = 50
	maxBytes  = 512 << 20
	// trimEvery is how many new files pass between two looks at a folder's size.
	trimEvery = 32
)

// Dir is a session's folder. It is created on first use, and several
// processes may write to it at once.
type Dir struct {
	Path string

	mu    sync.Mutex
	log   *os.File
	saved int
}

// Open returns the session folder at path without touching the disk.
func Open(path string) *Dir { return &Dir{Path: path} }

// Folder returns the path of one of the folders above, creating it.
func (d *Dir) Folder(name string) (string, error) {
	path := filepath.Join(d.Path, name)
	return path, os.MkdirAll(path, 0o700)
}

// Save writes data to a new file <ms>_<label><ext> in the named folder, and
// returns its path. It never overwrites.
func (d *Dir) Save(folder, label, ext string, data []byte) (string, error) {
	file, err := d.Create(folder, label, ext)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

// Create is Save for content that is still to come.
func (d *Dir) Create(folder, label, ext string) (file *os.File, err error) {
	d.mu.Lock()
	due := d.saved%trimEvery == 0
	d.saved++
	d.mu.Unlock()
	if due && folder == Screenshots {
		trim(filepath.Join(d.Path, folder), maxFiles-trimEvery)
	}
	_, err = d.claim(folder, "_"+fileLabel(label)+ext, func(path string) (err error) {
		file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		return err
	})
	return file, err
}

// NewTrace creates the folder for one failure's evidence.
func (d *Dir) NewTrace() (string, error) {
	trim(filepath.Join(d.Path, Traces), maxTraces-1)
	return d.claim(Traces, "", func(path string) error { return os.Mkdir(path, 0o700) })
}

// claim calls create with <ms><suffix> for the first free millisecond from now.
func (d *Dir) claim(folder, suffix string, create func(path string) error) (string, error) {
	dir, err := d.Folder(folder)
	if err != nil {
		return "", err
	}
	for ms := time.Now().UnixMilli(); ; ms++ {
		path := filepath.Join(dir, fmt.Sprint(ms, suffix))
		if err := create(path); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

func fileLabel(label string) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, label))
	return string(runes[:min(len(runes), 50)])
}

// trim removes the oldest entries of dir beyond keep of them or maxBytes.
// Names begin with their time, so name order is age order.
func trim(dir string, keep int) {
	entries, _ := os.ReadDir(dir)
	var size int64
	for age, entry := range slices.Backward(entries) {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		if newer := len(entries) - 1 - age; newer >= keep || newer > 0 && size > maxBytes {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// Prune removes the event log, screenshots and traces, and returns how many
// bytes that freed. Downloads, outputs and settings stay.
func (d *Dir) Prune() (freed int64, err error) {
	d.Close()
	for _, name := range []string{EventsFile, olderEventsFile, Screenshots, Traces} {
		path := filepath.Join(d.Path, name)
		freed += Size(path)
		err = errors.Join(err, os.RemoveAll(path))
	}
	return freed, err
}

// Size is the number of bytes in the files at or below path.
func Size(path string) (size int64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
