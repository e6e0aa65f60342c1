package cloud

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"bexec/internal/safefile"
)

// Ledger is a folder with a file for each browser that may still be billed. It is
// for those whose stop failed or whose keeper was killed too. It holds no keys.
type Ledger string

type entry struct {
	Version int     `json:"version"`
	API     string  `json:"api"`
	Browser Browser `json:"browser"`
}

func (l Ledger) path(b Browser) string {
	return filepath.Join(string(l), fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(b.Provider+"/"+b.ID))))
}

// enter records a browser, and marks it as looked after until release or this process's end.
// A ledger that cannot be written only loses the last resort, so it stops nothing.
func (l Ledger) enter(o Order, b Browser) (release func()) {
	b.Endpoint, b.LiveURL = "", ""
	data, _ := json.Marshal(entry{1, o.API, b})
	_ = os.MkdirAll(string(l), 0o700)
	lock := flock.New(l.path(b) + ".lock")
	_, _ = lock.TryLock()
	_ = safefile.Write(l.path(b), data)
	return func() { _ = lock.Unlock() }
}

func (l Ledger) stop(o Order, b Browser) error {
	// A provider may refuse to stop what it has ended itself.
	if err := stop(o, b.ID); err != nil && time.Now().Before(b.Expires) {
		return err
	}
	l.strike(b)
	return nil
}

func (l Ledger) strike(b Browser) {
	_ = os.Remove(l.path(b))
	_ = os.Remove(l.path(b) + ".lock")
}

// StopOrphans stops the browsers that no keeper looks after, and returns their ids.
// complete supplies the key for an order that names a provider and its address.
func (l Ledger) StopOrphans(complete func(Order) (Order, error)) (stopped []string, err error) {
	for _, e := range l.orphans() {
		order, failure := complete(Order{Provider: e.Browser.Provider, API: e.API})
		if failure != nil {
			failure = fmt.Errorf("the browser %s may still be running and billed: %w", e.Browser.ID, failure)
		} else if failure = l.stop(order, e.Browser); failure == nil {
			stopped = append(stopped, e.Browser.ID)
		}
		err = errors.Join(err, failure)
	}
	return stopped, err
}

func (l Ledger) orphans() []entry {
	var found []entry
	files, _ := os.ReadDir(string(l))
	for _, file := range files {
		var e entry
		data, _ := os.ReadFile(filepath.Join(string(l), file.Name()))
		if !strings.HasSuffix(file.Name(), ".json") || json.Unmarshal(data, &e) != nil {
			continue
		}
		lock := flock.New(l.path(e.Browser) + ".lock")
		free, _ := lock.TryLock()
		_ = lock.Unlock()
		if free && time.Now().After(e.Browser.Expires) {
			l.strike(e.Browser)
		} else if free {
			found = append(found, e)
		}
	}
	return found
}
