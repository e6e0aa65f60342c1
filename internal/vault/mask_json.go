package vault

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON masks the strings in data, which is one or more JSON values, and keeps
// it valid. It returns data itself when there is nothing to mask.
func (m *Masker) JSON(data []byte) []byte {
	if m == nil {
		return data
	}
	var out []byte
	copied := 0
	for start := 0; start < len(data); {
		end, masked := start+1, ""
		switch {
		case data[start] == '"':
			end = stringEnd(data, start)
			masked = m.maskString(data[start:end], bytes.HasPrefix(bytes.TrimLeft(data[end:], " \t\r\n"), []byte(":")))
		case data[start] == '-' || isDigit(data[start]):
			for end < len(data) && (isDigit(data[end]) || strings.IndexByte("+-.eE", data[end]) >= 0) {
				end++
			}
			masked = m.numbers[string(data[start:end])]
		}
		if masked != "" {
			out, _ = jsontext.AppendQuote(append(out, data[copied:start]...), masked) // invalid UTF-8 is replaced
			copied = end
		}
		start = end
	}
	if out == nil {
		return data
	}
	return append(out, data[copied:]...)
}

// stringEnd returns the offset just past the JSON string that opens at start.
func stringEnd(data []byte, start int) int {
	for i := start + 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(data)
}

// maskString returns the masked text of a JSON string, or "" if it holds no secret.
func (m *Masker) maskString(quoted []byte, isKey bool) string {
	text := string(quoted[1:max(1, len(quoted)-1)])
	if strings.IndexByte(text, '\\') >= 0 {
		unquoted, _ := jsontext.AppendUnquote(nil, quoted) // lone surrogates are replaced
		text = string(unquoted)
	}
	if isKey && isFieldName(text) {
		return ""
	}
	masked := m.Text(text)
	// Bytes travel as base64, and must still decode on arrival. A picture's bytes spell short values by chance.
	if data := decodeBase64(text); data != "" && (masked != text || utf8.ValidString(data)) {
		if inner := m.Text(data); inner != data && (!m.tags[inner] || masked == text) {
			return base64.StdEncoding.EncodeToString([]byte(inner))
		}
	}
	if masked == text {
		return ""
	}
	return masked
}

// decodeBase64 returns "" for any other text.
func decodeBase64(text string) string {
	if len(text) < 8 || len(text)%4 != 0 || strings.ContainsAny(text[:min(len(text), 64)], " .:<\n") {
		return ""
	}
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return ""
	}
	return string(data)
}

// isFieldName reports whether key could be one of bexec's own, so that a
// password such as "status" does not rename the fields of every result.
func isFieldName(key string) bool {
	return len(key) <= 20 && !strings.ContainsFunc(key, func(r rune) bool { return r != '_' && (r > 'z' || !isLetter(byte(r))) })
}
