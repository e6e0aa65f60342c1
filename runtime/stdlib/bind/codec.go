package bind

import (
	"strings"
	"unicode/utf8"

	"bexec/internal/pyvalue"
)

// Codec is a text encoding with its error handler, as str.encode takes them.
type Codec struct{ Encoding, Errors string }

// Codec returns the call's "encoding" and "errors" arguments.
func (c *Call) Codec(errors string) Codec {
	name := strings.ReplaceAll(strings.ToLower(c.StrOr("encoding", "utf-8")), "_", "-")
	return Codec{strings.Replace(strings.Replace(name, "utf8", "utf-8", 1), "utf16", "utf-16", 1), c.StrOr("errors", errors)}
}

// Decode is data.decode(encoding, errors).
func (k Codec) Decode(data string) string {
	if k.Encoding == "utf-8" && utf8.ValidString(data) {
		return data
	}
	return Must(pyvalue.Decode(data, k.Encoding, k.Errors))
}

// Encode is text.encode(encoding, errors).
func (k Codec) Encode(text string) string {
	if k.Encoding == "utf-8" {
		return text
	}
	return Must(pyvalue.Encode(text, k.Encoding, k.Errors))
}
