package mail

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzParseMessage(f *testing.F) {
	f.Add([]byte(strings.ReplaceAll(alternative, "\n", "\r\n")))
	f.Add([]byte("Subject: =?x?B?/w?=\n\n\xff"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		if m := parseMessage(raw); !utf8.ValidString(m.From + m.Subject + m.Preview + m.Text + m.HTML + strings.Join(m.To, "")) {
			t.Errorf("%#v is not all UTF-8", m)
		}
	})
}
