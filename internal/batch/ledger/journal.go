package ledger

import (
	"bytes"
	"io"

	"bexec/internal/batch/item"
	"bexec/internal/fault"
	"bexec/internal/lenient"
)

// journal is the file of results. A failure's line stays until the item has a
// newer one, and is then dropped when the run ends.
type journal struct {
	file   *logFile
	stream io.Writer // in place of file, when the output is not one
	dirty  bool
	// failedAt is the offset of each failure left by an earlier run.
	failedAt map[item.Key]int64
	// superseded holds the offsets of the lines to drop.
	superseded map[int64]struct{}
}

func openJournal(path string, states map[item.Key]state) (*journal, error) {
	file, err := openLog(path)
	if err != nil {
		return nil, err
	}
	j := &journal{file: file, failedAt: map[item.Key]int64{}, superseded: map[int64]struct{}{}}
	if err := j.load(states); err != nil {
		file.close()
		return nil, err
	}
	return j, nil
}

func (j *journal) load(states map[item.Key]state) error {
	number := 0
	return j.file.eachLine(func(line []byte, offset int64) error {
		number++
		result, ok := parseResult(line)
		switch {
		case !ok && !terminated(line) && (offset > 0 || startsResult(line)):
			return j.file.cut(offset)
		case !ok && len(bytes.TrimSpace(line)) == 0:
			return nil
		case !ok:
			return fault.New(fault.Usage, "%s, line %d: this is not a batch's result, so the file was left as it is", j.file.Name(), number).
				WithHint("choose another --output, or delete that line to have its item run again")
		case states[result.Input.Key] == doneEarlier:
			j.superseded[offset] = struct{}{}
		case result.OK:
			j.supersede(result.Input.Key)
			states[result.Input.Key] = doneEarlier
		default:
			j.supersede(result.Input.Key)
			j.failedAt[result.Input.Key] = offset
		}
		if !terminated(line) {
			_, err := j.file.append([]byte("\n"))
			return err
		}
		return nil
	})
}

func parseResult(line []byte) (result item.Result, ok bool) {
	err := lenient.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &result)
	return result, err == nil && result.Input.JSON != nil && (result.OK || result.Error != nil)
}

// startsResult tells a torn first line from a file that holds something else.
func startsResult(line []byte) bool {
	const start = `{"input":`
	line = bytes.TrimRight(line, "\x00") // what a power cut may leave
	return bytes.HasPrefix([]byte(start), line[:min(len(line), len(start))])
}

func (j *journal) supersede(key item.Key) {
	if offset, ok := j.failedAt[key]; ok {
		j.superseded[offset] = struct{}{}
		delete(j.failedAt, key)
	}
}

func (j *journal) isEmpty() bool { return j.file == nil || j.file.size == 0 }

// append returns how many of the results were written.
func (j *journal) append(results []item.Result) (written int, err error) {
	var lines []byte
	for _, result := range results {
		line, err := lenient.Marshal(result)
		if err != nil {
			return 0, err
		}
		lines = append(append(lines, line...), '\n')
	}
	if j.stream != nil {
		n, err := j.stream.Write(lines)
		return bytes.Count(lines[:n], []byte("\n")), err
	}
	j.dirty = true
	written, err = j.file.append(lines)
	for _, result := range results[:written] {
		j.supersede(result.Input.Key)
	}
	return written, err
}

func (j *journal) sync() error {
	if !j.dirty {
		return nil
	}
	j.dirty = false
	return j.file.Sync()
}

// eachLine gives the lines that stand.
func (j *journal) eachLine(visit func(line []byte) error) error {
	return j.file.eachLine(func(line []byte, offset int64) error {
		if _, drop := j.superseded[offset]; drop {
			return nil
		}
		return visit(line)
	})
}

func (j *journal) compact(side *sideFolder) error {
	if len(j.superseded) == 0 {
		return nil
	}
	return side.rewrite(j.file, func(w io.Writer) error {
		return j.eachLine(func(line []byte) error {
			_, err := w.Write(line)
			return err
		})
	})
}
