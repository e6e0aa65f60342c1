package pyvalue_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"go.starlark.net/starlark"
	"pgregory.net/rapid"

	"bexec/internal/pyvalue"
)

// The indexes are shared and reused for slices and longer strings, so each check runs on a history of them.
func TestCodePointOffsets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.SampledFrom([]string{"a", strings.Repeat("ascii ", 40), "é", strings.Repeat("日本😀", 30)})
		var appender pyvalue.Appender
		var whole starlark.String
		for range rapid.IntRange(1, 30).Draw(t, "pieces") {
			grown, _ := appender.Append(whole, starlark.String(piece.Draw(t, "piece")))
			whole = grown.(starlark.String)
			all := []rune(string(whole))
			from := rapid.IntRange(0, len(all)).Draw(t, "from")
			to := rapid.IntRange(from, len(all)).Draw(t, "to")
			for _, s := range []string{string(whole)[len(string(all[:from])):len(string(all[:to]))], string(whole)} {
				runes := []rune(s)
				i := rapid.IntRange(0, len(runes)).Draw(t, "i")
				offset := len(string(runes[:i]))
				if pyvalue.RuneLen(s) != len(runes) || pyvalue.ByteOffset(s, i) != offset || pyvalue.RuneOffset(s, offset) != i || pyvalue.ByteOffset(s, len(runes)+1) != len(s) {
					t.Fatalf("wrong at code point %d of %q", i, s)
				}
			}
		}
	})
}

func TestJSONRoundTrip(t *testing.T) {
	for text, want := range map[string]string{
		` {"b": [1, 2.0, 1e21, null], "a": 123456789012345678901234567890} `: `{"b":[1,2.0,1e+21,null],"a":123456789012345678901234567890}`,
		`"\ud83d\ude00 \ud83d \udc00x <\u0000"`:                              "\"😀 \uFFFD \uFFFDx <\\u0000\"",
		"\"a\xffb\"":                                                         "\"a\uFFFDb\"",
	} {
		v, err := pyvalue.FromJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := pyvalue.ToJSON(v); string(got) != want {
			t.Errorf("%s came back as %s (%v)", text, got, err)
		}
	}
}

func TestToJSONRefusesWhatJSONLacks(t *testing.T) {
	cycle := starlark.NewList(nil)
	_ = cycle.Append(cycle)
	nan, _ := pyvalue.FromJSONText("NaN")
	for _, v := range []starlark.Value{cycle, nan, starlark.Bytes("b"), pyvalue.IntClass} {
		if data, err := pyvalue.ToJSON(v); err == nil {
			t.Errorf("%s became %s", v.Type(), data)
		}
	}
}

// FuzzFromJSON compares with encoding/json, which lacks only NaN and Infinity.
func FuzzFromJSON(f *testing.F) {
	for _, seed := range []string{`{"a": [1, -2.5e3, true, null], "": {}}`, `"\u00e9\n\ud83d\ude00"`, `[1,]`, `-`, `1e`, `"\u12`, `{"a":`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := pyvalue.FromJSON([]byte(text))
		if !utf8.ValidString(text) || strings.ContainsAny(text, "NI") || len(text) > pyvalue.MaxDepth {
			return
		}
		if (err == nil) != json.Valid([]byte(text)) || err != nil && !pyvalue.Raised(err, pyvalue.JSONDecodeError) {
			t.Fatalf("error: %v", err)
		}
		var want, got any
		if json.Unmarshal([]byte(text), &want) != nil {
			return
		}
		data, err := pyvalue.ToJSON(v)
		if err != nil || json.Unmarshal(data, &got) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("came back as %s (%v)", data, err)
		}
	})
}
