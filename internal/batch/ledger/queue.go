package ledger

import (
	"bufio"
	"io"
	"math"

	"bexec/internal/batch/item"
	"bexec/internal/fault"
)

// queue holds the items that the script added, one a line. It is read back
// from the disk, so a crawl's frontier costs no memory but its keys.
type queue struct {
	file   *logFile
	unread *bufio.Reader
	offset int64
}

// openQueue gives visit each item that earlier runs added, unless reset drops them.
func openQueue(path string, reset bool, visit func(item.Item)) (*queue, error) {
	file, err := openLog(path)
	if err != nil {
		return nil, err
	}
	q := &queue{file: file, unread: bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64))}
	if reset {
		return q, file.cut(0)
	}
	return q, file.eachLine(func(line []byte, offset int64) error {
		if !terminated(line) {
			return file.cut(offset)
		}
		it, err := item.New(line[:len(line)-1])
		if err != nil {
			return fault.New(fault.Usage, "%s is damaged at byte %d: %v", path, offset, err).WithHint("mend or delete that line")
		}
		visit(it)
		return nil
	})
}

func (q *queue) append(items []item.Item) error {
	if len(items) == 0 {
		return nil
	}
	var lines []byte
	for _, it := range items {
		lines = append(append(lines, it.JSON...), '\n')
	}
	if _, err := q.file.append(lines); err != nil {
		return err
	}
	return q.file.Sync()
}

func (q *queue) next() (it item.Item, ok bool, err error) {
	if q.offset == q.file.size {
		return it, false, nil
	}
	line, err := q.unread.ReadBytes('\n')
	if err == io.EOF { //nolint:errorlint // bufio returns it as it is
		// The reader had met the file's end before this line was added.
		line, err = q.unread.ReadBytes('\n')
	}
	if err != nil {
		return it, false, err
	}
	q.offset += int64(len(line))
	it, err = item.New(line[:len(line)-1])
	return it, err == nil, err
}
