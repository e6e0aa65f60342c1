package vault

import (
	"encoding/base64"
	stdjson "encoding/json"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMaskExamples(t *testing.T) {
	m := NewMasker(map[string]string{`p@ss w"ö/&1`: "pw", "e2": "short", "4821": "pin", "secret": "word", "a-very-long-token-value": "long"})
	for text, want := range map[string]string{
		`is p@ss w"ö/&1.`:                 `is <secret>pw</secret>.`,
		`?p=p%40ss+w%22%C3%B6%2F%261&x`:   `?p=<secret>pw</secret>&x`,
		`/p@ss%20w%22%c3%b6/&1`:           `/<secret>pw</secret>`,
		`p%2540ss%2Bw%2522%25C3%25B6/&1`:  `<secret>pw</secret>`,
		`p@ss w\\\"\\u00f6\/\u0026amp;1`:  `<secret>pw</secret>`,
		`p&#64;ss w&quot;&#xF6;/&amp;1`:   `<secret>pw</secret>`,
		`@e2 button "e2" @e21 the2nd`:     `@e2 button "<secret>short</secret>" @e21 the2nd`,
		`pin=4821, pin%3D4821, id 148210`: `pin=<secret>pin</secret>, pin%3D<secret>pin</secret>, id 148210`,
		`<secret>pw</secret> secret`:      `<secret>pw</secret> <secret>word</secret>`,
		`a-very-long-to… a-very-long-toy`: `<secret>long</secret>… a-very-long-toy`,
	} {
		if got := m.Text(text); got != want || m.Text(got) != got {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestMaskJSONKeepsItsShape(t *testing.T) {
	m := NewMasker(map[string]string{"status": "a", "true": "b", "123456": "c", `x","y`: "d", "K3y-value": "e"})
	body := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	got := string(m.JSON([]byte(`{"status": true,"l":["x","y","x\",\"y","st\u0061tus",123456,1234567,0.123456],"K3y-value":"` + body("a K3y-value b") + `"}`)))
	want := `{"status": true,"l":["x","y","<secret>d</secret>","<secret>a</secret>","<secret>c</secret>",1234567,0.123456],"<secret>e</secret>":"` + body("a <secret>e</secret> b") + `"}`
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestMaskAnyValueInAnyEncoding(t *testing.T) {
	quote := func(text string) string { data, _ := stdjson.Marshal(text); return string(data) }
	encoders := []func(string) string{func(s string) string { return s }, url.QueryEscape, url.PathEscape, html.EscapeString, quote}
	alphabet := rapid.RuneFrom([]rune(`aZ09 "'\/&<>%+=;#@!é日😀`))
	rapid.Check(t, func(t *rapid.T) {
		value := "Q" + rapid.StringOfN(alphabet, 6, 20, -1).Draw(t, "value") + "q"
		m := NewMasker(map[string]string{value: "n"})
		text := strings.Repeat("u", rapid.IntRange(0, 3).Draw(t, "prefix")) + ":" + value + rapid.SampledFrom([]string{"", "!", "!!"}).Draw(t, "suffix")
		first := append(encoders, func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
			func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte(s)) })
		text = rapid.SampledFrom(encoders).Draw(t, "outer")(rapid.SampledFrom(first).Draw(t, "inner")(text))
		if got := m.Text(text); !strings.Contains(got, Tag("n")) {
			t.Fatalf("%q stayed %q", text, got)
		}
		var out []string
		if err := stdjson.Unmarshal(m.JSON([]byte("["+quote("- "+text)+"]")), &out); err != nil || !strings.Contains(out[0], Tag("n")) {
			t.Fatalf("%q in JSON: %q, %v", text, out, err)
		}
	})
}

func FuzzMaskJSON(f *testing.F) {
	f.Add("hunter2", `{"a":["hunter2\ud83d",-1e5]}`)
	f.Fuzz(func(t *testing.T, value, data string) {
		if masked := NewMasker(map[string]string{strings.ToValidUTF8(value, ""): "n"}).JSON([]byte(data)); stdjson.Valid([]byte(data)) && !stdjson.Valid(masked) {
			t.Errorf("%s became %s", data, masked)
		}
	})
}

func BenchmarkMaskJSON(b *testing.B) {
	page := []byte(strconv.Quote(strings.Repeat(`@e12 link "Wireless noise-cancelling headphones, 40% off" https://shop.example/p?id=1234&ref=a%20b`+"\n", 10000)))
	for _, count := range []int{0, 5, 100} {
		names := map[string]string{}
		for i := range count {
			names[fmt.Sprintf("%c%x-Pass!word", 'A'+i%26, i*7919)] = "n"
		}
		m := NewMasker(names)
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			for b.Loop() {
				m.JSON(page)
			}
		})
	}
}
