// Package safefile writes owner-only files that a crash leaves either old or
// new, but whole.
package safefile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// abandonedAfter is how long a draft must have lain untouched for its writer to count as dead.
const abandonedAfter = 10 * time.Minute

// Write replaces the file at path, creating its folder if need be.
func Write(path string, data []byte) error {
	dir, draft := filepath.Dir(path), "."+filepath.Base(path)+".draft-"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		sweep(dir, draft) // not for a new name, of which a folder may get thousands
	}
	tmp, err := os.CreateTemp(dir, draft)
	if err != nil {
		return naming(path, err)
	}
	_, err = tmp.Write(data)
	if err = cmp.Or(err, tmp.Sync(), tmp.Close()); err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
		return naming(path, err)
	}
	return nil
}

// naming makes a draft's error speak of the file that was asked for.
func naming(path string, err error) error {
	return &fs.PathError{Op: "write", Path: path, Err: cmp.Or(errors.Unwrap(err), err)}
}

// sweep removes the drafts of writers that were killed, which may hold cookies.
func sweep(dir, prefix string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Lock takes the exclusive lock named by path, waiting for as long as ctx
// allows. The system releases it if the process dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting for the lock %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
