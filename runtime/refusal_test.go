package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/runtime"
)

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		source        string
		line, column  int
		message, hint string
	}{
		{"class Page:\n  x = 1", 1, 1, "class definitions", "dict"},
		{"class E(Exception):\n  def __init__(self): pass", 1, 1, "class definitions", "class MyError(Exception): pass"},
		{"class P(dict): pass", 1, 1, "class definitions", "namedtuple"},
		{"@wrap\nclass P: pass", 2, 1, "class definitions", "dict"},
		{"async def f(): pass", 1, 1, "async is not supported", "parallel_map"},
		{"def f():\n  x = await g()", 2, 7, "await is not supported", "drop async"},
		{"match 1:\n  case 1: pass", 1, 1, "match statements", "if and elif"},
		{"try: pass\nexcept* ValueError: pass", 2, 7, "except*", "plain except"},
		{"x = 2j", 1, 5, "complex numbers", "two floats"},
		{"x = [1] @ [2]", 1, 9, "@ operator", "sum("},
		{"import json, requests", 1, 14, "No module named 'requests'", "http_get"},
		{"def f():\n  from bs4 import BeautifulSoup", 2, 8, "No module named 'bs4'", "parse_html"},
		{"import jsno", 1, 8, "No module named 'jsno'", ""},
		{"try: import subprocess\nexcept Exception: pass", 1, 13, "No module named 'subprocess'", "shell"},
		{"from json import lodas", 1, 18, "cannot import name 'lodas' from 'json'", ""},
		{"from helpers import goto_ulr", 1, 21, "cannot import name 'goto_ulr'", "goto_url"},
		{"from . import x", 1, 6, "relative imports", "from mylib"},
		{`load("missing.star", "x")`, 1, 6, "cannot load missing.star", "load looks in"},
		{`é = "日本"; gotourl(é)`, 1, 11, "name 'gotourl' is not defined", "did you mean goto_url?"},
		{"def f(title): return titel1 + tite", 1, 22, "name 'titel1' is not defined", ""},
		{"def f(title): return tite", 1, 22, "name 'tite' is not defined", "title"},
		{"os.getcwd()", 1, 1, "name 'os' is not defined", "add import os"},
		{"x = true", 1, 5, "name 'true'", "write True"},
		{`eval("1")`, 1, 1, "name 'eval'", "json.loads"},
		{`print "x"`, 1, 1, "Missing parentheses", "print(…)"},
		{"const x = 1", 1, 1, "JavaScript", "js("},
		{"x = “a”", 1, 5, "invalid character", "straight quotes"},
		{"if 1 && 2: pass", 1, 7, "expected an expression", "and"},
		{"x = 1\nif x = 1: pass", 2, 6, "expected ':'", "=="},
		{"x = (1,\n2", 1, 5, "'(' was never closed", ""},
		{"x = [1 2]", 1, 8, "expected ']'", "comma"},
		{"x = (1]", 1, 7, "does not match", ""},
		{"x = 'a\nb'", 1, 5, "unterminated string", `"""`},
		{`x = "C:\Users"`, 1, 6, `malformed escape \U`, "raw string"},
		{`x = "\N{DASH}"`, 1, 6, `malformed escape \N`, "character itself"},
		{`x = f"function() { return 1 }"`, 1, 20, "expected an expression", "{{ and }}"},
		{`x = f"a}"`, 1, 8, "single '}'", "{{ and }}"},
		{`x = f"{}"`, 1, 8, "expected an expression", "{{ and }}"},
		{"x = 017", 1, 5, "invalid number", "0o"},
		{"if 1:\nx = 1", 1, 6, "expected an indented block", ""},
		{"x = 1\n  y = 2", 2, 3, "unexpected indent", ""},
		{"if 1:\n    x = 1\n  y = 2", 3, 3, "unindent does not match", ""},
		{"if 1:\n\tx = 1\n        y = 2", 3, 9, "tabs and spaces", "spaces only"},
		{"return 1", 1, 1, "'return' outside function", "sys.exit"},
		{"try: break\nfinally: pass", 1, 6, "'break' outside loop", ""},
		{"for i in []:\n  def f(): continue", 2, 12, "'continue' outside loop", ""},
		{"yield 1", 1, 1, "'yield' outside function", ""},
		{"def f():\n  nonlocal n\n  n = 1", 3, 3, "no binding for nonlocal 'n'", "global n"},
		{"len() = 1", 1, 4, "cannot assign", "=="},
		{"def f(a, a): pass", 1, 10, "duplicate argument", ""},
		{"def f(a=1, b): pass", 1, 12, "non-default argument", ""},
		{"dict(a=1, 2)", 1, 11, "positional argument follows", ""},
		{"x = '\xe9'", 1, 6, "not UTF-8", "save the file as UTF-8"},
		{"x = " + strings.Repeat("(", 300), 1, 205, "too many nested brackets", ""},
		{"x = " + strings.Repeat("-", 100_000) + "1", 1, 1004, "nested too deeply", "split it up"},
		{"x = 1" + strings.Repeat("+1", 100_000), 1, 190_004, "nested too deeply", "split it up"},
	} {
		t.Run(fmt.Sprintf("%.30s", c.source), func(t *testing.T) {
			opts := runtime.Options{Globals: helpers{"goto_url": starlark.None}}
			out, failure := run(t, "print('ran')\n"+c.source, opts)
			if failure == nil || failure.Kind != fault.Syntax || failure.ExitCode() != fault.ExitUsage || out != "" {
				t.Fatalf("printed %q and gave %+v; want a refusal before anything runs", out, failure)
			}
			mustContain(t, "the message", failure.Message, c.message)
			mustContain(t, "the message", failure.Message, fmt.Sprintf("(line %d, column %d)", c.line+1, c.column))
			mustContain(t, "the hint", failure.Hint, c.hint)
			if failure.Line != c.line+1 || len(failure.Traceback) > 1000 {
				t.Errorf("line %d, with the excerpt %q", failure.Line, failure.Traceback)
			}
			opts.Source = []byte(c.source)
			if checked := asFault(t, runtime.Check(opts)); checked == nil || checked.Line != c.line {
				t.Errorf("Check gave %+v", checked)
			}
		})
	}
}

