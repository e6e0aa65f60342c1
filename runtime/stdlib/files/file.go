// Package files holds open and the modules that reach the file system and the
// environment: io, os, os.path, glob, pathlib and gzip.
package files

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

var unsupportedOperation = &pyvalue.Class{
	ClassName: "UnsupportedOperation", Module: "io", Base: pyvalue.OSError, Mixins: []*pyvalue.Class{pyvalue.ValueError},
}

// File is an open file, a standard stream or a file in memory.
//
// It buffers writes only inside a with block. CPython closes a file as soon as
// nothing refers to it, and scripts count on that: open(p, "w").write(text).
type File struct {
	bind.Object[*File]
	name, mode string
	// raw has Close, Seek and Truncate, where the file supports them.
	raw    any
	source io.Reader
	sink   io.Writer
	in     *bufio.Reader
	out    *bufio.Writer

	binary, closed bool
	codec          bind.Codec
	// sniff is set until the first read has looked at the encoding.
	sniff, followBOM, started, transcoded bool
	// universal means that \r and \r\n end lines too; translate, that they read as \n.
	universal, translate bool
	lineEnd              string

	// turn is held while a thread waits for input; reader is that thread's call.
	turn   sync.Mutex
	reader *bind.Call
	forget func()
}

func (f *File) Attr(name string) (bind.Value, error) { return bind.Attr(f, name) }
func (f *File) Hash() (uint32, error)                { return starlark.String(f.name).Hash() }

func (f *File) String() string {
	return "<_io." + f.Type() + " name=" + pyvalue.Repr(starlark.String(f.name)) + " mode='" + f.mode + "'>"
}

func (f *File) Class() *pyvalue.Class {
	if m, ok := f.raw.(*memory); ok {
		return m.class
	}
	return f.Object.Class()
}

func (*File) Spec() bind.Spec[*File] {
	return bind.Spec[*File]{Name: "_io.IOBase", Methods: bind.Methods[*File]{
		"name":       func(f *File, _ *bind.Call) any { return f.name },
		"mode":       func(f *File, _ *bind.Call) any { return f.mode },
		"closed":     func(f *File, _ *bind.Call) any { return f.closed },
		"encoding":   func(f *File, _ *bind.Call) any { return f.codec.Encoding },
		"readable()": func(f *File, _ *bind.Call) any { return f.source != nil },
		"writable()": func(f *File, _ *bind.Call) any { return f.sink != nil },
		"isatty()":   func(f *File, _ *bind.Call) any { return isTerminal(f.raw) },
		"buffer": func(f *File, _ *bind.Call) any {
			return &File{name: f.name, mode: f.mode + "b", source: f.source, sink: f.sink, binary: true}
		},
		"read(size=-1)": func(f *File, c *bind.Call) any { return bind.TextValue(f.read(c, c.IntOr("size", -1)), f.binary) },
		"readline()":    func(f *File, c *bind.Call) any { return bind.TextValue(f.readLine(c), f.binary) },
		"readlines()":   func(f *File, c *bind.Call) any { return c.Collect(f) },
		"write(s)":      func(f *File, c *bind.Call) any { return f.write(c.Arg("s")) },
		"writelines(lines)": func(f *File, c *bind.Call) any {
			c.Each(c.Arg("lines"), func(line bind.Value) { f.write(line) })
			return nil
		},
		"flush()":                func(f *File, _ *bind.Call) any { f.checkOpen(); return bind.Done(f.flush()) },
		"close()":                func(f *File, _ *bind.Call) any { return bind.Done(f.close()) },
		"tell()":                 func(f *File, _ *bind.Call) any { return f.seek(0, io.SeekCurrent) },
		"seek(offset, whence=0)": func(f *File, c *bind.Call) any { return f.seek(c.Int("offset"), c.Int("whence")) },
		"truncate(size=None)":    (*File).truncate,
		"getvalue()":             (*File).getValue,
		"reconfigure(*, encoding=None, errors=None, line_buffering=None, write_through=None)": func(f *File, c *bind.Call) any {
			if c.Has("encoding") || c.Has("errors") {
				f.codec = c.Codec("strict")
			}
			return bind.Done(f.flush())
		},
	}}
}

func (f *File) checkOpen() {
	if f.closed {
		bind.Raise(pyvalue.ValueError, "I/O operation on closed file.")
	}
}

