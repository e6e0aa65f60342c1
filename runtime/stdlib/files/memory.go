package files

import (
	"io"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

// memory is the content of a StringIO or BytesIO.
type memory struct {
	class *pyvalue.Class
	data  []byte
	at    int
}

func (m *memory) Read(into []byte) (int, error) {
	if m.at >= len(m.data) {
		return 0, io.EOF
	}
	n := copy(into, m.data[m.at:])
	m.at += n
	return n, nil
}

func (m *memory) Write(data []byte) (int, error) {
	if m.at > pyvalue.MaxBytes-len(data) {
		return 0, pyvalue.Errorf(pyvalue.MemoryError, "a file in memory may hold %d MiB", pyvalue.MaxBytes>>20)
	}
	m.data = append(m.data, make([]byte, max(m.at+len(data)-len(m.data), 0))...)
	m.at += copy(m.data[m.at:], data)
	return len(data), nil
}

func (m *memory) Seek(offset int64, whence int) (int64, error) {
	m.at = max(int(offset)+[]int{0, m.at, len(m.data)}[whence], 0)
	return int64(m.at), nil
}

func (m *memory) Truncate(size int64) error {
	m.data = m.data[:min(int(size), len(m.data))]
	return nil
}

func (f *File) getValue(*bind.Call) any {
	f.checkOpen()
	m, ok := f.raw.(*memory)
	if !ok {
		bind.Raise(unsupportedOperation, "only a StringIO or BytesIO has a value")
	}
	return bind.TextValue(string(m.data), f.binary)
}

func inMemory(class *pyvalue.Class, binary bool) *File {
	m := &memory{class: class}
	return &File{name: "<memory>", mode: "r+", raw: m, source: m, sink: m, binary: binary, codec: bind.Codec{Encoding: "utf-8", Errors: "strict"}}
}

// NewBytesIO returns a binary file in memory that holds data.
func NewBytesIO(data string) *File {
	f := inMemory(bind.ClassOf[*File](), true)
	f.raw.(*memory).data = []byte(data)
	return f
}

// IO returns the io module.
func IO(*starlark.Thread) *pyvalue.Module {
	stringIO, bytesIO := bind.NewClass("_io.StringIO", bind.ClassOf[*File]()), bind.NewClass("_io.BytesIO", bind.ClassOf[*File]())
	start := func(c *bind.Call, f *File, initial string) any {
		if c.Has(initial) {
			f.write(c.Arg(initial))
			f.seek(0, io.SeekStart)
		}
		return f
	}
	stringIO.New = bind.Def("StringIO(initial_value=None, newline='\n')", func(c *bind.Call) any {
		f := inMemory(stringIO, false)
		f.setNewline(c)
		return start(c, f, "initial_value")
	})
	bytesIO.New = bind.Def("BytesIO(initial_bytes=None)", func(c *bind.Call) any { return start(c, inMemory(bytesIO, true), "initial_bytes") })
	return bind.Module("io", bind.Funcs{
		"TextIOWrapper(buffer, encoding=None, errors=None, newline=None, line_buffering=False, write_through=False)": func(c *bind.Call) any {
			inner := binaryFile(c, c.Arg("buffer"))
			f := &File{name: inner.name, mode: inner.mode, raw: inner.raw, source: inner.source, sink: inner.sink, in: inner.in, sniff: true}
			f.configure(c)
			return f
		},
	}, bind.Values{
		"StringIO": stringIO, "BytesIO": bytesIO, "IOBase": bind.ClassOf[*File](), "open": Open(),
		"UnsupportedOperation": unsupportedOperation, "SEEK_SET": 0, "SEEK_CUR": 1, "SEEK_END": 2,
	})
}

// binaryFile returns v if it is a binary file, or else what its read method gives.
func binaryFile(c *bind.Call, v bind.Value) *File {
	if f, ok := v.(*File); ok && f.binary {
		bind.Check(f.flush())
		return f
	}
	data, binary, _ := bind.Text(c.Method(v, "read"))
	if !binary {
		bind.Raise(pyvalue.TypeError, "a binary file is required, not %s", pyvalue.TypeName(v))
	}
	return NewBytesIO(data)
}