func TestRefusalPointsAtTheColumn(t *testing.T) {
	_, failure := run(t, "if 1:\n    x = 'é' + nope\n", runtime.Options{Name: "a.py"})
	if want := "  File \"a.py\", line 2\n    x = 'é' + nope\n              ^\n"; failure.Traceback != want {
		t.Errorf("got\n%s\nwant\n%s", failure.Traceback, want)
	}
}

func TestOversizedScript(t *testing.T) {
	_, failure := run(t, strings.Repeat("#", 9<<20), runtime.Options{})
	mustContain(t, "the message", failure.Message, "larger than 8 MiB")
}

// These are beyond Python 3.11, so python3 cannot be the judge.
func TestLenientSource(t *testing.T) {
	for source, want := range map[string]string{
		"\uFEFFif 1:\r\n  print('''a\r\nb''')\r\n":        "a\nb\n",
		"    x = 1\n    if x:\n        print(x)\n  ":      "1\n",
		`print(f"{"a" + "b"} {"\n".join("xy")!r}")`:       "ab 'x\\ny'\n",
		`print("\ud83d\ude00", "\ud83d" == "\ufffd")`:     "😀 True\n",
		"from __future__ import annotations\nx: Nope = 1": "",
		"\xff\xfep\x00r\x00i\x00n\x00t\x00(\x00)\x00":     "\n",
		"": "",
		"print(json.dumps(re.findall('a', 'a')), time.time() > 0)": "[\"a\"] True\n",
	} {
		mustPrint(t, source, runtime.Options{}, want)
	}
}

func TestIncomplete(t *testing.T) {
	for source, want := range map[string]bool{
		"": false, "1 + 1\n": false, "1 +\n": false, "x = (1,\n": true, "x = '''a\n": true, "x = 'a\n": false, "x = 1 + \\\n": true,
		"if x:\n": true, "if x:\n  y = 1\n": true, "if x:\n  y = 1\n\n": false, "try:\n  pass\n": true, "@wrap\n": true, "def f():\n  for x in y:\n": true,
	} {
		if got := runtime.Incomplete(source); got != want {
			t.Errorf("Incomplete(%q) = %v", source, got)
		}
	}
}

// FuzzCheck holds that any source compiles or is refused with a place.
func FuzzCheck(f *testing.F) {
	for _, archive := range archives(f) {
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, ".py") && len(file.Data) < 120 {
				f.Add(file.Data)
			}
		}
	}
	f.Add([]byte(`list(1 for b in range(2) if a for a in "")`))
	f.Fuzz(func(t *testing.T, source []byte) {
		runtime.Incomplete(string(source))
		if failure := asFault(t, runtime.Check(runtime.Options{Source: source})); failure != nil && (failure.Kind != fault.Syntax || failure.Line == 0) {
			t.Fatalf("%+v", failure)
		}
	})
}
