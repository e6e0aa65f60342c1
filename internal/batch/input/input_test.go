package input

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"bexec/internal/batch/item"
)

// read returns the items of text, saved under name or piped if name is "-".
func read(t testing.TB, name, text string) (string, error) {
	source := Source{Path: name, Stdin: strings.NewReader(text)}
	if name != "-" {
		source.Path = filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(source.Path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	err := source.Each(func(it item.Item) error {
		got = append(got, string(it.JSON))
		return nil
	})
	return strings.Join(got, " "), err
}

func TestFormsThatPeopleSave(t *testing.T) {
	const rows = `{"url":"http://a/1","name":"x"} {"url":"http://a/2","name":"y, z"}`
	for _, c := range []struct{ name, text, want string }{
		{"a.txt", "\ufeffa\r\n\r\n  b  \rc", `"a" "b" "c"`},
		{"a.txt", "\xff\xfea\x00\n\x00\xe9\x00", `"a" "é"`},
		{"a.txt", "# list\n#golang\n12\n\"exact phrase\"", `"#golang" "12" "\"exact phrase\""`},
		{"-", "http://a/?x=1,2\nhttp://a/?x=3,4\n", `"http://a/?x=1,2" "http://a/?x=3,4"`},
		{"-", "Paris, France\nRome, Italy\n", `"Paris, France" "Rome, Italy"`},
		{"-", "[draft] one\n", `"[draft] one"`},
		{"-", "", ""},
		{"a.csv", "url,name\nhttp://a/1,x\nhttp://a/2,\"y, z\"\n", rows},
		{"-", "url,name\nhttp://a/1,x\nhttp://a/2,\"y, z\"\n", rows},
		{"-", "url\nhttp://a/1\n", `{"url":"http://a/1"}`},
		{"A.CSV", "\ufeffurl;name;\r\n;;\r\nhttp://a/1;x;\r\nhttp://a/2;y, z;\r\n", rows},
		{"a.csv", "sep=|\nurl|name\nhttp://a/1|x\nhttp://a/2|y, z\n", rows},
		{"a.txt", "url\tname\nhttp://a/1\tx\nhttp://a/2\ty, z\n", rows},
		{"a.csv", "Shops, spring,\n\nurl, name\nhttp://a/1, x\nurl,name\nhttp://a/2, \"y, z\"\n", rows},
		{"a.csv", "Staff,\nid,name\n007,Bond\n8\n", `{"id":"007","name":"Bond"} {"id":"8","name":""}`},
		{"a.csv", "http://a/1\nhttp://a/2;x\n", `"http://a/1" "http://a/2;x"`},
		{"a.csv", "url\nhttp://a/1;x\nhttp://a/2;y\n", `{"url":"http://a/1;x"} {"url":"http://a/2;y"}`},
		{"a.csv", "101\n102\n", `"101" "102"`},
		{"a.csv", "```csv\n2031-04-09\nid,n\n1,2\n```\n", `{"id":"1","n":"2"}`},
		{"a.csv", "Who,,Where\nid,name,city\n1,Al,Rome\n", `{"id":"1","name":"Al","city":"Rome"}`},
		{"a.csv", ",url\n0,http://a/1\n", `{"column_1":"0","url":"http://a/1"}`},
		{"a.jsonl", "{\"a\": 1}\r\n\r\n12345678901234567890\n[1]", `{"a":1} 12345678901234567890 [1]`},
		{"a.jsonl", "[1, 2]\n", `[1,2]`},
		{"a.json", "[1, 2]\n", `1 2`},
		{"-", "[1, 2]\n[3]\n", `[1,2] [3]`},
		{"-", "[\n {\"a\": 1},\n \"b\"\n]\n", `{"a":1} "b"`},
		{"-", "{\n \"a\": 1\n}\n{\n \"a\": 2\n}\n", `{"a":1} {"a":2}`},
		{"-", "\"http://a/1\"\n\"b\"\n", `"http://a/1" "b"`},
	} {
		if got, err := read(t, c.name, c.text); err != nil || got != c.want {
			t.Errorf("%s %q\n got %s, %v\nwant %s", c.name, c.text, got, err, c.want)
		}
	}
}

func TestBadInputNamesItsLine(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a.txt", "a\nb\ncaf\xe9\n", "line 3: the text is not UTF-8"},
		{"a.csv", "id,name\n1,caf\xe9\n", "line 2: the text is not UTF-8"},
		{"a.txt", "a\x00b\x00", "line 1: the text is not UTF-8"},
		{"a.txt", "a\n" + strings.Repeat("x", item.MaxBytes+1), "line 2: the line is longer"},
		{"a.jsonl", "1\n\n{\"a\":\n{\"a\": 2}\n3\n", "line 3: not valid JSON"},
		{"a.json", "[1,\n2", "line 2: not valid JSON"},
		{"a.csv", "url,name\nhttp://a/1,x,y\n", "line 2: the row has 3 cells"},
		{"a.csv", "id,name\n1,x,y\n", "line 2: the row has 3 cells"},
		{"a.csv", "id,name\n1,\"x\n2,y\n", "line 2: "},
		{"a.csv", "a,a\n1,2\n", `two columns are named "a"`},
		{"a.csv", "http://a/1,x\n", "not column names"},
		{"-", "red,green\nblue,pink\n", "may be a CSV header"},
		{"a.xlsx", "PK", "is a spreadsheet"},
	} {
		if got, err := read(t, c.name, c.text); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(got, "caf") {
			t.Errorf("%s %.40q: got %s, %v; want %q", c.name, c.text, got, err, c.want)
		}
	}
}

func TestFirstItemDoesNotWaitForThePipeToClose(t *testing.T) {
	from, to := io.Pipe()
	defer to.Close()
	go func() { _, _ = io.WriteString(to, "http://a/1\n") }()
	stop := errors.New("got it")
	if err := (Source{Path: "-", Stdin: from}).Each(func(item.Item) error { return stop }); !errors.Is(err, stop) {
		t.Fatal(err)
	}
}

func TestAnyWrittenTableReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOfN(rapid.StringMatching(`[a-zé]([a-z,;|" \n]{0,6}[a-z])?`), 1, 30).Draw(t, "cells")
		var text bytes.Buffer
		w := csv.NewWriter(&text)
		w.Comma, w.UseCRLF = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "sep"), rapid.Bool().Draw(t, "crlf")
		_ = w.Write([]string{"url", "note"})
		for _, cell := range cells {
			_ = w.Write([]string{"http://a/", cell})
		}
		w.Flush()
		n := 0
		err := Source{Path: "-", Stdin: &text, Format: CSV}.Each(func(it item.Item) error {
			var got map[string]string
			if err := json.Unmarshal(it.JSON, &got); err != nil || got["note"] != cells[n] {
				t.Fatalf("row %d: %s, %v", n, it.JSON, err)
			}
			n++
			return nil
		})
		if err != nil || n != len(cells) {
			t.Fatalf("%d of %d rows: %v", n, len(cells), err)
		}
	})
}

func FuzzEach(f *testing.F) {
	for _, seed := range []string{"a\nb", "url,name\nhttp://a,b", "sep=;\na;b", "[1,{}]", "{\"a\":1}\n2", "t\n,\n,a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []Format{Auto, CSV, JSON} {
			_ = Source{Path: "-", Stdin: strings.NewReader(text), Format: format}.Each(func(it item.Item) error {
				if !it.JSON.IsValid() {
					t.Fatalf("invalid item %q", it.JSON)
				}
				return nil
			})
		}
	})
}
