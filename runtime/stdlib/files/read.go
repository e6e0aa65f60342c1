package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// stream is input that may keep a reader waiting: a pipe, a terminal.
type stream struct{ io.Reader }

// patient reads a stream without holding up other threads or outliving the script.
type patient struct{ file *File }

func (p patient) Read(into []byte) (int, error) {
	own := make([]byte, len(into))
	n, err := bind.Await(p.file.reader, func() (int, error) { return p.file.source.Read(own) })
	return copy(into, own[:n]), err
}

// beginRead takes the file's turn, which the caller gives back.
func (f *File) beginRead(c *bind.Call) {
	f.checkOpen()
	if f.source == nil {
		bind.Raise(unsupportedOperation, "not readable")
	}
	bind.Check(f.flush())
	if !f.turn.TryLock() {
		pyvalue.Blocking(c.Thread, f.turn.Lock)
	}
	f.reader = c
}

// input returns the buffered content, in UTF-8 if the file is text.
func (f *File) input(c *bind.Call) *bufio.Reader {
	if f.in == nil {
		source := f.source
		if _, ok := source.(stream); ok {
			source = patient{f}
		}
		f.in = bufio.NewReaderSize(source, 16<<10)
	}
	if f.binary || f.transcoded {
		return f.in
	}
	codec := f.codec
	if f.sniff && f.followBOM {
		switch head, _ := f.in.Peek(3); {
		case string(head) == "\ufeff":
			bind.Must(f.in.Discard(3))
		case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
			codec.Encoding = "utf-16"
		}
	}
	f.sniff = false
	if codec.Encoding != "utf-8" {
		f.in, f.transcoded = bufio.NewReader(strings.NewReader(codec.Decode(readAll(c, f.in, -1)))), true
	}
	return f.in
}

// readAll reads up to limit bytes, or all if limit is negative.
func readAll(c *bind.Call, r io.Reader, limit int) string {
	if limit >= 0 {
		r = io.LimitReader(r, int64(limit))
	}
	var all bytes.Buffer
	for {
		_, err := io.CopyN(&all, r, 8<<20)
		checkLength(all.Len())
		if errors.Is(err, io.EOF) {
			return all.String()
		}
		bind.Check(err)
		c.Tick()
	}
}

func checkLength(n int) {
	if n > pyvalue.MaxBytes {
		bind.Check(pyvalue.Errorf(pyvalue.MemoryError, "one read may give %d MiB", pyvalue.MaxBytes>>20).WithHint("read in pieces, with read(size)"))
	}
}

func (f *File) decode(data string) string {
	if f.binary {
		return data
	}
	if f.translate && strings.Contains(data, "\r") {
		data = strings.ReplaceAll(strings.ReplaceAll(data, "\r\n", "\n"), "\r", "\n")
	}
	return bind.Codec{Encoding: "utf-8", Errors: f.codec.Errors}.Decode(data)
}

func (f *File) read(c *bind.Call, size int) string {
	f.beginRead(c)
	defer f.turn.Unlock()
	in := f.input(c)
	if size < 0 || f.binary {
		return f.decode(readAll(c, in, size))
	}
	var data []byte
	for ; size > 0 && fill(in); size-- {
		head, _ := in.Peek(1)
		if head[0] >= utf8.RuneSelf {
			head, _ = in.Peek(utf8.UTFMax)
		}
		r, n := utf8.DecodeRune(head)
		data = append(data, head[:n]...)
		bind.Must(in.Discard(n))
		if r == '\r' && f.translate {
			data = appendLineFeed(data, in)
		}
		checkLength(len(data))
	}
	return f.decode(string(data))
}

// fill reports whether in has more to give.
func fill(in *bufio.Reader) bool {
	_, err := in.Peek(1)
	if errors.Is(err, io.EOF) {
		return false
	}
	bind.Check(err)
	return true
}

// appendLineFeed moves the \n of a \r\n from in to line.
func appendLineFeed(line []byte, in *bufio.Reader) []byte {
	if next, _ := in.Peek(1); string(next) == "\n" {
		return append(line, bind.Must(in.ReadByte()))
	}
	return line
}

func (f *File) readLine(c *bind.Call) string {
	f.beginRead(c)
	defer f.turn.Unlock()
	in := f.input(c)
	var line []byte
	for ended := false; !ended && fill(in); {
		chunk, _ := in.Peek(in.Buffered())
		if i := bytes.IndexByte(chunk, '\n'); i >= 0 {
			chunk = chunk[:i+1]
		}
		if i := bytes.IndexByte(chunk, '\r'); i >= 0 && f.universal {
			chunk = chunk[:i+1]
		}
		line = append(line, chunk...)
		bind.Must(in.Discard(len(chunk)))
		checkLength(len(line))
		switch last := line[len(line)-1]; {
		case f.lineEnd != "" && !f.universal:
			ended = bytes.HasSuffix(line, []byte(f.lineEnd))
		case last == '\r' && f.universal:
			line, ended = appendLineFeed(line, in), true
		default:
			ended = last == '\n'
		}
	}
	return f.decode(string(line))
}

// Next gives the file's next line.
func (f *File) Next(thread *starlark.Thread) (v bind.Value, err error) {
	defer bind.Catch(&err)
	if line := f.readLine(&bind.Call{Thread: thread}); line != "" {
		v = bind.TextValue(line, f.binary)
	}
	return v, nil
}
