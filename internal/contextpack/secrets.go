package contextpack

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// forbiddenName says why no file at or under this path is packed, or is "".
func forbiddenName(shown string) string {
	secret := []string{
		".env*", "*.env", "*token*", "*secret*", "*credential*", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
		"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.gpg", "*.age", "*.ovpn", "*.har",
		"*.tfstate*", "*.tfvars", ".ssh", ".aws", ".azure", ".gnupg", ".kube", "kubeconfig", ".docker", ".netrc", "_netrc",
		".npmrc", ".pypirc", ".pgpass", ".htpasswd", ".dev.vars", ".*_history", "cookies.txt", "passwords.*", "shadow",
	}
	for part := range strings.SplitSeq(strings.ToLower(shown), "/") {
		if slices.Contains([]string{".git", ".hg", ".svn", "node_modules", ".venv", "__pycache__"}, part) {
			return "history or dependencies"
		}
		if slices.ContainsFunc(secret, func(pattern string) bool { matches, _ := path.Match(pattern, part); return matches }) {
			return "its name suggests a secret"
		}
	}
	return ""
}

// sign is a kind of secret. If the pattern has a group, that is the value, which may be a mere stand-in.
type sign struct {
	what    string
	pattern *regexp.Regexp
}

const (
	secretName = `(?:password|passwd|pwd|secret|token|api[_-]?key|(?:access|private|secret|account|auth)[_-]?key)`
	// bare is a character of a value without quotes.
	bare = `[\w+/=!@#%^&*-]`
)

var signs = sync.OnceValue(func() []sign {
	return []sign{
		{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY|AGE-SECRET-KEY-1[0-9A-Z]{20}|PuTTY-User-Key-File-\d`)},
		{"an access key", regexp.MustCompile(`\b(?:A[KS]IA[0-9A-Z]{16}|gh[pousr]_\w{30}|github_pat_\w{30}|glpat-[\w-]{20}|xox[abeprs]-[\w-]{10}|AIza[\w-]{35}|` +
			`sk-(?:(?:proj|ant|svcacct)-[\w-]{20}|[A-Za-z0-9]{20})|[sr]k_(?:live|test)_\w{16}|(?:npm|hf)_[A-Za-z0-9]{30}|xai-[A-Za-z0-9]{30}|SG\.[\w-]{20,}\.[\w-]{20}|` +
			`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8}|hooks\.slack\.com/services/T\w+/B\w+/\w{10})`)},
		{"a password in a URL", regexp.MustCompile(`://[^\s:/@"']*:([^\s/@"']{3,})@`)},
		{"an authorization header", regexp.MustCompile(`(?i)authorization["']?\s*[:=,]\s*["']?(?:bearer|basic|token) ([\w.~+/=-]{12,})`)},
		{"a password or key", regexp.MustCompile(`(?i)` + secretName + `["']?(?:: ?\w+ )?[ \t]*(?::=|=>|[:=])[ \t]*["']([^\s"']{6,})["']`)},
		{"a password or key", regexp.MustCompile(`(?i)pass(?:word|phrase)["']?[ \t]*(?::=|=>|[:=])[ \t]*["'](\w[^\n"']{5,})["']`)},
		{"a password or key", regexp.MustCompile(`(?i)<\w*` + secretName + `>([^\s<]{6,})</`)},
		{"a password or key", regexp.MustCompile(`(?i)define\(["']\w*` + secretName + `["'], *["']([^\s"']{6,})["']`)},
		// Unquoted, as in YAML, INI and URLs. In code that would be a name, so it must hold a digit or a hyphen.
		{"a password or key", regexp.MustCompile(`(?im)` + secretName + `[ \t]*[:=][ \t]*(` + bare + `{4,}[\d-]` + bare + `*|` + bare + `*[\d-]` + bare + `{5,})(?:[ \t]*\r?$|[ \t]+#|[;&"'])`)},
		{"a password or key", regexp.MustCompile(`(?m)^[ \t-]*(?:export |ENV )?[A-Z_]*(?:PASSWORD|_PASS|SECRET|TOKEN|_KEY)=([^\s"'(]{6,})\r?$`)},
		{"a password or key", regexp.MustCompile(`(?m)^ENV [A-Z_]*(?:PASSWORD|_PASS|SECRET|TOKEN|_KEY) (\S{6,})`)},
	}
})

var standIn = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:\$[{(A-Z_].*|[<{].*[>}]|%\w%?|[x*.]+|pass(?:word)?|secret|string|changeme|example|placeholder|redacted|your[_-].*)$`)
})

// secretIn says what in text looks like a secret, and where, without quoting it; or is "".
func secretIn(text []byte) string {
	for _, s := range signs() {
		for _, at := range s.pattern.FindAllSubmatchIndex(text, -1) {
			if len(at) == 2 || !standIn().Match(text[at[2]:at[3]]) {
				return fmt.Sprintf("line %d looks like %s", 1+bytes.Count(text[:at[0]], []byte("\n")), s.what)
			}
		}
	}
	return ""
}
