package pyvalue

import (
	"unsafe"

	"go.starlark.net/starlark"
)

// Appender does s += more in time proportional to more, as CPython does. It keeps
// spare room after the latest few long results: a string is a prefix of its buffer,
// and appending never changes a prefix.
type Appender struct {
	buffers [4][]byte
	oldest  int
}

// Append returns s + more.
func (a *Appender) Append(s, more starlark.String) (Value, error) {
	size := len(s) + len(more)
	if size <= 4*shortText || more == "" {
		return s + more, nil
	}
	buffer := a.bufferOf(string(s))
	if cap(*buffer) < size {
		if err := Reserve(size); err != nil {
			return nil, err
		}
	}
	if len(*buffer) == 0 {
		*buffer = append(make([]byte, 0, size+size/8), s...)
	}
	*buffer = append(*buffer, more...)
	return starlark.String(unsafe.String(unsafe.SliceData(*buffer), size)), nil
}

// bufferOf returns the buffer whose whole content is s, or else an empty one.
func (a *Appender) bufferOf(s string) *[]byte {
	for i, buffer := range a.buffers {
		if len(buffer) == len(s) && unsafe.SliceData(buffer) == unsafe.StringData(s) {
			return &a.buffers[i]
		}
	}
	a.oldest = (a.oldest + 1) % len(a.buffers)
	a.buffers[a.oldest] = nil
	return &a.buffers[a.oldest]
}
