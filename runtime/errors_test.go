package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"bexec/internal/fault"
	"bexec/internal/pyvalue"
	"bexec/runtime"
)

func builtin(fn func(thread *starlark.Thread, args starlark.Tuple) (starlark.Value, error)) starlark.Value {
	return pyvalue.NewFunc("helper", func(thread *starlark.Thread, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		return fn(thread, args)
	})
}

func failing(err error) starlark.Value {
	return builtin(func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) { return nil, err })
}

func TestTracebackShowsOnlyTheUsersCode(t *testing.T) {
	_, failure := run(t, `def rows():
    try:
        yield sum(ratio(n) for n in (1, 0))
    finally:
        pass
def ratio(n):
    for _ in "x":
        try:
            return (lambda: 1 / n)()
        except KeyError:
            pass
for row in rows():
    pass
`, runtime.Options{Name: "a.py"})
	want := `Traceback (most recent call last):
  File "a.py", line 12, in <module>
    for row in rows():
  File "a.py", line 3, in rows
    yield sum(ratio(n) for n in (1, 0))
  File "a.py", line 3, in <genexpr>
    yield sum(ratio(n) for n in (1, 0))
  File "a.py", line 9, in ratio
    return (lambda: 1 / n)()
  File "a.py", line 9, in <lambda>
    return (lambda: 1 / n)()
`
	if failure.Traceback != want || failure.Line != 9 || failure.Kind != "ZeroDivisionError" || failure.ExitCode() != 1 {
		t.Errorf("%+v\n%s", *failure, failure.Traceback)
	}
}

func TestTracebackChains(t *testing.T) {
	const handler = "try: {}['k']\nexcept KeyError as e: raise ValueError('v')"
	for suffix, want := range map[string]string{"": "KeyError: 'k'\n\nDuring handling", " from e": "KeyError: 'k'\n\nThe above exception"} {
		_, failure := run(t, handler+suffix, runtime.Options{})
		mustContain(t, "the traceback", failure.Traceback, want)
	}
	if _, failure := run(t, handler+" from None", runtime.Options{}); strings.Contains(failure.Traceback, "KeyError: ") {
		t.Errorf("from None still shows the context:\n%s", failure.Traceback)
	}
}

func TestHelperErrorsKeepTheirFacts(t *testing.T) {
	blocked := &fault.Error{Kind: fault.NeedsUser, Message: "a code is needed", Hint: "ask", Trace: "/t", UserPrompt: "Code?"}
	opts := runtime.Options{Globals: helpers{"login": failing(fmt.Errorf("login: %w", blocked))}}
	out, failure := run(t, `try: login()
except BrowserError as e:
    print(type(e).__name__, e, e.hint, e.user_prompt, isinstance(e, RuntimeError))
    raise`, opts)
	if out != "NeedsUserAction login: a code is needed ask Code? True\n" {
		t.Errorf("printed %q", out)
	}
	if failure.ExitCode() != fault.ExitNeedsUser || failure.Hint != "ask" || failure.Trace != "/t" || failure.UserPrompt != "Code?" || failure.Line != 1 {
		t.Errorf("%+v", *failure)
	}
}

func TestExitCodes(t *testing.T) {
	opts := runtime.Options{Globals: helpers{
		"slow": failing(fault.New(fault.Timeout, "no element")), "blocked": failing(fault.New(fault.Policy, "no")),
		"broken": builtin(func(*starlark.Thread, starlark.Tuple) (starlark.Value, error) { panic("bug") }),
	}}
	for source, want := range map[string]int{
		"slow()": 1, "raise TimeoutError": 1, "blocked()": 4, "raise SyntaxError('late')": 1, "fail('no')": 1, "broken()": 1,
		"exit()": 0, "exit(7)": 7, "raise SystemExit('why')": 1, "exit(True)": 1,
	} {
		if _, failure := run(t, source, opts); failure == nil || failure.ExitCode() != want {
			t.Errorf("%s gave %+v, want status %d", source, failure, want)
		}
	}
}

func TestRuntimeHints(t *testing.T) {
	for source, want := range map[string]string{
		`"a".startsWith("a")`: "did you mean startswith?", `{"url": 1}.url`: `['url']`, `sorted([], revers=True)`: "did you mean reverse?", `raise "x"`: "RuntimeError",
	} {
		_, failure := run(t, source, runtime.Options{})
		mustContain(t, "the hint", failure.Hint, want)
	}
}

// response is a str with one more attribute, as the HTTP helpers return.
type response struct {
	pyvalue.Object
	text starlark.String
}

func (r *response) Type() string           { return "Response" }
func (r *response) String() string         { return pyvalue.Repr(r.text) }
func (r *response) Unwrap() starlark.Value { return r.text }
func (r *response) AttrNames() []string    { return []string{"status"} }

func (r *response) Attr(name string) (starlark.Value, error) {
	if name == "status" {
		return starlark.MakeInt(200), nil
	}
	return nil, nil
}

func TestWrapperActsAsItsText(t *testing.T) {
	mustPrint(t, `print(r.status, r, len(r), r[:2], r.upper(), r == "héj", "é" in r, r in ["héj"], {"héj": 1}[r], r in {"héj"}, "<" + r + ">", r * 2,
	"-".join([r, r]), f"{r:>4}", "%s" % r, isinstance(r, str), list(r), "héj!".startswith(r), sorted([r, "a"]))`,
		runtime.Options{Globals: helpers{"r": &response{text: "héj"}}},
		"200 héj 3 hé HÉJ True True True 1 True <héj> héjhéj héj-héj  héj héj True ['h', 'é', 'j'] True ['a', 'héj']\n")
}

func TestWrongArgumentsBlameTheCall(t *testing.T) {
	_, failure := run(t, "def f(a):\n  return len(a)\n\nf()", runtime.Options{})
	if failure.Kind != fault.Type || failure.Line != 4 || failure.Message != "f() missing 1 argument (a)" {
		t.Errorf("%+v", *failure)
	}
}
