package artifacts

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"

	"bexec/internal/fault"
)

// EventsFile is the event log's name: one JSON object a line.
const EventsFile = "events.jsonl"

const (
	// olderEventsFile takes the log when it passes maxLogBytes.
	olderEventsFile = "events.1.jsonl"
	maxLogBytes     = 32 << 20
	// eventVersion is the format of the lines written now.
	eventVersion = 1
)

// The types of event.
const (
	ScriptStart = "script_start"
	ScriptEnd   = "script_end"
	Call        = "call"
	Note        = "note"
	Notice      = "notice"
	Artifact    = "artifact"
	Output      = "output"
)

// Event is one line of the log.
type Event struct {
	Version int `json:"v"`
	// Time is when the event was written, in Unix milliseconds: for a call or
	// a script, its end.
	Time int64  `json:"ts_ms"`
	Type string `json:"type"`
	// Run is the same for all events of one script.
	Run string `json:"run,omitzero"`
	// Name is the script's or the helper's, or an artifact's kind.
	Name     string         `json:"name,omitzero"`
	Args     jsontext.Value `json:"args,omitzero"`
	Duration float64        `json:"duration_ms,omitzero"`
	OK       *bool          `json:"ok,omitzero"`
	Error    *fault.Error   `json:"error,omitzero"`
	// Source is written when the script ends, once it is known which of its
	// text went into password fields.
	Source string `json:"source,omitzero"`
	Text   string `json:"text,omitzero"`
	Path   string `json:"path,omitzero"`
}

// Finished returns e with the outcome of work that began at start.
func (e Event) Finished(start time.Time, failure *fault.Error) Event {
	e.Duration = float64(max(time.Since(start).Microseconds(), 1)) / 1000
	e.OK, e.Error = new(failure == nil), failure
	return e
}

// Append adds e to the log in one write, so that lines from several processes
// never mix.
func (d *Dir) Append(e Event) error {
	e.Version, e.Time = eventVersion, time.Now().UnixMilli()
	line, err := json.Marshal(&e, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	line = append(line, '\n')
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.log == nil {
		var torn bool
		if d.log, torn, err = d.openLog(); err != nil {
			return err
		}
		if torn {
			line = append([]byte{'\n'}, line...)
		}
	}
	n, err := d.log.Write(line)
	size, _ := d.log.Seek(0, io.SeekCurrent)
	if err != nil && n > 0 {
		d.blank(size-int64(n), line[:n])
	}
	if err != nil || size > maxLogBytes {
		d.closeLog()
		d.rotate()
	}
	return err
}

// blank overwrites with spaces the part of a line that fitted on a full disk, so
// that the next line, from whichever process, still parses. Cutting it off could
// take that line too.
func (d *Dir) blank(offset int64, part []byte) {
	file, err := os.OpenFile(d.log.Name(), os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer file.Close()
	found := make([]byte, len(part))
	if _, err := file.ReadAt(found, offset); err == nil && bytes.Equal(found, part) {
		kept := len(part) - len(bytes.TrimPrefix(part, []byte{'\n'}))
		_, _ = file.WriteAt(bytes.Repeat([]byte{' '}, len(part)-kept), offset+int64(kept))
	}
}

// openLog also reports whether a crash left half a line at the end.
func (d *Dir) openLog() (file *os.File, torn bool, err error) {
	open := func() (*os.File, error) {
		return os.OpenFile(filepath.Join(d.Path, EventsFile), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	}
	if file, err = open(); err != nil {
		if err = os.MkdirAll(d.Path, 0o700); err == nil {
			file, err = open()
		}
	}
	if err != nil {
		return nil, false, err
	}
	last := []byte{'\n'}
	if size, _ := file.Seek(0, 2); size > 0 {
		_, _ = file.ReadAt(last, size-1)
	}
	return file, last[0] != '\n' && last[0] != ' ', nil
}

// rotate sets a full log aside, unless another process just did.
func (d *Dir) rotate() {
	lock := flock.New(filepath.Join(d.Path, ".events.lock"))
	if held, _ := lock.TryLock(); !held {
		return
	}
	defer lock.Close()
	path := filepath.Join(d.Path, EventsFile)
	if info, err := os.Stat(path); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(path, filepath.Join(d.Path, olderEventsFile))
	}
}

func (d *Dir) closeLog() {
	if d.log != nil {
		_ = d.log.Close()
		d.log = nil
	}
}

// Close releases the log. The next Append opens it again.
func (d *Dir) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closeLog()
}
