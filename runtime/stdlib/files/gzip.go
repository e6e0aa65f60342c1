package files

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"strings"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

var badGzipFile = &pyvalue.Class{ClassName: "BadGzipFile", Module: "gzip", Base: pyvalue.OSError}

// Gzip returns the gzip module.
func Gzip(*starlark.Thread) *pyvalue.Module {
	return bind.Module("gzip", bind.Funcs{
		"compress(data, compresslevel=9)": func(c *bind.Call) any {
			var out bytes.Buffer
			w := bind.Must(gzip.NewWriterLevel(&out, compressLevel(c)))
			bind.Must(io.WriteString(w, c.Bytes("data")))
			bind.Check(w.Close())
			return out.Bytes()
		},
		"decompress(data)": func(c *bind.Call) any {
			return starlark.Bytes(readAll(c, &unzipper{source: strings.NewReader(c.Bytes("data"))}, -1))
		},
		"open(filename, mode='rb', compresslevel=9, encoding=None, errors=None, newline=None)": func(c *bind.Call) any {
			f := &File{mode: c.Str("mode"), binary: !strings.Contains(c.Str("mode"), "t"), sniff: true}
			f.configure(c)
			return f.openGzip(c, c.Arg("filename"))
		},
		"GzipFile(filename=None, mode='rb', compresslevel=9, fileobj=None)": func(c *bind.Call) any {
			f := &File{mode: c.Str("mode"), binary: true}
			if c.Has("fileobj") {
				return f.openGzip(c, c.Arg("fileobj"))
			}
			return f.openGzip(c, c.Arg("filename"))
		},
	}, bind.Values{"BadGzipFile": badGzipFile})
}

func compressLevel(c *bind.Call) int {
	level := c.Int("compresslevel")
	if level < gzip.DefaultCompression || level > gzip.BestCompression {
		bind.Raise(pyvalue.ValueError, "Bad compression level")
	}
	return level
}

type closerFunc func() error

func (fn closerFunc) Close() error { return fn() }

// openGzip makes f the content of target: a path, or a file, which stays open.
func (f *File) openGzip(c *bind.Call, target bind.Value) *File {
	mode, level := strings.Trim(f.mode, "bt"), compressLevel(c)
	if len(mode) != 1 {
		bind.Raise(pyvalue.ValueError, "Invalid mode: '%s'", f.mode)
	}
	var inner *File
	release := closerFunc(func() error { return nil })
	switch target.(type) {
	case starlark.String, Path:
		inner = openBinary(c, target, mode+"b")
		release = inner.close
	default:
		inner = binaryFile(c, target)
	}
	f.name, f.raw = inner.name, release
	switch {
	case mode == "r" && inner.source != nil:
		f.source = &unzipper{source: inner.source}
	case mode != "r" && inner.sink != nil:
		w := bind.Must(gzip.NewWriterLevel(inner.sink, level))
		f.sink, f.raw = w, closerFunc(func() error { return errors.Join(w.Close(), release()) })
		f.closeWithRun(c.Thread)
	default:
		bind.Raise(unsupportedOperation, "the file is not open for mode '%s'", f.mode)
	}
	return f
}

// unzipper reads the header only when it is first read, and fails as Python's does.
type unzipper struct {
	source io.Reader
	reader *gzip.Reader
}

func (u *unzipper) Read(into []byte) (n int, err error) {
	if u.reader == nil {
		u.reader, err = gzip.NewReader(u.source)
	}
	if err == nil {
		n, err = u.reader.Read(into)
	}
	switch _, failed := errors.AsType[*fs.PathError](err); {
	case err == nil, errors.Is(err, io.EOF), failed:
	case u.reader == nil:
		err = pyvalue.Errorf(badGzipFile, "Not a gzipped file")
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = pyvalue.Errorf(pyvalue.EOFError, "Compressed file ended before the end-of-stream marker was reached")
	default:
		err = pyvalue.Errorf(badGzipFile, "%v", err)
	}
	return n, err
}
