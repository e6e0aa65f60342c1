package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"bexec/internal/batch/item"
	"bexec/internal/fault"
	"bexec/internal/lenient"
)

type fataler interface {
	Fatal(...any)
	Fatalf(string, ...any)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func value(text string) item.Item { return must(item.New(jsontext.Value(text))) }

// record stores a result; an empty returned stands for a failure.
func record(t fataler, l *Ledger, input, returned string, enqueued ...item.Item) {
	result := item.Result{Input: value(input), OK: true, Value: jsontext.Value(returned)}
	if returned == "" {
		result = item.Failed(result.Input, fault.New(fault.Value, "no"))
	}
	if _, err := l.Record([]item.Outcome{{Result: result, Enqueued: enqueued}}); err != nil {
		t.Fatal(err)
	}
}

func closeAndRead(t fataler, l *Ledger, path string) string {
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	return string(must(os.ReadFile(path)))
}

func TestResumeSkipsSuccessesAndReplacesFailures(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.jsonl")
	l := must(Open(path))
	record(t, l, `{"a":1,"b":"é"}`, `null`)
	record(t, l, `2`, ``)
	record(t, l, `3`, ``)
	closeAndRead(t, l, path)

	l = must(Open(path))
	if l.Take(value(`{"b": "\u00e9", "a": 1}`).Key) || !l.Take(value(`2`).Key) || l.Take(value(`2`).Key) {
		t.Fatal("took the wrong items")
	}
	record(t, l, `2`, `"two"`)
	record(t, l, `2`, `"again"`)
	want := `{"input":{"a":1,"b":"é"},"ok":true,"value":null}
{"input":3,"ok":false,"error":{"type":"ValueError","message":"no"}}
{"input":2,"ok":true,"value":"two"}
`
	if got := closeAndRead(t, l, path); got != want {
		t.Fatalf("got\n%s", got)
	}
}

func TestLargeIntegersAreDifferentItems(t *testing.T) {
	if value("9007199254740993").Key == value("9007199254740992").Key {
		t.Fatal("equal keys")
	}
}

func TestTableKeepsLateColumnsAndDefusesFormulas(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	l := must(Open(path))
	record(t, l, `1`, `[{"a":"=1+1"},{"a":""},{"a":" @x"},{"a":-3},{"a":"-3.5"},{"a":"-3+A1"}]`)
	record(t, l, `2`, `null`)
	record(t, l, `3`, ``)
	if got := closeAndRead(t, l, path); got != "a\n'=1+1\n\"\"\n' @x\n-3\n-3.5\n'-3+A1\n" {
		t.Fatalf("got\n%s", got)
	}
	l = must(Open(path))
	record(t, l, `3`, `{"+b":{"c":[1]},"a":"x\ny"}`)
	record(t, l, `4`, `true`)
	want := "a,'+b,value\n'=1+1,,\n,,\n' @x,,\n-3,,\n-3.5,,\n'-3+A1,,\n\"x\ny\",\"{\"\"c\"\":[1]}\",\n,,true\n"
	if got := closeAndRead(t, l, path); got != want {
		t.Fatalf("got\n%s", got)
	}
}

func TestFilesThatHoldSomethingElseAreLeftAlone(t *testing.T) {
	for name, text := range map[string]string{"a.jsonl": "notes", "b.jsonl": "{\"a\":1}\n", "a.csv": "x,y\n1,2\n", "b.csv": "x,y"} {
		path := filepath.Join(t.TempDir(), name)
		_ = os.WriteFile(path, []byte(text), 0o600)
		if _, err := Open(path); !fault.Is(err, fault.Usage) || string(must(os.ReadFile(path))) != text {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnEditedTableIsRefusedAndADeletedOneStartsAfresh(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	l := must(Open(path))
	record(t, l, `1`, `{"a":1}`, value(`2`))
	closeAndRead(t, l, path)
	_ = os.WriteFile(path, []byte("a,note\n1,mine\n"), 0o600)
	if _, err := Open(path); !fault.Is(err, fault.Usage) {
		t.Fatal(err)
	}
	_ = os.Remove(path)
	l = must(Open(path))
	defer l.Close()
	if _, queued, _ := l.NextQueued(); queued || !l.Take(value(`1`).Key) {
		t.Fatal("the old job's state was kept")
	}
}

func TestOneRunAtATimeAndOnlyOfThisVersion(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.jsonl")
	l := must(Open(path))
	link := path + ".link"
	_ = os.Symlink(path, link)
	if _, err := Open(link); err == nil || !strings.Contains(err.Error(), "already writing") {
		t.Fatal(err)
	}
	closeAndRead(t, l, path)
	_ = os.WriteFile(filepath.Join(path+sideSuffix, jobName), []byte(`{"version":2}`), 0o600)
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "another version") {
		t.Fatal(err)
	}
}

// A crawl is stopped again and again, with its output cut at any byte.
func TestEachItemAppearsOnceAfterAnyCrashes(t *testing.T) {
	const items = 12
	root := t.TempDir()
	crawl := func(t *rapid.T, l *Ledger, steps int, mayFail bool) {
		it, ok := value("0"), true
		if !l.Take(it.Key) {
			it, ok, _ = l.NextQueued()
		}
		for ; ok && steps > 0; steps-- {
			var n int
			_ = lenient.Unmarshal(it.JSON, &n)
			returned := fmt.Sprintf(`{"n":"<%d>","c%d":"x\ny"}`, n, n/5)
			if mayFail && rapid.IntRange(0, 3).Draw(t, "fail") == 0 {
				returned = ""
			}
			record(t, l, string(it.JSON), returned, value(fmt.Sprint((2*n+1)%items)), value(fmt.Sprint((2*n+2)%items)))
			it, ok, _ = l.NextQueued()
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"out.jsonl", "out.csv"}).Draw(t, "name")
		path := filepath.Join(must(os.MkdirTemp(root, "")), name)
		for range rapid.IntRange(1, 3).Draw(t, "crashes") {
			l := must(Open(path))
			crawl(t, l, rapid.IntRange(0, 8).Draw(t, "steps"), true)
			l.release()
			size := must(os.Stat(path)).Size()
			_ = os.Truncate(path, size-rapid.Int64Range(0, size).Draw(t, "cut"))
		}
		l := must(Open(path))
		crawl(t, l, 100, false)
		got := closeAndRead(t, l, path)
		for n := range items {
			if strings.Count(got, fmt.Sprintf("<%d>", n)) != 1 || strings.Contains(got, "error") {
				t.Fatalf("item %d in\n%s", n, got)
			}
		}
	})
}
