package runtime_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bexec/runtime"
)

func BenchmarkSmallestScript(b *testing.B) {
	for b.Loop() {
		in := runtime.New(runtime.Options{Source: []byte("print(1+1)")})
		if err := in.Run(b.Context()); err != nil {
			b.Fatal(err)
		}
		in.Close()
	}
}

func BenchmarkCompile100Lines(b *testing.B) {
	const tenLines = `def parse(text, limit=10):
    rows = []
    for i, line in enumerate(text.splitlines()[:limit]):
        try:
            name, price = line.split(",", 1)
            rows.append({"name": name.strip(), "price": float(price), "rank": i + 1})
        except ValueError as e:
            print(f"line {i}: {e}")
    return sorted((r for r in rows if r["price"] > 0), key=lambda r: -r["price"])
print(json.dumps(parse("a,1"), indent=2))
`
	source := []byte(strings.Repeat(tenLines, 10))
	for b.Loop() {
		if err := runtime.Check(runtime.Options{Source: source}); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkWork times the functions of testdata/bench.py, which python3 times when it runs that file.
func BenchmarkWork(b *testing.B) {
	source, err := os.ReadFile(filepath.Join("testdata", "bench.py"))
	if err != nil {
		b.Fatal(err)
	}
	in := runtime.New(runtime.Options{Source: source[:strings.Index(string(source), "if __name__")]})
	defer in.Close()
	if err := in.Run(b.Context()); err != nil {
		b.Fatal(err)
	}
	for line := range strings.Lines(string(source)) {
		if name, ok := strings.CutPrefix(strings.TrimSuffix(line, "():\n"), "def "); ok {
			fn, _ := in.Global(name)
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					if _, err := in.Call(b.Context(), fn); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
