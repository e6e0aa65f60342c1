package locator

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"bexec/internal/fault"

	"pgregory.net/rapid"
)

func TestParse(t *testing.T) {
	text := func(by, s string) Step { return Step{By: by, Match: Match{Text: s}} }
	name := func(m Match) Step { return Step{By: "name", Match: m, Narrow: true} }
	for target, want := range map[string][]Step{
		"@e3":               {{By: "ref", N: 3}},
		" e41 ":             {{By: "ref", N: 41}},
		"em":                {text("css", "em")},
		"a:not(.getBy)":     {text("css", "a:not(.getBy)")},
		"css=e3":            {text("css", "e3")},
		"(//a)[2]":          {text("xpath", "(//a)[2]")},
		"xpath=html":        {text("xpath", "html")},
		"text=Sign in":      {text("text", "Sign in")},
		`text="A" or "B"`:   {text("text", `"A" or "B"`)},
		`text="Sign in"`:    {{By: "text", Match: Match{Text: "Sign in", Exact: true}}},
		"getByTestId('x')":  {text("testid", "x")},
		`getByAltText("é")`: {text("alt", "é")},

		`getByRole('button', { name: 'It\'s', })`:               {text("role", "button"), name(Match{Text: "It's"})},
		`page.get_by_role("link", name="Go", exact=True).first`: {text("role", "link"), name(Match{Text: "Go", Exact: true}), {By: "nth"}},
		`getByRole('link', {"name": /^a[/]\/b/gi}).last()`:      {text("role", "link"), name(Match{Text: `^a[/]\/b`, Regex: true, Flags: "i"}), {By: "nth", N: -1}},
		`getByRole('heading', { level: 2 })`:                    {{By: "role", Match: Match{Text: "heading"}, States: map[string]string{"level": "2"}}},
		`locator('tr').filter({hasText:'Bo'}).getByLabel('N')`:  {text("css", "tr"), text("hasText", "Bo"), text("label", "N")},
	} {
		if got, err := Parse(target); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q) = %+v, %v; want %+v", target, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for target, want := range map[string]string{
		" ":                                 "empty",
		"@submit":                           "not a ref",
		"text= ":                            "needs some text",
		"getByRole('button'":                "expected a comma or )",
		"getByRole('button', { nme: 'x' })": "no option nme",
		"getByColour('red')":                "is not one of",
		"getByText('')":                     "cannot be empty",
		"getByText('a) ":                    "closing '",
		"getByText('a').nth(x)":             "whole number",
		"getByText('a') b":                  "expected the end",
		"locator('@e1')":                    "by itself",
		strings.Repeat("a ", maxLength):     "longer than",
	} {
		if _, err := Parse(target); !fault.Is(err, fault.Value) || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.40q): %v; want %q", target, err, want)
		}
	}
}

func TestQuotedTextSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + rapid.String().Draw(t, "text")
		steps, err := Parse("getByText(" + strconv.Quote(text) + ")")
		if err != nil || steps[0].Match.Text != text {
			t.Fatalf("got %+v, %v", steps, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(`getByRole('a', { name: /b[/]/i, exact: true }).nth(-1)`)
	f.Add(`text="a\u00e9"`)
	f.Fuzz(func(t *testing.T, target string) {
		if steps, err := Parse(target); (err == nil) == (len(steps) == 0) {
			t.Fatalf("Parse(%q) = %v, %v", target, steps, err)
		}
	})
}
