package ledger

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"bexec/internal/batch/item"
	"bexec/internal/fault"
)

// maxColumns is as many as a spreadsheet opens.
const maxColumns = 16384

// table is a CSV output: at any moment, the start of what the journal renders
// to. A new column means writing it again, with the wider header.
type table struct {
	side    *sideFolder
	file    *logFile
	journal *journal
	grid    grid
	// behind is set while rows wait for the file to be written again.
	behind bool
	// notBefore holds rewriting to a tenth of the time, however many columns come.
	notBefore time.Time
}

func tableSeparator(path string) (rune, bool) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return ',', true
	case ".tsv":
		return '\t', true
	}
	return 0, false
}

func openTable(side *sideFolder, sep rune, j *journal) (*table, error) {
	file, err := openLog(side.output)
	if err != nil {
		return nil, err
	}
	t := &table{side: side, file: file, journal: j, grid: grid{sep: sep, index: map[string]int{}}}
	err = t.eachResult(func(result item.Result) error {
		t.grid.rows(result)
		return nil
	})
	if err == nil {
		err = t.verify()
	}
	if err == nil {
		err = t.catchUp(true)
	}
	return t, err
}

func (t *table) eachResult(visit func(item.Result) error) error {
	return t.journal.eachLine(func(line []byte) error {
		result, _ := parseResult(line) // a blank line is a result with no rows
		return visit(result)
	})
}

// render writes the header and every row, cut to the first width columns.
func (t *table) render(w io.Writer, width int) error {
	if width == 0 {
		return nil
	}
	if _, err := w.Write(t.grid.appendHeader(nil, width)); err != nil {
		return err
	}
	return t.eachResult(func(result item.Result) error {
		_, err := w.Write(t.grid.appendRows(nil, t.grid.rows(result), width))
		return err
	})
}

// verify refuses a file that holds anything the journal does not, for writing
// it again would lose that. It notes whether the file lacks something.
func (t *table) verify() error {
	header := csv.NewReader(t.file.reader())
	header.Comma = t.grid.sep
	names, _ := header.Read()
	width := min(len(names), len(t.grid.names))
	same := &matcher{file: bufio.NewReader(t.file.reader())}
	err := t.render(same, width)
	if err != nil && !errors.Is(err, errDiffers) {
		return err
	}
	_, restErr := same.file.ReadBytes('\n')
	if tornOnly := restErr != nil && (same.lines > 0 || t.file.size == 0 || !t.journal.isEmpty()); !tornOnly {
		return fault.New(fault.Usage, "%s was not written by this batch, or has been changed since, so it was left as it is", t.side.output).
			WithHint("choose another --output; or keep a copy and empty the file, and it is written again from the saved results")
	}
	t.behind = err != nil || width < len(t.grid.names) || same.bytes < t.file.size
	return nil
}

var errDiffers = errors.New("differs")

// matcher reads from file for as long as that matches what is written to it.
type matcher struct {
	file  *bufio.Reader
	bytes int64
	lines int
}

func (m *matcher) Write(p []byte) (int, error) {
	for i, want := range p {
		if got, err := m.file.ReadByte(); err != nil {
			return i, errDiffers
		} else if got != want {
			_ = m.file.UnreadByte()
			return i, errDiffers
		}
		m.bytes++
	}
	m.lines += bytes.Count(p, []byte("\n"))
	return len(p), nil
}

func (t *table) append(results []item.Result) error {
	width := len(t.grid.names)
	var lines []byte
	for _, result := range results {
		lines = t.grid.appendRows(lines, t.grid.rows(result), width)
	}
	if t.behind = t.behind || len(t.grid.names) > width; t.behind {
		return t.catchUp(false)
	}
	size := t.file.size
	_, err := t.file.append(lines)
	if err != nil {
		t.behind = true
		_ = t.file.cut(size) // a row may span lines
	}
	return err
}

// catchUp writes the file again if it is behind: now, or if that is due.
func (t *table) catchUp(now bool) error {
	start := time.Now()
	if !t.behind || !now && start.Before(t.notBefore) {
		return nil
	}
	if err := t.journal.sync(); err != nil {
		return err
	}
	if len(t.grid.names) > maxColumns {
		return fault.New(fault.Value, "the results have more than %d different keys, too many for a table", maxColumns).
			WithHint("they are all in %s; copy that to a .jsonl output to go on", t.journal.file.Name())
	}
	err := t.side.rewrite(t.file, func(w io.Writer) error { return t.render(w, len(t.grid.names)) })
	t.behind, t.notBefore = err != nil, start.Add(10*time.Since(start))
	return err
}
