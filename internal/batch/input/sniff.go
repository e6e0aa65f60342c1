package input

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/fault"
)

// sniffBytes is how much of the input may be looked at before any is read.
const sniffBytes = 256 << 10

// peek returns the first n lines that are not blank, or as many as there are.
// It waits for no more than those, so a slow pipe's first item starts at once.
func (r *reader) peek(n int) []string {
	for want := 1; ; want = r.in.Buffered() + 1 {
		_, err := r.in.Peek(want)
		head, _ := r.in.Peek(r.in.Buffered())
		var lines []string
		for line := range bytes.Lines(head) {
			whole := err != nil || bytes.HasSuffix(line, []byte("\n"))
			if whole && len(bytes.TrimSpace(line)) > 0 && len(lines) < n {
				lines = append(lines, strings.TrimSuffix(string(line), "\n"))
			}
		}
		if len(lines) == n || err != nil {
			return lines
		}
	}
}

func (r *reader) choose(asked Format, ext string) (Format, error) {
	if asked != Auto {
		return asked, nil
	}
	switch ext {
	case ".csv", ".tsv":
		return CSV, nil
	case ".jsonl", ".ndjson":
		return JSONL, nil
	case ".json":
		return JSON, nil
	case ".xlsx", ".xls", ".ods", ".numbers":
		return "", fault.New(fault.Usage, "%s is a spreadsheet", r.name).WithHint("save it as CSV UTF-8")
	}
	first := r.peek(1)
	switch {
	case len(first) == 0:
		return Lines, nil
	case startsJSON(strings.TrimSpace(first[0]), ext == ".txt"):
		return JSON, nil
	}
	return r.tableOrLines(first[0], ext == ".txt")
}

// startsJSON reports whether line is a JSON object, array or string, or the
// start of one. In a text file, a quoted line is a phrase and keeps its quotes.
func startsJSON(line string, textFile bool) bool {
	if line[0] != '{' && line[0] != '[' && (line[0] != '"' || textFile) {
		return false
	}
	if strings.HasPrefix(line, `{"`) {
		return true
	}
	dec := jsontext.NewDecoder(strings.NewReader(line))
	err := dec.SkipValue()
	return errors.Is(err, io.ErrUnexpectedEOF) && line[0] != '"' || err == nil && int(dec.InputOffset()) == len(line)
}

// tableOrLines takes the input for CSV when its first line is made of column
// names and its second, as wide, is not.
func (r *reader) tableOrLines(first string, textFile bool) (Format, error) {
	if _, ok := declaredSeparator(first); ok {
		return CSV, nil
	}
	sep := separator([]string{first})
	header := splitRow(first, sep)
	prose := strings.Contains(first, ", ") && !slices.ContainsFunc(header, namesURLs)
	if prose || len(header) == 1 && (textFile || !namesURLs(header[0])) || !allNames(header) {
		return Lines, nil
	}
	head := r.peek(2)
	if len(head) == 2 {
		row := splitRow(head[1], sep)
		if len(row) != len(header) && !slices.ContainsFunc(header, namesURLs) {
			return Lines, nil
		}
		if allNames(row) && !slices.ContainsFunc(header, namesURLs) {
			return "", r.errorAt(1, "%q may be a CSV header or the first item", first).
				WithHint("say which with --input-format csv or --input-format lines")
		}
	} else if !slices.ContainsFunc(header, namesURLs) {
		return Lines, nil
	}
	r.notef("read as CSV with the columns %s (--input-format lines reads each line as it is)", strings.Join(header, ", "))
	return CSV, nil
}

func namesURLs(name string) bool {
	return slices.Contains([]string{"url", "urls", "link", "links", "href"}, strings.ToLower(name))
}

func allNames(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool {
		odd := func(c rune) bool {
			return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("_- ()", c)
		}
		return cell == "" || unicode.IsDigit(rune(cell[0])) || strings.ContainsFunc(cell, odd)
	})
}
