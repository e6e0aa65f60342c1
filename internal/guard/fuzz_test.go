package guard

import (
	"testing"
)

func FuzzParsePolicy(f *testing.F) {
	f.Add([]byte(`{"default": "Deny", "allow": [" Click "], "confirm": [], "deny": ["eval"]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := parsePolicy(data); err == nil && p.Default != "" && p.Default != "allow" && p.Default != "deny" {
			t.Errorf("accepted %+v", p)
		}
	})
}

func FuzzParsePattern(f *testing.F) {
	for _, seed := range []string{"*.A.test", "https://bücher.test:8080/", "[::1]", "127.0.0.1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		pattern, ok := parsePattern(entry)
		if again, still := parsePattern(pattern); ok && (!still || again != pattern) {
			t.Errorf("%q is stored as %q, which reads back as %q", entry, pattern, again)
		}
	})
}
