package fetch

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/net/html/charset"
)

// Response is a complete answer.
type Response struct {
	// URL is the address after redirects, without credentials.
	URL    string      `json:"url"`
	Status int         `json:"status"`
	Header http.Header `json:"header"`
	Body   []byte      `json:"body"`
	// Truncated is set when Request.Truncate cut the body.
	Truncated bool `json:"truncated,omitzero"`
}

// OK reports whether the status is below 400.
func (r *Response) OK() bool { return r.Status < http.StatusBadRequest }

// Reason is the usual wording of the status, such as "Not Found".
func (r *Response) Reason() string { return http.StatusText(r.Status) }

// MediaType is the declared type in lower case, without parameters. If none is
// declared, it is judged from the body.
func (r *Response) MediaType() string {
	declared := r.Header.Get("Content-Type")
	if declared == "" {
		declared = http.DetectContentType(r.Body)
	}
	mediaType, _, _ := strings.Cut(declared, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// IsText reports whether the body is meant to be read as text.
func (r *Response) IsText() bool {
	mediaType := r.MediaType()
	for _, ending := range []string{"json", "jsonl", "/xml", "+xml", "html", "javascript", "ecmascript", "yaml", "toml", "urlencoded"} {
		if strings.HasSuffix(mediaType, ending) {
			return true
		}
	}
	return strings.HasPrefix(mediaType, "text/")
}

// Text is the body as valid UTF-8.
func (r *Response) Text() string { return Decode(r.Body, r.Header.Get("Content-Type")) }

// Decode turns a body into valid UTF-8. A byte order mark names its encoding,
// or else contentType, or else the markup's own declaration. With none of
// those it is UTF-8 if it can be, and else windows-1252. The text may share
// body's memory, so body must not change afterwards.
func Decode(body []byte, contentType string) string {
	// Three bytes hold a byte order mark, and keep the library from guessing.
	encoding, name, certain := charset.DetermineEncoding(body[:min(len(body), 3)], contentType)
	if !certain {
		if encoding, name = charset.Lookup(declaredCharset(body)); encoding == nil || strings.HasPrefix(name, "utf-16") {
			encoding, name = charset.Lookup(undeclaredCharset(body, contentType))
		}
	}
	if name != "utf-8" || !utf8.Valid(body) {
		body, _ = encoding.NewDecoder().Bytes(body) // these decoders replace what they cannot read
	}
	return strings.TrimPrefix(unsafe.String(unsafe.SliceData(body), len(body)), "\ufeff")
}

var charsetDeclaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<!--.*?-->|<(?:\?xml\s[^>]*encoding|meta\s[^>]*charset)\s*=\s*["']?\s*([\w:.-]+)`)
})

// declaredCharset finds the <meta> or XML declaration of markup that needs one.
func declaredCharset(body []byte) string {
	head := bytes.TrimSpace(body[:min(len(body), 64<<10)])
	escapes := bytes.IndexByte(body, 0x1b) >= 0 // ISO-2022-JP is also valid UTF-8
	if !bytes.HasPrefix(head, []byte("<")) || utf8.Valid(body) && !escapes {
		return ""
	}
	for _, match := range charsetDeclaration().FindAllSubmatch(head, -1) {
		if match[1] != nil {
			return string(match[1])
		}
	}
	return ""
}

func undeclaredCharset(body []byte, contentType string) string {
	whole := bytes.TrimRightFunc(body, func(r rune) bool { return r == utf8.RuneError })
	cutInsideCharacter := len(body)-len(whole) < utf8.UTFMax && utf8.RuneCount(whole) < len(whole)
	if utf8.Valid(body) || cutInsideCharacter && utf8.Valid(whole) || strings.Contains(contentType, "json") {
		return "utf-8"
	}
	return "windows-1252"
}
