// Package watch runs work again whenever one of its files is saved.
package watch

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settle lets an editor finish a save that takes several steps.
const settle = 60 * time.Millisecond

// watcher follows folders rather than files: many editors save by renaming a
// new file over the old one.
type watcher struct {
	*fsnotify.Watcher
	files map[string]bool
}

// Run calls work now and after each change to path or to a file that work
// returned, until ctx ends. A change cancels the work that is still running.
func Run(ctx context.Context, path string, work func(context.Context) (files []string)) error {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer events.Close()
	w := watcher{events, map[string]bool{}}
	if err := w.add(path); err != nil {
		return err
	}
	for ctx.Err() == nil {
		w.once(ctx, work)
	}
	return ctx.Err()
}

// add follows a link as well as the file that it leads to.
func (w watcher) add(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
		w.files[target] = true
		_ = w.Add(filepath.Dir(target)) // the link's own folder is still followed
	}
	w.files[path] = true
	return w.Add(filepath.Dir(path))
}

// once runs work, and returns when it is time to run it again.
func (w watcher) once(ctx context.Context, work func(context.Context) []string) {
	running, cancel := context.WithCancel(ctx)
	done, start := make(chan []string, 1), time.Now()
	go func() { defer close(done); done <- work(running) }()
	defer func() { cancel(); <-done }()
	var again <-chan time.Time
	for finished := done; ; {
		select {
		case files := <-finished:
			finished = nil
			for _, file := range files {
				// It may have been saved before it was followed.
				if info, err := os.Stat(file); w.add(file) == nil && err == nil && info.ModTime().After(start) && info.ModTime().Before(time.Now()) {
					again = time.After(settle)
				}
			}
		case event := <-w.Events:
			if w.files[event.Name] && event.Has(fsnotify.Write|fsnotify.Create) {
				again = time.After(settle)
			}
		case <-w.Errors: //nolint:errcheck // events were dropped, and one may have been ours
			again = time.After(settle)
		case <-again:
			return
		case <-ctx.Done():
			return
		}
	}
}
