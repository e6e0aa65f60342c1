package runtime_test

import (
	"path/filepath"
	"slices"
	"testing"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
	"bexec/runtime"
)

func constant(s string) starlark.Value {
	return builtin(func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) { return starlark.String(s), nil })
}

func TestFilesBesideTheScriptAndInTheHelpersFolder(t *testing.T) {
	dir := writeFiles(t,
		"job/mylib.py", "\uFEFFprint('ran', __name__)\r\ncount = 0\r\ndef bump():\r\n  global count\r\n  count += 1\r\n  return title()\r\n",
		"job/lib.star", "load('sub/deep.star', 'deep')\nx, y, _z = 1, deep, 3",
		"job/sub/deep.star", "deep = 2",
		"job/ping.py", "import pong\nname = 'ping'",
		"job/pong.py", "import ping\ndef other(): return ping.name",
		"home/mine.py", "__all__ = ['a']\na, b = 'a', 'b'",
		"home/mylib.py", "raise ValueError('shadowed')",
	)
	opts := runtime.Options{Name: filepath.Join(dir, "job/main.py"), HelpersDir: filepath.Join(dir, "home"), Globals: helpers{"title": constant("T")}}
	mustPrint(t, `import mylib, mylib as again, ping, pong, sub.deep
from mylib import bump
from mine import *
from sub import deep
load("lib.star", "x", why="y")
load("json.star", "loads")
title = "mine"
print(bump(), again.count, x, why, a, pong.other(), sub.deep.deep, deep.deep, loads("1"))
mylib.count = 10
bump()
print(mylib.count, __file__.endswith("main.py"))`, opts, "ran mylib\nT 1 1 2 a ping 2 2 1\n11 True\n")
}

func TestAPackageWithAnInitFile(t *testing.T) {
	dir := writeFiles(t,
		"shop/__init__.py", "print('init')\nfrom shop.find import find\nname = 'shop'",
		"shop/find.py", "def find(): return 'found'",
		"shop/cart.py", "from shop import name, tax\nprint('cart of', name, tax.rate)",
		"shop/tax.py", "rate = 7",
		"shop/pay/__init__.py", "",
		"shop/pay/card.py", "kind = 'card'",
	)
	opts := runtime.Options{Name: filepath.Join(dir, "main.py")}
	mustPrint(t, "import shop.pay.card, shop.find\nfrom shop import cart\nprint(shop.pay.card.kind, shop.cart is cart, shop.find())", opts, "init\ncart of shop 7\ncard True found\n")
	_, failure := run(t, "from shop import absent", opts)
	mustContain(t, "the message", failure.Message, "cannot import name 'absent' from 'shop'")
}

func TestPreloadedHelpers(t *testing.T) {
	dir := writeFiles(t, "agent_helpers.py", `import helpers
def _quote(s): return f"<{s}>"
def title(): return _quote(helpers.title())
def broken(): return not_defined
def shout(): return url().upper()`)
	opts := runtime.Options{HelpersDir: dir, Globals: helpers{"title": constant("T"), "url": constant("u")}}
	mustPrint(t, `from helpers import shout as loud, BrowserError
from browser_harness.helpers import *
import browser_harness.helpers
from browser_harness import helpers as h
print(title(), loud(), shout(), h.url(), browser_harness.helpers.title())
url = url() + "!"
print(url, shout())`, opts, "<T> U U u <T>\nu! U\n")
	_, failure := run(t, "_quote(1)", opts)
	mustContain(t, "the message", failure.Message, "name '_quote' is not defined")
}

func TestOwnHelpersFileBesideTheScript(t *testing.T) {
	dir := writeFiles(t, "helpers.py", "def mine(): return 1")
	mustPrint(t, "from helpers import mine\nprint(mine())", runtime.Options{Name: filepath.Join(dir, "main.py")}, "1\n")
	t.Chdir(dir)
	mustPrint(t, "from helpers import url\nprint(url())", runtime.Options{Name: "<stdin>", Globals: helpers{"url": constant("u")}}, "u\n")
}

func TestErrorsInImportedFiles(t *testing.T) {
	dir := writeFiles(t, "broken.py", "x = 1\nclass A: pass", "raises.py", "def f():\n  return 1 / 0", "latin.py", "x = '\xe9'")
	opts := runtime.Options{Name: filepath.Join(dir, "main.py"), Source: []byte("print('ran')\n\nimport broken")}
	in := runtime.New(opts)
	defer in.Close()
	failure := asFault(t, in.Run(t.Context()))
	mustContain(t, "the message", failure.Message, "broken.py, line 2, column 1")
	if failure.ExitCode() != fault.ExitUsage || failure.Line != 3 || !slices.Equal(in.Files(), []string{filepath.Join(dir, "broken.py")}) {
		t.Errorf("gave %+v, having read %v", failure, in.Files())
	}
	_, failure = run(t, "import raises\n\n\nraises.f()", opts)
	if mustContain(t, "the traceback", failure.Traceback, "raises.py\", line 2, in f\n    return 1 / 0"); failure.Line != 4 {
		t.Errorf("the line is %d, not the script's own", failure.Line)
	}
	_, failure = run(t, "import latin", opts)
	mustContain(t, "the hint", failure.Hint, "UTF-8")
}

func TestLoadOutsideTheScriptsFolderAsksThePolicy(t *testing.T) {
	dir := writeFiles(t, "private.star", "x = 1", "job/lib.star", "x = 2")
	opts := runtime.Options{Name: filepath.Join(dir, "job/main.py"), Permit: func(string, string) error { return fault.New(fault.Policy, "no files") }}
	mustPrint(t, "load('lib.star', 'x')\nprint(x)", opts, "2\n")
	if _, failure := run(t, "load('../private.star', 'x')", opts); failure == nil || failure.Kind != fault.Policy {
		t.Errorf("gave %+v", failure)
	}
}

func TestEvalKeepsGlobals(t *testing.T) {
	in := runtime.New(runtime.Options{})
	defer in.Close()
	for _, step := range [][2]string{
		{"x = 1", "None"}, {"def f(): return x + 1", "None"}, {"from json import *", "None"}, {"x += 1; f()", "3"},
		{"nope", "NameError"}, {"1 +", "SyntaxError"}, {"y = 5\n1 / 0", "ZeroDivisionError"}, {"dumps([x, y])", "'[2, 5]'"},
		{"def g(): return later", "None"}, {"later = 7", "None"}, {"g()", "7"},
	} {
		v, err := in.Eval(t.Context(), step[0])
		var got string
		if err != nil {
			got = string(asFault(t, err).Kind)
		} else {
			got = pyvalue.Repr(v)
		}
		if got != step[1] {
			t.Errorf("%s gave %s (%v), want %s", step[0], got, err, step[1])
		}
	}
}
