package clip

import "testing"

func TestCutsFallBetweenCharacters(t *testing.T) {
	for _, c := range [][2]string{
		{Chars("héllo", 5), "héllo"},
		{Chars("héllo", 2), "hé…"},
		{Bytes("héllo", 6), "héllo"},
		{Bytes("héllo", 2), "h…"},
		{Head("héllo", 3), "hé"},
		{Head("h\xffi", 9), "hi"},
		{OneLine(" a\n\tb  c "), "a b c"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
