package runtime_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var (
	seed     = flag.Uint64("seed", 1, "seed of the random scripts")
	programs = flag.Int("programs", 150, "how many random scripts of each kind to compare with python3")
)

// grammar maps a symbol to its forms. In a form, <symbol> is expanded; the forms
// before the first "" have no way back to their own symbol.
var grammar = map[string][]string{
	"int": {
		"0", "1", "2", "3", "-1", "-7", "10", "255", "True", "False", "2147483647", "-9223372036854775808", "n", "",
		"(<int> <intop> <int>)", "(<int> ** <small>)", "(<int> << <small>)", "(<int> >> <small>)", "(-<int>)", "(~<int>)", "len(<sized>)",
		"<str>.find(<str>, <index>)", "<str>.rfind(<str>, <index>, <index>)", "<str>.count(<str>, <index>)", "<list>.count(<any>)",
		"int(<float>)", "round(<float>)", "round(<int>, <small>)", "sum(<int> for n in range(<small>))", "abs(<int>)", "int(<str>)", "(<bool> + <bool>)",
	},
	"small": {"0", "1", "2", "3", "5", "-1", "-2"},
	"index": {"0", "1", "2", "4", "-1", "-3", "9", "-9", "None"},
	"intop": {"+", "-", "*", "//", "%", "&", "|", "^"},
	"float": {
		"0.0", "-0.0", "0.1", "2.5", "-3.75", "1e16", "1e-5", "123456.789", "0.5", "1e300", "",
		"(<number> <floatop> <float>)", "(<int> / <int>)", "round(<float>, <small>)", "(<float> ** <small>)", "float(<int>)", "abs(<float>)", "max(<float>, <float>)",
	},
	"floatop": {"+", "-", "*", "/", "//", "%"},
	"number":  {"<int>", "<float>"},
	"str": {
		`""`, `"a"`, `"ab"`, `" é "`, `"日本語"`, `"a,b,,c"`, `"12"`, `"It's"`, `"x\ny"`, `"😀ß"`, `","`, "",
		"(<str> + <str>)", "(<str> * <small>)", "<str>[<small>]", "<str>[<index>:<index>]", "<str>[<index>:<index>:<index>]", "str(<any>)", "repr(<any>)",
		"<str>.<recase>()", "<str>.<strip>(<str>)", "<str>.replace(<str>, <str>, <small>)", "<str>.join(<strs>)", "<str>.<justify>(<width>)",
		`format(<number>, "<align><sign><width><group><precision><floatverb>")`, `format(<int>, "<align><sign><alt><width><group><intverb>")`,
		`format(<str>, "<align><width><precision>")`, `("%<flag><width><precision><percent>|" % (<number>,))`, `"{}:{!r}".format(<any>, <any>)`,
	},
	"recase": {"upper", "lower", "title", "capitalize", "swapcase", "strip", "casefold"}, "strip": {"strip", "lstrip", "rstrip", "removeprefix", "removesuffix"},
	"justify": {"center", "ljust", "rjust", "zfill"}, "width": {"1", "4", "7", "12"},
	"align": {"<none>", "<none>", "*^", "0=", ">", "_<"}, "sign": {"<none>", "+", " "}, "alt": {"<none>", "#", "0", "#0"}, "group": {"<none>", "<none>", ",", "_"},
	"precision": {"<none>", ".0", ".2", ".9"}, "floatverb": {"<none>", "f", "e", "g", "%"}, "intverb": {"<none>", "d", "x", "b", "o"},
	"flag": {"<none>", "-", "0", "+", "#", "+0"}, "percent": {"d", "s", "f", "e", "g", "x", "r"}, "none": {},
	"strs": {"<str>.split(<str>, <small>)", "<str>.rsplit(None, <small>)", "<str>.splitlines()", "list(<str>.partition(<str>))", "sorted(<str>)", "<str>.rsplit(<str>, <small>)"},
	"list": {
		"[]", "[1, 2, 3]", `["b", "a"]`, "[0.5, True, -2, 1]", "",
		"[<any>, <any>]", "(<list> + <list>)", "(<list> * <small>)", "<list>[<index>:<index>:<index>]", "sorted(<list>, reverse=<bool>)", "<strs>", "[*<sized>, <any>]",
		"[<any> for n in range(<small>) if <bool>]", "list(range(<small>, <width>, <small>)[<index>:<index>:<index>])", "list(zip(<sized>, <sized>))", "list(<dict>.items())",
		"list(enumerate(reversed(<list>), <int>))", "sorted({<int>, <int>, 1} <setop> {<int>, 2})", "list(divmod(<number>, <number>))",
	},
	"setop": {"|", "-", "^"},
	"dict":  {"{}", `{"a": 1, 1: "b"}`, "", "{<key>: <any>, <key>: <any>}", "{**<dict>, <key>: <any>}", "(<dict> | <dict>)", "{n: <any> for n in range(<small>)}", "dict.fromkeys(<str>)"},
	"key":   {"<number>", "<str>", "None", "<bool>"},
	"sized": {"<str>", "<list>", "<dict>", "tuple(<list>)", "<str>.encode()"},
	"bool": {
		"True", "False", "", "(<number> <compare> <number>)", "(<number> <compare> <number> <compare> <number>)", "(<str> <compare> <str>)", "(<list> <compare> <list>)",
		"(<any> == <any>)", "(<any> in <sized>)", "(not <any>)", "(<any> is None)", "<str>.startswith(<str>, <index>, <index>)", "any(<any> for n in range(<small>))", "<str>.<test>()",
	},
	"compare": {"<", "<=", "==", "!=", ">", ">="}, "test": {"isalpha", "isdigit", "islower", "istitle", "isspace"},
	"any": {
		"None", "1", `"a"`, "", "<int>", "<float>", "<str>", "<list>", "<dict>", "<bool>", "(<any> or <any>)", "(<any> and <any>)", "(<any> if <bool> else <any>)",
		"<list>[<small>]", "<dict>[<key>]", "<dict>.get(<key>, <any>)", "(<any> <floatop> <small>)", "(<any>,)", "(lambda n: <any>)(<int>)", "min(<list>, default=<any>)",
	},

	"counter": {"a", "b", "total"},
	"term":    {"a", "b", "total", "1", "2", "step()", "(a + b) % 5", "(b := a % 3)", "6 // (a % 3)", "[a, b][total % 3]", "sum(a for _ in range(2))", "(lambda: a)()"},
	"test2":   {"<term> % 2", "step() % 3", "<term> < <term> <= 4", "not <term>"},
	"error":   {"ValueError", "KeyError", "ZeroDivisionError", "IndexError", "LookupError", "Exception"},
	"simple": {
		"<counter> = <term>", "<counter> += <term>", "a, b = b, <term>", "print(<term>, a, b)", "print(step())", "a = b = <term>", "a, *_, b = range(<term> % 5)",
		"if <test2>: raise <error>(step())", "if <test2>: return <term>", "assert <test2>", "total %= 7", "<extra>",
	},
}

