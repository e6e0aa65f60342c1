package evidence

import (
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"bexec/internal/vault"
)

const (
	masked = "***"
	// maxTyped bounds the typed passwords that a session remembers.
	maxTyped = 256
	// secretField matches the names of password and card fields.
	secretField = `(?i:[\w.%\[\]-]*(?:passw|passphrase|passcode|pwd|secret|card[_-]?(?:num|no)|cc[_-]?(?:num|csc)|cvv|cvc)[\w.%\[\]-]*|pass|pw|pin|card)`
)

// fieldPatterns find such a field's value in a form or query, in JSON and in a multipart body.
var fieldPatterns = sync.OnceValue(func() map[*regexp.Regexp]string {
	return map[*regexp.Regexp]string{
		regexp.MustCompile(`((?:^|[?&;])` + secretField + `=)[^&#]*`):                    "${1}" + masked,
		regexp.MustCompile(`("` + secretField + `"\s*:\s*)(?:"(?:[^"\\]|\\.)*"?|-?\d+)`): `${1}"` + masked + `"`,
		regexp.MustCompile(`(name="` + secretField + `"\r\n\r\n)[^\r]*`):                 "${1}" + masked,
	}
})

func maskFields(text string) string {
	for pattern, with := range fieldPatterns() {
		text = pattern.ReplaceAllString(text, with)
	}
	return text
}

// typedSecrets is the text that went into password and card fields, whatever those were named.
type typedSecrets struct {
	values []string
	masker *vault.Masker
}

// Hide masks text in all evidence from now on.
func (r *Recorder) Hide(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.typed = typedSecrets{values: append(r.typed.values[max(0, len(r.typed.values)-maxTyped):], text)}
}

func (t *typedSecrets) mask(text string) string {
	if t.masker == nil && len(t.values) > 0 {
		names := map[string]string{}
		for _, value := range t.values {
			names[value] = "typed"
		}
		t.masker = vault.NewMasker(names)
	}
	return t.masker.Text(text)
}

func (r *Recorder) maskURL(url string) string {
	if strings.Contains(url, "=") {
		url = maskFields(url)
	}
	if scheme, rest, ok := strings.Cut(url, "://"); ok {
		host, _, _ := strings.Cut(rest, "/")
		if at := strings.LastIndexByte(host, '@'); at >= 0 {
			url = scheme + "://" + masked + rest[at:]
		}
	}
	return r.typed.mask(url)
}

func (r *Recorder) maskHeaders(raw jsontext.Value) map[string]string {
	headers := headersOf(raw)
	for name, value := range headers {
		headers[name] = r.maskURL(value)
		for _, word := range []string{"cookie", "authorization", "token", "secret", "api-key", "apikey", "auth-"} {
			if strings.Contains(strings.ToLower(name), word) {
				headers[name] = masked
			}
		}
	}
	return headers
}