func (f *File) Enter(thread *starlark.Thread) (bind.Value, error) {
	return bind.Try(func() any {
		f.checkOpen()
		if _, ok := f.raw.(io.Closer); ok && f.sink != nil && f.out == nil {
			f.out = bufio.NewWriterSize(f.sink, 8192)
			f.closeWithRun(thread)
		}
		return f
	})
}

func (f *File) Exit(*starlark.Thread, *pyvalue.Exception) (bool, error) { return false, f.close() }

func (f *File) closeWithRun(thread *starlark.Thread) {
	if f.forget == nil {
		f.forget = pyvalue.OnClose(thread, f.close)
	}
}

func (f *File) flush() error {
	if f.out == nil {
		return nil
	}
	return f.out.Flush()
}

func (f *File) close() error {
	if f.closed {
		return nil
	}
	f.closed = true
	if f.forget != nil {
		f.forget()
	}
	err := f.flush()
	if closer, ok := f.raw.(io.Closer); ok {
		err = errors.Join(err, closer.Close())
	}
	return err
}

func (f *File) write(v bind.Value) int {
	f.checkOpen()
	if f.sink == nil {
		bind.Raise(unsupportedOperation, "not writable")
	}
	data, size := f.encode(v)
	if _, ok := f.raw.(io.Seeker); ok && f.in != nil && f.in.Buffered() > 0 {
		f.seek(0, io.SeekCurrent)
	}
	if f.out != nil {
		bind.Must(f.out.WriteString(data))
	} else {
		bind.Must(io.WriteString(f.sink, data))
	}
	return size
}

// encode returns the bytes to write for v, and v's length.
func (f *File) encode(v bind.Value) (data string, size int) {
	data, binary, ok := bind.Text(v)
	switch {
	case f.binary && binary:
		return data, len(data)
	case f.binary:
		bind.Raise(pyvalue.TypeError, "a bytes-like object is required, not '%s'", pyvalue.TypeName(v))
	case !ok || binary:
		bind.Raise(pyvalue.TypeError, "write() argument must be str, not %s", pyvalue.TypeName(v))
	}
	size = utf8.RuneCountInString(data)
	if f.lineEnd != "" {
		data = strings.ReplaceAll(data, "\n", f.lineEnd)
	}
	data = f.codec.Encode(data)
	if f.started { // only a file's first bytes are a byte order mark
		data = strings.TrimPrefix(data, f.codec.Encode(""))
	}
	f.started = true
	return data, size
}

func (f *File) seek(offset, whence int) int {
	f.checkOpen()
	seeker, ok := f.raw.(io.Seeker)
	if !ok || f.transcoded && (offset != 0 || whence != io.SeekStart) {
		bind.Raise(unsupportedOperation, "this file is not seekable")
	}
	if whence < io.SeekStart || whence > io.SeekEnd || whence == io.SeekStart && offset < 0 {
		bind.Raise(pyvalue.ValueError, "invalid seek to %d from %d", offset, whence)
	}
	bind.Check(f.flush())
	m, _ := f.raw.(*memory)
	inText := m != nil && !f.binary
	if inText && whence == io.SeekStart {
		offset = pyvalue.ByteOffset(string(m.data), offset)
	}
	if f.in != nil && whence == io.SeekCurrent {
		offset -= f.in.Buffered()
	}
	at := int(bind.Must(seeker.Seek(int64(offset), whence)))
	f.in, f.transcoded, f.sniff, f.started = nil, false, at == 0 && m == nil, at > 0
	if inText {
		return utf8.RuneCount(m.data[:min(at, len(m.data))])
	}
	return at
}

func (f *File) truncate(c *bind.Call) any {
	file, ok := f.raw.(interface{ Truncate(int64) error })
	if !ok || f.sink == nil {
		bind.Raise(unsupportedOperation, "truncate")
	}
	size := c.IntOr("size", f.seek(0, io.SeekCurrent))
	if size < 0 {
		bind.Raise(pyvalue.ValueError, "negative size value %d", size)
	}
	length := size
	if m, ok := f.raw.(*memory); ok && !f.binary {
		length = pyvalue.ByteOffset(string(m.data), size)
	}
	bind.Check(file.Truncate(int64(length)))
	return size
}
