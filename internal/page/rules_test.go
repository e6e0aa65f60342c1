package page

import (
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestKeepsText(t *testing.T) {
	for pair, kept := range map[[2]string]bool{
		{"5551234567", "(555) 123-4567"}: true, {"555-123-4567", "+1 555 123 4567"}: true, {"ab12", "AB 12"}: true,
		{"1234", "$1,234.00"}: true, {"04/31", "04 / 31"}: true, {"", "(___) ___"}: true,
		{"abcdef", "abc"}: false, {"1.5", "15"}: false, {"-5", "5"}: false, {"new", "oldnew"}: false,
		{"12", "1200"}: false, {"", "old"}: false, {"a@b.c", "abc"}: false, {"5551234567", "(555) 123-456"}: false,
	} {
		if keepsText(pair[0], pair[1]) != kept {
			t.Errorf("keepsText(%q, %q) is not %v", pair[0], pair[1], kept)
		}
	}
}

func TestLosingALetterIsNeverKeepingTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, lost, after := rapid.String().Draw(t, "before"), rapid.StringMatching(`[a-z0-9é]`).Draw(t, "lost"), rapid.String().Draw(t, "after")
		if whole := before + lost + after; keepsText(whole, before+after) || !keepsText(whole, whole) {
			t.Fatal(whole)
		}
	})
}

func TestMatchURL(t *testing.T) {
	const address = "https://a.test/orders/7?next=/done#top"
	for pattern, matches := range map[string]bool{
		"**/orders/*": true, "*/orders/7": true, "/orders/*": true, "https://a.test/orders/7": true, "orders": true, "next=": true, "**#top": true,
		"**/orders": false, "/done": false, "https://a.test": false, "https://b.test/*": false, "**/order?/7": false,
	} {
		if MatchURL(pattern, address) != matches {
			t.Errorf("MatchURL(%q) is not %v", pattern, matches)
		}
	}
}

func TestNormalizeURL(t *testing.T) {
	for given, want := range map[string]string{
		" a.test/x?u=b:c ": "https://a.test/x?u=b:c", "localhost:8000": "http://localhost:8000", "127.0.0.1:80/a": "http://127.0.0.1:80/a",
		"[::1]:80": "http://[::1]:80", "about:blank": "about:blank", "data:text/html,a": "data:text/html,a", "": "", "/path": "", "./a.html": "", "two words": "",
	} {
		if got, err := NormalizeURL(given); got != want || (err != nil) != (want == "") {
			t.Errorf("NormalizeURL(%q) = %q, %v", given, got, err)
		}
	}
}

func TestSuggestedNamesStayInTheFolder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := fileName(strings.Repeat(rapid.StringMatching(`[./\\a é\x00]{0,9}`).Draw(t, "name"), rapid.IntRange(1, 60).Draw(t, "times")))
		if filepath.Dir(filepath.Join("dir", name)) != "dir" || len(name) > maxNameBytes {
			t.Fatalf("%q", name)
		}
	})
}

func FuzzParseChord(f *testing.F) {
	for _, chord := range []string{"Enter", "Control+Shift+K", "Ctrl++", "+", "Shift+", "é", "F12", "\xff"} {
		f.Add(chord, 0)
	}
	f.Fuzz(func(t *testing.T, chord string, modifiers int) {
		if k, held, err := parseChord(chord, modifiers); err == nil && (k.name == "" || held&modifiers != modifiers) {
			t.Fatalf("%q gave %+v with %d", chord, k, held)
		}
	})
}
