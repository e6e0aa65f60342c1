// Package input reads a batch's items from lines, CSV or JSON, as a stream.
package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"

	"bexec/internal/batch/item"
	"bexec/internal/fault"
	"bexec/internal/textfile"
)

// Format is how the items are written.
type Format string

// The formats. Auto goes by the file's extension, and else by its first lines.
const (
	Auto  Format = ""
	Lines Format = "lines"
	CSV   Format = "csv"
	JSONL Format = "jsonl"
	JSON  Format = "json"
)

// ParseFormat checks a format's name.
func ParseFormat(name string) (Format, error) {
	switch f := Format(strings.ToLower(name)); f {
	case Auto, Lines, CSV, JSONL, JSON:
		return f, nil
	}
	return "", fault.New(fault.Usage, "unknown input format %q", name).WithHint("use lines, csv, jsonl or json")
}

// Source is where a batch's items come from.
type Source struct {
	// Path names a file, or is "-" for Stdin.
	Path   string
	Stdin  io.Reader
	Format Format
	// Notice, if set, is told what was guessed or passed over.
	Notice func(text string)
}

// Rereadable reports whether Each may be called twice: a file, not a pipe.
func (s Source) Rereadable() bool {
	info, err := os.Stat(s.Path)
	return s.Path != "-" && !strings.HasPrefix(s.Path, "/dev/") && (err != nil || info.Mode().IsRegular() || info.IsDir())
}

// Each calls yield for every item, in order, and stops at the first error.
func (s Source) Each(yield func(item.Item) error) error {
	r := reader{name: "standard input", yield: yield, notice: s.Notice}
	from := s.Stdin
	if s.Path != "-" {
		file, err := os.Open(s.Path)
		if err != nil {
			return fault.New(fault.Usage, "cannot read the input: %v", err)
		}
		defer file.Close()
		from, r.name = file, s.Path
	}
	r.text = &lineFeeds{from: textfile.NewReader(from)}
	r.in = bufio.NewReaderSize(r.text, sniffBytes)

	ext := strings.ToLower(filepath.Ext(s.Path))
	format, err := r.choose(s.Format, ext)
	if err != nil {
		return err
	}
	switch format {
	case CSV:
		return r.table()
	case JSON, JSONL:
		return r.values(format)
	}
	return r.lines()
}

// reader is one pass over a Source.
type reader struct {
	name   string
	text   *lineFeeds
	in     *bufio.Reader
	yield  func(item.Item) error
	notice func(string)
	// sinceValue counts the bytes read for the item in hand.
	sinceValue int
}

func (r *reader) notef(format string, args ...any) {
	if r.notice != nil {
		r.notice(r.name + ": " + fmt.Sprintf(format, args...))
	}
}

func (r *reader) errorAt(line int, format string, args ...any) *fault.Error {
	return fault.New(fault.Usage, "%s, line %d: %s", r.name, line, fmt.Sprintf(format, args...))
}

// unreadable words an error from below the format's own reader.
func (r *reader) unreadable(err error) error {
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		return r.errorAt(r.text.count+1, "the text is not UTF-8").WithHint(textfile.Advice)
	}
	return fault.New(fault.Usage, "cannot read %s: %v", r.name, err)
}

func (r *reader) lines() error {
	scanner := bufio.NewScanner(r.in)
	scanner.Buffer(nil, item.MaxBytes)
	line, comments := 0, 0
	for scanner.Scan() {
		line++
		text := strings.TrimSpace(scanner.Text())
		if r.text.err != nil && line > r.text.count {
			break // the part of a line before the byte that could not be read
		}
		if isComment(text) {
			comments++
		} else if text != "" {
			if err := r.yieldText(line, text); err != nil {
				return err
			}
		}
	}
	if r.text.err != nil {
		return r.unreadable(r.text.err)
	}
	if scanner.Err() != nil {
		return r.errorAt(line+1, "the line is longer than %d bytes", item.MaxBytes)
	}
	if comments > 0 {
		r.notef("skipped comment lines: %d", comments)
	}
	return nil
}

func (r *reader) yieldText(line int, text string) error {
	it, err := item.Text(text)
	if err != nil {
		return r.errorAt(line, "%v", err)
	}
	return r.yield(it)
}

// isComment spares "#golang", which may well be an item.
func isComment(line string) bool {
	return line == "#" || isFence(line) || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "#http://") || strings.HasPrefix(line, "#https://")
}

// isFence is true of the lines round a list that was copied from a chat.
func isFence(line string) bool { return strings.HasPrefix(line, "```") }

// lineFeeds turns CRLF and CR into LF, and counts the lines.
type lineFeeds struct {
	from    io.Reader
	count   int
	afterCR bool
	// err is the first error other than io.EOF. Every later read repeats it.
	err error
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	if l.err != nil {
		return 0, l.err
	}
	n, err := l.from.Read(p)
	if nul := bytes.IndexByte(p[:n], 0); nul >= 0 {
		n, err = nul, encoding.ErrInvalidUTF8
	}
	kept := p[:0]
	for _, c := range p[:n] {
		switch {
		case c == '\n' && l.afterCR:
		case c == '\n' || c == '\r':
			kept = append(kept, '\n')
			l.count++
		default:
			kept = append(kept, c)
		}
		l.afterCR = c == '\r'
	}
	if !errors.Is(err, io.EOF) {
		l.err = err
	}
	return len(kept), err
}
