package pyvalue

import (
	"encoding/hex"
	"strings"

	"go.starlark.net/starlark"
)

func bytesMethods() methodTable {
	table := textMethods()
	table["decode"] = textual(textTranscode)
	table["hex"] = textual(bytesHex)
	table["fromhex"] = bytesFromHex
	return table
}

func newBytes(c call) (Value, error) {
	var source Value = starlark.Bytes("")
	var encoding, onError string
	if err := c.unpack("source?", &source, "encoding?", &encoding, "errors?", &onError); err != nil {
		return nil, err
	}
	if t, ok := asText(source); ok && t.binary {
		return starlark.Bytes(t.s), nil
	} else if ok { // with no encoding this is Starlark's bytes("text")
		data, err := Encode(t.s, encoding, onError)
		return starlark.Bytes(data), err
	}
	if n, ok := AsInt(source); ok {
		if n < 0 {
			return nil, Errorf(ValueError, "negative count")
		}
		return repeat(starlark.Bytes("\x00"), n)
	}
	var data []byte
	err := Iterate(c.thread, source, func(item Value) error {
		n, err := Index(item)
		if n < 0 || n > 255 {
			return Errorf(ValueError, "bytes must be in range(0, 256)")
		}
		data = append(data, byte(n))
		return err
	})
	return starlark.Bytes(data), err
}

// textTranscode is str.encode and bytes.decode.
func textTranscode(t text, c call) (Value, error) {
	var encoding, onError string
	if err := c.unpack("encoding?", &encoding, "errors?", &onError); err != nil {
		return nil, err
	}
	if t.binary {
		s, err := Decode(t.s, encoding, onError)
		return starlark.String(s), err
	}
	data, err := Encode(t.s, encoding, onError)
	return starlark.Bytes(data), err
}

func bytesHex(t text, c call) (Value, error) {
	var separator string
	if err := c.unpack("sep?", &separator); err != nil {
		return nil, err
	}
	digits := hex.EncodeToString([]byte(t.s))
	switch len(separator) {
	case 0:
		return starlark.String(digits), nil
	case 1:
		return starlark.String(group(digits, 2, separator[0])), nil
	}
	return nil, Errorf(ValueError, "sep must be length 1.")
}

func bytesFromHex(_ Value, c call) (Value, error) {
	var digits string
	if err := c.unpack("string", &digits); err != nil {
		return nil, err
	}
	var data []byte
	for word := range strings.FieldsSeq(digits) {
		var err error
		if data, err = hex.AppendDecode(data, []byte(word)); err != nil {
			return nil, Errorf(ValueError, "non-hexadecimal number found in fromhex() arg")
		}
	}
	return starlark.Bytes(data), nil
}
