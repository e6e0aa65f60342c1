package artifacts

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fsnotify/fsnotify"
	"github.com/go-json-experiment/json"

	"bexec/internal/fault"
)

// Events calls visit with each event in the log, oldest first. A line that a
// crash tore is passed over.
func (d *Dir) Events(visit func(Event) error) error {
	t := tail{visit: visit}
	defer t.close()
	return t.catchUp(d.Path)
}

// Follow is Events, and then waits for new ones until ctx ends.
func (d *Dir) Follow(ctx context.Context, visit func(Event) error) error {
	if err := os.MkdirAll(d.Path, 0o700); err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	if err := watcher.Add(d.Path); err != nil {
		return err
	}
	t := tail{visit: visit}
	defer t.close()
	for err = t.catchUp(d.Path); err == nil; err = t.follow(filepath.Join(d.Path, EventsFile)) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-watcher.Events:
		case <-watcher.Errors: //nolint:errcheck // events were dropped; reading on finds what they announced
		}
	}
	return err
}

// tail reads a log that grows and is now and then replaced.
type tail struct {
	visit   func(Event) error
	file    *os.File
	reader  *bufio.Reader
	partial []byte
}

func (t *tail) catchUp(dir string) error {
	if err := t.follow(filepath.Join(dir, olderEventsFile)); err != nil {
		return err
	}
	return t.follow(filepath.Join(dir, EventsFile))
}

// follow reads the rest of the open file, and then the file at path if that is another.
func (t *tail) follow(path string) error {
	now, err := os.Stat(path)
	if t.file != nil {
		if err := t.drain(); err != nil {
			return err
		}
		if open, _ := t.file.Stat(); err == nil && os.SameFile(open, now) {
			return nil
		}
		t.close()
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	t.file, t.reader, t.partial = file, bufio.NewReaderSize(file, 64<<10), nil
	return t.drain()
}

func (t *tail) drain() error {
	for {
		line, err := t.reader.ReadBytes('\n')
		t.partial = append(t.partial, line...)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		e, err := parseLine(t.partial)
		t.partial = t.partial[:0]
		if e.Version > eventVersion {
			return fault.New(fault.Value, "%s was written by a later bexec (format %d)", t.file.Name(), e.Version).WithHint("upgrade bexec to read it")
		}
		if err == nil {
			if err := t.visit(e); err != nil {
				return err
			}
		}
	}
}

// parseLine also finds an event that one process wrote straight after another's torn line.
func parseLine(line []byte) (e Event, err error) {
	if err = json.Unmarshal(line, &e); err == nil || e.Version > eventVersion {
		return e, err
	}
	if start := bytes.LastIndex(line, []byte(`{"v":1,"ts_ms":`)); start > 0 {
		return parseLine(line[start:])
	}
	return e, err
}

func (t *tail) close() {
	if t.file != nil {
		_ = t.file.Close()
		t.file = nil
	}
}
