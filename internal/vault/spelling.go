package vault

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// minBase64 is the shortest run of base64 that does not turn up by chance in a picture.
const minBase64 = 7

// escapesOf lists the ways that URLs, JSON, JavaScript and HTML write r, alone
// or one inside another. Encoders disagree about which characters to escape,
// so a secret is matched character by character against all of them.
func escapesOf(r rune) []string {
	if r < utf8.RuneSelf && isWordByte(byte(r)) {
		return nil
	}
	once := escapeOnce(r)
	all := slices.Clone(once)
	for _, escape := range once {
		all = append(all, url.QueryEscape(escape), url.PathEscape(escape), html.EscapeString(escape), escapeJSON(escape),
			strings.ReplaceAll(escape, `"`, "%22"), strings.ReplaceAll(escape, `"`, "&quot;"), strings.ReplaceAll(escape, "&", `\u0026`))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func escapeOnce(r rune) []string {
	var percent, unit string
	for _, b := range []byte(string(r)) {
		percent += fmt.Sprintf("%%%02x", b)
	}
	for _, u := range utf16.AppendRune(nil, r) {
		unit += fmt.Sprintf(`\u%04x`, u)
	}
	escapes := []string{percent, unit, fmt.Sprintf("&#%d;", r), fmt.Sprintf("&#%03d;", r), fmt.Sprintf("&#x%x;", r)}
	if r <= 0xff {
		escapes = append(escapes, fmt.Sprintf(`\x%02x`, r), fmt.Sprintf("%%%02x", r))
	}
	return append(escapes, map[rune][]string{
		'"': {`\"`, "&quot;"}, '\'': {`\'`, "&apos;"}, '\\': {`\\`}, '/': {`\/`},
		'&': {"&amp;"}, '<': {"&lt;"}, '>': {"&gt;"}, ' ': {"+"}, '\u00a0': {"&nbsp;"},
		'\t': {`\t`}, '\r': {`\r`}, '\n': {`\n`, "\r\n", "%0d%0a", " "},
	}[r]...)
}

func escapeJSON(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`)
}

// base64Form is the part of a value's base64 that the bytes around it do not change.
type base64Form struct {
	text string
	// before and after say that the neighbouring character holds some of the value's bits too.
	before, after bool
}

// base64Forms covers both alphabets and the three positions that a value can
// have in a longer text, such as user:password in an Authorization header.
func base64Forms(value string) []base64Form {
	var forms []base64Form
	for _, data := range []string{value, latin1(value), escapeJSON(value), strings.ReplaceAll(url.QueryEscape(value), "+", "%20")} {
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			for shift := range 3 {
				text := encoding.EncodeToString(append(make([]byte, shift), data...))
				bits := 8 * (shift + len(data))
				form := base64Form{text[(8*shift+5)/6 : bits/6], shift > 0, bits%6 > 0}
				if len(form.text) < minBase64 && shift == 0 {
					form = base64Form{text: text}
				}
				if (len(form.text) >= minBase64 || shift == 0) && !slices.Contains(forms, form) {
					forms = append(forms, form)
				}
			}
		}
	}
	return forms
}

// latin1 returns the bytes that btoa encodes, or value where btoa would refuse it.
func latin1(value string) string {
	var data []byte
	for _, r := range value {
		if r > 0xff {
			return value
		}
		data = append(data, byte(r))
	}
	return string(data)
}

func isWordByte(b byte) bool { return isDigit(b) || isLetter(b) }
func isDigit(b byte) bool    { return '0' <= b && b <= '9' }
func isLetter(b byte) bool   { return 'a' <= b|0x20 && b|0x20 <= 'z' }
