package files

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"go.starlark.net/starlark"
	"golang.org/x/term"

	"bexec/internal/pyvalue"
	"bexec/runtime/stdlib/bind"
)

const openParameters = "mode='r', buffering=-1, encoding=None, errors=None, newline=None)"

// Open returns the open builtin.
func Open() *starlark.Builtin {
	return bind.Func("open(file, "+openParameters, func(c *bind.Call) any { return openText(c, c.Arg("file"), c.Str("mode")) })
}

// fsPath returns the text of a str or a Path.
func fsPath(v bind.Value) string {
	if p, ok := v.(interface{ FSPath() string }); ok {
		return p.FSPath()
	}
	s, ok := pyvalue.AsString(v)
	if !ok {
		bind.Raise(pyvalue.TypeError, "expected str or os.PathLike object, not %s", pyvalue.TypeName(v))
	}
	return s
}

// permitted returns the path v, if the policy lets the script use it.
func permitted(c *bind.Call, v bind.Value) string {
	path := fsPath(v)
	bind.Check(pyvalue.Permit(c.Thread, "files", bind.Must(filepath.Abs(path))))
	return path
}

func openFlags(mode string) int {
	kind := strings.Trim(mode, "bt+")
	flags, ok := map[string]int{
		"r": os.O_RDONLY, "w": os.O_CREATE | os.O_TRUNC, "a": os.O_CREATE | os.O_APPEND, "x": os.O_CREATE | os.O_EXCL,
	}[kind]
	switch {
	case !ok || len(mode) > 3 || strings.Count(mode, "b")+strings.Count(mode, "t") > 1:
		bind.Raise(pyvalue.ValueError, "invalid mode: '%s'", mode)
	case strings.Contains(mode, "+"):
		flags |= os.O_RDWR
	case kind != "r":
		flags |= os.O_WRONLY
	}
	return flags
}

// openText opens a file with the call's encoding, errors and newline. It checks
// them first, so that a bad one empties no file.
func openText(c *bind.Call, file bind.Value, mode string) *File {
	f := &File{mode: mode, binary: strings.Contains(mode, "b")}
	f.configure(c)
	f.open(c, file)
	return f
}

func openBinary(c *bind.Call, file bind.Value, mode string) *File {
	f := &File{mode: mode, binary: true}
	f.open(c, file)
	return f
}

func (f *File) open(c *bind.Call, path bind.Value) {
	flags := openFlags(f.mode)
	f.name = permitted(c, path)
	open := func() (*os.File, error) { return os.OpenFile(f.name, flags, 0o666) }
	var file *os.File
	var source io.Reader
	switch info, err := os.Stat(f.name); {
	case err != nil || info.Mode().IsRegular():
		file = bind.Must(open())
		source = file
	case info.IsDir():
		bind.Check(&fs.PathError{Op: "open", Path: f.name, Err: syscall.EISDIR})
	default:
		file = bind.Must(bind.Await(c, open))
		source = stream{file}
	}
	f.raw, f.sniff = file, true
	if flags&os.O_WRONLY == 0 {
		f.source = source
	}
	if flags != os.O_RDONLY {
		f.sink = file
	}
	if flags&os.O_APPEND != 0 {
		end, _ := file.Seek(0, io.SeekEnd) // a pipe has no end, and needs none
		f.started = end > 0
	}
}

// configure applies the call's encoding, errors and newline.
func (f *File) configure(c *bind.Call) {
	if f.binary {
		if c.Has("encoding") || c.Has("errors") || c.Has("newline") {
			bind.Raise(pyvalue.ValueError, "binary mode doesn't take an encoding, errors or newline argument")
		}
		return
	}
	f.codec, f.followBOM = c.Codec("strict"), !c.Has("encoding")
	f.codec.Encode("")
	f.setNewline(c)
}

func (f *File) setNewline(c *bind.Call) {
	if !c.Has("newline") {
		f.universal, f.translate = true, true
		return
	}
	switch newline := c.Str("newline"); newline {
	case "":
		f.universal = true
	case "\n":
	case "\r", "\r\n":
		f.lineEnd, f.universal = newline, newline == "\r"
	default:
		bind.Raise(pyvalue.ValueError, "illegal newline value: %s", pyvalue.Repr(c.Arg("newline")))
	}
}

// standard holds a standard stream, which a script can neither close nor seek.
type standard struct{ stream any }

// Standard returns sys.stdin, sys.stdout and sys.stderr.
func Standard(run *pyvalue.Run) (stdin, stdout, stderr *File) {
	codec := bind.Codec{Encoding: "utf-8", Errors: "strict"}
	stdin = &File{name: "<stdin>", mode: "r", raw: standard{run.Stdin}, source: stream{run.Stdin}, codec: codec, universal: true, translate: true}
	if run.Stdin == nil {
		stdin.source = strings.NewReader("")
	}
	return stdin,
		&File{name: "<stdout>", mode: "w", raw: standard{run.Stdout}, sink: run.Stdout, codec: codec},
		&File{name: "<stderr>", mode: "w", raw: standard{run.Stderr}, sink: run.Stderr, codec: codec}
}

func isTerminal(raw any) bool {
	if s, ok := raw.(standard); ok {
		raw = s.stream
	}
	file, ok := raw.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
