package regex

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

func pick(r *rand.Rand, words string) string {
	list := strings.Fields(words)
	return list[r.IntN(len(list))]
}

// randomPattern leaves out possessive repeats of groups, which CPython 3.11 gets wrong.
func randomPattern(r *rand.Rand, depth int) string {
	var out string
	for range 1 + r.IntN(3) {
		switch roll := r.IntN(12); {
		case roll < 3 && depth > 0:
			out += pick(r, "( ( ( (?: (?: (?= (?> (?i: (?s:") + randomPattern(r, depth-1) + ")"
			if r.IntN(2) == 0 {
				out += pick(r, "* + ? *? +? ?? {2} {1,2} {0,2}? {2,}")
			}
		case roll == 3:
			out += pick(r, `^ $ \b \B \A \Z | | | \1 (?<=a) (?<!é|b) (?!ab) (?!\d)`)
		default:
			out += pick(r, `a a b b é É 1 ab . . \d \w \W \s \S [ab] [^a] [^"\n] [a-é] [\d\s] \n \. " 語 \x61 [^\W1]`)
			if r.IntN(2) == 0 {
				out += pick(r, "* + ? *? +? ?? {2} {1,2} {,2}? {2,} *+ ++")
			}
		}
	}
	return out
}

// describe lists the spans of all matches, in code points, as the Python below does.
func describe(pattern, text string) string {
	program, problem := Compile(pattern, 0, false)
	if problem != nil {
		return "error"
	}
	var spans []int
	for _, mode := range []Mode{Anywhere, Whole} {
		m := program.Matcher(text, 0, mode, func() error { return nil })
		for found, _ := m.Next(); found; found, _ = m.Next() {
			for _, offset := range m.Spans()[:2*len(program.Names)] {
				spans = append(spans, utf8.RuneCountInString(text[:max(offset, 0)])+int(min(offset, 0)))
			}
			if mode == Whole {
				break
			}
		}
	}
	return strings.Trim(fmt.Sprint(spans), "[]")
}

const describeInPython = `
import json, re, sys
for pattern, text in json.load(sys.stdin.buffer):
    try:
        matches = [*re.finditer(pattern, text), re.fullmatch(pattern, text)]
        print(*[offset for m in matches if m for span in m.regs for offset in span])
    except re.error:
        print("error")
`

func TestAgreesWithCPython(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var cases [][2]string
	for range 5000 {
		pattern := randomPattern(r, 2)
		if r.IntN(4) == 0 {
			pattern = pick(r, "(?i) (?m) (?s) (?a) (?ai) (?x)") + pattern
		}
		for range 4 {
			text := make([]rune, r.IntN(9))
			for i := range text {
				text[i] = []rune("aaaabbbAéÉ1 \n\".語")[r.IntN(16)]
			}
			cases = append(cases, [2]string{pattern, string(text)})
		}
	}
	for range 5000 {
		var soup string
		for range 1 + r.IntN(6) {
			soup += pick(r, `( ) ) [ ] ^ - \ a b 1 0 8 { } , * ? | (? (?P<n> (?P=n) (?(1) : < = i # x \d`)
		}
		cases = append(cases, [2]string{soup, "ab1{,}-]a"})
	}
	input, _ := json.Marshal(cases)
	python := exec.Command("python3", "-W", "ignore", "-c", describeInPython)
	python.Stdin = strings.NewReader(string(input))
	output, err := python.CombinedOutput()
	answers := strings.Split(string(output), "\n")
	if err != nil || len(answers) != len(cases)+1 {
		t.Fatalf("python3: %v\n%s", err, output[max(len(output)-500, 0):])
	}
	for i, c := range cases {
		if got := describe(c[0], c[1]); got != answers[i] {
			t.Errorf("%s on %q: got %s, CPython %s", c[0], c[1], got, answers[i])
		}
	}
}

func TestCheckEndsARunawayMatch(t *testing.T) {
	stop := errors.New("stop")
	for _, pattern := range []string{`(a+)+$`, `(?=(a|aa)+$)`, `(?:(?:){99999}){99999}`, `a.*?a.*?a.*?x`} {
		program, _ := Compile(pattern, 0, false)
		found, err := program.Matcher(strings.Repeat("a", 5000)+"!", 0, Anywhere, func() error { return stop }).Next()
		if found || !errors.Is(err, stop) {
			t.Errorf("%s: found %v, error %v", pattern, found, err)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(`(?P<a>\w+?)(?<=é)[^\d-]{1,3}(?(1)\1|b)$`, "aé語aé", false)
	f.Add(`(?ix) (a|b*)*+ \b \xff`, "ab \xff", true)
	f.Fuzz(func(t *testing.T, pattern, text string, binary bool) {
		program, problem := Compile(pattern, 0, binary)
		if problem != nil {
			return
		}
		m, done := program.Matcher(text, 0, Anywhere, func() error { return errors.ErrUnsupported }), int32(0)
		for found, _ := m.Next(); found; found, _ = m.Next() {
			spans := m.Spans()
			if spans[0] < done || spans[1] < spans[0] || int(spans[1]) > len(text) {
				t.Fatalf("span %v after %d", spans[:2], done)
			}
			done = spans[1]
		}
	})
}

func TestIndexOfIsIndex(t *testing.T) {
	for _, prefix := range []string{`"`, `""`, `"a`, `<a<`, ` a`, `a"`} {
		for _, s := range []string{"", `"`, `a`, `aa"a`, `"""a`, `a<a<a<`, `aa a"`} {
			if got, want := indexOf(s, prefix), strings.Index(s, prefix); got != want {
				t.Errorf("indexOf(%q, %q) = %d, want %d", s, prefix, got, want)
			}
		}
	}
}
