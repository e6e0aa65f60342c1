package ledger

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
)

// logFile is a file of lines that grows only at its end.
type logFile struct {
	*os.File
	size int64
}

func openLog(path string) (*logFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	return &logFile{File: file, size: size}, err
}

// append adds lines, or, on a full disk, as many whole ones as fit, which it counts.
func (f *logFile) append(lines []byte) (int, error) {
	n, err := f.Write(lines)
	n = bytes.LastIndexByte(lines[:n], '\n') + 1
	f.size += int64(n)
	if err != nil {
		_ = f.cut(f.size) // if this fails too, the next run finds a torn line
	}
	return bytes.Count(lines[:n], []byte("\n")), err
}

func (f *logFile) cut(size int64) error {
	f.size = size
	if err := f.Truncate(size); err != nil {
		return err
	}
	_, err := f.Seek(size, io.SeekStart)
	return err
}

func (f *logFile) reader() io.Reader { return io.NewSectionReader(f.File, 0, f.size) }

// eachLine gives each line, with its line feed if it has one, and its offset.
func (f *logFile) eachLine(visit func(line []byte, offset int64) error) error {
	lines := bufio.NewReaderSize(f.reader(), 256<<10)
	for offset := int64(0); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		} else if len(line) == 0 {
			return nil
		}
		if err := visit(line, offset); err != nil {
			return err
		}
		offset += int64(len(line))
	}
}

func (f *logFile) close() {
	if f != nil {
		_ = f.Close()
	}
}

func terminated(line []byte) bool { return bytes.HasSuffix(line, []byte("\n")) }
