// Package textfile turns the files that people save into UTF-8 text.
package textfile

import (
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoder follows a UTF-8 or UTF-16 byte order mark. Without one the text must
// be UTF-8: guessing another encoding would change it silently.
func decoder() transform.Transformer { return unicode.BOMOverride(encoding.UTF8Validator) }

// Advice is the hint for an error from this package's decoding.
const Advice = "save the file as UTF-8"

// Decode returns data as UTF-8, or encoding.ErrInvalidUTF8.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(decoder(), data)
	return text, err
}

// NewReader is Decode for a stream.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// Read returns the decoded file. Its error is a *fs.PathError.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if data, err = Decode(data); err != nil {
		return nil, &os.PathError{Op: "read", Path: path, Err: err}
	}
	return data, nil
}
