package contextpack

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"bexec/internal/vault"
)

// sign is a kind of secret. If the pattern has a group, that is the value, which may be a mere stand-in.
type sign struct {
	what string
	// cues are words in lower case, with spaces between them. Only a line with one of them can match.
	cues    string
	pattern *regexp.Regexp
}

const (
	secretName = `(?:password|passwd|pwd|secret|token|api[_-]?key|(?:access|private|secret|account|auth)[_-]?key)`
	secretCues = "passw pwd secret token key"
	// bare is a character of a value without quotes.
	bare = `[\w+/=!@#%^&*-]`
)

var signs = sync.OnceValue(func() []sign {
	return []sign{
		{"a private key", "-----begin age-secret putty-", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY|AGE-SECRET-KEY-1[0-9A-Z]{20}|PuTTY-User-Key-File-\d`)},
		{"an access key", "akia asia ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox aiza sk- k_live_ k_test_ npm_ hf_ xai- sg. eyj hooks.slack", regexp.MustCompile(`\b(?:A[KS]IA[0-9A-Z]{16}|gh[pousr]_\w{30}|github_pat_\w{30}|glpat-[\w-]{20}|xox[abeprs]-[\w-]{10}|AIza[\w-]{35}|` +
			`sk-(?:(?:proj|ant|svcacct)-[\w-]{20}|[A-Za-z0-9]{20})|[sr]k_(?:live|test)_\w{16}|(?:npm|hf)_[A-Za-z0-9]{30}|xai-[A-Za-z0-9]{30}|SG\.[\w-]{20,}\.[\w-]{20}|` +
			`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8}|hooks\.slack\.com/services/T\w+/B\w+/\w{10})`)},
		{"a password in a URL", "://", regexp.MustCompile(`://[^\s:/@"']*:([^\s/@"']{3,})@`)},
		{"an authorization header", "authorization", regexp.MustCompile(`(?i)authorization["']?\s*[:=,]\s*["']?(?:bearer|basic|token) ([\w.~+/=-]{12,})`)},
		{"a password or key", secretCues, regexp.MustCompile(`(?i)` + secretName + `["']?(?:: ?\w+ )?[ \t]*(?::=|=>|[:=])[ \t]*["']([^\s"']{6,})["']`)},
		{"a password or key", "passw passphrase", regexp.MustCompile(`(?i)pass(?:word|phrase)["']?[ \t]*(?::=|=>|[:=])[ \t]*["'](\w[^\n"']{5,})["']`)},
		{"a password or key", secretCues, regexp.MustCompile(`(?i)<\w*` + secretName + `>([^\s<]{6,})</`)},
		{"a password or key", secretCues, regexp.MustCompile(`(?i)define\(["']\w*` + secretName + `["'], *["']([^\s"']{6,})["']`)},
		{"a browser's saved cookies", `"cookies"`, regexp.MustCompile(`"cookies": ?\[(?:\{.*"value"|\s*\{\s*$)`)},
		// Unquoted, as in YAML, INI and URLs. In code that would be a name, so it must hold a digit or a hyphen.
		{"a password or key", secretCues, regexp.MustCompile(`(?im)` + secretName + `[ \t]*[:=][ \t]*(` + bare + `{4,}[\d-]` + bare + `*|` + bare + `*[\d-]` + bare + `{5,})(?:[ \t]*\r?$|[ \t]+#|[;&"'])`)},
		{"a password or key", "_pass " + secretCues, regexp.MustCompile(`(?m)^[ \t-]*(?:export |ENV )?[A-Z_]*(?:PASSWORD|_PASS|SECRET|TOKEN|_KEY)=([^\s"'(]{6,})\r?$`)},
		{"a password or key", "_pass " + secretCues, regexp.MustCompile(`(?m)^ENV [A-Z_]*(?:PASSWORD|_PASS|SECRET|TOKEN|_KEY) (\S{6,})`)},
	}
})

var standIn = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:\$[{(A-Z_].*|[<{].*[>}]|%\w%?|[x*.]+|pass(?:word)?|secret|string|changeme|example|placeholder|redacted|your[_-].*)$`)
})

// secretIn says what in text is or looks like a secret, and where, without quoting it; or is "".
func secretIn(text []byte, known *vault.Masker) string {
	// A value of several lines was stored with plain line ends.
	for _, plain := range []string{string(text), strings.ReplaceAll(string(text), "\r\n", "\n")} {
		if masked := known.Text(plain); masked != plain {
			same := 0
			for same < min(len(plain), len(masked)) && plain[same] == masked[same] {
				same++
			}
			return fmt.Sprintf("line %d holds a value from your vault", 1+strings.Count(plain[:same], "\n"))
		}
	}
	lower := bytes.Clone(text) // not ToLower, which may change the offsets
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	for _, s := range signs() {
		if at := s.find(text, lower); at >= 0 {
			return fmt.Sprintf("line %d looks like %s", 1+bytes.Count(text[:at], []byte("\n")), s.what)
		}
	}
	return ""
}

// find returns the offset of a secret of this kind, or -1. It looks at each line with a cue, and at the next, where a value may be.
func (s sign) find(text, lower []byte) int {
	lineEnd := func(from int) int {
		if n := bytes.IndexByte(text[from:], '\n'); n >= 0 {
			return from + n + 1
		}
		return len(text)
	}
	for cue := range strings.FieldsSeq(s.cues) {
		for from := 0; ; {
			n := bytes.Index(lower[from:], []byte(cue))
			if n < 0 {
				break
			}
			start := bytes.LastIndexByte(text[:from+n], '\n') + 1
			from = lineEnd(from + n)
			lines := text[start:lineEnd(from)]
			for _, at := range s.pattern.FindAllSubmatchIndex(lines, -1) {
				if len(at) == 2 || !standIn().Match(lines[at[2]:at[3]]) {
					return start + at[0]
				}
			}
		}
	}
	return -1
}
