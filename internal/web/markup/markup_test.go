package markup

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bexec/internal/fault"
)

func parse(t interface{ Fatal(...any) }, source string) *Document {
	doc, err := Parse(source, "http://shop.test/a/list?p=1#top")
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func extracted(t *testing.T, doc *Document, css string, fields ...string) string {
	rows, err := doc.Extract(doc.Root, css, fields)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, row := range rows {
		var cells []string
		for _, cell := range row {
			if cell == nil {
				cell = new("None")
			}
			cells = append(cells, *cell)
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, ";")
}

func TestExtract(t *testing.T) {
	doc := parse(t, `<ul><li data-id=1><a href="x y?q=é">One</a><img src=//cdn.test/i.png><b><a href="mailto:a@b.test">mail</a></b>
		<li data-id=2>Two<a href="">here</a></ul><template><li>unused</li></template>`)
	for fields, want := range map[string]string{
		"a@href,img@src":     "http://shop.test/a/x%20y?q=%C3%A9|http://cdn.test/i.png;http://shop.test/a/list?p=1|None",
		"@data-id,@title,":   "1|None|Onemail;2|None|Twohere",
		`a[href$="@b.test"]`: "mail;None",
		"b a@href":           "mailto:a@b.test;None",
		":scope > b > a,> a": "mail|One;None|here",
	} {
		if got := extracted(t, doc, "li", strings.Split(fields, ",")...); got != want {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}
	if got := extracted(t, doc, "li:has(> img) :is(i, b) > a", ""); got != "mail" {
		t.Errorf("got %s", got)
	}
	if got := extracted(t, parse(t, `<base href="/docs/"><a href=p>x</a>`), "a", "@href"); got != "http://shop.test/docs/p" {
		t.Errorf("got %s", got)
	}
	if got := extracted(t, parse(t, `<tr><td>a<td>b`), "tr", "td + td"); got != "b" {
		t.Errorf("a bare row gave %s", got)
	}
	if _, err := doc.Extract(doc.Root, "nothing", []string{"a["}); !fault.Is(err, fault.Value) {
		t.Errorf("a bad field gave %v", err)
	}
}

func TestText(t *testing.T) {
	for source, want := range map[string]string{
		"<div> a \n <b>b</b>c<p>d</p>e<br>f</div>":                                    "a bc\nd\ne\nf",
		`<div>a<script>x</script><i hidden>y</i><i style="DISPLAY: none">z</i></div>`: "a",
		"<pre>  a\n    b\n</pre>":                                                     "  a\n    b",
		"<table><tr><td>a<td>b<tr><td>c</table>":                                      "a\tb\nc",
		`<body><script>{"a":  1}</script>`:                                            `{"a":  1}`,
	} {
		if got := Text(First(parse(t, source).Root, "body").FirstChild); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestGrid(t *testing.T) {
	for rows, want := range map[string]string{
		"<tr><th rowspan=2>City<th colspan=2>Sales<tr><th>Q1<th>Q2<tr><td rowspan=2>Oslo<td>1<td>2<tr><td colspan=2>3": `["City" "Sales Q1" "Sales Q2"] [[Oslo 1 2] [Oslo 3 3]]`,
		"<tr><th colspan=2>Title<tr><th>A<th>A<tr><td>1":                                                               `["A" "A_2"] [[1 ]]`,
		"<tr><td><th>B<tr><th>x<td>1": `["column_1" "B"] [[x 1]]`,
		"<tfoot><tr><td>sum<thead><tr><td>N<tbody><tr><td rowspan=9>1<tr hidden><td>2": `["N"] [[1] [sum]]`,
		"<tr><th>k<td>v<tr><th>l<td><table><tr><td>in</table>":                         `["column_1" "column_2"] [[k v] [l in]]`,
	} {
		grid, err := NewGrid(First(parse(t, "<table>"+rows).Root, "table"))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%q %v", grid.Keys(), Cells(grid.Body, Text)); got != want {
			t.Errorf("%s: got %s, want %s", rows, got, want)
		}
	}
	vast := "<table><tr>" + strings.Repeat("<td colspan=1000 rowspan=0>", 50) + strings.Repeat("<tr>", 500)
	if _, err := NewGrid(First(parse(t, vast).Root, "table")); err == nil {
		t.Error("25 million cells were accepted")
	}
}

func TestEveryCellIsPlacedUnderADistinctKey(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source, cells := "<table><tr>", 0
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"", "a", "a_2", "column_1"}), 1, 5).Draw(t, "head") {
			source += "<th>" + name
		}
		for _, row := range rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(1, 3), 1, 4), 1, 5).Draw(t, "rowspans") {
			source += "<tr>"
			for _, down := range row {
				cells++
				source += fmt.Sprintf("<td rowspan=%d>(%d)", down, cells)
			}
		}
		grid, _ := NewGrid(First(parse(t, source).Root, "table"))
		keys := map[string]bool{}
		for _, key := range grid.Keys() {
			keys[key] = true
		}
		for body := fmt.Sprint(Cells(grid.Body, Text)); cells > 0; cells-- {
			if !strings.Contains(body, fmt.Sprintf("(%d)", cells)) || len(keys) != grid.Width {
				t.Fatalf("%s gave %q %s", source, grid.Keys(), body)
			}
		}
	})
}

func FuzzSelect(f *testing.F) {
	f.Add(`:is(a, "x\"") > :has(> b):scope`)
	doc := parse(f, "<a><b>x</b></a>")
	f.Fuzz(func(t *testing.T, css string) {
		doc.selectors = nil
		if _, err := doc.Select(doc.Root, css); err != nil && !fault.Is(err, fault.Value) || len(doc.Root.Attr) > 0 {
			t.Fatalf("got %v, with attributes %v", err, doc.Root.Attr)
		}
	})
}
