package fetch

import (
	"testing"
	"unicode/utf8"
)

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"../a b?é#%", `\\Other.test:80\x`, "https://u:p@[::1]/", "a:b/c"} {
		f.Add(seed)
	}
	base, _ := ParseURL("http://a.test/b/c?d#e")
	f.Fuzz(func(t *testing.T, link string) {
		_, _ = ParseProxy(link)
		u, err := Resolve(base, link)
		if err != nil || !isHTTP(u) {
			return
		}
		// The guards see the text, and the request goes to the parsed host.
		if again, err := ParseURL(u.String()); err != nil || Origin(again) != Origin(u) {
			t.Errorf("%s reads back as %v, %v", u, again, err)
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("<meta charset=shift_jis>\x93\xfa"), "text/html")
	f.Add([]byte("\xff\xfea\x00"), `text/xml; charset="utf-8"`)
	f.Fuzz(func(t *testing.T, body []byte, contentType string) {
		if text := Decode(body, contentType); !utf8.ValidString(text) {
			t.Errorf("%q is not UTF-8", text)
		}
	})
}
