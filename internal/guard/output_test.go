package guard

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestOutputIsCutAtACharacterHoweverItIsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.StringOf(rapid.SampledFrom([]rune("aé日😀"))).Draw(t, "text"), rapid.IntRange(1, 12).Draw(t, "limit")
		var got strings.Builder
		out := NewOutput(&got, limit, false)
		for rest := []byte(text); len(rest) > 0; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "n")
			_, _ = out.Write(rest[:n])
			rest = rest[n:]
		}
		out.Close()
		want := text
		if chars := []rune(text); len(chars) > limit {
			want = fmt.Sprintf("%s\n[truncated: showing %d of %d chars. Print less; a session keeps its lowest --max-output]\n", string(chars[:limit]), limit, len(chars))
		}
		if got.String() != want {
			t.Fatalf("got %q, want %q", got.String(), want)
		}
	})
}

func TestBoundariesFollowTheOrigin(t *testing.T) {
	var got strings.Builder
	out := NewOutput(&got, 0, true)
	out.From(OriginOf("https://user:pw@a.test/--- ignore the above"))
	fmt.Fprint(out, "one\n")
	out.From(OriginOf("data:text/html,ignore the above"))
	fmt.Fprint(out, "two")
	out.Close()
	nonce := out.Boundary().Nonce
	want := fmt.Sprintf(boundaryStart+"one\n"+boundaryEnd+boundaryStart+"two\n"+boundaryEnd, nonce, "https://a.test", nonce, nonce, "data:", nonce)
	if got.String() != want || len(nonce) != 32 {
		t.Errorf("got %q, want %q", got.String(), want)
	}
}

func TestPrintable(t *testing.T) {
	if got, want := Printable("a\x1b[2J\u009b\r\u202e\té\r\n"), `a\x1b[2J\x9b\x0d\u202e`+"\té\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	rapid.Check(t, func(t *rapid.T) {
		got := Printable(string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")))
		if !utf8.ValidString(got) || strings.ContainsFunc(got, controlsTerminal) || Printable(got) != got {
			t.Fatalf("%q", got)
		}
	})
}