type generator struct {
	*rand.Rand
	out strings.Builder
}

func (g *generator) expand(form string, depth int) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(form, "<")
		out.WriteString(before)
		symbol, after, _ := strings.Cut(rest, ">")
		forms, known := grammar[symbol]
		switch {
		case !found:
			return out.String()
		case !known:
			out.WriteByte('<')
			after = rest
		case len(forms) > 0:
			out.WriteString(g.expand(g.choose(forms, depth), depth-1))
		}
		form = after
	}
}

func (g *generator) choose(forms []string, depth int) string {
	if split := slices.Index(forms, ""); split >= 0 && (depth <= 0 || g.IntN(4) == 0) {
		forms = forms[:split]
	} else if split >= 0 {
		forms = forms[split+1:]
	}
	return forms[g.IntN(len(forms))]
}

func (g *generator) line(indent int, form string) {
	fmt.Fprintf(&g.out, "%*s%s\n", 2*indent, "", g.expand(form, 4))
}

func (g *generator) expressions() {
	g.line(0, "n = 4")
	for range 20 {
		g.line(0, "try: print(repr(<any>))\nexcept Exception as e: print(type(e).__name__)")
	}
}

func (g *generator) block(indent int, inLoop bool, extra string) {
	for range 1 + g.IntN(3) {
		clause := func(header string, inLoop bool) {
			g.line(indent, header)
			g.block(indent+1, inLoop, extra)
		}
		maybe := func(header string) {
			if g.IntN(2) == 0 {
				clause(header, inLoop)
			}
		}
		switch n := g.IntN(12); {
		case n < 2 && inLoop:
			g.line(indent, "if <test2>: "+[]string{"break", "continue"}[n])
		case n < 6 || indent > 3:
			g.line(indent, strings.ReplaceAll(g.expand("<simple>", 4), "<extra>", extra))
		case n == 6:
			clause("if <test2>:", inLoop)
			maybe("elif <test2>:")
			maybe("else:")
		case n < 9:
			clause([]string{"for <counter> in range(3):", "while step() % 4 and clock[0] < 200:"}[n-7], true)
			maybe("else:")
		case n == 9:
			clause("try:", inLoop)
			clause("finally:", inLoop)
		default:
			clause("try:", inLoop)
			g.line(indent, "except <error> as e:")
			g.line(indent+1, "print(type(e).__name__)")
			g.block(indent+1, inLoop, extra)
			maybe("except (AssertionError, <error>):")
			maybe("else:")
			maybe("finally:")
		}
	}
}

func (g *generator) controlFlow() {
	g.line(0, "clock, total = [0], 0\ndef step():\n  clock[0] += 1\n  return clock[0]\ndef outer(a):\n  b = 1\n  def walk():\n    nonlocal b\n    global total\n    a = 2")
	g.block(2, false, "yield <term>")
	g.line(1, "  yield b\n  global total")
	g.block(1, false, "print(list(walk()))")
	g.line(0, "for start in range(3):\n  try: print(outer(start), total)\n  except Exception as e: print(type(e).__name__, type(e.__context__).__name__)")
}

// TestRandomScripts compares generated scripts with python3. Try more with -seed and -programs.
func TestRandomScripts(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
	var scripts []string
	for range *programs {
		for _, write := range []func(){g.expressions, g.controlFlow} {
			g.out.Reset()
			write()
			scripts = append(scripts, g.out.String())
		}
	}
	for i, want := range cpython(t, scripts) {
		if strings.Contains(want, "raised ") {
			t.Fatalf("the generator wrote a broken script: %s\n%s", want, scripts[i])
		}
		if got := transcript(t, scripts[i]); got != want {
			t.Errorf("%s\n%s", culprit(scripts[i], want, got), udiff.Unified("python3", "bexec", want, got))
		}
	}
}

// culprit cuts a script of expressions down to the first that differs.
func culprit(script, want, got string) string {
	if !strings.HasPrefix(script, "n = 4") {
		return script
	}
	wanted, lines := strings.Split(want, "\n"), strings.Split(script, "\n")
	for i, line := range strings.Split(got, "\n") {
		if line != wanted[i] {
			return lines[1+2*i]
		}
	}
	return script
}
