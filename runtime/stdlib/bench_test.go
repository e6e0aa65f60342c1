package stdlib

import (
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"bexec/internal/pyvalue"
)

// fiveMegabytes repeats a row, whose every %[1]d is its number.
func fiveMegabytes(row string) string {
	var out strings.Builder
	for i := 0; out.Len() < 5_000_000; i++ {
		fmt.Fprintf(&out, row, i)
	}
	return out.String()
}

func benchmarkCall(b *testing.B, module, name string, args ...starlark.Value) {
	thread := new(starlark.Thread)
	m, _ := Load(thread, module)
	fn, _ := pyvalue.GetAttr(m, name)
	for b.Loop() {
		if result, err := pyvalue.Call(thread, fn, args...); err != nil || !result.Truth() {
			b.Fatal(result, err)
		}
	}
}

func BenchmarkFindall(b *testing.B) {
	page := fiveMegabytes(`<tr class="row"><td>The price of a naïve café product</td><td>%[1]d</td>` +
		`<td><a href="/item/%[1]d?ref=list">user%[1]d@example.com</a></td></tr>` + "\n")
	for _, pattern := range []string{
		`href="([^"]+)"`, `\d+`, `\w+@\w+\.com`, `<td>(.*?)</td>`,
		`(?i)<A [^>]*>`, `(?s)<tr.*?</tr>`, `\b(?:price|product)\b`, `(?<=/)\d+(?=\?)`, `<(\w+)>[^<]*</\1>`,
	} {
		b.Run(pattern, func(b *testing.B) { benchmarkCall(b, "re", "findall", starlark.String(pattern), starlark.String(page)) })
	}
}

func BenchmarkJSON(b *testing.B) {
	text := "[" + fiveMegabytes(`{"id": %[1]d, "title": "A naïve café product %[1]d", "price": %[1]d.99, `+
		`"tags": ["new", "sale"], "seller": {"name": "shop \"%[1]d\"", "verified": true}},`) + "null]"
	value, _ := pyvalue.FromJSONText(text)
	b.Run("loads", func(b *testing.B) { benchmarkCall(b, "json", "loads", starlark.String(text)) })
	b.Run("dumps", func(b *testing.B) { benchmarkCall(b, "json", "dumps", value) })
}
