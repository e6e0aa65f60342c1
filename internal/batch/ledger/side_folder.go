package ledger

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"bexec/internal/fault"
	"bexec/internal/safefile"
)

// The side folder, and the files in it. version covers the format of them all.
const (
	sideSuffix  = ".bexec"
	lockName    = "lock"
	jobName     = "job.json"
	queueName   = "enqueued.jsonl"
	journalName = "results.jsonl"
	rewriteName = "rewrite.tmp"
	version     = 1
)

type jobFile struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
}

// sideFolder lies beside the output, and holds the lock on it.
type sideFolder struct {
	output  string
	dir     string
	id      string
	release func()
}

func (s *sideFolder) file(name string) string { return filepath.Join(s.dir, name) }

func temporarySide() (*sideFolder, error) {
	dir, err := os.MkdirTemp("", "bexec-batch-")
	return &sideFolder{dir: dir, id: rand.Text(), release: func() { _ = os.RemoveAll(dir) }}, err
}

func openSide(output string) (*sideFolder, error) {
	if slices.Contains([]string{".xlsx", ".xls", ".ods", ".parquet", ".gz"}, strings.ToLower(filepath.Ext(output))) {
		return nil, fault.New(fault.Usage, "cannot write %s", output).WithHint("the output is .jsonl, .csv or .tsv")
	}
	if target, err := filepath.EvalSymlinks(output); err == nil {
		output = target
	}
	if info, err := os.Stat(output); err == nil && !info.Mode().IsRegular() {
		return nil, fault.New(fault.Usage, "the output %s is not a file", output).WithHint("name a file, or - for standard output")
	}
	s := &sideFolder{output: output, dir: output + sideSuffix}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(s.file(lockName))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fault.New(fault.Usage, "another batch is already writing to %s", output).
			WithHint("wait for it to end, or choose another --output")
	}
	s.release = func() { _ = lock.Unlock() }
	if err := s.loadJob(); err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

// loadJob reads the job's id. With the output gone, the job starts afresh.
func (s *sideFolder) loadJob() error {
	stale := []string{rewriteName}
	_, err := os.Stat(s.output)
	afresh := errors.Is(err, fs.ErrNotExist)
	if afresh {
		stale = append(stale, journalName, queueName, jobName)
	}
	for _, name := range stale {
		if err := os.Remove(s.file(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	job := jobFile{Version: version, ID: rand.Text()}
	data, err := os.ReadFile(s.file(jobName))
	if errors.Is(err, fs.ErrNotExist) {
		data, _ = json.Marshal(job)
		err = safefile.Write(s.file(jobName), data)
	} else if err == nil && (json.Unmarshal(data, &job) != nil || job.Version != version) {
		return fault.New(fault.Usage, "%s is damaged, or was written by another version of bexec", s.file(jobName)).
			WithHint("resume with the version that started this batch, or choose another --output")
	}
	s.id = job.ID
	return err
}

// rewrite replaces the file that log appends to with what fill writes. Until
// the new one is whole and on disk, the old one stands.
func (s *sideFolder) rewrite(log *logFile, fill func(io.Writer) error) error {
	tmp, err := os.OpenFile(s.file(rewriteName), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(tmp.Name())
	if info, err := log.Stat(); err == nil {
		_ = tmp.Chmod(info.Mode().Perm()) // if it cannot be shared as before, it stays private
	}
	w := bufio.NewWriterSize(tmp, 256<<10)
	if err := cmp.Or(fill(w), w.Flush(), tmp.Sync(), tmp.Close()); err != nil {
		return err
	}
	log.close() // Windows does not replace an open file
	renameErr := os.Rename(tmp.Name(), log.Name())
	reopened, err := openLog(log.Name())
	if err == nil {
		*log = *reopened
	}
	return cmp.Or(renameErr, err)
}
