package bind

import (
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"
)

// Codec is a text encoding with its error handler, as str.encode takes them.
type Codec struct{ Encoding, Errors string }

// Codec returns the call's "encoding" and "errors" arguments.
func (c *Call) Codec(errors string) Codec {
	name := strings.ReplaceAll(strings.ToLower(c.StrOr("encoding", "utf-8")), "_", "-")
	return Codec{strings.Replace(strings.Replace(name, "utf8", "utf-8", 1), "utf16", "utf-16", 1), c.StrOr("errors", errors)}
}

// Decode is data.decode(encoding, errors).
func (k Codec) Decode(c *Call, data string) string {
	if k.Encoding == "utf-8" && utf8.ValidString(data) {
		return data
	}
	return Str(c.Method(starlark.Bytes(data), "decode", Tuple(k.Encoding, k.Errors)...))
}

// Encode is text.encode(encoding, errors).
func (k Codec) Encode(c *Call, text string) string {
	if k.Encoding == "utf-8" {
		return text
	}
	data, _, _ := Text(c.Method(starlark.String(text), "encode", Tuple(k.Encoding, k.Errors)...))
	return data
}
